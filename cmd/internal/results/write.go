package results

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/internal/datafile"
)

// parts is the report, and the one on held-out graphs if it has one.
func (r *Report) parts() []*Report {
	if r.Holdout == nil {
		return []*Report{r}
	}
	return []*Report{r, r.Holdout}
}

// Layout says how a report is written for people.
type Layout struct {
	Look
	Markdown bool
	Singly   bool // a row for each seed
	// Grants, if set, says how many of a policy's grants to list.
	Grants func(Row) int
}

// WriteText writes the Text of each report.
func WriteText(w io.Writer, reports []*Report, l Layout) error {
	var tables []display.Table
	var texts []string
	for _, r := range reports {
		for _, part := range l.of(r).Shown(l.Singly).parts() {
			tables = append(append(tables, part.Table()), part.SiteTables()...)
		}
		texts = append(texts, r.Text(l))
	}
	return l.write(w, tables, texts)
}

// Text writes the report for people.
func (r *Report) Text(l Layout) string {
	table, sentence, between := display.Table.Text, display.Printable, "\n"
	if l.Markdown {
		table, sentence, between = display.Table.Markdown, display.EscapeMarkdown, "\n\n"
	}
	var blocks []string
	for _, part := range l.of(r).Shown(l.Singly).parts() {
		blocks = append(blocks, sentence(part.Heading())+"\n", table(l.on(part.Table())))
		for i, sites := range part.SiteTables() {
			if i == 0 {
				blocks = append(blocks, part.SitesHeading()+"\n")
			}
			blocks = append(blocks, table(l.on(sites)))
		}
		for _, row := range part.Policies {
			if l.Grants != nil && l.Grants(row) > 0 && len(row.Grants) > 0 {
				blocks = append(blocks, table(row.GrantTable(l.Grants(row))))
			}
		}
		if findings := part.Findings(); len(findings) > 0 {
			for i := range findings {
				findings[i] = sentence(findings[i])
			}
			blocks = append(blocks, strings.Join(findings, between)+"\n")
		}
	}
	return strings.Join(blocks, "\n")
}

// WriteCSV writes a row for each policy of each report, in full precision. The
// reports are of one scenario at one load or several, or of a sweep.
func WriteCSV(w io.Writer, reports ...*Report) error {
	if slices.ContainsFunc(reports, func(r *Report) bool { return !slices.Equal(r.shareColumns(), reports[0].shareColumns()) }) {
		return errors.New("the scenarios differ in their sites, so their rows have other columns; print JSON instead")
	}
	header := []string{
		"policy", "held_out", "rate", "load", "bound", "mean_response", "ci95_low", "ci95_high", "mean_wait", "mean_run_time",
		"p95_response", "p99_response", "mean_energy", "mean_cost", "deadline_missed", "core_use", "bandwidth_use", "gap_to_bound",
		"unstable", "rival", "difference", "difference_low", "difference_high", "verdict", "hindsight_bound", "gap_to_hindsight_bound", "local_share",
	}
	header = append(header, reports[0].shareColumns()...)
	ofSweep := reports[0].OfSweep
	if ofSweep {
		header = append(header, "group", "scenario")
	}
	rows := [][]string{header}
	for _, whole := range reports {
		for _, r := range whole.parts() {
			for _, p := range r.Policies {
				row := r.cells(p, r != whole)
				if ofSweep {
					row = append(row, datafile.Cell(p.Group), datafile.Cell(whole.Scenario))
				}
				rows = append(rows, row)
			}
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func (r *Report) shareColumns() (names []string) {
	for _, at := range r.Policies[0].Sites {
		names = append(names, "share:"+at.Name)
	}
	return names
}

func (r *Report) cells(p Row, heldOut bool) []string {
	row := slices.Concat(
		[]string{datafile.Cell(p.Name), strconv.FormatBool(heldOut)},
		exact(r.Rate, float64(r.Load), float64(r.Bound), p.Response), p.CI95.Cells(),
		exact(p.Wait, p.RunTime, p.P95, p.P99, p.Energy, p.Cost, float64(p.Missed), p.CoreUse, p.BandwidthUse, float64(p.Gap)),
		[]string{strconv.FormatBool(p.Unstable), r.Rival}, p.Versus.Cells(),
		exact(r.HindsightBound(), float64(p.HindsightGap), p.LocalShare),
	)
	for _, at := range p.Sites {
		row = append(row, display.Exact(at.Share))
	}
	return row
}

// Cells are the difference, its interval and the verdict for a CSV row, empty if there is none.
func (d *Difference) Cells() []string {
	if d == nil {
		return make([]string, 4)
	}
	return slices.Concat(exact(d.Mean), d.CI95.Cells(), []string{d.Verdict})
}

// Cells are the interval's two ends for a CSV row, empty if there is none.
func (i Interval) Cells() []string {
	if i == nil {
		return []string{"", ""}
	}
	return exact(i...)
}

func exact(values ...float64) []string {
	cells := make([]string, len(values))
	for i, x := range values {
		cells[i] = display.Exact(x)
	}
	return cells
}
