package agent

import (
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/models"
)

// Policy takes the option that a network values most. It is not safe for
// concurrent use; forks are, of each other.
type Policy struct {
	sc    *env.Scenario
	net   *models.Network
	head  scenarioHead
	unit  float64 // of Q-values
	state []float32
}

// NewPolicy plays a checkpoint on a scenario, which need not be the one that it
// was trained on. custom is the network of one's own that it was trained with, or nil.
func NewPolicy(c *models.Checkpoint, sc *env.Scenario, custom *models.Custom) (*Policy, error) {
	a, err := architectureOn(c, sc, headModel, arrivalModel)
	if err != nil {
		return nil, err
	}
	h := a.newHead(sc)
	if err := a.checkShape(c.Spec, h, a.gridOn(sc)); err != nil {
		return nil, err
	}
	net, err := c.Network("auto", custom)
	if err != nil {
		return nil, err
	}
	p := &Policy{sc, net, h, 1, make([]float32, h.width())}
	if a.observation != classicObservation {
		p.unit = a.costUnit(sc)
	}
	return p, nil
}

// Fork returns the same policy with scratch space of its own.
func (p *Policy) Fork(env.Seed) env.Policy {
	return &Policy{p.sc, p.net.Clone(), p.head.fork(), p.unit, make([]float32, len(p.state))}
}

// Decide returns the site and the grant of the option with the greatest Q-value.
func (p *Policy) Decide(s *env.State) env.Option {
	p.head.observe(s, p.net, p.state)
	best := 0 // a shortlist has the best first
	if _, shortlists := p.head.(*calendarHead); !shortlists {
		best = p.head.argmax(p.state, forward(p.net, p.head, p.state))
	}
	return p.sc.Option(p.head.envAction(p.state, best))
}
