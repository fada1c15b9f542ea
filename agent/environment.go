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

// An environment is what the training loop runs on.
type environment interface {
	reset(episode int) (state []float32)
	step(action int) (state []float32, reward float64, terminated, truncated bool)
	// rawReward is the last step's reward before any shaping or scaling.
	rawReward() float64
	// validate plays a checkpoint greedily and fills in the validation's figures.
	validate(ctx context.Context, c *models.Checkpoint, custom *models.Custom, m *Metrics) error
}

// scenarioEnv is the simulator, seen through a head.
type scenarioEnv struct {
	sc       *env.Scenario
	env      *env.Env
	head     scenarioHead
	acting   *models.Network
	training Training
	shaping  *shaping // nil where the reward is not the built-in one
	unit     float64  // what a reward of 1 is to the learner
	state    []float32
	reward   float64
}

func (e *scenarioEnv) reset(episode int) []float32 {
	state := e.env.Reset(env.Seed{Phase: env.Training, Value: e.training.Seed, Episode: episode})
	e.head.observe(state, e.acting, e.state)
	if e.shaping != nil {
		e.shaping.mark(state)
	}
	return e.state
}

func (e *scenarioEnv) step(action int) ([]float32, float64, bool, bool) {
	state, reward, terminated, truncated := e.env.Act(action)
	e.head.observe(state, e.acting, e.state)
	e.reward = reward
	if e.shaping != nil {
		outcome := e.env.Outcome()
		reward = e.shaping.reward(&outcome, state)
	}
	return e.state, reward / e.unit, terminated, truncated
}

func (e *scenarioEnv) rawReward() float64 { return e.reward }

func (e *scenarioEnv) validate(ctx context.Context, c *models.Checkpoint, custom *models.Custom, m *Metrics) error {
	policy, err := NewPolicy(c, e.sc, custom)
	if err != nil {
		return err
	}
	score, err := env.Evaluate(ctx, e.sc, policy, e.training.Validation())
	if err == nil {
		m.read(score, e.sc)
	}
	return err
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

// ownEnv is an environment of the user's.
type ownEnv struct {
	env, validation Env
	head            *plainHead
	training        Training
	reward          float64
}

// Training episodes have odd seeds and validation episodes even ones.
func (e *ownEnv) reset(episode int) []float32 {
	return e.checked(e.env.Reset((e.training.Seed<<32+uint64(episode))<<1 | 1))
}

func (e *ownEnv) step(action int) ([]float32, float64, bool, bool) {
	state, reward, terminated, truncated := e.env.Step(action)
	e.reward = reward
	return e.checked(state), reward, terminated, truncated
}

func (e *ownEnv) checked(state []float32) []float32 {
	if len(state) != e.head.inputs() {
		panic(fmt.Sprintf("agent: an observation of %d numbers from an environment of %d inputs", len(state), e.head.inputs()))
	}
	return state
}

func (e *ownEnv) rawReward() float64 { return e.reward }

func (e *ownEnv) validate(ctx context.Context, c *models.Checkpoint, custom *models.Custom, m *Metrics) error {
	net, err := c.Network("auto", custom)
	if err != nil {
		return err
	}
	sum := 0.0
	for episode := range e.training.ValidationEpisodes {
		state := e.validation.Reset(uint64(episode) << 1)
		for over := false; !over; {
			if err := ctx.Err(); err != nil {
				return err
			}
			next, reward, terminated, truncated := e.validation.Step(e.head.argmax(state, net.Forward(e.checked(state), 1)))
			state, sum, over = next, sum+reward, terminated || truncated
		}
	}
	m.Response, m.Wait, m.Cost = math.NaN(), math.NaN(), -sum/float64(e.training.ValidationEpisodes)
	return nil
}
