package sweep

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/cmd/internal/run"
)

// Summary gives each cell's mean cost over its finished seeds, with the 95%
// interval over those seeds, beside its Rivals. The cost is the response
// unless energy or misses have a weight; a star marks a policy that does not keep up. Where
// agent settings are swept, it ranks them on validation.
func (s *Study) Summary() display.Table {
	t := display.Table{Header: slices.Clone(s.Keys)}
	var reports []*results.Report
	for _, c := range s.Cells {
		t.Add(slices.Clone(c.Shown)...)
		reports = append(reports, c.Pooled())
	}
	column := func(name string, cell func(i int) string) {
		t.Header = append(t.Header, name)
		for i := range t.Rows {
			t.Rows[i] = append(t.Rows[i], cell(i))
		}
	}
	ofReport := func(name string, cell func(*results.Report) string) {
		column(name, func(i int) string {
			if reports[i] == nil {
				return "-"
			}
			return cell(reports[i])
		})
	}
	if len(s.Keys) == 0 {
		column("cell", func(i int) string { return s.Cells[i].Label })
	}
	column("seeds", func(i int) string { return fmt.Sprintf("%d/%d", len(s.Cells[i].Done()), len(s.Cells[i].Runs)) })
	if s.TellsLoad() {
		ofReport("load", func(r *results.Report) string { return r.LoadText() })
	}
	if s.ranked() {
		validations, ranks := s.ranking()
		column("validation", func(i int) string { return display.Figure(validations[i]) })
		column("rank", func(i int) string { return ranks[i] })
	}
	if s.Trains() {
		agent := policies.DQN
		if slices.Contains(s.Keys, VariantKey) {
			agent = "agent"
		}
		ofReport(agent, func(r *results.Report) string { return starredCost(r.Find(policies.DQN)) })
		ofReport("95% interval", intervalOverSeeds)
	}
	for _, name := range s.Rivals() {
		ofReport(name, func(r *results.Report) string { return starredCost(r.Find(name)) })
	}
	ofReport("bound", func(r *results.Report) string { return display.Figure(float64(r.Bound)) })
	if !slices.ContainsFunc(reports, func(r *results.Report) bool { return r != nil && r.Hindsight > 0 }) {
		return t
	}
	ofReport("hindsight", func(r *results.Report) string { return display.Figure(r.HindsightBound()) })
	if s.Trains() {
		ofReport("vs hindsight", func(r *results.Report) string {
			return display.SignedPercent(cost(r, policies.DQN)/r.HindsightBound() - 1)
		})
	}
	return t
}

func starredCost(row *results.Row) string {
	if row == nil {
		return "-"
	}
	return results.Starred(row.Cost, row.Unstable)
}

func intervalOverSeeds(r *results.Report) string {
	if agent := r.Find(policies.DQN); agent != nil && agent.Seeds > 1 {
		return agent.CostCI95.String()
	}
	return "-"
}

// ranked reports whether cells can differ in ways that leave the validation's users as they are.
func (s *Study) ranked() bool {
	validates := slices.ContainsFunc(s.Cells, func(c Cell) bool { return c.Trains && c.Command == "" })
	return validates && slices.ContainsFunc(s.Keys, func(key string) bool {
		return key == VariantKey || run.IsAgentKey(key) && key != "train.validation_episodes"
	})
}

// ranking gives each cell's mean validation cost, and its rank among the cells that
// differ from it in agent settings alone. A cell that lacks a seed has no rank, as
// the seed may be missing because it diverged.
func (s *Study) ranking() (validations []float64, ranks []string) {
	validations, ranks = make([]float64, len(s.Cells)), slices.Repeat([]string{"-"}, len(s.Cells))
	scenarios, labels := map[string][]int{}, s.Labels(isScenarioKey)
	for i, c := range s.Cells {
		done := c.Done()
		for _, r := range done {
			validations[i] += r.Validation
		}
		validations[i] /= float64(len(done))
		if len(done) < len(c.Runs) || math.IsNaN(validations[i]) {
			continue
		}
		scenario := fmt.Sprintf("%d %s", c.validationEpisodes, labels[i])
		scenarios[scenario] = append(scenarios[scenario], i)
	}
	for _, cells := range scenarios {
		for _, i := range cells {
			rank := 1
			for _, j := range cells {
				if validations[j] < validations[i] {
					rank++
				}
			}
			ranks[i] = strconv.Itoa(rank)
		}
	}
	return validations, ranks
}

// Legend says how to read the summary.
func (s *Study) Legend() string {
	if len(s.Done()) == 0 {
		return ""
	}
	var objective results.Report
	var reports []*results.Report
	unstable := false
	for _, r := range s.Done() {
		reports = append(reports, r.Report)
		if r.Report.Weighted() {
			objective = *r.Report
		}
		unstable = unstable || slices.ContainsFunc(r.Report.Policies, func(row results.Row) bool {
			return row.Unstable && (row.Name == policies.DQN || slices.Contains(s.Rivals(), row.Name))
		})
	}
	text := "Figures are " + objective.Objective() + "s"
	if s.Trains() {
		text += "; the interval is over the seeds"
	}
	text += ".\n" + strings.Join(results.Legend(reports...), "\n") + "\n"
	if s.ranked() {
		text += "Agent settings are ranked within each scenario, on validation alone.\n"
	}
	if unstable {
		text += results.StarLegend + "\n"
	}
	return text
}

// Across is one metric of the study's agents and baselines, scenario by scenario.
func (s *Study) Across(metric results.Metric) (results.Across, error) {
	across := results.Across{Metric: metric, Loads: s.TellsLoad()}
	for _, sc := range s.Scenarios() {
		across.Reports = append(across.Reports, sc.Report())
	}
	if across.Reports == nil {
		return across, ErrNothingDone
	}
	return across, metric.Check(across.Reports...)
}
