package agent

import "github.com/allot-rl/allot/env"

// plainView is the plain or dueling head on a scenario.
type plainView struct {
	board
	*plainHead
}

func newPlainView(b board) *plainView {
	inputs := env.PoolInputs + env.GraphInputs
	if b.observation == "classic" {
		inputs = 3
	}
	return &plainView{b, newPlainHead(inputs, b.pool.Actions(), b.head == "dueling")}
}

func (v *plainView) fork() view { return newPlainView(v.board) }
func (v *plainView) width() int { return v.inputs() + 2 }

func (v *plainView) observe(s *env.State, state []float32) {
	m := v.note(s, state[v.inputs():])
	if v.observation == "classic" {
		free := s.Free()
		state[0], state[1], state[2] = float32(m.profile.Index), float32(free.Cores), float32(free.Bandwidth)
		return
	}
	v.sc.ObservePool(s, state)
	copy(state[env.PoolInputs:], m.inputs[:])
}

func (v *plainView) values(state, out []float32) ([]int32, []float32) {
	actions := v.menu(state[v.inputs():]).actions
	q, scale := v.among(actions, out), v.unit(state)
	for i := range q {
		q[i] *= scale
	}
	return actions, q
}

func (v *plainView) best(state, out []float32) int {
	return bestAmong(v.menu(state[v.inputs():]).actions, out)
}

func (v *plainView) terms(state []float32, action int, mix []float32) (known, scale float32) {
	v.mix(action, mix)
	return 0, v.unit(state)
}

// unit is what an output of 1 stands for.
func (v *plainView) unit(state []float32) float32 {
	if v.observation == "classic" {
		return 1
	}
	return v.pressure(state[v.inputs()+1])
}

func (v *plainView) stake(state []float32) float32 { return v.menu(state[v.inputs():]).stake }
