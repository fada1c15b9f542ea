package report

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/plots"
)

// Style is what a user chooses of a figure. Its methods draw them. All may be left out.
type Style struct {
	Options     plots.Options
	Metric      results.Metric
	TimeUnit    string
	Panels      []string // of curves
	Singly      bool     // draw each seed apart
	Baselines   []string // nil for all but the weak ones
	PanelLabels display.Labels
	NoBounds    bool
}

func (st Style) shows(baseline string) bool {
	if st.Baselines == nil {
		return !policies.Weak(baseline)
	}
	return slices.Contains(st.Baselines, baseline)
}

func (st Style) bounded(r *results.Report) bool { return !st.NoBounds && st.Metric.Bounded(r) }

// rows are those of a report that are drawn.
func (st Style) rows(r *results.Report) []results.Row {
	_, own := st.Metric.Own()
	return slices.DeleteFunc(slices.Clone(r.Shown(st.Singly).Policies), func(row results.Row) bool {
		return row.Kind != policies.Agent && !st.shows(row.Name) || own && math.IsNaN(st.Metric.Of(row))
	})
}

// options adds to the user's own what follows from the reports.
func (st Style) options(reports ...*results.Report) plots.Options {
	o, episodes := st.Options, display.Count(reports[0].Episodes, "episode")
	for _, r := range reports {
		for _, row := range r.Shown(st.Singly).Agents() {
			if !slices.Contains(o.Agents, row.Name) {
				o.Agents = append(o.Agents, row.Name)
			}
		}
		if (r.Hindsight > 0) != (reports[0].Hindsight > 0) {
			o.BoundsNote = "bounds: one grant per user, or tasks that never wait"
		}
		if r.Episodes != reports[0].Episodes {
			episodes = "the episodes"
		}
	}
	o.Intervals = "95% interval over " + episodes
	// Good policies differ far more in these than in their mean response.
	o.Reach = map[results.Metric]float64{results.Wait: 10, results.Missed: 10, results.P95: 2, results.P99: 2, results.Energy: 3}[st.Metric]
	if _, own := st.Metric.Own(); own { // the greatest may be the best
		o.Reach = math.Inf(1)
	}
	return o
}

// markOtherRules tells which of the drawn rows the bounds beside them do not hold for.
func (st Style) markOtherRules(o plots.Options, reports []*results.Report) plots.Options {
	labels := map[string]string{}
	maps.Copy(labels, o.Labels)
	for _, r := range reports {
		for _, row := range st.rows(r) {
			if row.Kind == policies.Reference && st.bounded(r) {
				labels[row.Name] = cmp.Or(o.Labels[row.Name], row.Name) + " " + results.OtherRulesMark
				o.Note = results.OtherRulesLegend
			}
		}
	}
	o.Labels = labels
	return o
}

// unit is that of the metric's axis.
func (st Style) unit() string {
	if _, own := st.Metric.Own(); own {
		return plots.NoUnit
	}
	switch st.Metric {
	case results.Missed:
		return "% of users"
	case results.Energy:
		return "watts × " + cmp.Or(st.TimeUnit, "time units")
	default:
		return st.TimeUnit
	}
}

// estimate is a row's metric in that unit.
func (st Style) estimate(row results.Row) plots.Estimate {
	scale := 1.0
	if st.Metric == results.Missed {
		scale = 100
	}
	e := plots.Estimate{Value: scale * st.Metric.Of(row), Unstable: row.Unstable, Seeds: row.Seeds}
	if i := st.Metric.Interval(row); i != nil {
		e.Low, e.High = scale*i[0], scale*i[1]
	}
	if i := st.Metric.OverEpisodes(row); i != nil {
		e.EpisodesLow, e.EpisodesHigh = scale*i[0], scale*i[1]
	}
	return e
}
