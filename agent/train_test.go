package agent_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/models"
)

// On the last weights: the best ones can never validate worse than the first.
func TestTrainingBeatsItsUntrainedStart(t *testing.T) {
	sc := scenario(env.Options{}, func(s *env.Settings) { s.Episode.Users, s.Arrivals.Load = 300, env.Exactly(0.75) })
	for _, name := range []string{"price", "plain", "dueling"} {
		s := agent.DefaultSettings()
		s.Train.Steps, s.Train.Validations, s.Train.ValidationEpisodes = 30_000, 1, 1
		s.Agent.Head, s.Agent.Hidden = name, []int{32, 32}
		trainer := must(agent.NewTrainer(sc, s, agent.Options{}))
		before := score(sc, trainer.Last(), 30)
		after := score(sc, trained(t, trainer).Last(), 30)
		t.Logf("%s head: from %v to %v", name, before.Cost().Mean, after.Cost().Mean)
		if after.Minus(before).High > -0.02*before.Cost().Mean {
			t.Errorf("the %s head is not clearly 2%% better", name)
		}
	}
}

func TestEveryCombinationTrainsAlikeOnBothEngines(t *testing.T) {
	atHead, onArrival := scenario(env.Options{}), scenario(env.Options{}, campus)
	for _, name := range []string{"price", "plain", "dueling"} {
		for i, sc := range []*env.Scenario{atHead, atHead, atHead, atHead, onArrival, onArrival} {
			change := func(s *agent.Settings) {
				s.Agent.Head, s.Agent.Exploration, s.Agent.Optimizer = name, []string{"softmax", "epsilon"}[i%2], []string{"adam", "rmsprop"}[i/2%2]
				s.Agent.Double, s.Agent.Mask, s.Agent.NStep, s.Replay.Prioritized = i%4 < 2, i%4 != 1, 1+i%4, i != 2
				s.Train.Steps = 40 // so few updates that rounding changes no action
			}
			t.Run(fmt.Sprint(name, i), func(t *testing.T) {
				fused := must(agent.NewTrainer(sc, brief(change, engine("fused")), agent.Options{}))
				first := fused.Last().Weights
				a := trained(t, fused).Last().Weights
				b := trained(t, must(agent.NewTrainer(sc, brief(change, engine("gorgonia")), agent.Options{}))).Last().Weights
				var moved, apart float64
				for i := range a {
					moved, apart = moved+math.Abs(float64(a[i]-first[i])), apart+math.Abs(float64(a[i]-b[i]))
				}
				if !(apart < moved/50) {
					t.Errorf("the weights moved by %v, and the engines are %v apart", moved, apart)
				}
			})
		}
	}
}

func TestEitherEngineStartsFromTheOthersCheckpoint(t *testing.T) {
	sc := scenario(env.Options{})
	for from, to := range map[string]string{"fused": "gorgonia", "gorgonia": "fused"} {
		first := trained(t, must(agent.NewTrainer(sc, brief(engine(from)), agent.Options{})))
		file := must(models.Decode(must(first.Last().Encode())))
		second := must(agent.NewTrainer(sc, brief(engine(to)), agent.Options{Init: file}))
		if !slices.Equal(second.Last().Weights, first.Last().Weights) || trained(t, second).Metrics()[0].Cost != first.Metrics()[3].Cost {
			t.Errorf("%s does not begin where %s ended", to, from)
		}
	}
}

func TestUnfitCheckpoints(t *testing.T) {
	sc := scenario(env.Options{})
	start := func(s agent.Settings, o agent.Options) *models.Checkpoint {
		return must(agent.NewTrainer(sc, s, o)).Last()
	}
	own := must(agent.NewEnvTrainer(newCorridor, brief(), agent.Options{})).Last()
	for want, c := range map[string]*models.Checkpoint{
		"agent.head plain":   start(brief(head("plain")), agent.Options{}),
		"agent.hidden [5]":   start(brief(func(s *agent.Settings) { s.Agent.Hidden = []int{5} }), agent.Options{}),
		"network of its own": start(brief(), agent.Options{Network: tanhNetwork}),
		"observation own":    own,
	} {
		if _, err := agent.NewTrainer(sc, brief(), agent.Options{Init: c}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := agent.NewPolicy(own, sc, nil); err == nil {
		t.Error("a checkpoint of another environment plays the queue")
	}
	other := scenario(env.Options{Library: graphs.Generate(2, 9)}, func(s *env.Settings) { s.Pool.MaxCores = 5 })
	if _, err := agent.NewPolicy(start(brief(head("plain")), agent.Options{}), other, nil); err == nil || !strings.Contains(err.Error(), "pool.max_cores") {
		t.Errorf("a plain head on another grid: %v", err)
	}
	if _, err := agent.NewPolicy(start(brief(), agent.Options{}), other, nil); err != nil {
		t.Errorf("a price head on another grid: %v", err)
	}
}

// With γ = 1/2, Q is the reward alone, or the reward plus half of 1/(1−γ).
func TestTruncationBootstrapsAndTerminationDoesNot(t *testing.T) {
	for terminates, want := range map[bool][]float32{true: {0.5, 1}, false: {1.5, 2}} {
		for _, double := range []bool{true, false} {
			s := brief(func(s *agent.Settings) {
				s.Train.Steps, s.Agent.Gamma, s.Agent.LR, s.Agent.LearnEvery, s.Agent.Double = 2000, 0.5, 0.01, 1, double
				s.Agent.Exploration, s.Agent.EpsilonEnd, s.Agent.NStep = "epsilon", 1, 3
			})
			trainer := trained(t, must(agent.NewEnvTrainer(func() agent.Env { return loop{terminates} }, s, agent.Options{})))
			q := must(trainer.Last().Network("auto", nil)).Forward([]float32{1}, 1)
			if !slices.EqualFunc(q, want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 0.02 }) {
				t.Errorf("terminates %v, double %v: Q is %v, want %v", terminates, double, q, want)
			}
		}
	}
}

func TestOwnRewardIsWhatIsLearned(t *testing.T) {
	// The largest grant is the worst by the built-in reward.
	sc := scenario(env.Options{Reward: func(o env.Outcome) float64 { return float64(o.Cores + o.Bandwidth) }})
	var said string
	s := brief(func(s *agent.Settings) {
		s.Train.Steps, s.Agent.Gamma, s.Agent.LR, s.Agent.Batch, s.Replay.Capacity, s.Agent.Exploration = 8000, 0, 0.01, 32, 2000, "epsilon"
	})
	trainer := trained(t, must(agent.NewTrainer(sc, s, agent.Options{Warn: func(text string) { said = text }})))
	if a := trainer.Settings().Agent; a.Head != "plain" || a.Mask || !strings.Contains(said, "plain head without the mask") {
		t.Errorf("head %s, mask %v, warning %q", a.Head, a.Mask, said)
	}
	if mean := score(sc, trainer.Best(), 5).Estimate(func(m env.Means) float64 { return m.Return / 30 }).Mean; mean < 6.5 {
		t.Errorf("a mean reward of %v, where 7 is the most", mean)
	}
}

func TestBestIsTheBestOnValidation(t *testing.T) {
	sc := scenario(env.Options{})
	s := brief(head("plain"), func(s *agent.Settings) { s.Train.Steps, s.Train.Validations, s.Agent.LR = 1000, 10, 0.05 })
	trainer := trained(t, must(agent.NewTrainer(sc, s, agent.Options{})))
	least := math.Inf(1)
	for i, m := range trainer.Metrics() {
		least = min(least, m.Cost)
		if m.Step != 100*i {
			t.Errorf("validation %d is at step %d", i, m.Step)
		}
	}
	policy := must(agent.NewPolicy(trainer.Best(), sc, nil))
	if got := must(env.Evaluate(context.Background(), sc, policy, s.Train.Validation())).Cost().Mean; got != least || trainer.Validations() != 11 {
		t.Errorf("the best weights validate at %v; the least of %d validations was %v", got, trainer.Validations(), least)
	}
	if s.Train.Validation().Phase != env.Validation {
		t.Error("weights are chosen on other than validation episodes")
	}
}

func TestChooseTakesTheGreatestExplainedValue(t *testing.T) {
	sc := scenario(env.Options{})
	// Graphs that the policy was not made for, in a long queue.
	foreign := scenario(env.Options{Library: graphs.Generate(6, 2)}, func(s *env.Settings) { s.Arrivals.Load = env.Exactly(1.2) })
	for _, name := range []string{"price", "plain", "dueling"} {
		for _, mask := range []bool{true, false} {
			s := brief(head(name), func(s *agent.Settings) { s.Agent.Mask, s.Agent.LR = mask, 0.02 })
			policy := must(agent.NewPolicy(trained(t, must(agent.NewTrainer(sc, s, agent.Options{}))).Last(), sc, nil))
			for episode, e := range []*env.Env{sc.NewEnv(), foreign.NewEnv()} {
				for state, over := e.Reset(env.Seed{Episode: episode}), false; !over; {
					why, chosen := policy.Explain(state), policy.Decide(state).Grant
					want := 12
					if mask {
						want = len(state.Head().Profile.Useful)
					}
					at := slices.IndexFunc(why.Values, func(v agent.Value) bool { return v.Grant == chosen })
					if at < 0 || len(why.Values) != want || (why.SitePrices == nil) != (name != "price") ||
						slices.ContainsFunc(why.Values, func(v agent.Value) bool { return !(v.Q <= why.Values[at].Q) }) {
						t.Fatalf("%s head, mask %v: chose %v by %+v", name, mask, chosen, why)
					}
					state, _, _, over = e.Step(chosen)
				}
			}
		}
	}
}

func TestWarmTrainingDoesNotAllocate(t *testing.T) {
	for i, sc := range []*env.Scenario{scenario(env.Options{}), scenario(env.Options{}, campus)} {
		for _, name := range []string{"price", "plain", "dueling"} {
			s := brief(head(name), func(s *agent.Settings) { s.Train.Steps = 1 << 30 })
			trainer := must(agent.NewTrainer(sc, s, agent.Options{}))
			if n := testing.AllocsPerRun(5, func() { noError(t, trainer.Run(context.Background(), 2000)) }); n > 0 {
				t.Errorf("scenario %d, %s head: %v allocations in 2000 steps", i, name, n)
			}
			if trainer.Times() != (agent.Times{}) {
				t.Error("the clock runs unasked")
			}
		}
	}
}

func TestDivergenceIsAClearError(t *testing.T) {
	steep := func(s *agent.Settings) { s.Agent.LR = 1e30 }
	for name, trainer := range map[string]*agent.Trainer{
		"price":    must(agent.NewTrainer(scenario(env.Options{}), brief(steep), agent.Options{})),
		"plain":    must(agent.NewTrainer(scenario(env.Options{}), brief(steep, head("plain")), agent.Options{})),
		"gorgonia": must(agent.NewTrainer(scenario(env.Options{}), brief(steep, engine("gorgonia")), agent.Options{})),
		"reward":   must(agent.NewTrainer(scenario(env.Options{Reward: func(env.Outcome) float64 { return math.NaN() }}), brief(), agent.Options{})),
	} {
		err := trainer.Train(context.Background())
		if !errors.Is(err, models.ErrDiverged) || !strings.Contains(err.Error(), fmt.Sprint("step ", trainer.Steps())) {
			t.Errorf("%s: %v", name, err)
		}
		if _, err := models.Decode(must(trainer.Best().Encode())); err != nil {
			t.Errorf("%s: the best weights are lost: %v", name, err)
		}
	}
}

func TestDegenerateLibrariesTrain(t *testing.T) {
	for name, tasks := range map[string][]graphs.Task{
		"no work":   {{ID: "a"}, {ID: "b"}},
		"only data": {{ID: "a", Input: 1, Pin: graphs.OnEdge}},
		"tiny":      {{ID: "a", Work: 1e-40}},
		"vast":      {{ID: "a", Work: 1e40}},
	} {
		library := []*graphs.Graph{{Name: name, Tasks: tasks}}
		for _, decide := range []string{"head", "arrival", "tasks"} {
			sc := scenario(env.Options{Library: library}, func(s *env.Settings) {
				if decide == "tasks" {
					s.Sites = []env.Site{{Cores: 2, Bandwidth: 2, Count: 2}}
				}
				s.Queue.Decide, s.Queue.Local = decide, decide == "arrival"
				if tasks[0].Work == 0 {
					s.Arrivals.Rate = env.Exactly(1)
				}
			})
			for _, h := range []string{"price", "plain"} {
				if err := must(agent.NewTrainer(sc, brief(head(h), perUser), agent.Options{})).Train(context.Background()); err != nil {
					t.Errorf("%s, %s head, deciding at %s: %v", name, h, decide, err)
				}
			}
		}
	}
}
