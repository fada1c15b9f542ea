package agent

import (
	"context"
	"errors"
	"math"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/env/tasks"
	"github.com/allot-rl/allot/models"
)

// A taskHead is a head in the task model. It also writes the states that it reads.
type taskHead interface {
	head
	width() int // of a state
	// observe writes the state of a decision, and may run the network for a shortlist.
	observe(s *tasks.State, net *models.Network, state []float32)
	// explain values every allowed place.
	explain(s *tasks.State, net *models.Network) []PlaceValue
	// fork gives a head with scratch space of its own.
	fork() taskHead
}

// taskEnv is the task model, seen through a head.
type taskEnv struct {
	sc       *env.Scenario
	env      *tasks.Env
	now      *tasks.State
	head     taskHead
	acting   *models.Network
	training Training
	unit     float64 // what a reward of 1 is to the learner
	state    []float32
	reward   float64
}

func newTaskEnv(sc *env.Scenario, h taskHead, training Training) (*taskEnv, error) {
	simulator, err := tasks.NewEnv(sc)
	if err != nil {
		return nil, err
	}
	e := &taskEnv{sc: sc, env: simulator, head: h, training: training, unit: costUnit(sc), state: make([]float32, h.width())}
	if !e.start(0) {
		return nil, errors.New("no task of the first training episode has a choice of place; raise episode.users, or the weight of the graphs that have one")
	}
	if sc.Options().Reward != nil {
		e.unit = e.rewardSize()
	}
	return e, nil
}

// rewardSize is the mean size of an own reward, over the first users of an episode at the last site.
func (e *taskEnv) rewardSize() float64 {
	sum, n := 0.0, 0.0
	for e.env.Running() && n < 200 {
		options := e.now.Options()
		e.env.Step(options[len(options)-1].Action)
		for _, user := range e.env.Ended() {
			sum, n = sum+math.Abs(user.Reward), n+1
		}
	}
	if sum == 0 {
		return 1
	}
	return sum / n
}

// start reports whether the episode has a decision.
func (e *taskEnv) start(episode int) bool {
	e.now = e.env.Reset(env.Seed{Phase: env.Training, Value: e.training.Seed, Episode: episode})
	return e.env.Running()
}

// reset plays the first episode again in place of one without decisions.
func (e *taskEnv) reset(episode int) []float32 {
	if !e.start(episode) {
		e.start(0)
	}
	e.head.observe(e.now, e.acting, e.state)
	return e.state
}

// step ends an episode only once it has drained, so that nothing follows even one that was cut short.
func (e *taskEnv) step(action int) (_ []float32, _ float64, terminated, truncated bool) {
	e.now, e.reward, _, _ = e.env.Step(action)
	if e.env.Running() {
		e.head.observe(e.now, e.acting, e.state)
	}
	return e.state, e.reward / e.unit, !e.env.Running(), false
}

func (e *taskEnv) rawReward() float64 { return e.reward }

func (e *taskEnv) validate(ctx context.Context, c *models.Checkpoint, custom *models.Custom, m *Metrics) error {
	policy, err := NewTaskPolicy(c, e.sc, custom)
	if err != nil {
		return err
	}
	score, err := tasks.Evaluate(ctx, e.sc, policy, e.training.Validation())
	if err == nil {
		m.read(score, e.sc)
	}
	return err
}
