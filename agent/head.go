package agent

import "slices"

// A head turns a network's outputs into Q-values, which are linear in them. A
// state is the network's inputs followed by whatever else the head needs.
// Results are valid until the head's next call.
type head interface {
	inputs() int
	outputs() int
	// values gives the actions that are not masked, and their Q-values.
	values(state, out []float32) (actions []int32, q []float32)
	// best gives the action of the greatest of those values.
	best(state, out []float32) int
	// terms fills mix so that Q(state, action) = known + scale × Σ mix·out. Errors
	// are learned from in units of scale.
	terms(state []float32, action int, mix []float32) (known, scale float32)
	// stake is the size of Q-differences that a temperature of 1 stands for.
	stake(state []float32) float32
}

// plainHead has one output for each action. A dueling one has one more, the
// state's value, and the others are advantages (Wang et al. 2016).
type plainHead struct {
	width, actions int
	dueling        bool
	q              []float32
}

func newPlainHead(inputs, actions int, dueling bool) *plainHead {
	return &plainHead{inputs, actions, dueling, make([]float32, actions)}
}

func (h *plainHead) inputs() int { return h.width }

func (h *plainHead) outputs() int {
	if h.dueling {
		return h.actions + 1
	}
	return h.actions
}

// among gives the Q-values of some actions.
func (h *plainHead) among(actions []int32, out []float32) []float32 {
	var shift float32
	if h.dueling {
		for _, advantage := range out[:h.actions] {
			shift -= advantage
		}
		shift = out[h.actions] + shift/float32(h.actions)
	}
	for i, a := range actions {
		h.q[i] = out[a] + shift
	}
	return h.q[:len(actions)]
}

func (h *plainHead) mix(action int, mix []float32) {
	clear(mix)
	if h.dueling {
		for a := range h.actions {
			mix[a] = -1 / float32(h.actions)
		}
		mix[h.actions] = 1
	}
	mix[action]++
}

// bestAmong gives the first of the actions with the greatest output.
func bestAmong(actions []int32, out []float32) int {
	best := actions[0]
	for _, a := range actions {
		if out[a] > out[best] {
			best = a
		}
	}
	return int(best)
}

// envHead is the plain head on an environment of which nothing else is known.
type envHead struct {
	*plainHead
	all []int32
}

func (h envHead) values(_, out []float32) ([]int32, []float32) { return h.all, h.among(h.all, out) }
func (h envHead) best(_, out []float32) int                    { return bestAmong(h.all, out) }
func (h envHead) stake([]float32) float32                      { return 1 }

func (h envHead) terms(_ []float32, action int, mix []float32) (known, scale float32) {
	h.mix(action, mix)
	return 0, 1
}

func allActions(n int) []int32 {
	all := slices.Grow([]int32(nil), n)
	for a := range int32(n) {
		all = append(all, a)
	}
	return all
}
