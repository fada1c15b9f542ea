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
	options := st.markOtherRules(st.options(reports...), reports)
	for _, r := range reports {
		c := plots.Comparison{Quantity: st.Metric.Name(r), TimeUnit: st.unit(), Panel: r.Scenario, Options: options}
		if len(reports) > 1 {
			c.Load = float64(r.Load)
		}
		if st.Metric.Bounded(r) {
			c.Bound, c.Hindsight = float64(r.Bound), r.HindsightBound()
		}
		for _, row := range st.rows(r) {
			estimate, seeds := st.estimate(row)
			c.Scores = append(c.Scores, plots.Score{Policy: row.Name, Estimate: estimate, Seeds: seeds, Unstable: row.Unstable})
		}
		all = append(all, c)
	}
	return plots.CompareAll(all)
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
		st.addPoints(&s, r.Scenario, float64(r.Load), 0, r)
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
	agents := slices.DeleteFunc(slices.Clone(s.Series), func(x plots.Series) bool { return !slices.Contains(s.Options.Agents, x.Policy) })
	others := slices.DeleteFunc(s.Series, func(x plots.Series) bool { return slices.Contains(s.Options.Agents, x.Policy) })
	s.Series = append(agents, others...)
	return plots.Lines(s)
}

// addPoints puts a report's policies and its bounds at x, in a panel, unless they are
// there. load is the one to tell, or 0.
func (st Style) addPoints(s *plots.Sweep, panel string, x, load float64, r *results.Report) {
	add := func(policy string, p plots.Point) {
		p.X, p.Load = x, load
		i := slices.IndexFunc(s.Series, func(other plots.Series) bool { return other.Policy == policy && other.Panel == panel })
		if i < 0 {
			i, s.Series = len(s.Series), append(s.Series, plots.Series{Policy: policy, Panel: panel})
		}
		if !slices.ContainsFunc(s.Series[i].Points, func(other plots.Point) bool { return other.X == x }) {
			s.Series[i].Points = append(s.Series[i].Points, p)
		}
	}
	for _, row := range st.rows(r) {
		estimate, seeds := st.estimate(row)
		add(row.Name, plots.Point{Estimate: estimate, Seeds: seeds, Unstable: row.Unstable})
	}
	if !st.Metric.Bounded(r) {
		return
	}
	add("bound", plots.Point{Estimate: plots.Estimate{Value: float64(r.Bound)}})
	if r.Hindsight > 0 {
		add("hindsight bound", plots.Point{Estimate: plots.Estimate{Value: r.HindsightBound()}})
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
	t := plots.Tradeoff{EnergyUnit: st.unit(), TimeUnit: st.TimeUnit}
	st.Metric = results.Response
	t.Options = st.options(reports...)
	for _, r := range reports {
		for _, row := range st.rows(r) {
			response, seeds := st.estimate(row)
			t.Results = append(t.Results, plots.Weighted{
				Policy: row.Name, Weight: r.EnergyWeight, Energy: row.Energy, Response: response, Seeds: seeds, Unstable: row.Unstable,
			})
		}
	}
	return plots.Energy(t)
}
