package env_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
)

// sameUsers fails unless two lists of outcomes have the same users, options and times.
func sameUsers(t *testing.T, got, want []env.Outcome) {
	t.Helper()
	figures := func(u env.Outcome) [10]float64 {
		return [...]float64{
			float64(u.Profile.Index), float64(u.Site), float64(u.Cores), float64(u.Bandwidth),
			u.Arrival, u.Start, u.LeadTime, u.HoldTime, u.RunTime, u.Cost,
		}
	}
	if len(got) != len(want) {
		t.Fatalf("there are %d users, want %d", len(got), len(want))
	}
	for i := range want {
		if figures(got[i]) != figures(want[i]) {
			t.Fatalf("user %d has %v, want %v", i, figures(got[i]), figures(want[i]))
		}
	}
}

func TestOneSiteIsThePool(t *testing.T) {
	for _, order := range orders {
		pool := booking()
		pool.Queue.Order, pool.RuntimeNoise, pool.Objective.Deadline = order, 0.3, 4
		pool.Platform.EdgeSpeed, pool.Platform.StartupDelay, pool.Platform.LinkSpeed = 6, 0.1, 2
		site := pool
		site.Pool.Cores, site.Pool.Bandwidth = 100, 1
		site.Platform.EdgeSpeed, site.Platform.StartupDelay, site.Platform.LinkSpeed = 1, 5, 1
		site.Sites = []env.Site{{Cores: 6, Bandwidth: 8, EdgeSpeed: 6, LinkFactor: 2, StartupDelay: new(0.1)}}
		a, b := scenario(t, pool, env.Options{}), scenario(t, site, env.Options{})
		sameUsers(t, visit(t, b, anyOption{sc: b}), visit(t, a, anyOption{sc: a}))
		near(t, "the capacity", b.Capacity(), a.Capacity(), 1e-9)
	}
}

func TestEachUserRunsOnItsOwnPlatform(t *testing.T) {
	sc := scenario(t, campus(), env.Options{})
	for _, u := range visit(t, sc, anyOption{sc: sc})[:25] {
		planner, site := sc.Settings().Planner(), max(u.Site, 0)
		at, p := sc.Sites()[site], &planner.Platform
		p.DeviceSpeed, p.EdgeSpeed, p.StartupDelay = sc.DeviceSpeed(u.User), at.EdgeSpeed, *at.StartupDelay
		p.LinkSpeed *= sc.LinkFactor(u.User, site)
		tables, err := planner.Tables(context.Background(), []*graphs.Graph{u.Profile.Graph})
		if err != nil {
			t.Fatal(err)
		}
		want := tables[0].Local
		if u.Site != env.NoSite {
			want = tables[0].At(u.Cores, u.Bandwidth)
		}
		if u.Planned() != want || u.RunTime != want.RunTime {
			t.Errorf("user %d at site %d has %+v, want %+v", u.ID, u.Site, u.Planned(), want)
		}
	}
}

func TestAGrantLargerThanASiteIsCut(t *testing.T) {
	s := cluster(4, 4, 1)
	s.Sites, s.Episode.Users = []env.Site{{Cores: 4}, {Cores: 2}}, 2
	sc := scenario(t, s, every(1), bag("four", 1, 1, 1, 1))
	large := env.Grant{Cores: 4, Bandwidth: 1}
	users := visit(t, sc, env.DeciderFunc(func(s *env.State) env.Option {
		if o := s.Option(1, large); o.Cores != 2 || o.RunTime != 2 {
			t.Errorf("the option is %+v", o)
		}
		if slices.ContainsFunc(s.Options(), func(o env.Option) bool { return o.Cores > s.Site(o.Site).Size().Cores }) {
			t.Errorf("the options are %+v", s.Options())
		}
		return env.Option{Site: 1, Grant: large}
	}))
	if u := users[1]; u.Cores != 2 || u.RunTime != 2 || u.Wait() != 1 {
		t.Errorf("the second user has %d cores, runs for %v and waits %v", u.Cores, u.RunTime, u.Wait())
	}
}

func TestAGrantGoesWhereItCostsLeast(t *testing.T) {
	// A task of 6 takes 2 at the first site, 3 at the second and 3.75 on the device.
	// One comes every quarter of a second.
	s := cluster(1, 1, 1)
	s.Sites, s.Queue.Local = []env.Site{{EdgeSpeed: 3}, {EdgeSpeed: 2}}, true
	s.Platform.DeviceSpeed, s.Episode.Users = 1.6, 4
	sc := scenario(t, s, every(0.25), bag("one", 6))
	want := []int{0, 1, 0, env.NoSite}
	for name, users := range map[string][]env.Outcome{"Evaluate": visit(t, sc, fixed(1, 1)), "Step": play(sc, fixed(1, 1), env.Seed{}).users} {
		if !slices.EqualFunc(users, want, func(u env.Outcome, site int) bool { return u.Site == site }) {
			t.Errorf("%s gives %+v, want the sites %v", name, users, want)
		}
	}
}

func TestOptionsAreNumberedSiteBySite(t *testing.T) {
	sc := scenario(t, campus(), env.Options{})
	if sc.Actions() != 2*12+1 || !sc.Option(24).Local() || sc.Option(12+5) != (env.Option{Site: 1, Grant: env.Grant{Cores: 2, Bandwidth: 2}}) {
		t.Errorf("there are %d actions, and number 17 is %+v", sc.Actions(), sc.Option(17))
	}
	for action := range sc.Actions() {
		if o := sc.Option(action); sc.Action(o) != action || sc.NewEnv().Reset(env.Seed{}).Check(o) != nil {
			t.Errorf("action %d is %+v", action, o)
		}
	}
}

func TestImpossibleOptionsAreRefused(t *testing.T) {
	s := campus()
	s.Queue.Local = false
	sc, one := scenario(t, s, env.Options{}), env.Grant{Cores: 1, Bandwidth: 1}
	for want, o := range map[string]env.Option{
		"only queue.local allows": {Site: env.NoSite},
		"site 2":                  {Site: 2, Grant: one},
		"site -2":                 {Site: -2, Grant: one},
		"0 cores":                 {Site: 1},
		"5 units":                 {Grant: env.Grant{Cores: 1, Bandwidth: 5}},
	} {
		policy := env.DeciderFunc(func(*env.State) env.Option { return o })
		_, err := env.Evaluate(context.Background(), sc, policy, env.Evaluation{Episodes: 1})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives the error %v, want one with %q", o, err, want)
		}
	}
	if m := evaluate(t, sc, env.Local{}, 1)[0]; m.Local != 1 || m.Wait != 0 || m.CoreUse != 0 {
		t.Errorf("the yardstick of running locally has %+v", m)
	}
}

func TestKindsChangeNoArrivalGraphOrNoise(t *testing.T) {
	plain, kinds := booking(), campus()
	plain.RuntimeNoise, kinds.RuntimeNoise = 0.5, 0.5
	sc := scenario(t, kinds, env.Options{})
	want, seen := visit(t, scenario(t, plain, env.Options{}), fixed(1, 1)), map[[3]float64]bool{}
	for i, u := range visit(t, sc, fixed(1, 1)) {
		if u.Arrival != want[i].Arrival || u.Profile.Index != want[i].Profile.Index {
			t.Fatalf("user %d is %+v, want %+v", i, u.User, want[i].User)
		}
		near(t, "the noise", u.RunTime/u.Planned().RunTime, want[i].RunTime/want[i].Planned().RunTime, 1e-12)
		seen[[3]float64{sc.DeviceSpeed(u.User), sc.LinkFactor(u.User, 0), sc.LinkFactor(u.User, 1)}] = true
	}
	if len(seen) != 8 {
		t.Errorf("the users are of the kinds %v, want 8", seen)
	}
}

func TestDerivedScenariosKeepSitesAndKinds(t *testing.T) {
	sc := scenario(t, campus(), env.Options{})
	changed := func(s *env.Settings) {
		s.Sites = []env.Site{{Name: "far", LinkFactor: 2}, {Name: "near", Cores: 3}, {Name: "tiny", Cores: 2, EdgeSpeed: 8}}
		s.Users.DeviceSpeed = []float64{1, 3}
	}
	s := campus()
	changed(&s)
	derived, fresh := with(t, sc, changed), scenario(t, s, env.Options{})
	sameUsers(t, visit(t, derived, anyOption{sc: derived}), visit(t, fresh, anyOption{sc: fresh}))

	only, err := sc.Only([]int{3})
	if err != nil {
		t.Fatal(err)
	}
	s = campus()
	s.Platform.LinkSpeed = sc.Settings().Platform.LinkSpeed
	alone := scenario(t, s, env.Options{}, sc.Library()[3])
	want := visit(t, alone, anyOption{sc: alone})
	for i := range want {
		want[i].Profile = sc.Profiles()[3]
	}
	sameUsers(t, visit(t, only, anyOption{sc: only}), want)
	sameUsers(t, visit(t, with(t, only, func(*env.Settings) {}), anyOption{sc: only}), want)

	*sc.Sites()[1].StartupDelay = 9
	if delay := *sc.Sites()[1].StartupDelay; delay != 0.1 {
		t.Errorf("a caller has changed a site's delay to %v", delay)
	}
}

func TestThirtyTwoSitesShareTheUsers(t *testing.T) {
	s := booking()
	s.Sites, s.Queue.Local = make([]env.Site, 32), false
	s.Arrivals.Rate, s.Episode.Users, s.Episode.AutoUsers = env.Range{}, 2000, false
	s.Arrivals.Load, s.RuntimeNoise = env.Exactly(0.9), 0.3
	sites, sum := evaluate(t, scenario(t, s, env.Options{}), fixed(2, 3), 1).Sites(), 0.0
	for i, at := range sites {
		if sum += at.Share; at.Share < 0.01 || at.CoreUse < 0.1 {
			t.Errorf("site %d of %d has %+v", i, len(sites), at)
		}
	}
	near(t, "the sum of the shares", sum, 1, 1e-12)
}
