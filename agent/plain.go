package agent

// plainHead has one output for each action. A dueling one has one more, the
// state's value, and the others are advantages (Wang et al. 2016).
type plainHead struct {
	onePart
	observed, actions int
	dueling           bool
	unmasked          func(state []float32) []int32
	outputScale       func(state []float32) float32 // what an output of 1 stands for
	q                 []float32
}

// newPlainHead masks no action, and takes outputs as they are.
func newPlainHead(inputs, actions int, name string) *plainHead {
	all := allActions(actions)
	return &plainHead{
		observed: inputs, actions: actions, dueling: name == duelingHeadName, q: make([]float32, actions),
		unmasked:    func([]float32) []int32 { return all },
		outputScale: func([]float32) float32 { return 1 },
	}
}

func (h *plainHead) inputs() int { return h.observed }

func (h *plainHead) outputs() int {
	if h.dueling {
		return h.actions + 1
	}
	return h.actions
}

func (h *plainHead) values(state, out []float32) ([]int32, []float32) {
	actions, scale := h.unmasked(state), h.outputScale(state)
	var shift float32
	if h.dueling {
		for _, advantage := range out[:h.actions] {
			shift -= advantage
		}
		shift = out[h.actions] + shift/float32(h.actions)
	}
	for i, a := range actions {
		h.q[i] = (out[a] + shift) * scale
	}
	return actions, h.q[:len(actions)]
}

func (h *plainHead) argmax(state, out []float32) int    { return argmaxAmong(h.unmasked(state), out) }
func (h *plainHead) temperatureScale([]float32) float32 { return 1 }

func (h *plainHead) linearQ(state []float32, action int, coefficients []float32) (offset, scale float32) {
	clear(coefficients)
	if h.dueling {
		for a := range h.actions {
			coefficients[a] = -1 / float32(h.actions)
		}
		coefficients[h.actions] = 1
	}
	coefficients[action]++
	return 0, h.outputScale(state)
}

// argmaxAmong gives the first of the actions with the greatest output.
func argmaxAmong(actions []int32, out []float32) int {
	best := actions[0]
	for _, a := range actions {
		if out[a] > out[best] {
			best = a
		}
	}
	return int(best)
}

func allActions(n int) []int32 {
	all := make([]int32, n)
	for a := range all {
		all[a] = int32(a)
	}
	return all
}
