package pinned_test

import (
	"testing"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/models"
)

func userRow(o env.Outcome) []float64 {
	return []float64{
		float64(o.ID), o.Arrival, float64(o.Profile.Index), o.Start, float64(o.Cores), float64(o.Bandwidth),
		o.RunTime, o.HoldTime, o.Energy, o.Cost, o.Waiting, o.Reward,
	}
}

// expectUsers plays two episodes, and checks all their users, the last one in full, and the means.
func expectUsers(t *testing.T, name string, sc *env.Scenario, policy env.Policy) {
	t.Helper()
	var users, means checksum
	var last []float64
	score, err := env.Evaluate(t.Context(), sc, policy, env.Evaluation{
		Seed: 7, Episodes: 2,
		Visit: func(_ int, outcomes []env.Outcome) error {
			for _, o := range outcomes {
				o.Cores, o.Bandwidth = max(o.Cores, 1), max(o.Bandwidth, 1) // as recorded for a user who ran locally
				last = userRow(o)
				users.add(last...)
			}
			return nil
		},
	})
	must(t, err)
	for _, m := range score {
		means.add(m.Response, m.Wait, m.RunTime, m.Energy, m.Cost, m.Return, m.Missed, m.CoreUse, m.BandwidthUse,
			m.CoreTime, m.BandwidthTime, m.Gap, m.WaitByThird[0], m.WaitByThird[1], m.WaitByThird[2])
	}
	expect(t, name+" users", tolerance64, users.figures()...)
	expect(t, name+" last user", tolerance64, last...)
	expect(t, name+" means", tolerance64, means.figures()...)
}

func newBaseline(t *testing.T, name string, sc *env.Scenario) env.Policy {
	t.Helper()
	policy, err := baseline.New(t.Context(), name, sc, baseline.DefaultSettings())
	must(t, err)
	return policy
}

func TestRules(t *testing.T) {
	eachScenario(t, func(t *testing.T, sc *env.Scenario) {
		for _, name := range []string{"fixed:2,3", "random", "threshold", "threshold-classic"} {
			expectUsers(t, name, sc, newBaseline(t, name, sc))
		}
		expectUsers(t, "local", sc, env.Local{})
	})
}

func TestTunedRules(t *testing.T) {
	for name, rules := range map[string][]string{
		"default": {"best-fixed", "static-price"},
		"small":   {"best-fixed", "static-price"},
		"cluster": {"best-fixed", "static-price"},
		"trace":   {"best-fixed", "static-price"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sc := scenario(t, name)
			// Tuning takes time in proportion to the length of an episode.
			s := sc.Settings()
			s.Episode.Users = 12
			short, err := sc.With(t.Context(), s)
			must(t, err)
			for _, rule := range rules {
				expectUsers(t, rule, sc, newBaseline(t, rule, short))
			}
		})
	}
}

// The tuner of adaptive-price may change, but the rival of the agents may not get weaker. The figure is
// that of allot eval --policy adaptive-price --episodes 20 in release 56b2f49.
func TestTheRivalBeatsOrMatchesTheReleasedOne(t *testing.T) {
	t.Parallel()
	const released = 2.38351
	sc, err := env.NewScenario(t.Context(), env.DefaultSettings(), env.Options{})
	must(t, err)
	score, err := env.Evaluate(t.Context(), sc, newBaseline(t, "adaptive-price", sc), env.Evaluation{Seed: 1, Episodes: 20})
	must(t, err)
	if cost := score.Cost().Mean; cost > 1.001*released {
		t.Errorf("adaptive-price costs %v, and it cost %v", cost, released)
	}
}

func TestPretrained(t *testing.T) {
	checkpoint, err := models.Pretrained()
	must(t, err)
	eachScenario(t, func(t *testing.T, sc *env.Scenario) {
		policy, err := agent.NewPolicy(checkpoint, sc, nil)
		must(t, err)
		expectUsers(t, "pretrained", sc, policy)
	})
}

// TestSteps follows a training episode, which alone may end early, as a learner sees it.
func TestSteps(t *testing.T) {
	eachScenario(t, func(t *testing.T, sc *env.Scenario) {
		e, pool := sc.NewEnv(), sc.Settings().Pool
		state := e.Reset(env.Seed{Phase: env.Training, Value: 3, Episode: 1})
		var steps, observations checksum
		x := make([]float32, env.PoolInputs+env.GraphInputs)
		for step := 0; ; step++ {
			sc.ObservePool(state, x)
			sc.ObserveGraph(state.Head().Profile, x[env.PoolInputs:])
			observations.add(widen(x)...)
			next, reward, terminated, truncated := e.Step(pool.Grant(step * 37 % pool.Actions()))
			state = next
			steps.add(reward, state.Now(), float64(len(state.Waiting())), float64(state.Free().Cores), float64(state.Free().Bandwidth),
				indicator(terminated), indicator(truncated))
			if terminated || truncated {
				break
			}
		}
		expect(t, "steps", tolerance64, steps.figures()...)
		expect(t, "observations", tolerance32, observations.figures()...)
	})
}

func widen(x []float32) []float64 {
	wide := make([]float64, len(x))
	for i := range x {
		wide[i] = float64(x[i])
	}
	return wide
}

func indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
