package agent

import (
	"context"
	"fmt"
	"math"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/models"
)

// Env is any environment with discrete actions. An episode must end, and must
// follow from its seed and the actions alone: a resumed run replays them.
type Env interface {
	Inputs() int  // the length of an observation
	Actions() int // actions count from 0
	// Reset and Step may return the same slice each time.
	Reset(seed uint64) (observation []float32)
	Step(action int) (observation []float32, reward float64, terminated, truncated bool)
}

// A task is what the training loop runs on.
type task interface {
	reset(episode int) (state []float32)
	step(action int) (state []float32, reward float64, terminated, truncated bool)
	// earned is the last step's reward as the environment gave it.
	earned() float64
	// validate plays the network greedily and fills in the validation's figures.
	validate(ctx context.Context, net *models.Network, m *Metrics) error
}

// scenarioTask is the queue, seen through a view.
type scenarioTask struct {
	sc       *env.Scenario
	env      *env.Env
	view     view
	training Training
	shaping  *shaping // nil where the reward is not the built-in one
	unit     float64  // what a reward of 1 is to the learner
	state    []float32
	reward   float64
}

func (t *scenarioTask) reset(episode int) []float32 {
	state := t.env.Reset(env.Seed{Phase: env.Training, Value: t.training.Seed, Episode: episode})
	t.view.observe(state, t.state)
	if t.shaping != nil {
		t.shaping.mark(state)
	}
	return t.state
}

func (t *scenarioTask) step(action int) ([]float32, float64, bool, bool) {
	state, reward, terminated, truncated := t.env.Step(t.view.base().pool.Grant(action))
	t.view.observe(state, t.state)
	t.reward = reward
	if t.shaping != nil {
		outcome := t.env.Outcome()
		reward = t.shaping.reward(&outcome, state)
	}
	return t.state, reward / t.unit, terminated, truncated
}

func (t *scenarioTask) earned() float64 { return t.reward }

func (t *scenarioTask) validate(ctx context.Context, net *models.Network, m *Metrics) error {
	score, err := env.Evaluate(ctx, t.sc, newPolicy(net, t.view), t.training.Validation())
	if err != nil {
		return err
	}
	m.Response, m.Cost = score.Response().Mean, score.Cost().Mean
	m.Wait = score.Estimate(func(m env.Means) float64 { return m.Wait }).Mean
	if t.sc.Options().Reward != nil {
		m.Cost = -score.Estimate(func(m env.Means) float64 { return m.Return }).Mean
	}
	return nil
}

// Validation names the episodes that weights are chosen on. They are the same
// for every training seed, so that runs can be ranked.
func (t Training) Validation() env.Evaluation {
	return env.Evaluation{Phase: env.Validation, Episodes: t.ValidationEpisodes}
}

// rewardSize is the mean size of the rewards of one episode of smallest grants.
func rewardSize(sc *env.Scenario) float64 {
	e, sum, n := sc.NewEnv(), 0.0, 0.0
	e.Reset(env.Seed{Phase: env.Training, Episode: -1})
	for over := false; !over && n < 200; n++ {
		_, reward, terminated, truncated := e.Step(env.Grant{Cores: 1, Bandwidth: 1})
		sum, over = sum+math.Abs(reward), terminated || truncated
	}
	if sum == 0 {
		return 1
	}
	return sum / n
}

// envTask is an environment of the user's.
type envTask struct {
	env, validation Env
	head            envHead
	training        Training
	reward          float64
}

// Training episodes have odd seeds and validation episodes even ones.
func (t *envTask) reset(episode int) []float32 {
	return t.checked(t.env.Reset((t.training.Seed<<32+uint64(episode))<<1 | 1))
}

func (t *envTask) step(action int) ([]float32, float64, bool, bool) {
	state, reward, terminated, truncated := t.env.Step(action)
	t.reward = reward
	return t.checked(state), reward, terminated, truncated
}

func (t *envTask) checked(state []float32) []float32 {
	if len(state) != t.head.inputs() {
		panic(fmt.Sprintf("agent: an observation of %d numbers from an environment of %d inputs", len(state), t.head.inputs()))
	}
	return state
}

func (t *envTask) earned() float64 { return t.reward }

func (t *envTask) validate(ctx context.Context, net *models.Network, m *Metrics) error {
	sum := 0.0
	for episode := range t.training.ValidationEpisodes {
		state := t.validation.Reset(uint64(episode) << 1)
		for over := false; !over; {
			if err := ctx.Err(); err != nil {
				return err
			}
			next, reward, terminated, truncated := t.validation.Step(t.head.best(state, net.Forward(t.checked(state), 1)))
			state, sum, over = next, sum+reward, terminated || truncated
		}
	}
	m.Response, m.Wait, m.Cost = math.NaN(), math.NaN(), -sum/float64(t.training.ValidationEpisodes)
	return nil
}
