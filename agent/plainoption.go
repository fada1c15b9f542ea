package agent

import (
	"math/bits"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/models"
)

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
	h := &plainOptionHead{newPlainHead(inputs, sc.Actions(), a.head), a, sc, a.costUnit(sc), make([]int32, 0, sc.Actions())}
	h.unmasked = h.readMask
	h.outputScale = func(state []float32) float32 { return state[inputs] }
	return h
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

func (h *plainOptionHead) readMask(state []float32) []int32 {
	h.allowed = h.allowed[:0]
	for i, word := range state[h.inputs()+2:] {
		for rest := uint32(word); rest != 0; rest &= rest - 1 {
			h.allowed = append(h.allowed, int32(i*maskBits+bits.TrailingZeros32(rest)))
		}
	}
	return h.allowed
}

func (h *plainOptionHead) temperatureScale(state []float32) float32 { return state[h.inputs()+1] }
