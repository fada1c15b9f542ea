package env_test

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
)

// bag is a graph of independent tasks. On a cluster, c cores run n tasks of work
// w in ⌈n/c⌉·w.
func bag(name string, works ...float64) *graphs.Graph {
	g := &graphs.Graph{Name: name}
	for i, work := range works {
		g.Tasks = append(g.Tasks, graphs.Task{ID: string(rune('a' + i)), Work: work})
	}
	return g
}

// cluster is a pool on which tables can be worked out by hand: all runs on the
// edge at speed 1, the grant is held throughout, and bandwidth is never short.
func cluster(cores, maxCores int, rate float64) env.Settings {
	s := env.DefaultSettings()
	s.Platform.Placement, s.Platform.EdgeSpeed, s.Platform.Hold = "edge", 1, "run"
	s.Pool = env.Pool{Cores: cores, Bandwidth: 1000, MaxCores: maxCores, MaxBandwidth: 1}
	s.Arrivals.Rate = env.Exactly(rate)
	return s
}

// small is the default platform with a pool that is soon empty.
func small() env.Settings {
	s := env.DefaultSettings()
	s.Pool = env.Pool{Cores: 6, Bandwidth: 8, MaxCores: 3, MaxBandwidth: 4}
	s.Episode.Users = 200
	return s
}

// scenario takes five generated graphs unless it is given others.
func scenario(t testing.TB, s env.Settings, o env.Options, library ...*graphs.Graph) *env.Scenario {
	t.Helper()
	if o.Library = library; library == nil {
		o.Library = graphs.Generate(5, 1)
	}
	sc, err := env.NewScenario(context.Background(), s, o)
	if err != nil {
		t.Fatal(err)
	}
	return sc
}

// with changes a scenario's settings.
func with(t testing.TB, sc *env.Scenario, change func(*env.Settings)) *env.Scenario {
	t.Helper()
	s := sc.Settings()
	change(&s)
	changed, err := sc.With(context.Background(), s)
	if err != nil {
		t.Fatal(err)
	}
	return changed
}

// every is an arrival process of even gaps.
func every(gap float64) env.Options {
	return env.Options{Arrivals: func(*rand.Rand, float64) func() float64 { return func() float64 { return gap } }}
}

func fixed(cores, bandwidth int) env.Policy {
	return env.PolicyFunc(func(*env.State) env.Grant { return env.Grant{Cores: cores, Bandwidth: bandwidth} })
}

// erratic draws from all grants.
type erratic struct {
	pool env.Pool
	rng  *rand.Rand
}

func anyGrant(sc *env.Scenario) env.Policy {
	return erratic{pool: sc.Settings().Pool}.Fork(env.Seed{})
}

func (e erratic) Fork(seed env.Seed) env.Policy { return erratic{e.pool, seed.Rand()} }
func (e erratic) Decide(s *env.State) env.Option {
	return s.Place(e.pool.Grant(e.rng.IntN(e.pool.Actions())))
}

// episode is all that came of one.
type episode struct {
	users                 []env.Outcome
	last                  *env.State
	terminated, truncated bool
}

func play(sc *env.Scenario, policy env.Policy, seed env.Seed) (ep episode) {
	e := sc.NewEnv()
	for ep.last = e.Reset(seed); !ep.terminated && !ep.truncated; {
		var reward float64
		ep.last, reward, ep.terminated, ep.truncated = e.Take(policy.Decide(ep.last))
		o := e.Outcome()
		o.Reward = reward
		ep.users = append(ep.users, o)
	}
	return ep
}

func (ep episode) arrivals() []float64 {
	times := make([]float64, len(ep.users))
	for i, u := range ep.users {
		times[i] = u.Arrival
	}
	return times
}

func evaluate(t testing.TB, sc *env.Scenario, policy env.Policy, episodes int) env.Score {
	t.Helper()
	score, err := env.Evaluate(context.Background(), sc, policy, env.Evaluation{Seed: 1, Episodes: episodes})
	if err != nil {
		t.Fatal(err)
	}
	return score
}

// near fails unless got is within a share of want.
func near(t testing.TB, what string, got, want, share float64) {
	t.Helper()
	if !(math.Abs(got-want) <= share*math.Abs(want)+1e-12) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}
