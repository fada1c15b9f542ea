package trace

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/allot-rl/allot/internal/check"
	"github.com/allot-rl/allot/internal/datafile"
	"github.com/allot-rl/allot/internal/nearest"
	"github.com/allot-rl/allot/internal/trace/times"
)

// The columns that give a user's kind.
const (
	DeviceSpeed = "device_speed"
	LinkFactor  = "link_factor" // to every site
)

// maxKindColumns is one for the device, one for all links, and one for each of the most sites.
const maxKindColumns = 66

// LinkFactorTo names the column of the link factors to one site.
func LinkFactorTo(site string) string { return LinkFactor + "_" + strings.ToLower(site) }

type kindColumn struct {
	name  string
	index int
}

var kindHeader = regexp.MustCompile(`(?is)^\s*(?:(device[ _-]?speed)|link[ _-]?factor(?:[ _-](.+?))?)\s*$`)

// kindName gives a header's cell its usual spelling, or "" if it is no column of kinds.
func kindName(cell string) string {
	switch m := kindHeader.FindStringSubmatch(cell); {
	case m == nil:
		return ""
	case m[1] != "":
		return DeviceSpeed
	case m[2] != "":
		return LinkFactorTo(m[2])
	}
	return LinkFactor
}

func (t table) findKinds(sites []string) (kinds []kindColumn, _ error) {
	known := []string{DeviceSpeed, LinkFactor}
	for _, site := range sites {
		known = append(known, LinkFactorTo(site))
	}
	line := max(t.headerLine, 1)
	for c, cell := range t.header {
		switch name := kindName(cell); {
		case name == "":
		case sites != nil && !slices.Contains(known, name):
			return nil, fmt.Errorf("line %d: the column %q names no site%s; the sites are %.300s", line, t.name(c), nearest.Hint(name, known), strings.Join(sites, ", "))
		case slices.ContainsFunc(kinds, func(k kindColumn) bool { return k.name == name }):
			return nil, fmt.Errorf("line %d: there are two columns for %.80q", line, name)
		case len(kinds) == maxKindColumns:
			return nil, datafile.Exceeded(maxKindColumns, "columns of device speeds and link factors")
		default:
			kinds = append(kinds, kindColumn{name, c})
		}
	}
	return kinds, nil
}

// takeKind notes a row's number in each column of kinds, or 0 for an empty cell.
func (t *Trace) takeKind(file table, row datafile.Row, kinds []kindColumn) error {
	if t.Kinds == nil && kinds != nil {
		t.Kinds = map[string][]float64{}
	}
	for _, k := range kinds {
		cell := strings.TrimSpace(row.At(k.index))
		x, ok := times.ParseNumber(cell, file.semicolons)
		switch err := check.Positive(k.name, x); {
		case slices.Contains(noValue, cell):
		case !ok && times.IsNumber(cell) && strings.Contains(cell, ","):
			return fmt.Errorf("%s is %.60q, whose comma may mark decimals or thousands; save it with a decimal point and no other mark", k.name, cell)
		case !ok:
			return fmt.Errorf("%s is %.60q, but must be a number above 0, or empty", k.name, cell)
		case err != nil:
			return err
		}
		t.Kinds[k.name] = append(t.Kinds[k.name], x)
	}
	return nil
}
