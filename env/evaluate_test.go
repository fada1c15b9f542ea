package env_test

import (
	"context"
	"errors"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
)

// Users come every 1 and run for 2 on one core, so user i waits i.
func TestMeansByHand(t *testing.T) {
	s := cluster(1, 1, 1)
	s.Episode.Warmup, s.Episode.Users, s.Objective.DeadlineFactor = 4, 6, 4
	m := evaluate(t, scenario(t, s, every(1), bag("g", 2)), fixed(1, 1), 1)[0]
	near(t, "the wait of users 4 to 9", m.Wait, 6.5, 0)
	near(t, "the response", m.Response, 8.5, 0)
	near(t, "the cost", m.Cost, 8.5, 0)
	near(t, "the share past a deadline of 8", m.Missed, 0.5, 0)
	near(t, "the use of the core", m.CoreUse, 1, 0)
	near(t, "the core time", m.CoreTime, 2, 0)
	near(t, "the gap", m.Gap, 1, 0)
	if m.WaitByThird != [3]float64{4.5, 6.5, 8.5} {
		t.Errorf("waits by third: %v", m.WaitByThird)
	}

	own := bag("g", 2)
	own.Deadline = 10
	sc := scenario(t, s, every(1), own)
	near(t, "the share past the graph's own deadline", evaluate(t, sc, fixed(1, 1), 1)[0].Missed, 1.0/6, 1e-12)
	local := evaluate(t, sc, env.Local{}, 1)[0]
	if local.Wait != 0 || local.Response != 2 || local.Energy != 2*s.Platform.ComputePower || local.CoreUse != 0 {
		t.Errorf("without offloading: %+v", local)
	}
}

func TestEvaluateIsTheSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	s := small()
	s.Episode.Users, s.RuntimeNoise = 6000, 0.3
	sc := scenario(t, s, env.Options{})
	want := evaluate(t, sc, anyGrant(sc), 9)
	for _, cores := range []int{1, 2, 7} {
		runtime.GOMAXPROCS(cores)
		var visited []float64
		got, err := env.Evaluate(context.Background(), sc, anyGrant(sc), env.Evaluation{Seed: 1, Episodes: 9, Visit: func(episode int, users []env.Outcome) error {
			if episode != len(visited) || len(users) != 6000 {
				t.Errorf("visit %d is of episode %d, with %d users", len(visited), episode, len(users))
			}
			sum := 0.0
			for _, u := range users {
				sum += u.Response()
			}
			visited = append(visited, sum/6000)
			return nil
		}})
		if err != nil || !slices.Equal(got, want) || len(visited) != 9 {
			t.Fatalf("on %d cores the score differs (%v)", cores, err)
		}
		for i, mean := range visited {
			near(t, "the mean of the visited users", mean, want[i].Response, 1e-9)
		}
	}
}

func TestEvaluateFails(t *testing.T) {
	sc, ctx := scenario(t, small(), env.Options{}), context.Background()
	if _, err := env.Evaluate(ctx, sc, fixed(4, 1), env.Evaluation{Episodes: 2}); err == nil || !strings.Contains(err.Error(), "1 to 3 cores") {
		t.Errorf("a grant off the grid: %v", err)
	}
	if _, err := env.Evaluate(ctx, sc, fixed(1, 1), env.Evaluation{}); err == nil {
		t.Error("no episodes are no error")
	}
	full := errors.New("full")
	if _, err := env.Evaluate(ctx, sc, fixed(1, 1), env.Evaluation{Episodes: 2, Visit: func(int, []env.Outcome) error { return full }}); !errors.Is(err, full) {
		t.Errorf("a failing Visit: %v", err)
	}
	ctx, cancel := context.WithCancel(ctx)
	cancel()
	if _, err := env.Evaluate(ctx, sc, fixed(1, 1), env.Evaluation{Episodes: 2}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}

func TestEnergyCountsOnlyByItsWeight(t *testing.T) {
	sc := scenario(t, small(), env.Options{})
	hungry := with(t, sc, func(s *env.Settings) { s.Platform.ComputePower, s.Platform.SendPower = 50, 0.1 })
	a, b := evaluate(t, sc, anyGrant(sc), 1)[0], evaluate(t, hungry, anyGrant(sc), 1)[0]
	if a.Energy == b.Energy || a.Cost != a.Response {
		t.Errorf("energies %v and %v; cost %v at response %v", a.Energy, b.Energy, a.Cost, a.Response)
	}
	if b.Energy = a.Energy; a != b || sc.Bound() != hungry.Bound() {
		t.Errorf("at weight 0 power changes %+v to %+v", a, b)
	}
	weighted := evaluate(t, with(t, hungry, func(s *env.Settings) { s.Objective.EnergyWeight = 2 }), fixed(1, 1), 1)[0]
	near(t, "the cost", weighted.Cost, weighted.Response+2*weighted.Energy, 1e-9)
	if before := evaluate(t, hungry, fixed(1, 1), 1)[0]; weighted.Energy >= before.Energy {
		t.Errorf("a weight takes the energy from %v to %v", before.Energy, weighted.Energy)
	}
}

func TestTheUnitOfTimeChangesNoObservation(t *testing.T) {
	observe := func(factor float64) (all []float32) {
		library := graphs.Generate(5, 1)
		for _, g := range library {
			for i := range g.Tasks {
				g.Tasks[i].Work *= factor
			}
			for i := range g.Edges {
				g.Edges[i].Data *= factor
			}
		}
		sc, seen := scenario(t, small(), env.Options{}, library...), make([]float32, env.PoolInputs+env.GraphInputs)
		play(sc, env.PolicyFunc(func(s *env.State) env.Grant {
			sc.ObservePool(s, seen)
			sc.ObserveGraph(s.Head().Profile, seen[env.PoolInputs:])
			all = append(all, seen...)
			return env.Grant{Cores: 1, Bandwidth: 2}
		}), env.Seed{})
		return all
	}
	if !slices.EqualFunc(observe(1), observe(1024), func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-5 }) {
		t.Error("a learner can tell seconds from milliseconds")
	}
}

func TestEstimates(t *testing.T) {
	// Student's t for 4 degrees of freedom is 2.7764.
	e := env.NewEstimate([]float64{1, 2, 3, 4, 5})
	near(t, "the upper end", e.High, 3+2.7764*math.Sqrt(2.5/5), 1e-4)
	near(t, "the lower end", e.Low, 3-2.7764*math.Sqrt(2.5/5), 1e-4)
	if one := env.NewEstimate([]float64{7}); one.Mean != 7 || !math.IsNaN(one.Low) || !math.IsNaN(one.High) {
		t.Errorf("of one value: %+v", one)
	}
	paired := env.Score{{Cost: 11}, {Cost: 101}}.Minus(env.Score{{Cost: 10}, {Cost: 100}})
	if !reflect.DeepEqual(paired, env.Estimate{Mean: 1, Low: 1, High: 1}) {
		t.Errorf("paired difference: %+v", paired)
	}
}

func TestEachSiteHasItsShareAndUse(t *testing.T) {
	// A user comes each second and holds a core for 1.5 s. Of four, two go to the
	// first site, one to the second and one stays local.
	s := cluster(4, 1, 1)
	s.Sites = []env.Site{{Cores: 2, Bandwidth: 10}, {Cores: 5, Bandwidth: 3}}
	s.Queue.Local, s.Episode.Warmup, s.Episode.Users = true, 4, 40
	sc := scenario(t, s, every(1), bag("one", 1.5))
	policy := env.DeciderFunc(func(s *env.State) env.Option {
		return s.Option([]int{0, env.NoSite, 1, 0}[s.Head().ID%4], env.Grant{Cores: 1, Bandwidth: 1})
	})
	score := evaluate(t, sc, policy, 2)
	want := []env.SiteMeans{{0.5, 0.75 / 2, 0.75 / 10}, {0.25, 0.375 / 5, 0.375 / 3}}
	got := score.Sites()
	if len(got) != len(want) {
		t.Fatalf("the sites are %v, want %v", got, want)
	}
	for i := range want {
		near(t, "the share", got[i].Share, want[i].Share, 1e-12)
		near(t, "the use of cores", got[i].CoreUse, want[i].CoreUse, 1e-12)
		near(t, "the use of bandwidth", got[i].BandwidthUse, want[i].BandwidthUse, 1e-12)
	}
	near(t, "the use of all cores", score[0].CoreUse, 1.125/7, 1e-12)
	if score[0] != score[1] {
		t.Errorf("equal episodes have the means %v and %v", score[0], score[1])
	}
}
