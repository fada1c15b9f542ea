package agent

import (
	"github.com/allot-rl/allot/env"
)

// Explanation is what a policy thinks in one state.
type Explanation struct {
	Values []Value // of the options that are not masked, in the order of the actions
	// SitePrices are what the price head charges at each site, in time per time held, for
	// a hold from now of the scenario's Scale.Hold. The other heads have none.
	SitePrices []env.Price
	// Calendars are each site's prices over future time, when the price head decides on arrival.
	Calendars [][]PriceBin
}

// Value is an option's Q-value. Under the built-in reward it is in units of time,
// and only differences between options have a meaning.
type Value struct {
	env.Grant
	Q    float64
	Site int // or env.NoSite
}

// PriceBin is what the smallest grant is charged from From to Until after now. The
// last bin's Until is +Inf.
type PriceBin struct {
	From, Until float64
	env.Price
}

// Explain gives the figures behind Decide.
func (p *Policy) Explain(s *env.State) Explanation {
	var e Explanation
	p.head.observe(s, p.net, p.state)
	out := forward(p.net, p.head, p.state)
	actions, q := p.head.values(p.state, out)
	switch h := p.head.(type) {
	case *priceHead:
		core, unit := h.prices(p.state, out)
		e.SitePrices = []env.Price{{Core: core, Unit: unit}}
	case *calendarHead:
		actions, q = h.allValues(s, p.state, out)
		e.Calendars = h.prices(out)
		for _, bins := range e.Calendars {
			e.SitePrices = append(e.SitePrices, meanPrice(bins, h.hold))
		}
	}
	for i, action := range actions {
		o := p.sc.Option(int(action))
		e.Values = append(e.Values, Value{o.Grant, p.unit * float64(q[i]), o.Site})
	}
	return e
}

// meanPrice is the mean over a hold that starts now.
func meanPrice(bins []PriceBin, hold float64) (mean env.Price) {
	for _, bin := range bins {
		share := max(min(bin.Until, hold)-bin.From, 0) / hold
		mean.Core, mean.Unit = mean.Core+share*bin.Core, mean.Unit+share*bin.Unit
	}
	return mean
}
