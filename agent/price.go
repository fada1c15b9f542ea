package agent

import (
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/simd"
	"github.com/allot-rl/allot/models"
)

// priceHead is the price head when deciding at the head of the queue. A hundred free
// outputs learn slowly, since grants differ far less than returns do, and most of Q is
// known. With T a grant's cost, φ its features, w the wait until it is free and q the
// queue behind the user:
//
//	Q(s, a) = V₀ + V₁·q − T − θ·φ − k₁·w − k₂·w²
//
// The network sees the pool and the queue, not the graph, and gives the two V and
// what θ, k₁ and k₂ are beyond their known parts. So it serves graphs that it
// never saw, and any grid of grants.
type priceHead struct {
	encoder
	onePart
	gap    float32 // Scale.Gap in Scale.Time
	square float32 // the known part of k₂: the wait of those who arrive meanwhile, at usualLoad
	waits  []float64
	q      []float32
}

// usualLoad stands in for the load, which a policy is not told.
const usualLoad = 0.6

// A state has the waits for each number of cores, then of units, at its end.
const (
	atGraph = env.PoolInputs
	atQueue = atGraph + 1
	atWaits = atQueue + 1
)

// The outputs are θ, k₁, k₂, V₀ and V₁. Their gains make all of them about 1.
const (
	outWait      = len(holdFeatures{})
	outValue     = outWait + 2
	priceOutputs = outValue + 2

	priceGain, waitGain, valueGain = 0.2, 0.5, 2
)

func newPriceHead(e encoder) *priceHead {
	gap := float32(e.scale.Gap / e.scale.Time)
	return &priceHead{e, onePart{}, gap, usualLoad / gap / 2, make([]float64, e.pool.MaxCores+e.pool.MaxBandwidth), simd.Aligned(e.pool.Actions() + 15)}
}

func (h *priceHead) fork() scenarioHead { return newPriceHead(h.encoder) }
func (h *priceHead) inputs() int        { return env.PoolInputs }
func (h *priceHead) outputs() int       { return priceOutputs }
func (h *priceHead) width() int         { return atWaits + len(h.waits) }

func (h *priceHead) temperatureScale(state []float32) float32 {
	return h.actionSet(state[atGraph:]).meanCost
}

func (h *priceHead) observe(s *env.State, _ *models.Network, state []float32) {
	h.sc.ObservePool(s, state)
	h.encodeUser(s, state[atGraph:])
	s.Site(0).Waits(h.waits[:h.pool.MaxCores], h.waits[h.pool.MaxCores:])
	for i, w := range h.waits {
		state[atWaits+i] = float32(w / h.scale.Time)
	}
}

// knownPrices are the known parts of the prices in one state.
type knownPrices struct {
	cores, bandwidth float32 // of θ, on the first two features
	wait             float32 // of k₁
	near             float32 // the users whose part of k₁ the network may change
}

// The queue beyond so many users, in an ordinary pool, is a backlog.
const backlogFrom = 20

// known charges a wait to the user and to those behind it. Users in a backlog are
// different: they start when the pool has worked off what is before them. A grant
// delays each by its share of the scarcer resource times its hold time, and a wait
// only by the pool that stands idle. So as the queue grows beyond all training,
// the head tends to the rule that serves the most users.
func (h *priceHead) known(state []float32) knownPrices {
	q := state[atQueue]
	c := knownPrices{cores: basePrice, bandwidth: basePrice, wait: 1 + q, near: 1 + q}
	if backlog := q - backlogFrom*h.poolScale; backlog > 0 {
		weight := float32(h.scale.CoreWeight)
		cores, bandwidth := (1-state[0])/2, (1-state[1])/2 // the busy shares
		c.wait -= backlog * (weight*cores + (1-weight)*bandwidth)
		c.near -= backlog
		cores, bandwidth = weight*scarcity(cores), (1-weight)*scarcity(bandwidth)
		delay := backlog * h.gap / (cores + bandwidth)
		c.cores += delay * cores
		c.bandwidth += delay * bandwidth
	}
	return c
}

// scarcity is the eighth power of a busy share: a soft choice of the busier
// resource. It is never 0.
func scarcity(busy float32) float32 {
	busy *= busy
	busy *= busy
	return busy*busy + 1e-6
}

// priced gives Q for each column of the action set, but for waiting and for what is the
// same in all, and k₁ and k₂.
func (h *priceHead) priced(set *actionSet, state, out []float32) (q []float32, linear, square float32) {
	c := h.known(state)
	var prices [outWait + 1]float32
	for k, o := range out[:outWait] {
		prices[k] = -priceGain * o
	}
	prices[0], prices[1], prices[outWait] = prices[0]-c.cores, prices[1]-c.bandwidth, -1
	q = h.q[:set.features.columns]
	simd.Combine(q, prices[:], set.features.rows)
	return q, c.wait + c.near*waitGain*out[outWait], h.square * (1 + waitGain*out[outWait+1])
}

func chargeWaits(set *actionSet, state, q []float32, linear, square float32) {
	for j, n := range set.features.waits {
		w := n.wait(state)
		q[j] -= w * (linear + square*w)
	}
}

func (h *priceHead) argmax(state, out []float32) int {
	set := h.actionSet(state[atGraph:])
	q, linear, square := h.priced(set, state, out)
	greatest := func() int { return min(simd.ArgMax(q), len(set.actions)-1) }
	// Mostly the best grant is free, and waiting can only make the others worse.
	if j := greatest(); set.features.waits[j].wait(state) == 0 && linear >= 0 && square >= 0 {
		return int(set.actions[j])
	}
	chargeWaits(set, state, q, linear, square)
	return int(set.actions[greatest()])
}

func (h *priceHead) values(state, out []float32) ([]int32, []float32) {
	set := h.actionSet(state[atGraph:])
	q, linear, square := h.priced(set, state, out)
	chargeWaits(set, state, q, linear, square)
	q = q[:len(set.actions)]
	var coefficients [priceOutputs]float32
	offset, scale := h.linearQ(state, int(set.actions[0]), coefficients[:])
	shared := offset + scale*dot(coefficients[:], out) - q[0]
	for j := range q {
		q[j] += shared
	}
	return set.actions, q
}

// linearQ measures features from their mean, so that the prices learn from how
// grants differ, and do not stand in for the state's value.
func (h *priceHead) linearQ(state []float32, action int, coefficients []float32) (offset, scale float32) {
	o, c := &h.actionSet(state[atGraph:]).features.byAction[action], h.known(state)
	w, scale := o.wait(state), errorScale(state[atQueue], h.poolScale)
	per, terms := 1/scale, (*[priceOutputs]float32)(coefficients)
	for k := range o.hold {
		terms[k] = -priceGain * per * (o.hold[k] - h.meanFeatures[k])
	}
	terms[outWait], terms[outWait+1] = -waitGain*per*c.near*w, -waitGain*per*h.square*w*w
	terms[outValue], terms[outValue+1] = valueGain*per, valueGain*(1-per)
	held := c.cores*(o.hold[0]-h.meanFeatures[0]) + c.bandwidth*(o.hold[1]-h.meanFeatures[1])
	return -o.cost - held - w*(c.wait+h.square*w), scale
}

// prices are what one core and one unit cost over a mean hold time, in time per time held.
func (h *priceHead) prices(state, out []float32) (perCore, perUnit float64) {
	c := h.known(state)
	price := func(g env.Grant) float64 {
		f := h.holdFeatures(g, h.scale.Hold)
		return float64(c.cores*f[0]+c.bandwidth*f[1]+priceGain*dot(f[:], out)) * h.scale.Time / h.scale.Hold
	}
	return price(env.Grant{Cores: 1}), price(env.Grant{Bandwidth: 1})
}
