package report

import (
	"slices"

	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/sizing"
	"github.com/allot-rl/allot/plots"
)

// SaveSizing writes the figure of a search.
func SaveSizing(path string, r *sizing.Result) error {
	figure, err := sizingFigure(r)
	if err != nil {
		return err
	}
	return figure.Save(path)
}

// sizingFigure draws p95 against cost, with each policy's last trial of each pool. Of the
// search's hundreds of pools it keeps those that none as cheap beats. A trace's later part
// is other traffic than its earlier part, so its confirmations do not join the same line.
func sizingFigure(r *sizing.Result) (*plots.Figure, error) {
	search := plots.Search{Target: r.Target, Quantity: "p95 response", CostUnit: "per hour"}
	if r.PricesAssumed && r.CoresOnly() {
		search.CostUnit = "cores"
	} else if r.PricesAssumed {
		search.CostUnit = "cores plus units"
	}
	trials := r.Trials
	if r.Trace {
		search.Quantity = "p95 response on the earlier part"
		trials = slices.DeleteFunc(slices.Clone(trials), func(t sizing.Trial) bool { return t.Stage == sizing.Confirmation })
	}
	names := []string{policies.DQN, model.AdaptivePrice, model.BestFixed}
	if !slices.Contains(names, r.Policy) {
		names = append(names, r.Policy)
	}
	for _, name := range names {
		seen := map[sizing.Pool]bool{}
		for _, t := range slices.Backward(trials) {
			if t.Policy != name || seen[t.Pool] {
				continue
			}
			seen[t.Pool] = true
			if t.Stage == sizing.Search && slices.ContainsFunc(trials, func(u sizing.Trial) bool { return u.Policy == name && u.Cost <= t.Cost && u.P95 < t.P95 }) {
				continue
			}
			search.Pools = append(search.Pools, plots.Pool{
				Point: plots.Point{Policy: name, X: t.Cost, Estimate: plots.Estimate{Value: t.P95, Low: t.CI95[0], High: t.CI95[1], Unstable: t.Unstable}},
				Cores: t.Cores, Bandwidth: t.Bandwidth,
				Chosen: r.Chosen != nil && name == r.Chosen.Policy && t.Pool == r.Chosen.Pool,
			})
		}
	}
	return plots.Sizing(search)
}
