package env_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/allot-rl/allot/env"
)

// earliestStart is when first come, first served starts u after the users before it.
func earliestStart(pool env.Pool, before []env.Outcome, u env.Outcome) float64 {
	at := u.Arrival
	if len(before) > 0 {
		at = max(at, before[len(before)-1].Start)
	}
	for {
		need, next := u.Grant, math.Inf(1)
		for _, b := range before {
			if end := b.Start + b.HoldTime; end > at {
				need.Cores, need.Bandwidth, next = need.Cores+b.Cores, need.Bandwidth+b.Bandwidth, min(next, end)
			}
		}
		if need.Cores <= pool.Cores && need.Bandwidth <= pool.Bandwidth {
			return at
		}
		at = next
	}
}

// variety calls test on scenarios from idle to overloaded.
func variety(t *testing.T, test func(*testing.T, *env.Scenario)) {
	for _, hold := range []string{"last-use", "run", "compute"} {
		s := small()
		s.Platform.Hold, s.Objective.EnergyWeight = hold, map[string]float64{"run": 0.5}[hold]
		base := scenario(t, s, env.Options{})
		for i, rate := range []float64{0.2, 1, 2, 8} {
			for _, noise := range []float64{0, 0.7} {
				t.Run(fmt.Sprint(hold, " rate ", rate, " noise ", noise), func(t *testing.T) {
					test(t, with(t, base, func(s *env.Settings) {
						s.Arrivals.Rate, s.RuntimeNoise = env.Exactly(rate), noise
						s.Arrivals.Process = []string{"poisson", "bursty"}[i%2]
					}))
				})
			}
		}
	}
}

func TestUsersStartInOrderAsSoonAsThePoolAllows(t *testing.T) {
	variety(t, func(t *testing.T, sc *env.Scenario) {
		users := play(sc, anyGrant(sc), env.Seed{Value: 3}).users
		for i, u := range users {
			if want := earliestStart(sc.Settings().Pool, users[:i], u); u.ID != i || u.Start != want {
				t.Fatalf("user %d is served as number %d at %v, want at %v", u.ID, i, u.Start, want)
			}
		}
	})
}

func TestRewardsAddUpToResponsesAndLaterWaits(t *testing.T) {
	variety(t, func(t *testing.T, sc *env.Scenario) {
		ep := play(sc, anyGrant(sc), env.Seed{Value: 4})
		var got, want float64
		for _, u := range ep.users {
			got += u.Reward
			want -= u.Start - u.Arrival + u.RunTime + sc.Settings().Objective.EnergyWeight*u.Energy
		}
		// The later users are those of a longer episode, not those that the state lists.
		longer := with(t, sc, func(s *env.Settings) { s.Episode.Users = 10_000 })
		for _, arrival := range play(longer, fixed(1, 1), env.Seed{Value: 4}).arrivals()[len(ep.users):] {
			want -= max(ep.last.Now()-arrival, 0)
		}
		near(t, "the return", got, want, 1e-9)
	})
}

func TestStateShowsThePoolAsItIs(t *testing.T) {
	variety(t, func(t *testing.T, sc *env.Scenario) {
		pool, policy, e := sc.Settings().Pool, anyGrant(sc), sc.NewEnv()
		cores, bandwidth, seen := make([]float64, pool.MaxCores), make([]float64, pool.MaxBandwidth), make([]float32, env.PoolInputs+env.GraphInputs)
		var users []env.Outcome
		state := e.Reset(env.Seed{})
		for range sc.Settings().Episode.Users {
			free, now := env.Grant{Cores: pool.Cores, Bandwidth: pool.Bandwidth}, state.Now()
			for _, u := range users {
				if u.Start+u.HoldTime > now {
					free.Cores, free.Bandwidth = free.Cores-u.Cores, free.Bandwidth-u.Bandwidth
				}
			}
			if state.Free() != free {
				t.Fatalf("at %v the state has %v free, want %v", now, state.Free(), free)
			}
			if waiting := state.Waiting(); waiting[len(waiting)-1].Arrival > now {
				t.Fatalf("at %v the state shows a user of the future", now)
			}
			for _, h := range state.Site(0).Holdings() {
				u := users[h.User]
				if planned := u.Start + u.Profile.Table.At(u.Cores, u.Bandwidth).HoldTime; h.Until != planned {
					t.Fatalf("user %d is shown to hold until %v, but its plan says %v", h.User, h.Until, planned)
				}
			}
			sc.ObservePool(state, seen)
			sc.ObserveGraph(state.Head().Profile, seen[env.PoolInputs:])
			if i := slices.IndexFunc(seen, func(x float32) bool { return !(x >= -1 && x <= 1) }); i >= 0 {
				t.Fatalf("input %d is %v", i, seen[i])
			}
			state.Site(0).Waits(cores, bandwidth)
			g := policy.Decide(state).Grant
			state, _, _, _ = e.Step(g)
			users = append(users, e.Outcome())
			wait := max(cores[g.Cores-1], bandwidth[g.Bandwidth-1])
			if got := e.Outcome().Start - now; wait < 0 || sc.Settings().RuntimeNoise == 0 && got != wait {
				t.Fatalf("the wait for %v was foreseen as %v, and was %v", g, wait, got)
			}
		}
	})
}

func TestOneCoreFollowsPollaczekKhinchine(t *testing.T) {
	const rate, mean, meanSquare = 0.3, 2.0, (1 + 9) / 2.0
	s := cluster(1, 1, rate)
	s.Episode.Users, s.Episode.Warmup = 20_000, 200
	for _, noise := range []float64{0, 0.5} {
		s.RuntimeNoise = noise
		score := evaluate(t, scenario(t, s, env.Options{}, bag("short", 1), bag("long", 3)), fixed(1, 1), 30)
		// A log-normal factor of mean 1 has the mean square exp(σ²).
		want := rate * meanSquare * math.Exp(noise*noise) / (2 * (1 - rate*mean))
		near(t, "the mean wait", score.Estimate(func(m env.Means) float64 { return m.Wait }).Mean, want, 0.025)
		near(t, "the mean run time", score.Estimate(func(m env.Means) float64 { return m.RunTime }).Mean, mean, 0.005)
		near(t, "the use of the core", score.Estimate(func(m env.Means) float64 { return m.CoreUse }).Mean, rate*mean, 0.01)
	}
}

func TestReleasesComeBeforeArrivals(t *testing.T) {
	sc := scenario(t, cluster(1, 1, 1), every(1), bag("one", 1))
	play(sc, env.PolicyFunc(func(s *env.State) env.Grant {
		if len(s.Site(0).Holdings()) > 0 {
			t.Fatalf("user %d arrives before the release of the same instant", s.Head().ID)
		}
		return env.Grant{Cores: 1, Bandwidth: 1}
	}), env.Seed{})
}

func TestAGrantThatIsNotHeldMustStillBeFree(t *testing.T) {
	s := cluster(1, 1, 1)
	s.Episode.Users = 100
	waited := false
	for _, u := range play(scenario(t, s, every(1), bag("work", 5), bag("none", 0)), fixed(1, 1), env.Seed{}).users {
		waited = waited || u.HoldTime == 0 && u.Wait() > 0
	}
	if !waited {
		t.Error("no user without work waited")
	}
}

func TestHowEpisodesEnd(t *testing.T) {
	// User i arrives at i+1 and starts at 1 + work·i. With work 2.25, ⌊1.25·i⌋ then wait.
	for _, c := range []struct {
		rules      string
		phase      env.Phase
		work       float64
		users      int
		terminated bool
		lastReward float64
	}{
		{"standard", env.Training, 0.5, 1000, false, -0.5},
		{"standard", env.Training, 2.25, 10, false, -2.25 - (10*2.25 + 1.25 + 0.25)},
		{"standard", env.Testing, 2.25, 1000, false, math.NaN()},
		{"standard", env.Validation, 2.25, 1000, false, math.NaN()},
		{"standard", env.Tuning, 2.25, 1000, false, math.NaN()},
		{"classic", env.Training, 0.5, 1000, true, 990 - (600 - 999)},
		{"classic", env.Training, 2.25, 10, true, 955 - (600 - 9)},
		{"classic", env.Testing, 2.25, 1000, false, 955},
	} {
		s := cluster(1, 1, 1)
		s.Episode.Rules, s.Episode.MaxQueue = c.rules, 11
		ep := play(scenario(t, s, every(1), bag("g", c.work)), fixed(1, 1), env.Seed{Phase: c.phase})
		if len(ep.users) != c.users || ep.terminated != c.terminated || ep.truncated == c.terminated {
			t.Errorf("%+v: %d users, terminated %v, truncated %v", c, len(ep.users), ep.terminated, ep.truncated)
		}
		if !math.IsNaN(c.lastReward) {
			near(t, fmt.Sprintf("%+v: the last reward", c), ep.users[len(ep.users)-1].Reward, c.lastReward, 1e-12)
		}
		if c.rules == "classic" {
			near(t, "the classic reward", ep.users[5].Reward, 1000-20*c.work, 0)
		}
	}
}

func TestOwnRewardReplacesOnlyTheReward(t *testing.T) {
	plain := play(scenario(t, small(), env.Options{}), fixed(2, 2), env.Seed{}).users
	own := scenario(t, small(), env.Options{Reward: func(o env.Outcome) float64 { return o.Reward - o.Energy }})
	for i, u := range play(own, fixed(2, 2), env.Seed{}).users {
		if u.Start != plain[i].Start || u.Reward != plain[i].Reward-u.Energy {
			t.Fatalf("user %d: %+v, and under the built-in reward %+v", i, u, plain[i])
		}
	}
}

func TestMisuseOfStepPanics(t *testing.T) {
	s := cluster(2, 2, 1)
	s.Episode.Users = 1
	sc, one := scenario(t, s, env.Options{}, bag("g", 1)), env.Grant{Cores: 1, Bandwidth: 1}
	for name, misuse := range map[string]func(*env.Env){
		"before Reset":  func(e *env.Env) { e.Step(one) },
		"past the end":  func(e *env.Env) { e.Reset(env.Seed{}); e.Step(one); e.Step(one) },
		"off the grid":  func(e *env.Env) { e.Reset(env.Seed{}); e.Step(env.Grant{Cores: 1, Bandwidth: 2}) },
		"with no cores": func(e *env.Env) { e.Reset(env.Seed{}); e.Step(env.Grant{Bandwidth: 1}) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if _, said := recover().(string); !said {
					t.Error("no panic that names the cause")
				}
			}()
			misuse(sc.NewEnv())
		})
	}
}

func TestResetForgetsAndStepsDoNotAllocate(t *testing.T) {
	variety(t, func(t *testing.T, sc *env.Scenario) {
		e := sc.NewEnv()
		run := func(episode int) {
			e.Reset(env.Seed{Episode: episode})
			for over := false; !over; {
				_, _, _, over = e.Step(env.Grant{Cores: 2, Bandwidth: 3})
			}
		}
		run(1)
		// Over several runs, since the count takes in the odd allocation of the runtime.
		if n := testing.AllocsPerRun(10, func() { run(2) }); n > 0 {
			t.Errorf("%v allocations in an episode", n)
		}
		if fresh := play(sc, fixed(2, 3), env.Seed{Episode: 2}).users; e.Outcome() != fresh[len(fresh)-1] {
			t.Error("a used environment plays otherwise than a new one")
		}
	})
}

func TestActionsAndGrants(t *testing.T) {
	pool := env.Pool{MaxCores: 3, MaxBandwidth: 4}
	if g := pool.Grant(6); g != (env.Grant{Cores: 2, Bandwidth: 3}) {
		t.Errorf("action 6 is %v", g)
	}
	for a := range pool.Actions() {
		if g := pool.Grant(a); !pool.Allows(g) || pool.Action(g) != a {
			t.Errorf("action %d is %v, which is action %d", a, g, pool.Action(g))
		}
	}
}

func TestAnOverdueGrantCountsAsEndingNow(t *testing.T) {
	d := scenario(t, cluster(3, 2, 1), env.Options{}, bag("g", 1)).NewDispatcher()
	d.Hold(0, env.Holding{Grant: env.Grant{Cores: 2, Bandwidth: 1}, Until: 5})
	cores := make([]float64, 2)
	for _, c := range [][2]float64{{1, 4}, {9, 0}} {
		d.Advance(c[0])
		d.State().Site(0).Waits(cores, nil)
		if cores[0] != 0 || cores[1] != c[1] || d.State().Free().Cores != 1 {
			t.Errorf("at %v: waits %v, free %v", c[0], cores, d.State().Free())
		}
	}
	if d.Release(0, 1) || !d.Release(0, 0) || d.Release(0, 0) || d.State().Free().Cores != 3 {
		t.Error("a grant comes back once, and from its holder")
	}
}
