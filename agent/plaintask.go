package agent

import (
	"math"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/env/tasks"
	"github.com/allot-rl/allot/models"
)

// plainTaskHead is the plain or dueling head in the task model. It has the flat observation and an
// output for each place. After the inputs, a state has the first allowed action: all later ones are allowed too.
type plainTaskHead struct {
	*plainHead
	sc   *env.Scenario
	name string
}

func newPlainTaskHead(sc *env.Scenario, name string) *plainTaskHead {
	actions := 1 + len(sc.Sites())
	h := &plainTaskHead{newPlainHead(tasks.TaskInputs+actions*tasks.OptionInputs, actions, name), sc, name}
	all := allActions(actions)
	h.unmasked = func(state []float32) []int32 { return all[int(state[h.inputs()]):] }
	return h
}

func (h *plainTaskHead) fork() taskHead { return newPlainTaskHead(h.sc, h.name) }
func (h *plainTaskHead) width() int     { return h.inputs() + 1 }

func (h *plainTaskHead) observe(s *tasks.State, _ *models.Network, state []float32) {
	s.Observe(state)
	state[h.inputs()] = float32(s.Options()[0].Action)
}

func (h *plainTaskHead) explain(s *tasks.State, net *models.Network) (values []PlaceValue) {
	state := make([]float32, h.width())
	h.observe(s, net, state)
	_, q := h.values(state, forward(net, h, state))
	for i, o := range s.Options() {
		values = append(values, PlaceValue{o, costUnit(h.sc) * float64(q[i]), math.NaN()})
	}
	return values
}
