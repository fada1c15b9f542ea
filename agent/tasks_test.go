package agent_test

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/env/tasks"
	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/plan"
	"github.com/allot-rl/allot/models"
)

func placeScore(sc *env.Scenario, policy tasks.Policy) env.Score {
	return must(tasks.Evaluate(context.Background(), sc, policy, env.Evaluation{Episodes: 10}))
}

func placer(sc *env.Scenario, c *models.Checkpoint) *agent.TaskPolicy {
	return must(agent.NewTaskPolicy(must(models.Decode(must(c.Encode()))), sc, nil))
}

func shortly(sc *env.Scenario, head string, steps int) agent.Settings {
	s := agent.DefaultsFor(sc.Settings(), head)
	s.Train.Steps, s.Train.Validations, s.Train.ValidationEpisodes, s.Agent.Hidden = steps, 1, 1, []int{32, 32}
	return s
}

func TestPlacingIsLearnedBetterThanByEarliestFinish(t *testing.T) {
	t.Parallel()
	sc := scenario(env.Options{}, placing, func(s *env.Settings) { s.Episode.Users = 300 })
	greedy := placeScore(sc, must(baseline.NewForTasks(context.Background(), "greedy", sc)))
	for _, name := range []string{"price", "plain", "dueling"} {
		trainer := must(agent.NewTrainer(sc, shortly(sc, name, 60_000), agent.Options{}))
		before := placeScore(sc, placer(sc, trainer.Last()))
		after := placeScore(sc, placer(sc, trained(t, trainer).Last()))
		t.Logf("%s head: from %v to %v, and greedy has %v", name, before.Cost().Mean, after.Cost().Mean, greedy.Cost().Mean)
		if after.Minus(before).High > 0 || name == "price" && after.Minus(greedy).High > 0 {
			t.Errorf("the %s head is not clearly better", name)
		}
	}
}

func TestTheCostToOthersIsLearnedFromTheQueue(t *testing.T) {
	t.Parallel()
	charge := func(load float64) (sum float64) {
		sc := scenario(env.Options{}, placing, func(s *env.Settings) { s.Episode.Users, s.Arrivals.Load = 300, env.Exactly(load) })
		policy := placer(sc, trained(t, must(agent.NewTrainer(sc, shortly(sc, "price", 40_000), agent.Options{}))).Last())
		e, n := must(tasks.NewEnv(sc)), 0.0
		for s := e.Reset(env.Seed{}); e.Running(); s, _, _, _ = e.Step(policy.Decide(s)) {
			sum, n = sum+policy.Explain(s)[1].Charge, n+1
		}
		return sum / n
	}
	if idle, busy := charge(0.02), charge(1.2); !(busy > 5*idle) {
		t.Errorf("the site's mean charge is %v when idle, and %v when busy", idle, busy)
	}
}

// The run is long enough for the tariff to learn, and is cut while users are in the system.
func TestAResumedRunKeepsItsTariffAndItsUnfinishedUsers(t *testing.T) {
	sc := scenario(env.Options{}, spread, func(s *env.Settings) { s.Episode.Users = 400 })
	s := brief(perUser, func(s *agent.Settings) { s.Train.Steps, s.Agent.LearnEvery = 9000, 50 })
	start := onQueue(sc, s, agent.Options{})
	cut := start()
	for !cut.Done() {
		noError(t, cut.Run(context.Background(), 1777))
		state := saved(t, cut)
		cut = start()
		noError(t, cut.Load(state))
	}
	whole := trained(t, start())
	if outcome(cut) != outcome(whole) || whole.Last().Meta["fit"] != cut.Last().Meta["fit"] || whole.Last().Meta["fit"][:80] == start().Last().Meta["fit"][:80] {
		t.Error("the resumed run differs, or its tariff has learned nothing")
	}
	next := must(agent.NewTrainer(sc, s, agent.Options{Init: whole.Last()}))
	if trained(t, next).Metrics()[0].Cost != whole.Metrics()[3].Cost {
		t.Error("a run from a checkpoint does not begin where that one ended")
	}
}

func TestOneCheckpointPlacesOtherGraphsAtOtherSites(t *testing.T) {
	sc := scenario(env.Options{}, placing)
	other := scenario(env.Options{Library: graphs.Generate(3, 9)}, spread)
	alike := scenario(env.Options{}, placing, func(s *env.Settings) {
		s.Platform.Placement, s.Platform.LinkSpeed, s.Sites = "edge", plan.Unlimited, []env.Site{{Cores: 1, Bandwidth: 1, Count: 3}, {Cores: 1, Bandwidth: 1, EdgeSpeed: 2}}
	})
	price := trained(t, must(agent.NewTrainer(sc, brief(perUser), agent.Options{}))).Last()
	plain := trained(t, must(agent.NewTrainer(sc, brief(head("dueling")), agent.Options{}))).Last()
	for _, c := range []struct {
		sc         *env.Scenario
		checkpoint *models.Checkpoint
	}{{sc, price}, {other, price}, {alike, price}, {sc, plain}} {
		policy, e := placer(c.sc, c.checkpoint), must(tasks.NewEnv(c.sc))
		for s := e.Reset(env.Seed{}); e.Running(); s, _, _, _ = e.Step(policy.Decide(s)) {
			values := slices.DeleteFunc(policy.Explain(s), func(v agent.PlaceValue) bool { return math.IsNaN(v.Q) })
			best := slices.MaxFunc(values, func(a, b agent.PlaceValue) int { return cmp.Compare(a.Q, b.Q) })
			if best.Action != policy.Decide(s) || c.sc == alike && len(values) != 2 {
				t.Fatalf("it takes %d, and its values are %+v", policy.Decide(s), values)
			}
		}
	}
	if _, err := agent.NewTaskPolicy(plain, other, nil); err == nil || !strings.Contains(err.Error(), "number of sites that it was trained with, 1, not 3") {
		t.Errorf("a plain head at other sites: %v", err)
	}
}

func TestWhatCannotPlaceTasksSaysWhy(t *testing.T) {
	grants, sc := scenario(env.Options{}), scenario(env.Options{}, placing)
	start := func(sc *env.Scenario) *models.Checkpoint {
		return must(agent.NewTrainer(sc, brief(perUser), agent.Options{})).Last()
	}
	failure := func(_ any, err error) error { return err }
	damaged := func(old, replacement string) *models.Checkpoint {
		c := start(sc)
		c.Meta["fit"] = strings.Replace(c.Meta["fit"], old, replacement, 1)
		return c
	}
	for _, c := range []struct {
		err  error
		want string
	}{
		{failure(agent.NewPolicy(start(sc), grants, nil)), "places each task, but this scenario decides at the head"},
		{failure(agent.NewTaskPolicy(start(grants), sc, nil)), "but this scenario places each task"},
		{failure(agent.NewPolicy(start(sc), sc, nil)), "NewTaskPolicy"},
		{failure(agent.NewTaskPolicy(damaged("[", "[1,"), sc, nil)), "tariff does not fit"},
		{failure(agent.NewTaskPolicy(damaged("null", "[1]"), sc, nil)), "range of inputs does not fit"},
		{failure(agent.NewTrainer(sc, brief(perUser), agent.Options{Init: start(grants)})), "but this scenario places each task"},
		{failure(agent.NewTrainer(sc, brief(), agent.Options{})), "agent.DefaultsFor"},
		{agent.Trainable(scenario(env.Options{}, placing, func(s *env.Settings) { s.Platform.Placement = "edge" })), "no task has a choice"},
	} {
		if c.err == nil || !strings.Contains(c.err.Error(), c.want) {
			t.Errorf("got %v, want %q", c.err, c.want)
		}
	}
}

func TestAnOwnRewardIsWhatPlacingLearns(t *testing.T) {
	t.Parallel()
	// The built-in reward sends most tasks to this idle site.
	sc := scenario(env.Options{Reward: func(o env.Outcome) float64 { return o.Response() }}, placing, func(s *env.Settings) {
		s.Arrivals.Load, s.Platform.LinkSpeed = env.Exactly(0.02), plan.Unlimited
	})
	var said string
	trainer := trained(t, must(agent.NewTrainer(sc, shortly(sc, "price", 30_000), agent.Options{Warn: func(text string) { said = text }})))
	local := placeScore(sc, placer(sc, trainer.Last())).Estimate(func(m env.Means) float64 { return m.Local }).Mean
	if trainer.Settings().Agent.Head != "plain" || !strings.Contains(said, "plain head") || local < 0.8 {
		t.Errorf("%v of the tasks run on the device, after the warning %q", local, said)
	}
}

func TestWarmPlacingDoesNotAllocate(t *testing.T) {
	sc := scenario(env.Options{}, spread, func(s *env.Settings) { s.Arrivals.Load = env.Exactly(0.3) })
	for _, name := range []string{"price", "plain"} {
		trainer := must(agent.NewTrainer(sc, brief(head(name), perUser, func(s *agent.Settings) { s.Train.Steps, s.Agent.LearnEvery = 1<<30, 50 }), agent.Options{}))
		noError(t, trainer.Run(context.Background(), 40_000))
		// A record number of users in the system still takes room. One allocation for each update would give 40.
		if n := testing.AllocsPerRun(10, func() { noError(t, trainer.Run(context.Background(), 2000)) }); n > 4 {
			t.Errorf("%s head: %v allocations in 2000 steps", name, n)
		}
	}
}
