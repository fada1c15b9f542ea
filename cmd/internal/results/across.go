package results

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/policies"
)

// Across is one metric of several scenarios: a row for each policy, and a column for each report.
type Across struct {
	Metric  Metric
	Reports []*Report
	Loads   bool // a row gives each scenario's load
}

// rowsOf lists the rows of all reports, agents first.
func rowsOf(reports []*Report) []Row {
	var agents, others []Row
	for _, r := range reports {
		for _, row := range r.Policies {
			if row.Kind == policies.Agent {
				agents = append(agents, row)
			} else {
				others = append(others, row)
			}
		}
	}
	return append(agents, others...)
}

// Caption says what the Tables hold.
func (a Across) Caption() string {
	name := a.Metric.Name(a.Reports...)
	if !a.Metric.isOwn() {
		name = strings.ToUpper(name[:1]) + name[1:]
	}
	text := fmt.Sprintf("%s, on %s. %s", name, display.Count(a.Reports[0].Episodes, "episode"), a.Metric.legend(rowsOf(a.Reports)))
	return text + modelLegend(a.Metric, a.Reports...)
}

// Verdicts has the verdicts of each scenario, in the words of [Report.Findings].
func (a Across) Verdicts() (lines []string) {
	for _, r := range a.Reports {
		verdicts := r.verdicts()
		if r.Rival == "" {
			verdicts = []string{"There is no baseline to judge by."}
		} else if verdicts == nil {
			verdicts = []string{fmt.Sprintf("Of the baselines, %s has the least %s.", r.Rival, r.Objective())}
		}
		for _, verdict := range verdicts {
			if r.Scenario != "" {
				verdict = r.Scenario + ": " + verdict
			}
			lines = append(lines, verdict)
		}
	}
	return introduced(lines)
}

// introduced puts a sentence before several verdicts, so that no single one leads.
func introduced(verdicts []string) []string {
	if len(verdicts) < 2 {
		return verdicts
	}
	return slices.Insert(verdicts, 0, fmt.Sprintf("Each of the %d comparisons has its own verdict.", len(verdicts)))
}

// Tables have as many scenarios each as fit a page.
func (a Across) Tables() (tables []display.Table) {
	const across = 4
	for reports := range slices.Chunk(a.Reports, across) {
		t := display.Table{Header: line("policy", reports, func(r *Report) string { return cmp.Or(r.Scenario, a.Metric.Name(r)) })}
		for _, row := range rowsOf(reports) {
			if !slices.ContainsFunc(t.Rows, func(cells []string) bool { return cells[0] == row.Name }) {
				t.Add(line(row.Name, reports, func(r *Report) string { return a.cell(r.Find(row.Name)) })...)
			}
		}
		if a.Metric.Bounded(a.Reports...) {
			t.Foot = boundRows(reports...)
		}
		if a.Loads {
			t.Foot = append(t.Foot, line("load", reports, (*Report).LoadText))
		}
		if !a.Metric.isOwn() {
			t.MarkLeast()
		}
		tables = append(tables, t)
	}
	return tables
}

// line is a row of a table with a cell for each report.
func line(name string, reports []*Report, cell func(*Report) string) []string {
	cells := []string{name}
	for _, r := range reports {
		cells = append(cells, cell(r))
	}
	return cells
}

// LoadText is the report's load, for a table of many scenarios.
func (r *Report) LoadText() string { return display.Figure(float64(r.Load)) }

func (a Across) cell(row *Row) string {
	if row == nil {
		return "-"
	}
	return a.Metric.withInterval(*row)
}

// Write writes the Tables in LaTeX, or else in Markdown.
func (a Across) Write(w io.Writer, latex bool, look Look) error {
	a.Reports = look.ofAll(a.Reports)
	caption := a.Caption()
	if !a.Metric.isOwn() {
		caption += boldLegend()
	}
	var texts []string
	for _, t := range a.Tables() {
		t = look.on(t)
		if latex {
			texts = append(texts, t.LaTeX(caption))
		} else {
			texts = append(texts, display.EscapeMarkdown(caption)+"\n\n"+t.Markdown())
		}
	}
	return look.write(w, a.Tables(), texts)
}
