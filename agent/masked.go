package agent

import (
	"math/bits"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/models"
)

// classicInputs are the graph's number, the free cores and the free bandwidth.
const classicInputs = 3

func observeClassic(s *env.State, graph int, state []float32) {
	free := s.Site(0).Free()
	state[0], state[1], state[2] = float32(graph), float32(free.Cores), float32(free.Bandwidth)
}

// plainGrantHead is the plain or dueling head when deciding at the head of the queue.
// Its mask follows from the graph.
type plainGrantHead struct {
	encoder
	*plainHead
}

func newPlainGrantHead(e encoder) *plainGrantHead {
	inputs := env.PoolInputs + env.GraphInputs
	if e.observation == classicObservation {
		inputs = classicInputs
	}
	return &plainGrantHead{e, newPlainHead(inputs, e.pool.Actions(), e.head == duelingHeadName)}
}

func (h *plainGrantHead) fork() scenarioHead { return newPlainGrantHead(h.encoder) }
func (h *plainGrantHead) width() int         { return h.inputs() + userWidth }

func (h *plainGrantHead) observe(s *env.State, _ *models.Network, state []float32) {
	set := h.encodeUser(s, state[h.inputs():])
	if h.observation == classicObservation {
		observeClassic(s, set.profile.Index, state)
		return
	}
	h.sc.ObservePool(s, state)
	copy(state[env.PoolInputs:], set.inputs[:])
}

func (h *plainGrantHead) values(state, out []float32) ([]int32, []float32) {
	actions := h.actionSet(state[h.inputs():]).actions
	return actions, h.among(actions, out, h.outputScale(state))
}

func (h *plainGrantHead) argmax(state, out []float32) int {
	return argmaxAmong(h.actionSet(state[h.inputs():]).actions, out)
}

func (h *plainGrantHead) linearQ(state []float32, action int, coefficients []float32) (offset, scale float32) {
	h.oneHot(action, coefficients)
	return 0, h.outputScale(state)
}

// outputScale is what an output of 1 stands for.
func (h *plainGrantHead) outputScale(state []float32) float32 {
	if h.observation == classicObservation {
		return 1
	}
	return errorScale(state[h.inputs()+1], h.poolScale)
}

func (h *plainGrantHead) temperatureScale(state []float32) float32 {
	return h.actionSet(state[h.inputs():]).meanCost
}

// plainOptionHead is the plain or dueling head when deciding on arrival. It sees each
// site and the user's graph as it would run there. Its mask depends on the user's kind
// too, so a state carries it: after the inputs come the two scales, then a bit for
// each action.
type plainOptionHead struct {
	*plainHead
	architecture
	sc      *env.Scenario
	unit    float64 // of cost
	allowed []int32
}

const (
	inputsPerSite = env.SiteInputs + env.GraphInputs
	maskBits      = 24 // in a number of a state, as a float32 holds so many exactly
)

func newPlainOptionHead(sc *env.Scenario, a architecture) *plainOptionHead {
	inputs := len(sc.Sites()) * inputsPerSite
	if a.observation == classicObservation {
		inputs = classicInputs
	}
	return &plainOptionHead{newPlainHead(inputs, sc.Actions(), a.head == duelingHeadName), a, sc, a.costUnit(sc), make([]int32, 0, sc.Actions())}
}

func (h *plainOptionHead) fork() scenarioHead { return newPlainOptionHead(h.sc, h.architecture) }
func (h *plainOptionHead) width() int         { return h.inputs() + 2 + (h.actions+maskBits-1)/maskBits }

func (h *plainOptionHead) observe(s *env.State, _ *models.Network, state []float32) {
	user, scales, mask := s.Head(), state[h.inputs():], state[h.inputs()+2:]
	scales[0], scales[1] = 1, meanCost(user.Profile, h.unit)
	if h.observation == classicObservation {
		observeClassic(s, user.Profile.Index, state)
	} else {
		scales[0] = errorScale(float32(s.Behind()), poolScale(h.sc.Scale()))
		h.sc.ObserveSites(s, state, inputsPerSite)
		for site := range s.Sites() {
			h.sc.ObserveGraph(user.At(site), state[site*inputsPerSite+env.SiteInputs:])
		}
	}
	clear(mask)
	eachOption(h.sc, s, h.mask, func(site int, g env.Grant) {
		action := h.sc.Action(env.Option{Site: site, Grant: g})
		mask[action/maskBits] += float32(int32(1) << (action % maskBits))
	})
}

// eachOption visits the head user's useful options, or without the mask all of them.
func eachOption(sc *env.Scenario, s *env.State, mask bool, visit func(site int, g env.Grant)) {
	user, pool := s.Head(), sc.Pool()
	for site := range s.Sites() {
		if mask {
			for _, c := range user.At(site).Useful {
				visit(site, c.Grant)
			}
			continue
		}
		size := s.Site(site).Size()
		for action := range pool.Actions() {
			if g := pool.Grant(action); g.Cores <= size.Cores && g.Bandwidth <= size.Bandwidth {
				visit(site, g)
			}
		}
	}
	if s.MayRunLocally() {
		visit(env.NoSite, env.Grant{})
	}
}

func (h *plainOptionHead) unmasked(state []float32) []int32 {
	h.allowed = h.allowed[:0]
	for i, word := range state[h.inputs()+2:] {
		for rest := uint32(word); rest != 0; rest &= rest - 1 {
			h.allowed = append(h.allowed, int32(i*maskBits+bits.TrailingZeros32(rest)))
		}
	}
	return h.allowed
}

func (h *plainOptionHead) values(state, out []float32) ([]int32, []float32) {
	actions := h.unmasked(state)
	return actions, h.among(actions, out, state[h.inputs()])
}

func (h *plainOptionHead) argmax(state, out []float32) int {
	return argmaxAmong(h.unmasked(state), out)
}

func (h *plainOptionHead) linearQ(state []float32, action int, coefficients []float32) (offset, scale float32) {
	h.oneHot(action, coefficients)
	return 0, state[h.inputs()]
}

func (h *plainOptionHead) temperatureScale(state []float32) float32 { return state[h.inputs()+1] }
