package report

import (
	"math"
	"slices"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/experiment"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/plots"
)

// mostGraphs keeps the mean over a very large library quick.
const mostGraphs = 200

// Learned draws an agent's grant and prices in typical situations, for a user with
// the given graph or, if that is nil, as a mean over the library.
func Learned(sc *env.Scenario, policy *agent.Policy, graph *env.Profile) (*plots.Figure, error) {
	// A busy pool has little free, so the shares lie closer there.
	frees := plots.Side{Label: "free share of the pool", Column: "free", Values: []float64{0, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1}}
	queues := plots.Side{Label: "queue length (users)", Column: "queue", Values: []float64{0, 1, 2, 3, 5, 8, 12, 20}}
	graphs, shares := sample(sc)
	title := "Mean over " + display.Count(len(graphs), "graph")
	if graph != nil {
		graphs, shares, title = []*env.Profile{graph}, []float64{1}, "For the graph "+graph.Graph.Name
	}
	grids := []plots.Grid{
		{Title: "Cores granted", Column: "cores"},
		{Title: "Bandwidth granted (units)", Column: "bandwidth"},
		{Title: "Price of a core (time per time held)", Column: "core_price"},
		{Title: "Price of a unit (time per time held)", Column: "bandwidth_price"},
		{Title: "Share run locally", Column: "local_share"},
	}
	pool := sc.Pool()
	for i, share := range frees.Values {
		for k := range grids {
			grids[k].Cells = append(grids[k].Cells, make([]float64, len(queues.Values)))
		}
		free := env.Grant{Cores: int(math.Round(share * float64(pool.Cores))), Bandwidth: int(math.Round(share * float64(pool.Bandwidth)))}
		for j, queue := range queues.Values {
			for g, graph := range graphs {
				state := experiment.Situation{Graph: graph, Free: free, Queue: int(queue)}.State(sc)
				option, price := policy.Decide(state), experiment.FirstPrice(policy.Explain(state))
				local := 0.0
				if option.Local() {
					local = 1
				}
				for k, x := range []float64{float64(option.Cores), float64(option.Bandwidth), price.Core, price.Unit, local} {
					grids[k].Cells[i][j] += shares[g] * x
				}
			}
		}
	}
	if !sc.Settings().Queue.Local {
		grids = grids[:4]
	}
	if sites := sc.Sites(); math.IsNaN(grids[2].Cells[0][0]) { // the agent has no prices
		grids = slices.Delete(grids, 2, 4)
	} else if len(sites) > 1 {
		title += ", with the prices of " + sites[0].Name
	}
	return plots.HeatMaps(title, frees, queues, grids...)
}

// Prices draws the first agent's prices against future time, as they were in episode n.
func (st Style) Prices(e experiment.Experiment, n int) (*plots.Figure, error) {
	curves, err := e.Prices(n)
	if err != nil {
		return nil, err
	}
	var bins []plots.PriceBin
	for i, site := range e.Setup.Scenario.Sites() {
		for third, c := range curves[i] {
			name := [...]string{"least booked third", "middle third", "most booked third"}[third] + " of the decisions"
			for _, b := range c.Bins {
				bins = append(bins, plots.PriceBin{Site: site.Name, Curve: name, From: b.From, Until: b.Until, Core: b.Core, Unit: b.Unit})
			}
		}
	}
	return plots.Prices(bins, st.TimeUnit)
}

// sample is the graphs that users draw, or an even choice among them, with their
// shares.
func sample(sc *env.Scenario) (graphs []*env.Profile, shares []float64) {
	weights := sc.Weights()
	var drawn []int
	for i, w := range weights {
		if w > 0 {
			drawn = append(drawn, i)
		}
	}
	n, total := min(len(drawn), mostGraphs), 0.0
	for i := range n {
		g := drawn[i*len(drawn)/n]
		graphs, shares, total = append(graphs, sc.Profiles()[g]), append(shares, weights[g]), total+weights[g]
	}
	for i := range shares {
		shares[i] /= total
	}
	return graphs, shares
}
