package agent

import (
	"math"

	"github.com/allot-rl/allot/env"
)

// design is what a checkpoint must say for its outputs to be understood.
type design struct {
	head, observation string
	mask              bool
}

// A view is a head on a scenario: it also writes the states that it reads.
type view interface {
	head
	width() int
	observe(s *env.State, state []float32)
	// fork gives a view with scratch space of its own.
	fork() view
	base() *board
}

func newView(sc *env.Scenario, d design) view {
	b := &board{sc: sc, design: d, pool: sc.Settings().Pool, scale: sc.Scale()}
	b.menus = make([]*menu, len(sc.Profiles()))
	for i, p := range sc.Profiles() {
		b.menus[i] = b.newMenu(p)
	}
	if d.head == "price" {
		return newPriceView(*b)
	}
	return newPlainView(*b)
}

// board is what the views share: each graph's menu, and where a state keeps the
// graph and the length of the queue, which follow the network's inputs.
type board struct {
	design
	sc      *env.Scenario
	pool    env.Pool
	scale   env.Scale
	menus   []*menu
	foreign *menu // of the latest graph from outside the library
}

// menu is the grants that the agent considers for one graph. Times are in units
// of the scenario's Scale.Time.
type menu struct {
	profile *env.Profile
	actions []int32
	stake   float32 // the mean cost of the useful grants
	// typical is a cost that depends on the graph alone. Adding it to the reward
	// changes no choice, and takes the luck of the draw out of the targets.
	typical float32

	inputs [env.GraphInputs]float32 // for the plain heads
	prices priceMenu                // for the price head
}

func (b *board) newMenu(p *env.Profile) *menu {
	m := &menu{profile: p}
	typical := math.Inf(1)
	for _, c := range p.Useful {
		m.actions = append(m.actions, int32(b.pool.Action(c.Grant)))
		m.stake += float32(c.Cost / b.scale.Time / float64(len(p.Useful)))
		cores, bandwidth := b.shares(c.Grant)
		typical = min(typical, c.Cost/b.scale.Time+K("typ", 0.1)*(cores+bandwidth)*c.HoldTime/b.scale.Gap)
	}
	m.typical, m.stake = float32(typical*K("cv", 1)), max(m.stake, 1e-6)
	if !b.mask {
		m.actions = allActions(b.pool.Actions())
	}
	if b.head == "price" {
		m.prices = b.newPriceMenu(m)
	} else {
		b.sc.ObserveGraph(p, m.inputs[:])
	}
	return m
}

func (b *board) shares(g env.Grant) (cores, bandwidth float64) {
	return float64(g.Cores) / float64(b.pool.Cores), float64(g.Bandwidth) / float64(b.pool.Bandwidth)
}

// note writes the head user's graph and the queue behind it to the two numbers of tail.
func (b *board) note(s *env.State, tail []float32) *menu {
	p := s.Head().Profile
	tail[0], tail[1] = float32(p.Index), float32(s.Behind())
	if p.Index < 0 || p.Index >= len(b.menus) || b.menus[p.Index].profile.Table != p.Table {
		tail[0], b.foreign = -1, b.newMenu(p)
	}
	return b.menu(tail)
}

func (b *board) menu(tail []float32) *menu {
	if tail[0] < 0 {
		return b.foreign
	}
	return b.menus[int(tail[0])]
}

var q0 = float32(K("q0", 5))

// pressure is how much values, and so errors, grow with a queue of q.
func pressure(q float32) float32 { return 1 + q/q0 }

func (b *board) base() *board { return b }
