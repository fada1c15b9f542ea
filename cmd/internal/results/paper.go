package results

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/cmd/internal/policies"
)

// boldLegend is for a table that ends with these metrics of the user's own.
func boldLegend(own ...Metric) string {
	if len(own) == 0 {
		return " The least of each column is in bold."
	}
	return " The least of each column before " + own[0].Name() + " is in bold."
}

// WriteLaTeX writes each report as a table for a paper, with fewer columns than Table has.
func WriteLaTeX(w io.Writer, reports []*Report, look Look) error {
	var tables []display.Table
	var texts []string
	for _, r := range look.ofAll(reports) {
		for _, part := range r.parts() {
			caption := part.Heading() + ". " + Cost.legend(part.Policies) + modelLegend(Cost, part) + boldLegend(ownMetrics(part.Policies)...)
			tables, texts = append(tables, part.paperTable()), append(texts, look.on(part.paperTable()).LaTeX(caption))
		}
	}
	return look.write(w, tables, texts)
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
	for _, m := range ownMetrics(r.Policies) {
		t.Header = append(t.Header, m.Name())
		for i, row := range r.Policies {
			t.Rows[i] = append(t.Rows[i], m.text(row))
		}
	}
	return t
}

// boundRows have a cell for each report.
func boundRows(reports ...*Report) [][]string {
	if reports[0].noBounds {
		return nil
	}
	var rows [][]string
	if slices.ContainsFunc(reports, func(r *Report) bool { return r.Hindsight > 0 }) {
		rows = append(rows, line("hindsight bound", reports, func(r *Report) string { return display.Figure(r.HindsightBound()) }))
	}
	name := reports[0].facts().BoundName
	for _, r := range reports {
		if other := r.facts().BoundName; other != name {
			name = "bound"
		}
	}
	return append(rows, line(name, reports, func(r *Report) string { return display.Figure(float64(r.Bound)) }))
}

// modelLegend has the sentences, each after a space, that the reports' models add to a table of a metric.
func modelLegend(m Metric, reports ...*Report) (text string) {
	add := func(sentence string) {
		if !strings.Contains(text, sentence) {
			text += " " + sentence
		}
	}
	for _, r := range reports {
		add(r.facts().Credit)
		if m.Bounded(reports...) {
			add(r.facts().BoundLegend)
		}
	}
	return text
}

func (r *Report) facts() model.Facts { return model.Named(r.Model).Facts() }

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
func (m Metric) saysNothing(i Interval) bool {
	return i.tooWide() && !m.isOwn() && (m != Missed || i[1] >= 1)
}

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
