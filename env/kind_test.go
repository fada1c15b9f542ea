package env_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
)

// unequal has two devices, and three links to each of some sites.
func unequal(s env.Settings, sites int) env.Settings {
	s.Platform, s.Platform.LinkSpeed = env.DefaultSettings().Platform, 1
	s.Pool = env.Pool{Cores: 50, Bandwidth: 50, MaxCores: 2, MaxBandwidth: 2}
	s.Sites = make([]env.Site, sites)
	s.Users.DeviceSpeed, s.Users.LinkFactor = []float64{0.5, 2}, []float64{0.25, 1, 4}
	return s
}

// kindOf is a user's device speed, and then its link factors.
func kindOf(sc *env.Scenario, u env.User) []float64 {
	kind := []float64{sc.DeviceSpeed(u)}
	for site := range sc.Sites() {
		kind = append(kind, sc.LinkFactor(u, site))
	}
	return kind
}

func sameArrivalsAndGraphs(a, b episode) bool {
	return slices.EqualFunc(a.users, b.users, func(u, v env.Outcome) bool { return u.Arrival == v.Arrival && u.Profile.Index == v.Profile.Index })
}

// The figures are from the closed form, in 120 digits. With a mean ratio m, the integral of
// ln(1 + mx)·exp(−x) from a on is exp(−a)·ln(1 + ma) + exp(1/m)·E₁(a + 1/m).
func TestFadingLevels(t *testing.T) {
	for _, c := range []struct {
		dB     float64
		levels []float64
	}{
		{-10, []float64{0.04333914, 0.2208568}},
		{0, []float64{0.8603474}},
		{10, []float64{1.398224, 2.978648, 4.342672}},
		{20, []float64{3.536572, 5.56246, 6.630469, 7.806692}},
		{100, []float64{30.98994, 33.78313}},
	} {
		s := cluster(4, 1, 0.1)
		s.Users.SNR, s.Users.FadingLevels = &c.dB, len(c.levels)
		got := scenario(t, s, env.Options{}, bag("g", 1)).LinkFactors()
		if len(got) != len(c.levels) {
			t.Fatalf("%v dB gives %v", c.dB, got)
		}
		for i, want := range c.levels {
			near(t, fmt.Sprint("a level at ", c.dB, " dB"), got[i], want, 2e-5)
		}
	}
}

func TestKindsAreEquallyLikelyAndChangeNothingElse(t *testing.T) {
	s := unequal(cluster(1, 1, 1), 2)
	s.Episode.Users = 9000
	sc := scenario(t, s, env.Options{})
	ep := play(sc, fixed(1, 1), env.Seed{})
	counts := map[string]float64{}
	for _, u := range ep.users {
		counts[fmt.Sprint(kindOf(sc, u.User))]++
	}
	chiSquare := 0.0
	for _, n := range counts {
		chiSquare += (n - 500) * (n - 500) / 500
	}
	if len(counts) != 2*3*3 || chiSquare > 40.8 { // the 99.9th percentile at 17 degrees of freedom
		t.Errorf("the kinds come %v times", counts)
	}
	alike := with(t, sc, func(s *env.Settings) { s.Users = env.Users{} })
	if !sameArrivalsAndGraphs(ep, play(alike, fixed(1, 1), env.Seed{})) {
		t.Error("kinds change the arrivals or the graphs")
	}
}

func TestNearestKindIsByRatio(t *testing.T) {
	sc := scenario(t, unequal(cluster(1, 1, 1), 2), env.Options{}, bag("g", 1))
	kind, err := sc.NearestKind(1.1, []float64{0.49, 2.1})
	if got := kindOf(sc, env.User{Kind: kind}); err != nil || !slices.Equal(got, []float64{2, 0.25, 4}) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, bad := range [][]float64{{0, 1, 1}, {1, 1}, {1, -1, 1}, {1, 1, math.NaN()}} {
		if _, err := sc.NearestKind(bad[0], bad[1:]); err == nil {
			t.Errorf("%v is no error", bad)
		}
	}
}

func TestWordsGivenInGoAreChecked(t *testing.T) {
	for key, change := range map[string]func(*env.Settings){
		"queue.order":         func(s *env.Settings) { s.Queue.Order = "lifo" },
		"platform.link":       func(s *env.Settings) { s.Platform.Link = "" },
		"arrivals.date_order": func(s *env.Settings) { s.Arrivals.DateOrder = "dmy" },
	} {
		s := env.DefaultSettings()
		s.Queue, s.Arrivals.Process, s.Arrivals.Trace = env.Queueing{}, "trace", "times.csv"
		if err := s.Validate(); err != nil {
			t.Fatal(err)
		}
		change(&s)
		if err := s.Validate(); err == nil || !strings.HasPrefix(err.Error(), key+" must be one of") {
			t.Errorf("%s: got %v", key, err)
		}
	}
}

func TestImpossibleUsers(t *testing.T) {
	for want, users := range map[string]env.Users{
		"users.device_speed is an empty list": {DeviceSpeed: []float64{}},
		"users.device_speed must be above 0":  {DeviceSpeed: []float64{1, 0}},
		"users.link_factor has 17 numbers":    {LinkFactor: slices.Repeat([]float64{1}, 17)},
		"set only one":                        {LinkFactor: []float64{1}, SNR: new(10.0)},
		"users.snr_db must be from":           {SNR: new(math.NaN())},
		"users.fading_levels must be from":    {SNR: new(10.0), FadingLevels: 17},
	} {
		s := env.DefaultSettings()
		s.Users = users
		if err := s.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestATraceNamesKinds(t *testing.T) {
	const earlier = "0\n1\n2\n3\n4\n5\n"
	start := func(rows string) *env.Scenario {
		s := unequal(traced(t, rows, 0), 2)
		s.Arrivals.Load = env.Exactly(0.5)
		return scenario(t, s, env.Options{})
	}
	plain := start("time\n" + earlier + "6\n7\n8\n9\n")
	named := start("time,device_speed,link_factor,link_factor_Site2\n" + earlier + "6,0.6,3,\n7,,,0.1\n8,9,1.2,5\n9,,,\n")
	for seed := range uint64(8) {
		drawn, got := play(plain, fixed(1, 1), env.Seed{Value: seed}), play(named, fixed(1, 1), env.Seed{Value: seed})
		if !sameArrivalsAndGraphs(drawn, got) {
			t.Fatal("the columns change the arrivals or the graphs")
		}
		for i, want := range [][]float64{{0.5, 4, 4}, {0, 0, 0.25}, {2, 1, 4}, {0, 0, 0}} {
			for j, value := range kindOf(plain, drawn.users[i].User) {
				if want[j] == 0 {
					want[j] = value
				}
			}
			if kind := kindOf(named, got.users[i].User); !slices.Equal(kind, want) {
				t.Errorf("user %d has the kind %v, want %v", i, kind, want)
			}
		}
	}

	// Results are filed under a trace's JSON.
	alike := env.Users{DeviceSpeed: []float64{1}, LinkFactor: []float64{1}}
	for sc, want := range map[*env.Scenario]bool{plain: false, named: true, with(t, named, func(s *env.Settings) { s.Users = alike }): false} {
		if text, err := json.Marshal(sc.Trace()); err != nil || strings.Contains(string(text), "Kinds") != want {
			t.Errorf("%s, %v", text, err)
		}
	}
	s := named.Settings()
	s.Sites = s.Sites[:1]
	if _, err := named.With(context.Background(), s); err == nil || !strings.Contains(err.Error(), "names no site") {
		t.Errorf("a column for a site that is gone gives %v", err)
	}
}

func TestATracesKindsAreNotPassedOverUnasked(t *testing.T) {
	for last, want := range map[string]string{"1,1": "", "8,1": "users.device_speed", "1,2": "users.link_factor"} {
		s := traced(t, "time,device_speed,link_factor\n0,1,1\n1,,\n2,1,1\n3,1,1\n4,"+last, 1)
		_, err := env.NewScenario(t.Context(), s, env.Options{Library: []*graphs.Graph{bag("a", 4)}})
		if (err != nil) != (want != "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", last, err, want)
		}
	}
}

// At a rate at which nothing is scarce, the bound is the mean of the users' least costs.
func TestTheBoundIsThatOfATracesKinds(t *testing.T) {
	for sites, exact := range map[int]bool{2: true, 8: false} {
		rng := rand.New(rand.NewPCG(1, 2))
		rows := "time,graph,device_speed"
		for site := range sites {
			rows += fmt.Sprint(",link_factor_site", site+1)
		}
		for i := range 300 {
			rows += fmt.Sprintf("\n%d,%c,%d", i, 'a'+rng.IntN(2), 1+rng.IntN(9))
			for range sites {
				rows += []string{",0.25", ",1"}[rng.IntN(2)]
			}
		}
		s := unequal(traced(t, rows, 0.01), sites)
		s.Episode.Users = 120
		a, b := bag("a", 4, 4), bag("b", 9)
		a.Tasks[0].Input, b.Tasks[0].Input = 1, 2
		sc := scenario(t, s, env.Options{}, a, b)
		mean := 0.0
		for _, u := range play(sc, fixed(1, 1), env.Seed{}).users {
			least := math.Inf(1)
			for site := range sites {
				for _, c := range u.At(site).Useful {
					least = min(least, c.Cost)
				}
			}
			mean += least / 120
		}
		if bound := sc.Bound(); exact {
			near(t, "the bound", bound, mean, 1e-6)
		} else if bound > mean*(1+1e-6) || bound < 0.9*mean {
			t.Errorf("with %d sites the bound is %v, and the least mean cost %v", sites, bound, mean)
		}
	}
}
