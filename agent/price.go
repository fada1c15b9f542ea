package agent

import (
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/simd"
)

// priceView is the price head. A hundred free outputs learn slowly, since grants
// differ far less than returns do, and most of Q is known. With T a grant's cost,
// φ its features, w the wait until it is free and q the queue behind the head:
//
//	Q(s, a) = V₀ + V₁·q − T − θ·φ − k₁·w − k₂·w²
//
// The network sees the pool and the queue, not the graph, and gives the two V and
// what θ, k₁ and k₂ are beyond their known parts. So it serves graphs that it
// never saw, and any grid of grants.
type priceView struct {
	board
	gap    float32 // Scale.Gap in Scale.Time
	square float32 // the known part of k₂: the wait of those who arrive meanwhile, at load 0.6
	waits  []float64
	q      []float32
}

// A state has the waits for each number of cores, then of units, at its end.
const (
	atGraph = env.PoolInputs
	atQueue = atGraph + 1
	atWaits = atQueue + 1
)

// The outputs are θ, k₁, k₂, V₀ and V₁. Their gains make all of them about 1.
const (
	outWait      = len(holding{})
	outValue     = outWait + 2
	priceOutputs = outValue + 2

	priceGain, waitGain, valueGain = 0.2, 0.5, 2
)

func newPriceView(b board) *priceView {
	gap := float32(b.scale.Gap / b.scale.Time)
	return &priceView{b, gap, 0.6 / gap / 2, make([]float64, b.pool.MaxCores+b.pool.MaxBandwidth), simd.Aligned(b.pool.Actions() + 15)}
}

func (v *priceView) fork() view   { return newPriceView(v.board) }
func (v *priceView) inputs() int  { return env.PoolInputs }
func (v *priceView) outputs() int { return priceOutputs }
func (v *priceView) width() int   { return atWaits + len(v.waits) }

func (v *priceView) stake(state []float32) float32 { return v.menu(state[atGraph:]).stake }

func (v *priceView) observe(s *env.State, state []float32) {
	v.sc.ObservePool(s, state)
	v.note(s, state[atGraph:])
	s.Waits(v.waits[:v.pool.MaxCores], v.waits[v.pool.MaxCores:])
	for i, w := range v.waits {
		state[atWaits+i] = float32(w / v.scale.Time)
	}
}

// charges are the known parts of the prices in one state.
type charges struct {
	cores, bandwidth float32 // of θ, on the first two features
	wait             float32 // of k₁
	near             float32 // the users whose part of k₁ the network may change
}

// The queue beyond so many users, in an ordinary pool, is a backlog.
const backlogFrom = 20

// known charges a wait to the head and to those behind it. Users in a backlog are
// different: they start when the pool has worked off what is before them. A grant
// delays each by its share of the scarcer resource times its hold time, and a wait
// only by the pool that stands idle. So as the queue grows beyond all training,
// the head tends to the rule that serves the most users.
func (v *priceView) known(state []float32) charges {
	q := state[atQueue]
	c := charges{cores: basePrice, bandwidth: basePrice, wait: 1 + q, near: 1 + q}
	if backlog := q - backlogFrom*v.crowd; backlog > 0 {
		weight := float32(v.scale.CoreWeight)
		cores, bandwidth := (1-state[0])/2, (1-state[1])/2 // the busy shares
		c.wait -= backlog * (weight*cores + (1-weight)*bandwidth)
		c.near -= backlog
		cores, bandwidth = weight*scarcity(cores), (1-weight)*scarcity(bandwidth)
		delay := backlog * v.gap / (cores + bandwidth)
		c.cores += delay * cores
		c.bandwidth += delay * bandwidth
	}
	return c
}

// scarcity is the eighth power of a busy share, and never 0.
func scarcity(busy float32) float32 {
	busy *= busy
	busy *= busy
	return busy*busy + 1e-6
}

// priced gives Q for each column of the menu, but for waiting and for what is the
// same in all, and k₁ and k₂.
func (v *priceView) priced(m *menu, state, out []float32) (q []float32, linear, square float32) {
	c := v.known(state)
	var prices [outWait + 1]float32
	for k, o := range out[:outWait] {
		prices[k] = -priceGain * o
	}
	prices[0], prices[1], prices[outWait] = prices[0]-c.cores, prices[1]-c.bandwidth, -1
	q = v.q[:m.offers.columns]
	simd.Combine(q, prices[:], m.offers.rows)
	return q, c.wait + c.near*waitGain*out[outWait], v.square * (1 + waitGain*out[outWait+1])
}

func chargeWaits(m *menu, state, q []float32, linear, square float32) {
	for j, n := range m.offers.needs {
		w := n.wait(state)
		q[j] -= w * (linear + square*w)
	}
}

func (v *priceView) best(state, out []float32) int {
	m := v.menu(state[atGraph:])
	q, linear, square := v.priced(m, state, out)
	greatest := func() int { return min(simd.ArgMax(q), len(m.actions)-1) }
	// Mostly the best grant is free, and waiting can only make the others worse.
	if j := greatest(); m.offers.needs[j].wait(state) == 0 && linear >= 0 && square >= 0 {
		return int(m.actions[j])
	}
	chargeWaits(m, state, q, linear, square)
	return int(m.actions[greatest()])
}

func (v *priceView) values(state, out []float32) ([]int32, []float32) {
	m := v.menu(state[atGraph:])
	q, linear, square := v.priced(m, state, out)
	chargeWaits(m, state, q, linear, square)
	q = q[:len(m.actions)]
	var mix [priceOutputs]float32
	known, scale := v.terms(state, int(m.actions[0]), mix[:])
	shared := known + scale*dot(mix[:], out) - q[0]
	for j := range q {
		q[j] += shared
	}
	return m.actions, q
}

// terms measures features from the usual ones, so that the prices learn from how
// grants differ, and do not stand in for the state's value.
func (v *priceView) terms(state []float32, action int, mix []float32) (known, scale float32) {
	o, c := &v.menu(state[atGraph:]).offers.byAction[action], v.known(state)
	w, scale := o.wait(state), v.pressure(state[atQueue])
	per, terms := 1/scale, (*[priceOutputs]float32)(mix)
	for k := range o.holding {
		terms[k] = -priceGain * per * (o.holding[k] - v.usual[k])
	}
	terms[outWait], terms[outWait+1] = -waitGain*per*c.near*w, -waitGain*per*v.square*w*w
	terms[outValue], terms[outValue+1] = valueGain*per, valueGain*(1-per)
	held := c.cores*(o.holding[0]-v.usual[0]) + c.bandwidth*(o.holding[1]-v.usual[1])
	return -o.cost - held - w*(c.wait+v.square*w), scale
}

// prices are what one core and one unit cost over a mean hold time, in time per time held.
func (v *priceView) prices(state, out []float32) (perCore, perUnit float64) {
	c := v.known(state)
	price := func(g env.Grant) float64 {
		f := v.features(g, v.scale.Hold)
		return float64(c.cores*f[0]+c.bandwidth*f[1]+priceGain*dot(f[:], out)) * v.scale.Time / v.scale.Hold
	}
	return price(env.Grant{Cores: 1}), price(env.Grant{Bandwidth: 1})
}
