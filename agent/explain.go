package agent

import (
	"math"

	"github.com/allot-rl/allot/env"
)

// Explanation is what a policy thinks in one state.
type Explanation struct {
	Values []Value // of the grants that are not masked, in the order of the actions
	// What the price head charges for one core and for one unit of bandwidth, in
	// time per time held, over a hold time of the scenario's Scale.Hold. NaN for
	// the other heads.
	CorePrice, BandwidthPrice float64
}

// Value is a grant's Q-value. Under the built-in reward it is in units of time,
// and only differences between grants have a meaning.
type Value struct {
	env.Grant
	Q float64
}

// Explain gives the figures behind Choose.
func (p *Policy) Explain(s *env.State) Explanation {
	b, out := p.view.base(), p.forward(s)
	unit := b.scale.Time
	if b.observation == "classic" {
		unit = 1
	}
	e := Explanation{CorePrice: math.NaN(), BandwidthPrice: math.NaN()}
	actions, q := p.view.values(p.state, out)
	for i, action := range actions {
		e.Values = append(e.Values, Value{b.pool.Grant(int(action)), unit * float64(q[i])})
	}
	if v, ok := p.view.(*priceView); ok {
		e.CorePrice, e.BandwidthPrice = v.prices(p.state, out)
	}
	return e
}
