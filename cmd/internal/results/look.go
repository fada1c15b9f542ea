package results

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/allot-rl/allot/cmd/internal/display"
)

// Look is what a user chooses of a table. All may be left out.
type Look struct {
	Rows     map[string]string // the text in place of a row's name
	Columns  display.Labels
	NoBounds bool
}

// Chosen reports whether anything is.
func (l Look) Chosen() bool { return l.Rows != nil || l.Columns != nil || l.NoBounds }

// of is the report as its tables need it.
func (l Look) of(r *Report) *Report {
	if r == nil || !l.NoBounds {
		return r
	}
	bare := *r
	bare.noBounds, bare.Hindsight, bare.Holdout = true, 0, l.of(r.Holdout)
	return &bare
}

func (l Look) ofAll(reports []*Report) (all []*Report) {
	for _, r := range reports {
		all = append(all, l.of(r))
	}
	return all
}

// on gives a table its labels.
func (l Look) on(t display.Table) display.Table {
	for i, name := range t.Header {
		t.Header[i] = l.Columns.Of(name)
	}
	for _, row := range slices.Concat(t.Rows, t.Foot) {
		name := strings.TrimSuffix(row[0], unstableMark)
		row[0] = cmp.Or(l.Rows[name], name) + row[0][len(name):]
	}
	return t
}

// check fails if a label is for none of the tables.
func (l Look) check(tables []display.Table) error {
	var rows, columns []string
	for _, t := range tables {
		columns = append(columns, t.Header...)
		for _, row := range slices.Concat(t.Rows, t.Foot) {
			rows = append(rows, strings.TrimSuffix(row[0], unstableMark))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(l.Rows)) {
		if !slices.Contains(rows, name) {
			return fmt.Errorf("there is no row %q to label", name)
		}
	}
	return l.Columns.Check("column", columns)
}

// write writes the texts of tables, unless a label is for none of them.
func (l Look) write(w io.Writer, tables []display.Table, texts []string) error {
	if err := l.check(tables); err != nil {
		return err
	}
	_, err := io.WriteString(w, strings.Join(texts, "\n"))
	return err
}
