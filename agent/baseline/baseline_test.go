package baseline_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/plan"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// scenario has episodes so short that tuning takes a moment.
func scenario(o env.Options, users int) *env.Scenario {
	s := env.DefaultSettings()
	s.Pool = env.Pool{Cores: 8, Bandwidth: 10, MaxCores: 4, MaxBandwidth: 4}
	s.Episode.Users, s.Arrivals.Load, o.Library = users, env.Exactly(0.8), graphs.Generate(4, 1)
	return must(env.NewScenario(context.Background(), s, o))
}

func policy(name string, sc *env.Scenario) env.Policy {
	return must(baseline.New(context.Background(), name, sc, baseline.DefaultSettings()))
}

func score(sc *env.Scenario, p env.Policy) env.Score {
	return must(env.Evaluate(context.Background(), sc, p, env.Evaluation{Seed: 1, Episodes: 400}))
}

func TestThresholdsByHand(t *testing.T) {
	s := env.DefaultSettings()
	sc := must(env.NewScenario(context.Background(), s, env.Options{Library: graphs.Generate(1, 1)}))
	falling := [10]float64{10, 9, 8, 7, 6, 5, 4, 3, 2, 1}
	flatTwice := [10]float64{9, 8, 7, 7, 6, 5, 4, 4, 3, 2} // from 3 to 4, and from 7 to 8
	flatEnd := [10]float64{9, 8, 7, 6, 6 - 1e-12, 6, 6, 6, 6, 6}
	for _, c := range []struct {
		byCores, byBandwidth [10]float64 // a cell is their sum
		factor               float64
		want, classic        string
	}{
		{falling, falling, 1, "{10 10}", "{10 10}"},
		{falling, falling, 0.3, "{3 3}", "{3 3}"},
		{flatTwice, flatEnd, 1, "{3 4}", "{8 9}"},
		{flatEnd, flatTwice, 1, "{4 3}", "{10 7}"},
		{flatEnd, flatTwice, 0.3, "{1 1}", "{3 2}"},
		{flatTwice, flatEnd, 2, "{6 8}", "{10 10}"},
		{[10]float64{}, [10]float64{}, 1, "{1 1}", "{10 9}"},
	} {
		table := &plan.Table{MaxCores: 10, MaxBandwidth: 10}
		for _, x := range c.byCores {
			for _, y := range c.byBandwidth {
				table.Cells = append(table.Cells, plan.Cell{RunTime: x + y, Cost: x + y})
			}
		}
		queue := sc.NewDispatcher()
		queue.Arrive(env.User{Profile: sc.ProfileFrom(&graphs.Graph{}, func(plan.Platform) *plan.Table { return table })})
		for name, want := range map[string]string{"threshold": c.want, "threshold-classic": c.classic} {
			p := must(baseline.New(context.Background(), name, sc, baseline.Settings{ThresholdFactor: c.factor}))
			if got := fmt.Sprint(p.Decide(queue.State()).Grant); got != want {
				t.Errorf("%s on %+v: %s", name, c, got)
			}
		}
	}
}

func TestRandomDrawsAllGrantsAlike(t *testing.T) {
	sc, counts := scenario(env.Options{}, 1000), map[env.Grant]int{}
	must(env.Evaluate(context.Background(), sc, policy("random", sc), env.Evaluation{Episodes: 16, Visit: func(_ int, users []env.Outcome) error {
		for _, u := range users {
			counts[u.Grant]++
		}
		return nil
	}}))
	for g, n := range counts {
		if len(counts) != 16 || n < 880 || n > 1120 {
			t.Errorf("%v is one of %d grants, and drawn %d times in 16000", g, len(counts), n)
		}
	}
}

func TestEachTunedRuleBeatsTheSimplerOnes(t *testing.T) {
	sc := scenario(env.Options{CacheDir: t.TempDir()}, 12)
	last := score(sc, policy("best-fixed", sc))
	for action := range 16 {
		if fixed := baseline.Fixed(sc.Settings().Pool.Grant(action)); score(sc, fixed).Minus(last).High < 0 {
			t.Errorf("%v beats best-fixed", fixed)
		}
	}
	for _, name := range []string{"static-price", "adaptive-price"} {
		next := score(sc, policy(name, sc))
		if d := next.Minus(last); d.High >= 0 {
			t.Errorf("%s differs from the simpler rule by %+v", name, d)
		}
		last = next
	}
}

func TestTuningSeesOnlyTuningUsersAndIsTheSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	// An episode's first number tells its seed.
	var mu sync.Mutex
	seen := map[uint64]bool{}
	sc := scenario(env.Options{Arrivals: func(rng *rand.Rand, rate float64) func() float64 {
		mu.Lock()
		defer mu.Unlock()
		seen[rng.Uint64()] = true
		return func() float64 { return rng.ExpFloat64() / (10 * rate) }
	}}, 2)
	var tuned [2][]env.Means
	for i, cores := range []int{1, 3} {
		runtime.GOMAXPROCS(cores)
		for _, name := range []string{"best-fixed", "adaptive-price"} { // the last tunes static-price too
			tuned[i] = append(tuned[i], must(env.Evaluate(context.Background(), sc, policy(name, sc), env.Evaluation{Phase: env.Tuning, Episodes: 100}))...)
		}
	}
	if !slices.Equal(tuned[0], tuned[1]) {
		t.Error("tuning depends on the number of cores")
	}
	inTuning, e := len(seen), sc.NewEnv()
	const episodes = 100
	for episode := range episodes {
		for _, phase := range []env.Phase{env.Training, env.Validation, env.Testing} {
			e.Reset(env.Seed{Phase: phase, Value: uint64(episode % 2), Episode: episode / 2})
		}
	}
	if met := inTuning + 3*episodes - len(seen); met != 0 {
		t.Errorf("tuning met %d episodes of other phases", met)
	}
}

func TestTuningIsKeptOnlyForItsScenario(t *testing.T) {
	sc := scenario(env.Options{CacheDir: t.TempDir()}, 4)
	want := policy("best-fixed", sc)
	// Only what is in the cache can be had without playing.
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	if got, err := baseline.New(ctx, "best-fixed", sc, baseline.DefaultSettings()); err != nil || got != want {
		t.Errorf("from the cache: %v, %v; want %v", got, err, want)
	}
	others := map[string]*env.Scenario{"graphs": must(sc.Only([]int{0}))}
	for name, change := range map[string]func(*env.Settings){
		"rate":    func(s *env.Settings) { s.Arrivals.Rate.Low /= 2 },
		"process": func(s *env.Settings) { s.Arrivals.Process = "bursty" },
		"pool":    func(s *env.Settings) { s.Pool.Cores++ },
		"users":   func(s *env.Settings) { s.Episode.Users++ },
		"warmup":  func(s *env.Settings) { s.Episode.Warmup++ },
		"noise":   func(s *env.Settings) { s.RuntimeNoise = 1 },
		"link":    func(s *env.Settings) { s.Platform.LinkSpeed *= 2 },
		"energy":  func(s *env.Settings) { s.Objective.EnergyWeight = 1 },
	} {
		s := sc.Settings()
		change(&s)
		others[name] = must(sc.With(context.Background(), s))
	}
	for name, other := range others {
		if _, err := baseline.New(ctx, "best-fixed", other, baseline.DefaultSettings()); !errors.Is(err, context.Canceled) {
			t.Errorf("the cache overlooks a change of %s: %v", name, err)
		}
	}
}

func TestNames(t *testing.T) {
	sc := scenario(env.Options{}, 1)
	if got := policy("fixed:2, 3", sc); got != (baseline.Fixed{Cores: 2, Bandwidth: 3}) {
		t.Errorf("fixed:2, 3 is %v", got)
	}
	for name, want := range map[string]string{
		"best_fixed": `did you mean "best-fixed"`, "": "there is no policy",
		"fixed": "as in fixed:2,3", "fixed:2": "as in fixed:2,3", "fixed:1,2,3": "as in fixed:2,3", "fixed:1.5,2": "as in fixed:2,3",
		"fixed:0,1": "off the grid", "fixed:1,5": "off the grid",
	} {
		if _, err := baseline.New(context.Background(), name, sc, baseline.DefaultSettings()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %q", name, err, want)
		}
	}
}
