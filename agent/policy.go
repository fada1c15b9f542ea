package agent

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/models"
)

// Policy takes the grant that a network values most. Choose is not safe for
// concurrent use; forks are, of each other.
type Policy struct {
	net   *models.Network
	view  view
	state []float32
}

// NewPolicy plays a checkpoint on a scenario, which need not be the one that it
// was trained on. custom is the network of one's own that it was trained with, or nil.
func NewPolicy(c *models.Checkpoint, sc *env.Scenario, custom *models.Custom) (*Policy, error) {
	d, err := designOf(c)
	if err != nil {
		return nil, err
	}
	if d.observation == "own" {
		return nil, errors.New("the checkpoint was trained on another environment than allot's")
	}
	v := newView(sc, d)
	if err := d.fits(c.Spec, v, gridOf(d.head, sc.Settings().Pool)); err != nil {
		return nil, err
	}
	net, err := c.Network("auto", custom)
	if err != nil {
		return nil, err
	}
	return newPolicy(net, v), nil
}

func newPolicy(net *models.Network, v view) *Policy {
	return &Policy{net, v, make([]float32, v.width())}
}

// Fork returns the same policy with scratch space of its own.
func (p *Policy) Fork(env.Seed) env.Policy { return newPolicy(p.net.Clone(), p.view.fork()) }

// Choose returns the grant of the greatest Q-value.
func (p *Policy) Choose(s *env.State) env.Grant {
	return p.view.base().pool.Grant(p.view.best(p.state, p.forward(s)))
}

func (p *Policy) forward(s *env.State) []float32 {
	p.view.observe(s, p.state)
	return p.net.Forward(p.state[:p.view.inputs()], 1)
}

// meta is what a checkpoint says of the agent. It is part of the stored format.
func (d design) meta(step int) map[string]string {
	return map[string]string{"head": d.head, "observation": d.observation, "mask": strconv.FormatBool(d.mask), "grid": d.grid, "step": strconv.Itoa(step)}
}

func designOf(c *models.Checkpoint) (design, error) {
	d := design{c.Meta["head"], c.Meta["observation"], c.Meta["mask"] == "true", c.Meta["grid"]}
	plain := d.head == "plain" || d.head == "dueling"
	if d.observation == "full" && (plain || d.head == "price") || plain && (d.observation == "classic" || d.observation == "own") {
		return d, nil
	}
	return d, fmt.Errorf("the checkpoint has the head %q and the observation %q, which this allot does not know", d.head, d.observation)
}

// fits checks a checkpoint of this design against a head on a grid of grants.
func (d design) fits(spec models.Spec, h head, grid string) error {
	if d.grid != grid {
		return fmt.Errorf("the checkpoint's %s head serves only the pool.max_cores and pool.max_bandwidth that it was trained with, %s, not %s", d.head, d.grid, grid)
	}
	if spec.Inputs != h.inputs() || spec.Outputs != h.outputs() {
		return fmt.Errorf("the checkpoint has %d inputs and %d outputs, but %d and %d are needed here", spec.Inputs, spec.Outputs, h.inputs(), h.outputs())
	}
	return nil
}
