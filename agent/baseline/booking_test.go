package baseline

import (
	"context"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
)

// twoSites decides on arrival, in episodes so short that tuning takes a moment.
func twoSites(t *testing.T, users int) *env.Scenario {
	s := env.DefaultSettings()
	s.Queue.Order, s.Queue.Local, s.Platform.Hold = "backfill", true, "use"
	s.Pool.MaxCores, s.Pool.MaxBandwidth, s.Episode.Users, s.Arrivals.Load = 3, 3, users, env.Exactly(0.9)
	s.Sites = []env.Site{{Name: "edge", Cores: 3, Bandwidth: 4}, {Name: "Cloud", Cores: 4, Bandwidth: 3, LinkFactor: 0.7}}
	s.Objective.DeadlineFactor, s.Objective.MissWeight = 2, 5
	sc, err := env.NewScenario(t.Context(), s, env.Options{Library: graphs.Generate(4, 1), CacheDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	return sc
}

func named(t *testing.T, name string, sc *env.Scenario) env.Policy {
	p, err := New(t.Context(), name, sc, DefaultSettings())
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// bookedWithin adds up what a site's grants and bookings take of the next so much time.
func bookedWithin(site env.SiteState, now, time float64) (use [2]float64) {
	add := func(g env.Grant, from, until float64) {
		overlap := max(min(until, now+time)-max(from, now), 0)
		use[0], use[1] = use[0]+overlap*float64(g.Cores), use[1]+overlap*float64(g.Bandwidth)
	}
	for _, h := range site.Holdings() {
		add(h.Grant, now, h.Until)
	}
	for _, b := range site.Bookings() {
		add(b.Grant, b.Start, b.Start+b.HoldTime)
	}
	return use
}

// The rule skips options that cannot win. This applies its formula to all of them.
func TestTheRuleOnArrivalTakesTheLeastOfItsFormula(t *testing.T) {
	sc := twoSites(t, 500)
	for _, p := range []bookingPrices{{}, {P: [2]float64{0.3, 0.2}, K: 1}, {P: [2]float64{0.4, 0.9}, U: [2]float64{2, 1}, V: [2]float64{0.5, 0.2}, K: 0.3, H: 1.5}} {
		rule, e := &bookingRule{bookingPrices: p}, sc.NewEnv()
		for s, over := e.Reset(env.Seed{}), false; !over; {
			value := func(o env.Option) float64 {
				v := o.Cost + p.K*o.Wait
				for i := 0; i < 2 && !o.Local(); i++ {
					site := s.Site(o.Site)
					size, amount := float64([]int{site.Size().Cores, site.Size().Bandwidth}[i]), float64([]int{o.Cores, o.Bandwidth}[i])
					free := 1 - bookedWithin(site, s.Now(), p.H)[i]/max(p.H*size, 1e-9)
					v += o.HoldTime * amount * p.P[i] * math.Exp(-p.U[i]*free) * (1 + p.V[i]*bookedWithin(site, s.Now(), math.Inf(1))[i]/size)
				}
				return v
			}
			chosen := rule.Decide(s)
			for _, o := range s.Options() {
				if value(o) < value(chosen)*(1-1e-6) {
					t.Fatalf("%v: took %+v at %v, but %+v comes to %v", p, chosen, value(chosen), o, value(o))
				}
			}
			s, _, _, over = e.Take(chosen)
		}
	}
}

func TestEachRuleOnArrivalBeatsTheSimplerOne(t *testing.T) {
	// Prices that follow the calendar need sites that serve more than a user or two at once.
	sc := twoSites(t, 80)
	s := sc.Settings()
	s.Sites[0].Cores, s.Sites[0].Bandwidth, s.Sites[1].Cores, s.Sites[1].Bandwidth = 9, 12, 12, 9
	sc, err := sc.With(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	var last env.Score
	for _, name := range []string{"site:cloud", greedy, staticPrice, adaptivePrice} {
		next, err := env.Evaluate(t.Context(), sc, named(t, name, sc), env.Evaluation{Episodes: 500})
		if err != nil {
			t.Fatal(err)
		}
		if last != nil && next.Minus(last).High >= 0 {
			t.Errorf("%s differs from the simpler rule by %+v", name, next.Minus(last))
		}
		last = next
	}
}

func TestEvolutionIsTheSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	sc := twoSites(t, 20)
	var found [2][]float64
	for i, cores := range []int{1, 3} {
		runtime.GOMAXPROCS(cores)
		var err error
		if found[i], err = evolve(t.Context(), sc, costOf(sc, rules(sc)), [][]float64{{0, 0, 0}}, 3, 500); err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(found[0], found[1]) || found[0][0] == 0 {
		t.Errorf("found %v and %v", found[0], found[1])
	}
}

func TestRulesThatNameTheirSites(t *testing.T) {
	sc := twoSites(t, 4)
	for name, want := range map[string][]int{roundRobin: {0, 1, 0, 1}, "site:cloud": {1, 1, 1, 1}, "site:edge": {0, 0, 0, 0}} {
		var sites []int
		_, err := env.Evaluate(t.Context(), sc, named(t, name, sc), env.Evaluation{Episodes: 1, Visit: func(_ int, users []env.Outcome) error {
			for _, u := range users {
				sites = append(sites, u.Site)
			}
			return nil
		}})
		if err != nil || !slices.Equal(sites, want) {
			t.Errorf("%s sent users to %v, want %v: %v", name, sites, want, err)
		}
	}
	if _, err := New(context.Background(), "site:clod", sc, DefaultSettings()); err == nil || !strings.Contains(err.Error(), `did you mean "Cloud"`) {
		t.Errorf("a misspelt site: %v", err)
	}
}
