package gym

import "github.com/allot-rl/allot/env"

// view is what a step shows of one graph at one site, for one kind of user.
type view struct {
	observation [env.GraphInputs]float32
	mask        []bool // by grant
}

// poolInputs is the size of the part of an observation that is not about the head user.
func (sc *Scenario) poolInputs() int {
	if sc.onArrival {
		return sc.sites * env.SiteInputs
	}
	return env.PoolInputs
}

// Inputs is the size of an observation. It has the pool or each site, then the head
// user's graph as it runs at each site, and on arrival lastly that user's deadline.
func (sc *Scenario) Inputs() int {
	n := sc.poolInputs() + sc.sites*env.GraphInputs
	if sc.onArrival {
		n++
	}
	return n
}

// Actions is the number of actions.
func (sc *Scenario) Actions() int { return sc.setup.Scenario.Actions() }

// observe writes the observation and the mask of a state. Held-out graphs are measured
// in the units of the others, which are those that a policy has learned.
func (b *Batch) observe(s *env.State, observation []float32, mask []bool) {
	sc, head := b.sc.setup.Scenario, s.Head()
	if b.sc.onArrival {
		sc.ObserveSites(s, observation, env.SiteInputs)
		// From -1 to 1, with the mean cost at 0 and no deadline at 1.
		unit := sc.Scale().Time
		observation[len(observation)-1] = float32(1 - 2*unit/(deadline(head)+unit))
	} else {
		sc.ObservePool(s, observation)
	}
	graphs := observation[b.sc.poolInputs():]
	for site := range b.sc.sites {
		v := b.view(head.At(site))
		copy(graphs[site*env.GraphInputs:], v.observation[:])
		copy(mask[site*len(v.mask):], v.mask)
	}
	if local := b.sc.sites * b.sc.pool.Actions(); local < len(mask) {
		mask[local] = s.MayRunLocally()
	}
}

func (b *Batch) view(p *env.Profile) *view {
	if v := b.views[p]; v != nil {
		return v
	}
	pool := b.sc.pool
	v := &view{mask: make([]bool, pool.Actions())}
	b.sc.setup.Scenario.ObserveGraph(p, v.observation[:])
	for _, choice := range p.Useful {
		v.mask[pool.Action(choice.Grant)] = true
	}
	b.views[p] = v
	return v
}
