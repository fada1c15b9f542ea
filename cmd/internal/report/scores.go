package report

import (
	"context"
	"errors"
	"slices"

	"github.com/allot-rl/allot/cmd/internal/experiment"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/plots"
)

// Compare draws the policies of each report side by side.
func (st Style) Compare(reports ...*results.Report) (*plots.Figure, error) {
	if err := st.Metric.Check(reports...); err != nil {
		return nil, err
	}
	var all []plots.Comparison
	var panels []string
	options := st.markOtherRules(st.options(reports...), reports)
	for _, r := range reports {
		c := plots.Comparison{Quantity: st.Metric.Name(r), TimeUnit: st.unit(), Panel: st.PanelLabels.Of(r.Scenario), Options: options}
		panels = append(panels, r.Scenario)
		if len(reports) > 1 {
			c.Load = float64(r.Load)
		}
		if st.bounded(r) {
			c.Bound, c.Hindsight = float64(r.Bound), r.HindsightBound()
		}
		for _, row := range st.rows(r) {
			c.Scores = append(c.Scores, plots.Score{Policy: row.Name, Estimate: st.estimate(row)})
		}
		all = append(all, c)
	}
	if err := st.PanelLabels.Check("panel", panels); err != nil {
		return nil, err
	}
	return plots.Compare(all[0], all[1:]...)
}

// Distribution draws the response times of one report's users. Seeds put theirs together.
func (st Style) Distribution(reports ...*results.Report) (*plots.Figure, error) {
	if len(reports) > 1 {
		return nil, errors.New("a distribution is of one scenario, but the sweep has several; name the run folders of one")
	}
	d := plots.Responses{TimeUnit: st.TimeUnit, Options: st.options(reports...)}
	for _, row := range st.rows(reports[0]) {
		sample := plots.Sample{Policy: row.Name, Times: row.Responses}
		for _, seed := range row.Runs {
			sample.Times = append(sample.Times, seed.Responses...)
		}
		d.Samples = append(d.Samples, sample)
	}
	return plots.Distribution(d)
}

// AgainstLoad scores the policies of each experiment at each load, and draws that.
func (st Style) AgainstLoad(ctx context.Context, loads []float64, all ...experiment.Experiment) (*plots.Figure, error) {
	reports, err := experiment.ScoreAll(ctx, all, slices.Compact(slices.Sorted(slices.Values(loads))))
	if err != nil {
		return nil, err
	}
	s := plots.Sweep{XLabel: loadLabel}
	for _, r := range reports {
		st.addPoints(&s, plots.Point{Panel: r.Scenario, X: float64(r.Load)}, r)
	}
	return st.lines(s, reports)
}

const loadLabel = "load (share of capacity)"

// lines draws the points that were taken from the reports.
func (st Style) lines(s plots.Sweep, reports []*results.Report) (*plots.Figure, error) {
	if err := st.Metric.Check(reports...); err != nil {
		return nil, err
	}
	s.Quantity, s.TimeUnit, s.Options = st.Metric.Name(reports...), st.unit(), st.markOtherRules(st.options(reports...), reports)
	s.AllOnScale = st.Baselines != nil // each was asked for
	// Agents come first in the legend, and on top.
	agents := slices.DeleteFunc(slices.Clone(s.Points), func(p plots.Point) bool { return !slices.Contains(s.Options.Agents, p.Policy) })
	others := slices.DeleteFunc(s.Points, func(p plots.Point) bool { return slices.Contains(s.Options.Agents, p.Policy) })
	s.Points = append(agents, others...)
	var panels []string
	for i, p := range s.Points {
		panels, s.Points[i].Panel = append(panels, p.Panel), st.PanelLabels.Of(p.Panel)
	}
	if err := st.PanelLabels.Check("panel", panels); err != nil {
		return nil, err
	}
	return plots.Lines(s)
}

// addPoints puts a report's policies and its bounds at the place of a point, unless they are there.
func (st Style) addPoints(s *plots.Sweep, at plots.Point, r *results.Report) {
	add := func(policy string, e plots.Estimate) {
		at.Policy, at.Estimate = policy, e
		if !slices.ContainsFunc(s.Points, func(p plots.Point) bool { return p.Policy == policy && p.Panel == at.Panel && p.X == at.X }) {
			s.Points = append(s.Points, at)
		}
	}
	for _, row := range st.rows(r) {
		add(row.Name, st.estimate(row))
	}
	if !st.bounded(r) {
		return
	}
	add("bound", plots.Estimate{Value: float64(r.Bound)})
	if r.Hindsight > 0 {
		add("hindsight bound", plots.Estimate{Value: r.HindsightBound()})
	}
}

// AgainstEnergy scores the policies at each weight of energy, and draws that.
func (st Style) AgainstEnergy(ctx context.Context, e experiment.Experiment, weights []float64) (*plots.Figure, error) {
	e.Saved = nil // each is of one weight only
	reports, err := e.WithStrongRivals().AtEnergyWeights(ctx, weights)
	if err != nil {
		return nil, err
	}
	return st.energy(reports)
}

// energy draws reports at several energy weights.
func (st Style) energy(reports []*results.Report) (*plots.Figure, error) {
	st.Metric = results.Energy
	s := plots.Sweep{XLabel: "device energy per user (" + st.unit() + ")", TimeUnit: st.TimeUnit}
	st.Metric = results.Response
	s.Options = st.options(reports...)
	for _, r := range reports {
		for _, row := range st.rows(r) {
			s.Points = append(s.Points, plots.Point{Policy: row.Name, Weight: r.EnergyWeight, X: row.Energy, Estimate: st.estimate(row)})
		}
	}
	return plots.Energy(s)
}
