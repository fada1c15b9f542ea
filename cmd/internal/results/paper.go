package results

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/cmd/internal/policies"
)

// Labels has the text that a paper shows in place of some policies' names.
type Labels map[string]string

func (l Labels) on(t display.Table) display.Table {
	for _, row := range t.Rows {
		row[0] = cmp.Or(l[row[0]], row[0])
	}
	return t
}

// write writes tables, unless a label is for none of their rows.
func (l Labels) write(w io.Writer, tables []string, rows []Row) error {
	for _, name := range slices.Sorted(maps.Keys(l)) {
		if !slices.ContainsFunc(rows, func(row Row) bool { return row.Name == name }) {
			return fmt.Errorf("there is no row %q to label", name)
		}
	}
	_, err := io.WriteString(w, strings.Join(tables, "\n"))
	return err
}

const boldLegend = " The least of each column is in bold."

// WriteLaTeX writes each report as a table for a paper, with fewer columns than Table has.
func WriteLaTeX(w io.Writer, reports []*Report, labels Labels) error {
	var tables []string
	var rows []Row
	for _, r := range reports {
		for _, part := range r.parts() {
			caption := part.Heading() + ". " + Cost.legend(part.Policies) + boundsLegend(part) + boldLegend
			tables, rows = append(tables, labels.on(part.paperTable()).LaTeX(caption)), append(rows, part.Policies...)
		}
	}
	return labels.write(w, tables, rows)
}

func (r *Report) paperTable() display.Table {
	t := display.Table{Header: []string{"policy"}, Foot: boundRows(r)}
	for _, row := range r.Policies {
		t.Add(row.Name)
	}
	metrics := slices.DeleteFunc([]Metric{Cost, Response, Wait, P95, P99, Energy, Missed}, func(m Metric) bool {
		return m.Check(r) != nil || m == Cost && !r.Weighted()
	})
	for k, m := range metrics {
		t.Header = append(t.Header, string(m))
		for i, row := range r.Policies {
			cell := m.text(row)
			if k == 0 {
				cell = Cost.withInterval(row)
			}
			t.Rows[i] = append(t.Rows[i], cell)
		}
	}
	t.MarkLeast()
	return t
}

// boundRows have a cell for each report.
func boundRows(reports ...*Report) [][]string {
	var rows [][]string
	if slices.ContainsFunc(reports, func(r *Report) bool { return r.Hindsight > 0 }) {
		rows = append(rows, line("hindsight bound", reports, func(r *Report) string { return display.Figure(r.HindsightBound()) }))
	}
	name := model.Named(reports[0].Model).Facts().BoundName
	for _, r := range reports {
		if other := model.Named(r.Model).Facts().BoundName; other != name {
			name = "bound"
		}
	}
	return append(rows, line(name, reports, func(r *Report) string { return display.Figure(float64(r.Bound)) }))
}

func boundsLegend(reports ...*Report) (text string) {
	for _, r := range reports {
		if legend := model.Named(r.Model).Facts().BoundLegend; !strings.Contains(text, legend) {
			text += " " + legend
		}
	}
	return text
}

func (m Metric) text(row Row) string {
	if m == Missed {
		return display.Percent(m.Of(row), 2)
	}
	return display.Figure(m.Of(row))
}

// withInterval writes a value with half its interval, to as many decimals.
func (m Metric) withInterval(row Row) string {
	text, value := m.text(row), m.Of(row)
	if interval := m.Interval(row); interval != nil {
		half := display.FigureLike(interval[1]-value, value)
		if m == Missed {
			half = display.Percent(interval[1]-value, 2)
		}
		if m.saysNothing(interval) {
			half = "?"
		}
		text += " ± " + half
		if row.Seeds > 1 {
			text += "†"
		}
	}
	if row.Unstable {
		text += "*"
	}
	if row.Kind == policies.Reference {
		text += OtherRulesMark
	}
	return text
}

// saysNothing is true of an interval that is too wide. That of a small share may well reach 0.
func (m Metric) saysNothing(i Interval) bool { return i.tooWide() && (m != Missed || i[1] >= 1) }

// legend says how to read the rows withInterval.
func (m Metric) legend(rows []Row) string {
	var over []string
	if slices.ContainsFunc(rows, func(row Row) bool { return row.Seeds < 2 && m.Interval(row) != nil }) {
		over = append(over, "over the episodes")
	}
	var counts []int
	for _, row := range rows {
		if row.Seeds > 1 && !slices.Contains(counts, row.Seeds) {
			counts = append(counts, row.Seeds)
		}
	}
	if len(counts) == 1 {
		over = append(over, "(†) over "+display.Count(counts[0], "training seed")+" on the same users")
	} else if len(counts) > 1 {
		over = append(over, fmt.Sprintf("(†) over %d to %d training seeds on the same users", slices.Min(counts), slices.Max(counts)))
	}
	text := "All policies meet the same users."
	if over != nil {
		text = "After ± is half the 95% interval " + strings.Join(over, ", or ") + "."
	}
	if slices.ContainsFunc(rows, func(row Row) bool { return m.saysNothing(m.Interval(row)) }) {
		text += " A ? is an interval too wide to tell."
	}
	if slices.ContainsFunc(rows, func(row Row) bool { return row.Unstable }) {
		text += " " + StarLegend
	}
	if slices.ContainsFunc(rows, func(row Row) bool { return row.Kind == policies.Reference }) {
		text += " " + OtherRulesLegend + "."
	}
	return text
}
