package trace

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/allot-rl/allot/internal/check"
	"github.com/allot-rl/allot/internal/datafile"
	"github.com/allot-rl/allot/internal/nearest"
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

// kinds gives each arrival's number in each column of kinds, or 0 for an empty cell.
func (r *reader) kinds(all []arrival) (map[string][]float64, error) {
	known := []string{DeviceSpeed, LinkFactor}
	for _, site := range r.Sites {
		known = append(known, LinkFactorTo(site))
	}
	columns := r.where(func(c int) bool { return kindName(r.name(c)) != "" })
	if columns == nil {
		return nil, nil
	} else if len(columns) > maxKindColumns {
		return nil, datafile.Exceeded(maxKindColumns, "columns of device speeds and link factors")
	}
	kinds, line := map[string][]float64{}, max(r.header.Line, 1)
	for _, c := range columns {
		name := kindName(r.header.At(c))
		if r.Sites != nil && !slices.Contains(known, name) {
			return nil, fmt.Errorf("line %d: the column %q names no site%s; the sites are %.300s", line, r.name(c), nearest.Hint(name, known), strings.Join(r.Sites, ", "))
		} else if kinds[name] != nil {
			return nil, fmt.Errorf("line %d: there are two columns for %.80q", line, name)
		}
		for _, a := range all {
			cell := strings.TrimSpace(r.rows[a.row].At(c))
			x, ok := r.parseNumber(cell)
			err := check.Positive(name, x)
			if !ok {
				err = fmt.Errorf("%s is %.60q, but must be empty, or a number above 0 with no mark but a decimal point", name, cell)
			}
			if err != nil && !slices.Contains(noValue, cell) {
				return nil, fmt.Errorf("line %d: %w", r.rows[a.row].Line, err)
			}
			kinds[name] = append(kinds[name], x)
		}
	}
	return kinds, nil
}
