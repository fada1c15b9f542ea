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

// rows lists the rows of all reports, agents first.
func (a Across) rows() []Row {
	var agents, others []Row
	for _, r := range a.Reports {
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
	text := fmt.Sprintf("%s, on %s. %s", strings.ToUpper(name[:1])+name[1:], display.Count(a.Reports[0].Episodes, "episode"), a.Metric.legend(a.rows()))
	if a.bounded() {
		text += boundsLegend
	}
	return text
}

func (a Across) bounded() bool {
	return !slices.ContainsFunc(a.Reports, func(r *Report) bool { return !a.Metric.Bounded(r) })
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
		t := display.Table{Header: []string{"policy"}}
		for _, r := range reports {
			t.Header = append(t.Header, cmp.Or(r.Scenario, a.Metric.Name(r)))
		}
		for _, row := range (Across{Reports: reports}).rows() {
			if !slices.ContainsFunc(t.Rows, func(cells []string) bool { return cells[0] == row.Name }) {
				t.Add(a.cells(reports, row.Name)...)
			}
		}
		if a.bounded() {
			t.Foot = boundRows(reports...)
		}
		if a.Loads {
			t.Foot = append(t.Foot, loadRow(reports))
		}
		t.MarkLeast()
		tables = append(tables, t)
	}
	return tables
}

func loadRow(reports []*Report) []string {
	row := []string{"load"}
	for _, r := range reports {
		row = append(row, r.LoadText())
	}
	return row
}

// LoadText is the report's load, for a table of many scenarios.
func (r *Report) LoadText() string { return display.Figure(float64(r.Load)) }

func (a Across) cells(reports []*Report, policy string) []string {
	cells := []string{policy}
	for _, r := range reports {
		if row := r.Find(policy); row != nil {
			cells = append(cells, a.Metric.withInterval(*row))
		} else {
			cells = append(cells, "-")
		}
	}
	return cells
}

// Write writes the Tables in LaTeX, or else in Markdown.
func (a Across) Write(w io.Writer, latex bool, labels Labels) error {
	var texts []string
	for _, t := range a.Tables() {
		t = labels.on(t)
		if latex {
			texts = append(texts, t.LaTeX(a.Caption()+boldLegend))
		} else {
			texts = append(texts, display.EscapeMarkdown(a.Caption()+boldLegend)+"\n\n"+t.Markdown())
		}
	}
	return labels.write(w, texts, a.rows())
}
