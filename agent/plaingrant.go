package agent

import (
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
	h := &plainGrantHead{e, newPlainHead(inputs, e.pool.Actions(), e.head)}
	h.unmasked = func(state []float32) []int32 { return h.actionSet(state[inputs:]).actions }
	if e.observation != classicObservation {
		h.outputScale = func(state []float32) float32 { return errorScale(state[inputs+1], h.poolScale) }
	}
	return h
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

func (h *plainGrantHead) temperatureScale(state []float32) float32 {
	return h.actionSet(state[h.inputs():]).meanCost
}
