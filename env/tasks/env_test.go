package tasks_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/env/tasks"
	"github.com/allot-rl/allot/graphs"
)

func TestStepsPlayWhatEvaluateDoesAndRewardsAddUpToTheCost(t *testing.T) {
	for seed := range uint64(100) {
		sc := anyScenario(rand.New(rand.NewPCG(seed, 2)))
		e, policy := must(tasks.NewEnv(sc)), rule("peft", sc)
		for state, steps := e.Reset(env.Seed{Episode: 1}), 0; e.Running() && steps < 20; steps++ { // left unfinished
			e.Step(policy.Decide(state))
		}
		state, rewards, users := e.Reset(env.Seed{}), 0.0, 0
		if !e.Running() {
			continue
		}
		for terminated := false; !terminated; {
			users += len(e.Ended())
			if len(state.Options()) < 2 {
				t.Fatalf("seed %d: a task without a choice takes a step", seed)
			}
			var reward float64
			state, reward, terminated, _ = e.Step(policy.Decide(state))
			rewards += reward
		}
		means := evaluate(sc, policy, 1)[0]
		near(t, "the users who ended", float64(users+len(e.Ended())), 25, 0)
		near(t, "the sum of the rewards", rewards, -25*means.Cost, 1e-9)
		near(t, "the return", means.Return, rewards, 1e-9)
		shares := means.Local
		for _, at := range means.Sites() {
			shares += at.Share
		}
		near(t, "the sum of the shares", shares, 1, 1e-9)
	}
}

func TestAScenariosOwnRewardIsGivenForEachUser(t *testing.T) {
	sc := must(env.NewScenario(t.Context(), settings(5, 30), env.Options{Reward: func(o env.Outcome) float64 { return float64(o.ID) }}))
	e, sum := must(tasks.NewEnv(sc)), 0.0
	for e.Reset(env.Seed{}); e.Running(); {
		_, reward, _, _ := e.Step(1)
		sum += reward
	}
	near(t, "the sum of the rewards", sum, 29*30/2, 0)
}

func TestTheEstimatedFinishIsExactOnSingleCores(t *testing.T) {
	s := cluster(1, 2, 300)
	s.Platform.Placement, s.Tasks.When, s.Queue.Order, s.Users.Devices = "auto", "ready", "ready", 2
	s.Sites = []env.Site{{Count: 2}, {EdgeSpeed: 3}}
	sc, estimates := scenario(s, graphs.Generate(10, 1)...), map[row]float64{}
	rng := rand.New(rand.NewPCG(1, 1))
	policy := tasks.PolicyFunc(func(s *tasks.State) int {
		o := oneOf(rng, s.Options()...)
		estimates[row{user: s.User().ID, task: s.User().Profile.Graph.Tasks[s.Task()].ID}] = o.Finish
		return o.Action
	})
	checked := 0
	must(0, tasks.Log(t.Context(), sc, policy, env.Seed{}, func(r tasks.Record) {
		if estimate, chosen := estimates[row{user: r.User.ID, task: r.Task}]; chosen {
			near(t, "an estimated finish", estimate, r.End, 1e-9)
			checked++
		}
	}))
	if checked < 1000 {
		t.Errorf("only %d tasks had a choice", checked)
	}
}

func TestTheWaitCountsWorkThatIsNotYetReady(t *testing.T) {
	g := bag(8, 1)
	g.Tasks[0].Input = 1000
	s := settings(1, 1)
	s.Pool.Cores = 1
	e := must(tasks.NewEnv(scenario(s, g)))
	e.Reset(env.Seed{})
	state, _, _, _ := e.Step(1)
	if load := state.Cores(1); !same(state.Options()[1].Wait, 2) || load != (tasks.Load{Size: 1, Free: 1, Committed: 2}) {
		t.Errorf("the site has the load %+v, and the option %+v", load, state.Options()[1])
	}
}

func TestNoPolicySeesTheNoise(t *testing.T) {
	s := settings(5, 1)
	quiet := must(tasks.NewEnv(scenario(s))).Reset(env.Seed{})
	s.RuntimeNoise = 1
	if noisy := must(tasks.NewEnv(scenario(s))).Reset(env.Seed{}); !slices.Equal(noisy.Options(), quiet.Options()) || noisy.Bound() != quiet.Bound() {
		t.Errorf("the options are %v under noise, and %v without", noisy.Options(), quiet.Options())
	}
}

func TestBothModelsMeetTheSameUsers(t *testing.T) {
	s := env.DefaultSettings()
	s.Pool.MaxCores, s.Pool.MaxBandwidth, s.Episode.Users, s.Episode.Warmup, s.RuntimeNoise = 2, 2, 50, 7, 0.3
	s.Sites, s.Users = []env.Site{{Count: 2}}, env.Users{DeviceSpeed: []float64{1, 2}, LinkFactor: []float64{1, 3}}
	s.Objective.DeadlineFactor = 1.5
	grants := scenario(s, graphs.Generate(3, 1)...)
	s = grants.Settings()
	s.Queue.Decide = "tasks"
	shared := must(grants.With(t.Context(), s))
	describe := func(users []env.Outcome) (list []string) {
		for _, u := range users {
			list = append(list, fmt.Sprint(u.ID, u.Arrival, u.Profile.Index, u.Profile.Deadline, grants.DeviceSpeed(u.User), grants.LinkFactor(u.User, 1)))
		}
		return list
	}
	got := describe(play(shared, rule("greedy", shared)).users)
	must(env.Evaluate(t.Context(), grants, env.Local{}, env.Evaluation{Episodes: 1, Visit: func(_ int, users []env.Outcome) error {
		if want := describe(users); !slices.Equal(got, want) {
			t.Errorf("the task model meets %v, and grants %v", got, want)
		}
		return nil
	}}))
	if _, err := tasks.Evaluate(t.Context(), grants, nil, env.Evaluation{Episodes: 1}); err == nil {
		t.Error("the task model plays a scenario of grants")
	}
}

func TestALastingDeviceKeepsItsKindForAnEpisode(t *testing.T) {
	s := settings(5, 400)
	s.Users = env.Users{Devices: 20, DeviceSpeed: []float64{1, 2, 3}, LinkFactor: []float64{1, 2}}
	sc := scenario(s)
	kinds, seen := map[int][2]float64{}, map[[2]float64]bool{}
	for _, u := range play(sc, rule("greedy", sc)).users {
		device, lasting := u.Device()
		kind := [2]float64{sc.DeviceSpeed(u.User), sc.LinkFactor(u.User, 0)}
		if known, ok := kinds[device]; !lasting || device < 0 || device >= 20 || ok && known != kind {
			t.Fatalf("user %d has the device %d of kind %v, which was %v", u.ID, device, kind, known)
		}
		kinds[device], seen[kind] = kind, true
	}
	if len(kinds) != 20 || len(seen) < 4 {
		t.Errorf("%d devices of %d kinds have users", len(kinds), len(seen))
	}
}

func TestTheMeanBoundIsThatOfManyUsers(t *testing.T) {
	for _, sites := range []int{2, 9} { // all combinations of links, and a sample
		s := settings(1, 10_000)
		s.Sites, s.Users = []env.Site{{Count: sites}}, env.Users{DeviceSpeed: []float64{0.5, 2}, LinkFactor: []float64{0.05, 0.1, 1}}
		sc := scenario(s, graphs.Generate(3, 1)...)
		near(t, "the mean bound", must(tasks.MeanBound(t.Context(), sc)), must(tasks.Bounds(t.Context(), sc, env.Evaluation{Episodes: 1}))[0], 0.015)
	}
}

func TestOnlyTrainingEndsWhenTheSystemIsFull(t *testing.T) {
	s := settings(1000, 100)
	s.Episode.MaxQueue = 10
	e := must(tasks.NewEnv(scenario(s, bag(1))))
	for phase, want := range map[env.Phase]int{env.Training: 10, env.Validation: 100} {
		var terminated, truncated bool
		steps := 0
		for e.Reset(env.Seed{Phase: phase}); e.Running(); steps++ {
			_, _, terminated, truncated = e.Step(tasks.Device)
		}
		if steps != want || truncated != (phase == env.Training) || terminated == truncated {
			t.Errorf("phase %d takes %d steps; terminated %v, truncated %v", phase, steps, terminated, truncated)
		}
	}
}

func TestWhatCannotBePlayedIsAnError(t *testing.T) {
	defer tasks.LimitSize(500)()
	sites := cluster(1, 1, 10)
	sites.Sites = []env.Site{{Count: 2}}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	onDevice := tasks.PolicyFunc(func(*tasks.State) int { return tasks.Device })
	for want, sc := range map[string]*env.Scenario{
		"more than 500 tasks and edges": scenario(cluster(1, 100, 1000), bag(1)),
		"cannot take the action 0":      scenario(sites, bag(1)),
		"overflow":                      scenario(cluster(1, 1, 10), bag(math.MaxFloat64/4)),
	} {
		if _, err := tasks.Evaluate(t.Context(), sc, onDevice, env.Evaluation{Episodes: 1}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
	if err := tasks.Log(cancelled, scenario(cluster(1, 0.1, 1000), bag(1)), nil, env.Seed{}, func(tasks.Record) {}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled episode gives %v", err)
	}
}

func TestHasChoice(t *testing.T) {
	pinned := bag(1)
	pinned.Tasks[0].Pin = graphs.OnDevice
	mixed := scenario(settings(1, 1), pinned, bag(1))
	if !tasks.HasChoice(mixed) || tasks.HasChoice(must(mixed.Only([]int{0}))) || tasks.HasChoice(scenario(cluster(4, 1, 1))) {
		t.Error("only a drawn graph with a task that may run in two places has a choice")
	}
}

func TestStepsAllocateNothingOnceWarm(t *testing.T) {
	for seed := range uint64(30) {
		sc := anyScenario(rand.New(rand.NewPCG(seed, 3)))
		e, policy := must(tasks.NewEnv(sc)), rule("greedy", sc)
		episode := func() {
			for state := e.Reset(env.Seed{}); e.Running(); {
				e.Step(policy.Decide(state))
			}
		}
		for range 50 {
			episode()
		}
		if n := testing.AllocsPerRun(5, episode); n > 0 {
			t.Errorf("seed %d: an episode allocates %v times", seed, n)
		}
	}
}

func TestMemoryDoesNotFollowTheEpisodesLength(t *testing.T) {
	allocated := func(users int) uint64 {
		s := cluster(40, 1, users)
		s.Users.DeviceSpeed = []float64{1, 2}
		sc := scenario(s, bag(1, 2))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		evaluate(sc, nil, 1)
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	if short, long := allocated(1000), allocated(100_000); long > 2*short {
		t.Errorf("1,000 users take %d bytes, and 100,000 take %d", short, long)
	}
}
