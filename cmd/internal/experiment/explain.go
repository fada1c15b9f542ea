package experiment

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/env"
)

// Explanation is what an agent thinks in one situation. Its JSON is what explain --json prints.
type Explanation struct {
	Graph          string         `json:"graph"`
	FreeCores      int            `json:"free_cores"`
	FreeBandwidth  int            `json:"free_bandwidth"`
	Queue          int            `json:"queue"`
	DeviceSpeed    float64        `json:"device_speed,omitempty"` // this and the next where users differ
	LinkFactor     float64        `json:"link_factor,omitempty"`
	CorePrice      results.Number `json:"core_price"` // at the first site
	BandwidthPrice results.Number `json:"bandwidth_price"`
	SitePrices     []SitePrice    `json:"site_prices"`
	Choice         ValuedOption   `json:"choice"`
	Grants         []ValuedOption `json:"grants"` // best first

	sites []env.Site
}

// SitePrice is what an agent charges at one site.
type SitePrice struct {
	Site           string  `json:"site"`
	CorePrice      float64 `json:"core_price"`
	BandwidthPrice float64 `json:"bandwidth_price"`
}

// ValuedOption is an option with its Q-value. Running locally has no cores and no site.
type ValuedOption struct {
	Cores     int            `json:"cores"`
	Bandwidth int            `json:"bandwidth"`
	Q         results.Number `json:"q"`
	Wait      float64        `json:"wait"`
	RunTime   float64        `json:"run_time"`
	HoldTime  float64        `json:"hold_time"`
	Site      string         `json:"site"`
	LeadTime  float64        `json:"lead_time"`
	Cost      float64        `json:"cost"` // the user's own, with its wait and any miss weight
}

// Explain asks an agent for its value of each option.
func Explain(sc *env.Scenario, policy *agent.Policy, s Situation) Explanation {
	state := s.State(sc)
	thought, choice := policy.Explain(state), policy.Decide(state)
	first := FirstPrice(thought)
	e := Explanation{
		Graph: s.Graph.Graph.Name, FreeCores: s.Free.Cores, FreeBandwidth: s.Free.Bandwidth, Queue: s.Queue,
		CorePrice: results.Number(first.Core), BandwidthPrice: results.Number(first.Unit), sites: sc.Sites(),
	}
	if u := state.Head(); u.Kind != nil {
		e.DeviceSpeed, e.LinkFactor = sc.DeviceSpeed(u), sc.LinkFactor(u, 0)
	}
	for i, price := range thought.SitePrices {
		e.SitePrices = append(e.SitePrices, SitePrice{e.sites[i].Name, price.Core, price.Unit})
	}
	for _, v := range thought.Values {
		o := state.Option(v.Site, v.Grant)
		valued := ValuedOption{
			Cores: o.Cores, Bandwidth: o.Bandwidth, Q: results.Number(v.Q), Wait: o.Wait,
			RunTime: o.RunTime, HoldTime: o.HoldTime, LeadTime: o.LeadTime, Cost: o.Cost,
		}
		if !o.Local() {
			valued.Site = e.sites[o.Site].Name
		}
		e.Grants = append(e.Grants, valued)
		if v.Site == choice.Site && v.Grant == choice.Grant {
			e.Choice = valued
		}
	}
	slices.SortStableFunc(e.Grants, func(a, b ValuedOption) int { return cmp.Compare(b.Q, a.Q) })
	return e
}

// FirstPrice is that of the first site, or NaN for an agent without prices.
func FirstPrice(thought agent.Explanation) env.Price {
	if thought.SitePrices == nil {
		return env.Price{Core: math.NaN(), Unit: math.NaN()}
	}
	return thought.SitePrices[0]
}

// Text writes the explanation for people.
func (e Explanation) Text() string {
	text := fmt.Sprintf("%q, with %d more waiting and %s free\n", e.Graph, e.Queue, display.Grant(e.FreeCores, e.FreeBandwidth))
	if e.DeviceSpeed > 0 {
		text += fmt.Sprintf("its device has speed %.4g, and its links the factor %.4g\n", e.DeviceSpeed, e.LinkFactor)
	}
	text += "choice: " + display.Printable(e.name(e.Choice, display.Grant(e.Choice.Cores, e.Choice.Bandwidth))) + "\n"
	for _, p := range e.SitePrices {
		text += fmt.Sprintf("prices%s, in time per time held: %s a core, %s a unit\n",
			display.Printable(e.at(p.Site)), display.Figure(p.CorePrice), display.Figure(p.BandwidthPrice))
	}
	t := display.Table{Header: []string{"cores,units", "Q", "below best", "wait", "run time", "hold time", "lead time", "cost"}}
	for _, o := range e.Grants {
		figures := []float64{float64(o.Q), float64(e.Choice.Q - o.Q), o.Wait, o.RunTime, o.HoldTime, o.LeadTime, o.Cost}
		row := []string{e.name(o, fmt.Sprintf("%d,%d", o.Cores, o.Bandwidth))}
		for _, x := range figures {
			row = append(row, display.Figure(x))
		}
		t.Add(row...)
	}
	return text + "\n" + t.Text()
}

func (e Explanation) name(o ValuedOption, grant string) string {
	if o.Cores == 0 {
		return "local"
	}
	return grant + e.at(o.Site)
}

// at names a site where there are several.
func (e Explanation) at(site string) string {
	if len(e.sites) == 1 {
		return ""
	}
	return " at " + site
}
