package env_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/plan"
)

func taskSettings() env.Settings {
	s := env.DefaultSettings()
	s.Queue.Decide, s.Platform.LinkSpeed = "tasks", 1
	return s
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("the error is %v, want one with %q", err, words)
	}
}

func TestASettingOfTheTaskModelChoosesItOrIsRefused(t *testing.T) {
	for key, change := range map[string]func(*env.Settings){
		"tasks.when":              func(s *env.Settings) { s.Tasks.When = "ready" },
		"tasks.sequence":          func(s *env.Settings) { s.Tasks.Sequence = "file" },
		"queue.order":             func(s *env.Settings) { s.Queue.Order = "ready" },
		"platform.latency":        func(s *env.Settings) { s.Platform.Latency = 1 },
		"sites[].latency":         func(s *env.Settings) { s.Sites = []env.Site{{Latency: new(1.0)}} },
		"platform.backhaul_speed": func(s *env.Settings) { s.Platform.BackhaulSpeed = plan.Unlimited },
		"users.devices":           func(s *env.Settings) { s.Users.Devices = 3 },
	} {
		s := env.DefaultSettings()
		s.Queue.Local = true
		change(&s)
		if err := s.Validate(); err != nil || s.Model() != "tasks" || s.OnArrival() {
			t.Errorf("%s gives the model %s and the error %v", key, s.Model(), err)
		}
		for _, s.Queue.Decide = range []string{"head", "arrival"} {
			wantError(t, s.Validate(), key)
		}
	}
}

func TestImpossibleSettingsOfTheTaskModelAreNamed(t *testing.T) {
	for words, change := range map[string]func(*env.Settings){
		"platform.latency":        func(s *env.Settings) { s.Platform.Latency = -1 },
		`"north": latency`:        func(s *env.Settings) { s.Sites = []env.Site{{Name: "north", Latency: new(-1.0)}} },
		"platform.backhaul_speed": func(s *env.Settings) { s.Platform.BackhaulSpeed = -1 },
		"users.devices":           func(s *env.Settings) { s.Users.Devices = 100_001 },
		"tasks.when":              func(s *env.Settings) { s.Tasks.When = "later" },
		"episode.rules":           func(s *env.Settings) { s.Episode.Rules = "classic" },
		"count":                   func(s *env.Settings) { s.Sites = []env.Site{{Count: math.MaxInt}, {Count: math.MaxInt}} },
		"1025 sites":              func(s *env.Settings) { s.Sites = []env.Site{{Count: 1024}, {}} },
		"65 sites":                func(s *env.Settings) { s.Sites, s.Queue.Decide = []env.Site{{Count: 65}}, "auto" },
		`name "a-2"`:              func(s *env.Settings) { s.Sites = []env.Site{{Name: "a", Count: 2}, {Name: "a-2"}} },
		`name "Device"`:           func(s *env.Settings) { s.Sites = []env.Site{{Name: "Device"}} },
	} {
		s := taskSettings()
		change(&s)
		wantError(t, s.Validate(), words)
	}
}

func TestACountStandsForSoManySites(t *testing.T) {
	counted, listed := small(), small()
	counted.Sites = []env.Site{{Name: "a", Cores: 2, Count: 2}, {Name: "b", Count: 1}}
	listed.Sites = []env.Site{{Name: "a-1", Cores: 2}, {Name: "a-2", Cores: 2}, {Name: "b"}}
	a, b := scenario(t, counted, env.Options{}), scenario(t, listed, env.Options{})
	if !reflect.DeepEqual(a.Sites(), b.Sites()) || !slices.Equal(evaluate(t, a, fixed(1, 2), 2), evaluate(t, b, fixed(1, 2), 2)) {
		t.Errorf("the sites %v differ from %v, or their scores do", a.Sites(), b.Sites())
	}
}

func TestCapacityOfTheTaskModel(t *testing.T) {
	g := bag("g", 5, 8, 2)
	g.Tasks[0].Pin, g.Tasks[2].Pin, g.Tasks[2].Output = graphs.OnDevice, graphs.OnEdge, 1
	g.Edges = []graphs.Edge{{From: 0, To: 1, Data: 4}, {From: 1, To: 2, Data: 100}}
	s := taskSettings()
	s.Users.LinkFactor = []float64{1, 0.5} // so data takes 1.5 times as long
	s.Sites = []env.Site{{Cores: 5, Bandwidth: 60}, {Cores: 50, Bandwidth: 18}}
	sc := scenario(t, s, env.Options{}, g)
	near(t, "capacity", sc.Capacity(), 5*4/10.0+18/(4*1.5), 1e-12)
	near(t, "the rate", sc.Settings().Arrivals.Rate.High, 0.6*5, 1e-12)
	near(t, "the highest rate, at which the output fills all links", sc.HighestRate(), 78, 1e-12)
	near(t, "the backhaul", sc.Settings().Platform.BackhaulSpeed, 20, 0)
	lasting := with(t, sc, func(s *env.Settings) { s.Users.Devices = 10 })
	near(t, "the highest rate, at which the first task fills all devices", lasting.HighestRate(), 10*2/5.0, 1e-12)
	kept := with(t, sc, func(s *env.Settings) { s.Platform.Placement = "device" })
	near(t, "capacity if only the last task leaves", kept.Capacity(), 78/(100*1.5), 1e-12)
}

func TestDerivedSettingsOfTheTaskModelFollowThePool(t *testing.T) {
	sc := scenario(t, taskSettings(), env.Options{}, bag("g", 4))
	large := with(t, sc, func(s *env.Settings) {
		s.Pool.Cores, s.Pool.MaxBandwidth, s.Arrivals.Rate = 500, 5, env.Exactly(400)
		s.FollowPool()
	})
	for sc, want := range map[*env.Scenario][4]int{sc: {1000, 0, 300, 20}, large: {20_000, 6000, 3000, 10}} {
		s := sc.Settings()
		if got := [4]int{s.Episode.Users, s.Episode.Warmup, s.Episode.MaxQueue, int(s.Platform.BackhaulSpeed)}; got != want {
			t.Errorf("users, warm-up, max_queue and backhaul are %v, want %v", got, want)
		}
	}
	grants := with(t, sc, func(s *env.Settings) { s.Queue.Decide = "head" })
	if grants.Settings().Platform.BackhaulSpeed != 0 || len(evaluate(t, grants, fixed(1, 1), 1)) != 1 {
		t.Error("a derived backhaul stays with grants")
	}
}

func TestTheTaskModelPlansOnlyForADeadlineFactor(t *testing.T) {
	s, planned := taskSettings(), false
	o := env.Options{Progress: func(int, int) { planned = true }}
	s.Sites = []env.Site{{Count: 1024}}
	s.Objective.Deadline = 3
	if scenario(t, s, o, bag("g", 8, 8)); planned {
		t.Error("it plans without need")
	}
	s.Objective.Deadline, s.Objective.DeadlineFactor = 0, 1.5
	near(t, "the deadline", scenario(t, s, o, bag("g", 8, 8)).Profiles()[0].Deadline, 3, 0)
}

func TestSettingsOfGrantsLeaveTheTaskModelsFingerprint(t *testing.T) {
	sc := scenario(t, taskSettings(), env.Options{})
	other := with(t, sc, func(s *env.Settings) { s.Platform.Hold, s.Queue.Local, s.Queue.Depth = "use", true, 7 })
	if difference := sc.Fingerprint().Difference(other.Fingerprint()); difference != "" {
		t.Error(difference)
	}
}

func TestWhatNeedsGrantsRefusesTheTaskModel(t *testing.T) {
	sc, ev := scenario(t, taskSettings(), env.Options{}), env.Evaluation{Episodes: 1}
	_, evaluated := env.Evaluate(t.Context(), sc, fixed(1, 1), ev)
	_, bounded := env.HindsightBounds(t.Context(), sc, ev)
	_, atHead := sc.AtHead(t.Context())
	_, offloading := sc.Offloading(t.Context())
	for _, err := range []error{evaluated, bounded, atHead, offloading} {
		wantError(t, err, "needs grants")
	}
}

func TestATraceThatIsScoredWholeShowsOtherPhasesNoneOfItsTimes(t *testing.T) {
	s := cluster(4, 1, 1)
	rows := "time,graph\n"
	for i := range 400 {
		rows += fmt.Sprintf("%d,%c\n", 2*i, "aaab"[i%4])
	}
	s.Arrivals = traced(t, rows, 1).Arrivals
	s.Arrivals.Rate, s.Arrivals.Load, s.Arrivals.TrainShare, s.Arrivals.GraphColumn = env.Range{}, env.Range{}, 0, "graph"
	sc := scenario(t, s, env.Options{}, bag("a", 1), bag("b", 2), bag("c", 3))
	if scored := play(sc, fixed(1, 1), env.Seed{}).arrivals(); len(scored) != 400 || scored[0] != 0 || scored[399] != 798 || sc.Windows() != 1 {
		t.Errorf("testing has the arrivals %v", scored)
	}
	var gaps, graphs []float64
	users := play(sc, fixed(1, 1), env.Seed{Phase: env.Tuning}).users
	for i := 1; i < len(users); i++ {
		gaps, graphs = append(gaps, users[i].Arrival-users[i-1].Arrival), append(graphs, float64(users[i].Profile.Index))
	}
	mean, deviation := stat.MeanStdDev(gaps, nil)
	near(t, "the mean gap", mean, 2, 0.1)
	near(t, "its deviation", deviation, 2, 0.15)
	near(t, "the share of the second graph", stat.Mean(graphs, nil), 0.25, 0.15)
}

func TestTheBackhaulFollowsMaxBandwidthEvenOnSmallSites(t *testing.T) {
	s := taskSettings()
	s.Sites = []env.Site{{Bandwidth: 3, Count: 2}}
	near(t, "the backhaul", scenario(t, s, env.Options{}, bag("g", 4)).Settings().Platform.BackhaulSpeed, 20, 0)
}

func TestOverloadedDevicesAreNotCalledTheCapacity(t *testing.T) {
	s := taskSettings()
	s.Users.Devices, s.Arrivals.Rate = 2, env.Exactly(50)
	var warning string
	scenario(t, s, env.Options{Warn: func(text string) { warning += text }}, bag("g", 4))
	if want := "the rate 50 is above the 41 that sites and devices can carry"; !strings.Contains(warning, want) {
		t.Errorf("the warning is %q, want %q", warning, want)
	}
}
