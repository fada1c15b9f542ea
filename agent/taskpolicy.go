package agent

import (
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/env/tasks"
	"github.com/allot-rl/allot/models"
)

// TaskPolicy puts each task at the place that a network values most. It is not safe for
// concurrent use; forks are, of each other.
type TaskPolicy struct {
	net   *models.Network
	head  taskHead
	state []float32
}

// NewTaskPolicy is [NewPolicy] for the task model.
func NewTaskPolicy(c *models.Checkpoint, sc *env.Scenario, custom *models.Custom) (*TaskPolicy, error) {
	a, err := architectureOn(c, sc, tasksModel)
	if err != nil {
		return nil, err
	}
	h, err := a.newTaskHead(sc)
	if err != nil {
		return nil, err
	}
	if err := a.checkShape(c.Spec, h, a.gridOn(sc)); err != nil {
		return nil, err
	}
	net, err := c.Network("auto", custom)
	if err != nil {
		return nil, err
	}
	return &TaskPolicy{net, h, make([]float32, h.width())}, nil
}

// Fork returns the same policy with scratch space of its own.
func (p *TaskPolicy) Fork(env.Seed) tasks.Policy {
	return &TaskPolicy{p.net.Clone(), p.head.fork(), make([]float32, len(p.state))}
}

// Decide returns the action of the place with the greatest Q-value.
func (p *TaskPolicy) Decide(s *tasks.State) int {
	if h, ok := p.head.(*placeHead); ok {
		return h.best(s, p.net)
	}
	p.head.observe(s, p.net, p.state)
	return p.head.argmax(p.state, forward(p.net, p.head, p.state))
}

// PlaceValue is an option's Q-value. Under the built-in reward it is in units of time, and only
// differences between options have a meaning. The price head leaves it NaN for a site that is
// just like another, where the task would end no later.
type PlaceValue struct {
	tasks.Option
	Q float64
	// Charge is the cost that the price head expects the option to cause other users. It is NaN
	// for the other heads.
	Charge float64
}

// Explain values every allowed place, in the order of the actions.
func (p *TaskPolicy) Explain(s *tasks.State) []PlaceValue { return p.head.explain(s, p.net) }
