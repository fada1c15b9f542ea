package tasks_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/env/tasks"
	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/plan"
)

func settings(rate float64, users int) env.Settings {
	s := env.DefaultSettings()
	s.Queue.Decide, s.Platform.LinkSpeed, s.Arrivals.Rate = "tasks", 1, env.Exactly(rate)
	s.Episode.Users, s.Episode.AutoUsers, s.Episode.AutoWarmup = users, false, false
	return s
}

// cluster has one site of speed 1 on which all must run, and no link to speak of.
func cluster(cores int, rate float64, users int) env.Settings {
	s := settings(rate, users)
	s.Platform.Placement, s.Platform.EdgeSpeed, s.Platform.LinkSpeed, s.Pool.Cores = "edge", 1, plan.Unlimited, cores
	return s
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func scenario(s env.Settings, library ...*graphs.Graph) *env.Scenario {
	return must(env.NewScenario(context.Background(), s, env.Options{Library: library}))
}

// spaced is a scenario whose users come at gap, 2·gap and so on.
func spaced(s env.Settings, gap float64, library ...*graphs.Graph) *env.Scenario {
	process := func(*rand.Rand, float64) func() float64 { return func() float64 { return gap } }
	return must(env.NewScenario(context.Background(), s, env.Options{Library: library, Arrivals: process}))
}

func rule(name string, sc *env.Scenario) tasks.Policy {
	return must(baseline.NewForTasks(context.Background(), name, sc))
}

func evaluate(sc *env.Scenario, policy tasks.Policy, episodes int) env.Score {
	return must(tasks.Evaluate(context.Background(), sc, policy, env.Evaluation{Episodes: episodes}))
}

// episode is the first of testing.
type episode struct {
	users []env.Outcome
	log   []tasks.Record
	means env.Means
}

func play(sc *env.Scenario, policy tasks.Policy) (ep episode) {
	keep := func(_ int, users []env.Outcome) error {
		ep.users = append(ep.users, users...)
		return nil
	}
	ep.means = must(tasks.Evaluate(context.Background(), sc, policy, env.Evaluation{Episodes: 1, Visit: keep}))[0]
	must(0, tasks.Log(context.Background(), sc, policy, env.Seed{}, func(r tasks.Record) { ep.log = append(ep.log, r) }))
	return ep
}

func bag(works ...float64) *graphs.Graph {
	g := &graphs.Graph{Name: fmt.Sprint(works)}
	for i, work := range works {
		g.Tasks = append(g.Tasks, graphs.Task{ID: string(rune('a' + i)), Work: work})
	}
	return g
}

func oneOf[T any](rng *rand.Rand, values ...T) T { return values[rng.IntN(len(values))] }

// anyGraph lists parents first. It has pins, inputs and outputs, and tasks and edges of size 0.
func anyGraph(rng *rand.Rand, name int) *graphs.Graph {
	g := &graphs.Graph{Name: fmt.Sprint("g", name), Deadline: oneOf(rng, 0, 2+4*rng.Float64())}
	some := func() float64 { return oneOf(rng, 0, 1, rng.Float64(), 3*rng.Float64()) }
	for i := range 1 + rng.IntN(7) {
		pin := oneOf(rng, graphs.Anywhere, graphs.Anywhere, graphs.Anywhere, graphs.OnDevice, graphs.OnEdge)
		g.Tasks = append(g.Tasks, graphs.Task{ID: fmt.Sprint("t", i), Work: some(), Pin: pin, Input: oneOf(rng, 0, some()), Output: oneOf(rng, 0, some())})
		for from := range i {
			if rng.IntN(3) == 0 {
				g.Edges = append(g.Edges, graphs.Edge{From: from, To: i, Data: some()})
			}
		}
	}
	return g
}

// anyScenario draws every setting of the task model.
func anyScenario(rng *rand.Rand) *env.Scenario {
	s := settings(oneOf(rng, 0.3, 1, 4), 25)
	p := &s.Platform
	s.Tasks = env.Placing{When: oneOf(rng, "arrival", "ready"), Sequence: oneOf(rng, "rank", "file")}
	s.Queue.Order = oneOf(rng, "fcfs", "backfill", "smallest", "deadline", "ready")
	p.Link, p.Placement = oneOf(rng, "serial", "parallel"), oneOf(rng, "auto", "auto", "auto", "edge", "device")
	p.LinkSpeed, p.BackhaulSpeed = oneOf(rng, 0.5, 2, plan.Unlimited), oneOf(rng, 0, 1.5, plan.Unlimited)
	p.Latency, p.StartupDelay, p.DeviceCores = oneOf(rng, 0, 0.1), oneOf(rng, 0, 0, 0.4), rng.IntN(3)
	s.Pool.MaxBandwidth, s.RuntimeNoise, s.Users.Devices = 1+rng.IntN(3), oneOf(rng, 0, 0, 0.5), oneOf(rng, 0, 0, 1, 3)
	s.Users.DeviceSpeed, s.Users.LinkFactor = oneOf(rng, nil, []float64{0.5, 2}), oneOf(rng, nil, []float64{0.5, 1, 3})
	s.Objective.EnergyWeight, s.Objective.MissWeight, s.Objective.Deadline = oneOf(rng, 0, 0.3), oneOf(rng, 0.0, 10), 5
	for range 1 + rng.IntN(3) {
		s.Sites = append(s.Sites, env.Site{
			Cores: 1 + rng.IntN(3), Bandwidth: 1 + rng.IntN(5), EdgeSpeed: oneOf(rng, 1.0, 4), LinkFactor: oneOf(rng, 0, 0.5),
			Latency: oneOf(rng, nil, new(0.0), new(rng.Float64())), StartupDelay: oneOf(rng, nil, new(rng.Float64())), Count: rng.IntN(3),
		})
	}
	return scenario(s, anyGraph(rng, 0), anyGraph(rng, 1), anyGraph(rng, 2))
}

func same(a, b float64) bool { return math.Abs(a-b) <= 1e-9*max(1, math.Abs(b)) }

// near fails unless got is within a share of want.
func near(t testing.TB, what string, got, want, share float64) {
	t.Helper()
	if got != want && !(math.Abs(got-want) <= share*math.Abs(want)+1e-9) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}
