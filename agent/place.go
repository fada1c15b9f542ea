package agent

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/env/tasks"
	"github.com/allot-rl/allot/models"
)

// placeHead is the price head of the task model. The network runs once for each option, so it
// serves any graphs and any number of sites:
//
//	Q(s, a) = −rise of the user's estimated cost − tariff × use − θ(s, a)·φ(a) + V(s)
//
// The first two are known, φ is the option's times, and the network gives θ and V. Values are in
// the user's [tasks.State.Unit]. A state has only a shortlist of the options: their inputs, then their
// terms, then the scale of errors and that of the temperature. An action is a place in that list.
type placeHead struct {
	own     ownCost
	tariff  tariff
	known   inputRange // empty in training
	listed  int
	lasting bool    // users share devices
	time    float64 // the scenario's Scale.Time
	alike   []int   // see tasks.Interchangeable

	// The options on offer, with their inputs, terms, costs to others and Q-values.
	offered []*tasks.Option
	x       []float32
	terms   []placeTerms
	charges []float64
	q       []float32
	seen    []int // by the first action of its kind, an option's index in offered
}

const (
	// A third place on the shortlist takes half as long again, and gains nothing.
	placeShortlist = 2
	placeInputs    = tasks.TaskInputs + tasks.OptionInputs + 1 // the last is the price of the link
	placeFeatures  = 12
	placeOutputs   = placeFeatures + 2 // θ, then V's part that is fixed and its part that grows with that price
	// V moves slowly, or it would take all of the gradient from θ.
	placeValueGain = 0.3
	// Among options that are not late, an untrained network prefers the one that ends soonest by so much.
	// It also keeps a graph at one site, which training on a single site never teaches.
	hurry = 0.1
)

// placeTerms are what Q needs of an option besides the network's outputs.
type placeTerms [placeFeatures + 3]float32

// After φ come these.
const (
	termAction = placeFeatures + iota // the environment's; -1 where the shortlist has no option
	termKnown
	termPrice // of the link
)

// advantage is Q − V.
func (t *placeTerms) advantage(out []float32) float32 {
	return t[termKnown] - dot(t[:placeFeatures], out)
}

// placeFit is what the head learns beside its network. Its fields are saved by name.
type placeFit struct {
	Tariff []float32  `json:"tariff"` // the weights
	Range  inputRange `json:"range"`
}

func newPlaceHead(sc *env.Scenario, fit placeFit) (*placeHead, error) {
	t, err := newTariff(fit.Tariff)
	if err != nil {
		return nil, fmt.Errorf("the checkpoint's tariff does not fit: %w", err)
	}
	if n := len(fit.Range.Low); n != len(fit.Range.High) || n != 0 && n != placeInputs-1 {
		return nil, errors.New("the checkpoint's range of inputs does not fit")
	}
	s := sc.Settings()
	h := &placeHead{own: ownCost{s.Objective}, tariff: t, known: fit.Range, lasting: s.Users.Devices > 0, time: sc.Scale().Time, alike: tasks.Interchangeable(sc)}
	for action, first := range h.alike {
		if action == first && (action != tasks.Device || s.Platform.Placement != "edge") {
			h.listed = min(h.listed+1, placeShortlist)
		}
	}
	h.makeRoom()
	return h, nil
}

func (h *placeHead) makeRoom() {
	n := len(h.alike)
	h.offered, h.x, h.terms = nil, make([]float32, n*placeInputs), make([]placeTerms, n)
	h.charges, h.q, h.seen = make([]float64, n), make([]float32, n), make([]int, n)
}

func (h *placeHead) fork() taskHead {
	fork := *h
	fork.tariff = tariff{h.tariff.Clone()}
	fork.makeRoom()
	return &fork
}

func (h *placeHead) inputs() int  { return placeInputs }
func (h *placeHead) outputs() int { return placeOutputs }
func (h *placeHead) parts() int   { return h.listed }
func (h *placeHead) width() int   { return h.listed*(placeInputs+len(placeTerms{})) + 2 }

func (h *placeHead) termsOf(state []float32, action int) *placeTerms {
	return (*placeTerms)(state[h.listed*placeInputs+action*len(placeTerms{}):])
}

func (h *placeHead) temperatureScale(state []float32) float32 { return state[h.width()-1] }

func (h *placeHead) envAction(state []float32, action int) int {
	return int(h.termsOf(state, action)[termAction])
}

// offer keeps, of each kind of place, the one where the task ends first.
func (h *placeHead) offer(s *tasks.State) {
	s.CountSenders()
	options := s.Options()
	h.offered = h.offered[:0]
	for i := range options {
		switch o, first := &options[i], h.alike[options[i].Action]; {
		case first == o.Action:
			h.seen[first] = len(h.offered)
			h.offered = append(h.offered, o)
		case o.Finish < h.offered[h.seen[first]].Finish:
			h.offered[h.seen[first]] = o
		}
	}
}

// size is the task's mean time on cores and links, in the user's unit.
func (h *placeHead) size(s *tasks.State) float64 {
	sum := 0.0
	for _, o := range h.offered {
		sum += o.Run + o.Up + o.Down
	}
	return max(sum/float64(len(h.offered))/s.Unit(), 1e-9)
}

// describe writes the inputs and the terms of the options on offer.
func (h *placeHead) describe(s *tasks.State, size float64) {
	soonest := math.Inf(1)
	for _, o := range h.offered {
		soonest = min(soonest, o.Finish+o.Tail)
	}
	per, balance := 1/s.Unit(), s.Balance(nil)
	time, penalty := h.own.estimate(s, nil)
	feature := func(time float64) float32 { return float32(min(time*per, 4)) }
	s.ObserveTask(h.x)
	for i, o := range h.offered {
		x := h.x[i*placeInputs:][:placeInputs]
		copy(x, h.x[:tasks.TaskInputs])
		s.ObserveOption(o, x[tasks.TaskInputs:])
		surcharge := h.known.surcharge(x)
		h.known.hold(x)
		charge, price := h.tariff.quote(x, o, h.lasting)
		h.charges[i], x[placeInputs-1] = charge+surcharge.charge(o), float32(math.Log(price+0.1))

		timeThen, penaltyThen := h.own.estimate(s, o)
		risk, behind, link := penaltyThen-penalty, o.Finish+o.Tail-soonest, price+0.5
		prior := hurry*behind + o.Backhaul
		h.terms[i] = placeTerms{
			feature(o.Run), feature(o.Wait), feature(o.Up * link), feature(o.Down * link), feature(o.Backhaul), feature(o.Out * link), feature(o.Forced * link),
			feature(o.Lateness), feature(behind), float32(risk * per), feature(size / per), feature(s.Balance(o) - balance),
			termAction: float32(o.Action), termPrice: float32(price),
			termKnown: float32(-(timeThen - time + risk + h.charges[i] + prior) * per),
		}
	}
}

// rank gives the advantages of the options that were described.
func (h *placeHead) rank(net *models.Network) []float32 {
	q := h.q[:len(h.offered)]
	out := net.Forward(h.x, len(q))
	for i := range q {
		q[i] = h.terms[i].advantage(out[i*placeOutputs:])
	}
	return q
}

func indexOfMax(q []float32) int { return max(slices.Index(q, slices.Max(q)), 0) }

// best is the environment's action of the option with the greatest Q-value.
func (h *placeHead) best(s *tasks.State, net *models.Network) int {
	h.offer(s)
	if len(h.offered) == 1 {
		return h.offered[0].Action
	}
	h.describe(s, h.size(s))
	return h.offered[indexOfMax(h.rank(net))].Action
}

func (h *placeHead) observe(s *tasks.State, net *models.Network, state []float32) {
	h.offer(s)
	size := h.size(s)
	h.describe(s, size)
	// A small user's values are large in its own unit, since what it waits for does not shrink with it.
	state[h.width()-2], state[h.width()-1] = float32((1+h.time/s.Unit())/2+h.own.stake(s)), float32(size)
	q := h.q[:len(h.offered)]
	clear(q)
	if len(q) > h.listed {
		h.rank(net)
	}
	for k := range h.listed {
		x := state[k*placeInputs:][:placeInputs]
		if k >= len(q) {
			clear(x)
			*h.termsOf(state, k) = placeTerms{termAction: -1}
			continue
		}
		i := indexOfMax(q)
		copy(x, h.x[i*placeInputs:])
		*h.termsOf(state, k), q[i] = h.terms[i], float32(math.Inf(-1))
	}
}

var shortlisted = allActions(placeShortlist)

// values leaves out V, which is the same for all.
func (h *placeHead) values(state, out []float32) ([]int32, []float32) {
	n := 0
	for ; n < h.listed && h.envAction(state, n) >= 0; n++ {
		h.q[n] = h.termsOf(state, n).advantage(out[n*placeOutputs:])
	}
	return shortlisted[:n], h.q[:n]
}

func (h *placeHead) argmax(state, out []float32) int { return argmaxAmong(h.values(state, out)) }

// linearQ takes V as the mean over the shortlist, which saves a run of the network.
func (h *placeHead) linearQ(state []float32, action int, coefficients []float32) (offset, scale float32) {
	scale = state[h.width()-2]
	clear(coefficients)
	share := placeValueGain / float32(h.listed)
	for i := range h.listed {
		value := coefficients[i*placeOutputs+placeFeatures:]
		value[0], value[1] = share, share*h.termsOf(state, i)[termPrice]/scale/2
	}
	chosen := h.termsOf(state, action)
	for k, feature := range chosen[:placeFeatures] {
		coefficients[action*placeOutputs+k] = -feature / scale
	}
	return chosen[termKnown], scale
}

// explain gives advantages.
func (h *placeHead) explain(s *tasks.State, net *models.Network) (values []PlaceValue) {
	h.offer(s)
	options := s.Options()
	for i := range options {
		if !slices.Contains(h.offered, &options[i]) {
			values = append(values, PlaceValue{options[i], math.NaN(), math.NaN()})
		}
	}
	h.describe(s, h.size(s))
	for i, q := range h.rank(net) {
		values = append(values, PlaceValue{*h.offered[i], s.Unit() * float64(q), h.charges[i]})
	}
	slices.SortFunc(values, func(a, b PlaceValue) int { return a.Action - b.Action })
	return values
}
