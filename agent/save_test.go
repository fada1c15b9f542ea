package agent_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
)

// outcome is all that a run leaves.
func outcome(trainer *agent.Trainer) string {
	return fmt.Sprintf("%x %x %v", must(trainer.Last().Encode()), must(trainer.Best().Encode()), trainer.Metrics())
}

func onQueue(sc *env.Scenario, s agent.Settings, o agent.Options) func() *agent.Trainer {
	return func() *agent.Trainer { return must(agent.NewTrainer(sc, s, o)) }
}

func TestStoppingAtAnyStepChangesNothing(t *testing.T) {
	plain, none := scenario(env.Options{}), agent.Options{}
	rough := scenario(env.Options{}, func(s *env.Settings) {
		s.Arrivals.Process, s.Arrivals.Load, s.RuntimeNoise, s.Episode.MaxQueue = "bursty", env.Range{Low: 0.5, High: 2}, 0.5, 4
	})
	sites := scenario(env.Options{}, campus, func(s *env.Settings) { s.RuntimeNoise, s.Arrivals.Load = 0.5, env.Range{Low: 0.5, High: 1} })
	classic := scenario(env.Options{}, func(s *env.Settings) { s.Episode.Rules = "classic" })
	ownReward := scenario(env.Options{Reward: func(o env.Outcome) float64 { return -o.Energy }})
	ownArrivals := scenario(env.Options{Arrivals: func(rng *rand.Rand, rate float64) func() float64 {
		last := 1.0
		return func() float64 {
			last = last/2 + rng.Float64()
			return last / rate
		}
	}})
	for name, start := range map[string]func() *agent.Trainer{
		"fused":                 onQueue(plain, brief(), none),
		"gorgonia":              onQueue(plain, brief(engine("gorgonia")), none),
		"taking turns":          onQueue(plain, brief(func(s *agent.Settings) { s.Agent.Overlap = 0 }), none),
		"many updates":          onQueue(plain, brief(func(s *agent.Settings) { s.Agent.LearnEvery, s.Agent.Updates = 20, 7 }), none),
		"own network":           onQueue(plain, brief(), agent.Options{Network: tanhNetwork}),
		"own reward":            onQueue(ownReward, brief(), none),
		"own arrivals":          onQueue(ownArrivals, brief(), none),
		"rough":                 onQueue(rough, brief(head("dueling"), func(s *agent.Settings) { s.Agent.NStep, s.Replay.Prioritized = 3, false }), none),
		"calendar":              onQueue(sites, brief(), none),
		"calendar, own network": onQueue(scenario(env.Options{}, booking), brief(), agent.Options{Network: tanhNetwork}),
		"places":                onQueue(scenario(env.Options{}, spread, func(s *env.Settings) { s.Episode.Users = 4 }), brief(perUser), none),
		"places, own network":   onQueue(scenario(env.Options{}, placing), brief(perUser), agent.Options{Network: tanhNetwork}),
		"plain places":          onQueue(scenario(env.Options{}, spread), brief(head("dueling")), none),
		"plain on arrival":      onQueue(sites, brief(head("plain")), none),
		"classic": onQueue(classic, brief(head("plain"), func(s *agent.Settings) {
			a := &s.Agent
			a.Observation, a.Optimizer, a.Exploration, a.EpsilonStep, s.Replay.BetaStep = "classic", "rmsprop", "epsilon", 0.03, 0.01
		}), none),
		"own environment": func() *agent.Trainer { return must(agent.NewEnvTrainer(newCorridor, brief(), none)) },
	} {
		t.Run(name, func(t *testing.T) {
			trainer, stride := start(), 7 // which meets every part of an episode and of a round of updates
			if name == "fused" {
				stride = 1
			}
			for !trainer.Done() {
				state := saved(t, trainer)
				trainer = start()
				noError(t, trainer.Load(state))
				noError(t, trainer.Run(context.Background(), stride))
			}
			if outcome(trainer) != outcome(trained(t, start())) {
				t.Error("the resumed run differs from an unbroken one")
			}
		})
	}
}

func TestAnInterruptionAnywhereChangesNothing(t *testing.T) {
	// The reward is asked for in training and in validation alike.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	calls, stop := 0, func() {}
	sc := scenario(env.Options{Reward: func(o env.Outcome) float64 {
		calls--
		if calls == 0 {
			stop()
		}
		return o.Reward
	}})
	start := onQueue(sc, brief(), agent.Options{})
	want := outcome(trained(t, start()))
	for after := 1; after < 320; after += 23 {
		first, second := start(), start()
		ctx, cancel := context.WithCancel(context.Background())
		calls, stop = after, cancel
		if err := first.Train(ctx); !errors.Is(err, context.Canceled) {
			t.Fatalf("cancelled after %d rewards: %v", after, err)
		}
		noError(t, second.Load(saved(t, first)))
		if outcome(trained(t, second)) != want {
			t.Errorf("cancelled after %d rewards, the run ends otherwise", after)
		}
	}
}

func TestOnlyTheSeedChangesTheWeights(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	sc := scenario(env.Options{})
	want := outcome(trained(t, onQueue(sc, brief(), agent.Options{})()))
	for _, cores := range []int{1, 5} {
		runtime.GOMAXPROCS(cores)
		if outcome(trained(t, onQueue(sc, brief(), agent.Options{Timed: true})())) != want {
			t.Errorf("timed, on %d cores, the run ends otherwise", cores)
		}
	}
	if outcome(trained(t, onQueue(sc, brief(func(s *agent.Settings) { s.Train.Seed++ }), agent.Options{})())) == want {
		t.Error("another seed gives the same run")
	}
}

func TestAStateDropsTheBufferOnlyAtTheEnd(t *testing.T) {
	for _, start := range []func() *agent.Trainer{
		onQueue(scenario(env.Options{}), brief(), agent.Options{}),
		func() *agent.Trainer { return must(agent.NewEnvTrainer(newCorridor, brief(), agent.Options{})) },
	} {
		trainer, loaded := start(), start()
		noError(t, trainer.Run(context.Background(), trainer.Settings().Train.Steps-1))
		before, end := saved(t, trainer), saved(t, trained(t, trainer))
		if end.Len() >= before.Len() {
			t.Errorf("the state has %d bytes at the end, and %d a step before", end.Len(), before.Len())
		}
		noError(t, loaded.Load(end))
		if !loaded.Done() || outcome(loaded) != outcome(trainer) {
			t.Error("the last state loads as another run")
		}
	}
}

func TestLoadRefusesAnotherGraphOfTheSameTotals(t *testing.T) {
	start := func(change func(*graphs.Graph)) *agent.Trainer {
		g := &graphs.Graph{
			Name: "g", Edges: []graphs.Edge{{From: 0, To: 1, Data: 1}},
			Tasks: []graphs.Task{{ID: "a", Work: 1, Input: 1}, {ID: "b", Work: 2}, {ID: "c", Work: 3}},
		}
		change(g)
		return onQueue(scenario(env.Options{Library: []*graphs.Graph{g}}, func(s *env.Settings) {
			s.Platform.LinkSpeed, s.Arrivals.Rate = 10, env.Exactly(0.1)
		}), brief(), agent.Options{})()
	}
	first := start(func(*graphs.Graph) {})
	for name, change := range map[string]func(*graphs.Graph){
		"work":     func(g *graphs.Graph) { g.Tasks[0].Work, g.Tasks[1].Work = 2, 1 },
		"edge":     func(g *graphs.Graph) { g.Edges[0].To = 2 },
		"input":    func(g *graphs.Graph) { g.Tasks[0].Input = 2 },
		"output":   func(g *graphs.Graph) { g.Tasks[2].Output = 2 },
		"pin":      func(g *graphs.Graph) { g.Tasks[1].Pin = graphs.OnDevice },
		"deadline": func(g *graphs.Graph) { g.Deadline = 5 },
	} {
		if err := start(change).Load(saved(t, first)); err == nil || !strings.Contains(err.Error(), "the graphs") {
			t.Errorf("another %s gives %v", name, err)
		}
	}
	noError(t, start(func(*graphs.Graph) {}).Load(saved(t, first)))
}

func TestLoadRefusesWhatIsNotThisRun(t *testing.T) {
	sc := scenario(env.Options{})
	start := onQueue(sc, brief(), agent.Options{})
	whole := must(io.ReadAll(saved(t, trained(t, start()))))
	flipped := bytes.Clone(whole)
	flipped[len(whole)/2] ^= 1
	otherGraphs := scenario(env.Options{Library: graphs.Generate(4, 2)}, func(s *env.Settings) { *s = sc.Settings() })
	for _, c := range []struct {
		trainer *agent.Trainer
		state   []byte
		want    string
	}{
		{start(), nil, "not a training state"},
		{start(), []byte("hello\n"), "not a training state"},
		{start(), []byte("allot training state 999\n"), "format 999"},
		{start(), whole[:len(whole)-1], "cut short"},
		{start(), whole[:30], "cut short"},
		{start(), flipped, "damaged"},
		{onQueue(sc, brief(func(s *agent.Settings) { s.Agent.LR *= 2 }), agent.Options{})(), whole, "the settings"},
		{onQueue(otherGraphs, brief(), agent.Options{})(), whole, "the graphs"},
		{onQueue(sc, brief(), agent.Options{Network: tanhNetwork})(), whole, "training state"},
	} {
		if err := c.trainer.Load(bytes.NewReader(c.state)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
