package gym

import "github.com/allot-rl/allot/env"

// view is what a step shows of one graph at one site, for one kind of user.
type view struct {
	observation [env.GraphInputs]float32
	mask        []bool // by grant
}

// Inputs is the size of an observation. It has the pool or each site, then the head
// user's graph as it runs at each site, and lastly what else the model shows of that user.
func (sc *Scenario) Inputs() int { return sc.poolInputs + sc.sites*env.GraphInputs + sc.userInputs }

// Actions is the number of actions.
func (sc *Scenario) Actions() int { return sc.setup.Scenario.Actions() }

// observe writes the observation and the mask of a state. Held-out graphs are measured
// in the units of the others, which are those that a policy has learned.
func (b *Batch) observe(s *env.State, observation []float32, mask []bool) {
	head, graphs := s.Head(), observation[b.sc.poolInputs:]
	b.sc.model.Observe(b.sc.setup.Scenario, s, observation, graphs[b.sc.sites*env.GraphInputs:])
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
