package gym

import (
	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/env"
)

// game is all that differs between the models, as Python plays them.
type game interface {
	// describe fills in the model's part of a summary.
	describe(*Summary)
	// newQueue returns one whose users are those of a part of the scenario.
	newQueue(part *env.Scenario, o BatchOptions) (queue, error)
	// leastGroup is how many queues take long enough to be worth a core of their own, or 0 if none do.
	leastGroup() int
	replay(replay) model.Policy
}

// queue is one environment.
type queue interface {
	// reset reports whether the episode has a decision.
	reset(env.Seed) bool
	step(action int) (reward float64, terminated, truncated bool, err error)
	// show writes what a policy sees, with info in the order of Summary.Info.
	show(observation []float32, mask []bool, info []float64)
	// expected is the outcome of the user last decided for, as far as it can be told.
	expected() env.Outcome
	// settled lists the users whose outcomes became final in the last reset or step.
	settled() []env.Outcome
	// state writes a part, by its place in Summary.State.
	state(r *records, part int)
}

// statePart is a part of what a Go policy sees. It is worked out only when asked for.
type statePart[State any] struct {
	Name string `json:"name"`
	Columns
	write func(*records, *env.Scenario, State)
}

// newGame is called for each group of queues, as those of one game share its memory.
func (sc *Scenario) newGame() game {
	if grants, ok := sc.setup.Model().(model.Grants); ok {
		return newGrantGame(sc.setup.Scenario, grants)
	}
	return newTaskGame(sc.setup.Scenario)
}
