package env_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/allot-rl/allot/env"
)

func TestEveryPolicyMeetsTheSameUsers(t *testing.T) {
	variety(t, func(t *testing.T, sc *env.Scenario) {
		noise := func(u env.Outcome) float64 { return u.RunTime / u.Profile.Table.At(u.Cores, u.Bandwidth).RunTime }
		first := play(sc, fixed(1, 1), env.Seed{Value: 7}).users
		for i, u := range play(sc, anyGrant(sc), env.Seed{Value: 7}).users {
			if u.User != first[i].User || math.Abs(noise(u)/noise(first[i])-1) > 1e-12 {
				t.Fatalf("user %d is %+v under one policy and %+v under another", i, u, first[i])
			}
			near(t, "the noisy hold time", u.HoldTime, noise(u)*u.Profile.Table.At(u.Cores, u.Bandwidth).HoldTime, 1e-12)
		}
	})
}

func TestArrivalsAndGraphsHaveStreamsOfTheirOwn(t *testing.T) {
	sc := scenario(t, small(), env.Options{})
	plain := play(sc, fixed(1, 1), env.Seed{})
	noisy := play(with(t, sc, func(s *env.Settings) { s.RuntimeNoise = 1 }), fixed(1, 1), env.Seed{})
	if !slices.Equal(plain.arrivals(), noisy.arrivals()) {
		t.Error("noise moves the arrivals")
	}
	for i, u := range play(with(t, sc, func(s *env.Settings) { s.Arrivals.Process = "bursty" }), fixed(1, 1), env.Seed{}).users {
		if u.Profile.Index != plain.users[i].Profile.Index {
			t.Fatal("the arrival process changes the graphs")
		}
	}
}

func TestNoTwoSeedsShareUsers(t *testing.T) {
	sc, seen := scenario(t, small(), env.Options{}), map[float64]env.Seed{}
	for _, phase := range []env.Phase{env.Testing, env.Training, env.Validation, env.Tuning} {
		for _, value := range []uint64{0, 1, 2, 3, 1 << 32, math.MaxUint64} {
			for episode := range 4 {
				seed := env.Seed{Phase: phase, Value: value, Episode: episode}
				for _, at := range play(sc, fixed(1, 1), seed).arrivals() {
					if other, ok := seen[at]; ok {
						t.Fatalf("%+v and %+v share an arrival", seed, other)
					}
					seen[at] = seed
				}
			}
		}
	}
}

// The variance of the count in a window of w mean gaps, over its mean, is 1 for
// Poisson arrivals. Rates of 1 ± d that switch every L on average add
// 2d²τ(1 − τ/w·(1 − exp(−w/τ))), with τ = L/2.
func TestRateAndBurstiness(t *testing.T) {
	const rate, w, d, tau = 4.0, 100.0, 0.6, 45.0
	for process, want := range map[string]float64{"poisson": 1, "bursty": 1 + 2*d*d*tau*(1-tau/w*(1-math.Exp(-w/tau)))} {
		s := cluster(100, 1, rate)
		s.Arrivals.Process, s.Episode.Users = process, 400_000
		times := play(scenario(t, s, env.Options{}, bag("g", 0.1)), fixed(1, 1), env.Seed{}).arrivals()
		counts := make([]float64, int(times[len(times)-1]*rate/w)+1)
		for _, at := range times {
			counts[int(at*rate/w)]++
		}
		mean, variance := stat.MeanVariance(counts[:len(counts)-1], nil)
		near(t, process+": the mean count", mean, w, 0.03)
		near(t, process+": the dispersion", variance/mean, want, 0.08)
	}
}

func TestLoadRangeIsDrawnForEachEpisode(t *testing.T) {
	s := cluster(4, 1, 0)
	s.Arrivals.Load, s.Episode.Users = env.Range{Low: 0.25, High: 0.75}, 1
	var rates []float64
	sc := scenario(t, s, env.Options{Arrivals: func(_ *rand.Rand, rate float64) func() float64 {
		rates = append(rates, rate)
		return func() float64 { return 1 }
	}}, bag("g", 2))
	for episode := range 2000 {
		play(sc, fixed(1, 1), env.Seed{Episode: episode})
	}
	slices.Sort(rates)
	for i, rate := range rates { // the capacity is 2
		if want := 0.5 + float64(i)/2000; rate < 0.5 || rate > 1.5 || math.Abs(rate-want) > 0.04 {
			t.Fatalf("rate %d of 2000 is %v, want about %v", i, rate, want)
		}
	}
}

func TestGraphsAreDrawnByWeight(t *testing.T) {
	heavy, light := bag("heavy", 1), bag("light", 3)
	heavy.Weight, light.Weight = 2.5, 0.5
	s := cluster(100, 1, 1)
	s.Episode.Users = 40_000
	whole := scenario(t, s, env.Options{}, heavy, bag("plain", 2), light)
	near(t, "the capacity", whole.Capacity(), 100/((2.5+2+1.5)/4), 1e-9)
	part, err := whole.Only([]int{1, 2})
	if err != nil {
		t.Fatal(err)
	}
	for sc, want := range map[*env.Scenario][]float64{whole: {0.625, 0.25, 0.125}, part: {0, 2.0 / 3, 1.0 / 3}} {
		shares := make([]float64, 3)
		for _, u := range play(sc, fixed(1, 1), env.Seed{}).users {
			shares[u.Profile.Index] += 1.0 / 40_000
		}
		for i := range want {
			near(t, "the share of users", shares[i], want[i], 0.04)
			near(t, "the weight", sc.Weights()[i], want[i], 1e-12)
		}
	}
	if _, err := whole.Only(nil); err == nil {
		t.Error("a scenario without graphs is no error")
	}
}

// traced replays rows with 8 users in an episode.
func traced(t *testing.T, rows string, rate float64) env.Settings {
	s := cluster(100, 1, rate)
	s.Arrivals.Process, s.Arrivals.Load, s.Arrivals.Trace = "trace", env.Range{}, filepath.Join(t.TempDir(), "trace.csv")
	s.Arrivals.TimeUnit = "s"
	s.Episode.Users = 8
	if err := os.WriteFile(s.Arrivals.Trace, []byte(rows), 0o666); err != nil {
		t.Fatal(err)
	}
	return s
}

// squares has row i at time i², so three arrivals tell where a window began
// and how it was scaled. Of its 100 rows the last 40 are the later part.
func squares() string {
	rows := "time,graph\n"
	for i := range 100 {
		rows += fmt.Sprintf("%d,%c\n", i*i, "ab"[i%2])
	}
	return rows
}

func windowOf(ep episode) (first int, scale float64) {
	at := ep.arrivals()
	scale = (at[2] - 2*at[1] + at[0]) / 2
	return int(math.Round(((at[1]-at[0])/scale - 1) / 2)), scale
}

func TestTraceWindows(t *testing.T) {
	const recorded = 1.0 / 99
	for rate, want := range map[float64]float64{0: 1, 5: recorded / 5} {
		sc := scenario(t, traced(t, squares(), rate), env.Options{}, bag("a", 1), bag("b", 1))
		if played := len(evaluate(t, sc, fixed(1, 1), 100)); sc.Windows() != 5 || played != 5 {
			t.Fatalf("%d windows and %d episodes, want 5", sc.Windows(), played)
		}
		for episode := range 5 {
			ep := play(sc, fixed(1, 1), env.Seed{Value: 9, Episode: episode})
			first, scale := windowOf(ep)
			if near(t, "the scale", scale, want, 1e-9); first != 60+8*episode {
				t.Errorf("testing episode %d begins at row %d", episode, first)
			}
		}
		var firsts []int
		var factors []float64
		for episode := range 900 {
			ep := play(sc, fixed(1, 1), env.Seed{Phase: []env.Phase{env.Training, env.Validation, env.Tuning}[episode%3], Episode: episode})
			first, scale := windowOf(ep)
			firsts, factors = append(firsts, first), append(factors, scale/want)
			for i, u := range ep.users {
				if u.Profile.Index != (first+i)%2 {
					t.Fatalf("row %d has the graph %s", first+i, u.Profile.Graph.Name)
				}
			}
		}
		if slices.Min(firsts) != 0 || slices.Max(firsts) != 60-8 {
			t.Errorf("windows of the earlier part begin from row %d to %d, want 0 to 52", slices.Min(firsts), slices.Max(firsts))
		}
		near(t, "the fastest replay", slices.Min(factors), 1/1.6, 0.02)
		near(t, "the slowest replay", slices.Max(factors), 1.6, 0.02)
	}
}

func TestShortTraceNeverLeaksItsLaterPart(t *testing.T) {
	s := traced(t, "time,graph\n0,a\n1,a\n1,a\n3,a\n4,a\n6,a\n7,b\n8,b\n8,b\n9,b\n", 0)
	s.Episode.Users = 50
	sc := scenario(t, s, env.Options{}, bag("a", 1), bag("b", 1))
	training := play(sc, fixed(1, 1), env.Seed{Phase: env.Training})
	if len(training.users) != 50 || !slices.IsSorted(training.arrivals()) ||
		slices.ContainsFunc(training.users, func(u env.Outcome) bool { return u.Profile.Index == 1 }) {
		t.Errorf("training meets %+v", training.users)
	}
	if got := play(sc, fixed(1, 1), env.Seed{}).arrivals(); !slices.Equal(got, []float64{0, 1, 1, 2}) {
		t.Errorf("testing meets arrivals at %v", got)
	}
}

// On one core, user i of a batch of jobs of length 1 waits for i, and the core is never idle.
func TestABatchArrivesAtOnce(t *testing.T) {
	for _, decide := range []string{"head", "arrival"} {
		for rows, tested := range map[int]float64{5: 2, 3000: 1200} {
			s := traced(t, "time\n"+strings.Repeat("0\n", rows), 0)
			s.Pool.Cores, s.Pool.MaxCores, s.Queue.Decide = 1, 1, decide
			s.Episode = env.DefaultSettings().Episode
			sc := scenario(t, s, env.Options{}, bag("a", 1))
			means := evaluate(t, sc, fixed(1, 1), 1)[0]
			near(t, "the mean wait", means.Wait, (tested-1)/2, 1e-9)
			near(t, "the use of the core", means.CoreUse, 1, 1e-9)
			near(t, "the bound", sc.Bound(), 1, 1e-6)
			trained := play(sc, fixed(1, 1), env.Seed{Phase: env.Training}).users
			if len(trained) != sc.Settings().Episode.Users || rows == 5 && (trained[3].Wait() != 0 || trained[5].Arrival != trained[3].Arrival) {
				t.Errorf("deciding at the %s, training meets %d users, the first being %+v", decide, len(trained), trained[:min(len(trained), 6)])
			}
		}
	}
}

func TestAPartThatArrivesAtOnceHasTheWholeTracesRate(t *testing.T) {
	sc := scenario(t, traced(t, "time\n0\n0\n0\n1\n2\n", 0), env.Options{}, bag("a", 1))
	if whole, earlier, later := sc.Trace().Rates(); whole != 2 || earlier != 2 || later != 1 {
		t.Errorf("the rates are %v, %v and %v", whole, earlier, later)
	}
	if at := play(sc, fixed(1, 1), env.Seed{Phase: env.Training}).arrivals(); at[2] != 0 || at[3] <= 0 || at[5] != at[3] {
		t.Errorf("training meets arrivals at %v", at)
	}
}

func TestUnusableTraces(t *testing.T) {
	for rows, want := range map[string]string{
		"time\n1\n2\n3\n":                        "too few",
		"time,graph\n1,a\n2,a\n3,a\n4,a\n5,ab\n": `graph "ab", which is not in the library`,
	} {
		o := env.Options{}
		o.Library = append(o.Library, bag("a", 1))
		if _, err := env.NewScenario(context.Background(), traced(t, rows, 1), o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %q", rows, err, want)
		}
	}
}
