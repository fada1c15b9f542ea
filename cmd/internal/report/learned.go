package report

import (
	"math"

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
	c := plots.Choices{Free: []float64{0, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1}, Queue: []float64{0, 1, 2, 3, 5, 8, 12, 20}}
	graphs, shares := []*env.Profile{graph}, []float64{1}
	if graph == nil {
		graphs, shares = sample(sc)
		c.Title = "Mean over " + display.Count(len(graphs), "graph")
	} else {
		c.Title = "For the graph " + graph.Graph.Name
	}
	matrices, pool := []*[][]float64{&c.Cores, &c.Bandwidth, &c.CorePrice, &c.BandwidthPrice, &c.Local}, sc.Pool()
	for i, share := range c.Free {
		for _, m := range matrices {
			*m = append(*m, make([]float64, len(c.Queue)))
		}
		free := env.Grant{Cores: int(math.Round(share * float64(pool.Cores))), Bandwidth: int(math.Round(share * float64(pool.Bandwidth)))}
		for j, queue := range c.Queue {
			for g, graph := range graphs {
				state := experiment.Situation{Graph: graph, Free: free, Queue: int(queue)}.State(sc)
				option, price := policy.Decide(state), experiment.FirstPrice(policy.Explain(state))
				local := 0.0
				if option.Local() {
					local = 1
				}
				for m, x := range []float64{float64(option.Cores), float64(option.Bandwidth), price.Core, price.Unit, local} {
					(*matrices[m])[i][j] += shares[g] * x
				}
			}
		}
	}
	if !sc.Settings().Queue.Local {
		c.Local = nil
	}
	if sites := sc.Sites(); math.IsNaN(c.CorePrice[0][0]) {
		c.CorePrice, c.BandwidthPrice = nil, nil
	} else if len(sites) > 1 {
		c.Title += ", with the prices of " + sites[0].Name
	}
	return plots.Learned(c)
}

// Prices draws the first agent's prices against future time, as they were in episode n.
func (st Style) Prices(e experiment.Experiment, n int) (*plots.Figure, error) {
	curves, err := e.Prices(n)
	if err != nil {
		return nil, err
	}
	o := plots.Outlook{TimeUnit: st.TimeUnit}
	for i, site := range e.Setup.Scenario.Sites() {
		at := plots.SitePrices{Name: site.Name}
		for third, c := range curves[i] {
			curve := plots.PriceCurve{Name: [...]string{"least booked third", "middle third", "most booked third"}[third] + " of the decisions"}
			for _, bin := range c.Bins {
				curve.Bins = append(curve.Bins, plots.PriceBin{From: bin.From, Until: bin.Until, Core: bin.Core, Unit: bin.Unit})
			}
			at.Curves = append(at.Curves, curve)
		}
		o.Sites = append(o.Sites, at)
	}
	return plots.Prices(o)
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
