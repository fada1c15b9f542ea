package env_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize/convex/lp"
	"gonum.org/v1/gonum/stat/combin"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/plan"
)

// Three tasks of work 1 take 3 on one core and 2 on two, which is 3 or 4 of core
// time. Twelve cores serve up to rate 4, and give all users two cores up to rate 3.
func TestCapacityAndBoundByHand(t *testing.T) {
	sc := scenario(t, cluster(12, 2, 1), env.Options{}, bag("g", 1, 1, 1))
	near(t, "the capacity", sc.Capacity(), 4, 1e-9)
	at := func(low, high float64) float64 {
		return with(t, sc, func(s *env.Settings) { s.Arrivals.Rate = env.Range{Low: low, High: high} }).Bound()
	}
	for rate, want := range map[float64]float64{0.01: 2, 3: 2, 3.2: 2.25, 3.75: 2.8, 4: 3} {
		near(t, "the bound", at(rate, rate), want, 1e-6)
	}
	near(t, "the bound over rates from 3 to 4", at(3, 4), 6-12*math.Log(4.0/3), 1e-3)
	if !math.IsNaN(at(4.01, 4.01)) || !math.IsNaN(at(1, 4.01)) {
		t.Error("there is a bound above capacity")
	}
	narrow := with(t, sc, func(s *env.Settings) { s.Pool.Bandwidth = 5 })
	near(t, "the capacity of 5 units, each held for 2", narrow.Capacity(), 2.5, 1e-9)
}

// kindsOf lists every way to draw a device and a link to each site.
func kindsOf(t *testing.T, sc *env.Scenario) (kinds []*env.Kind) {
	factors := sc.LinkFactors()
	for _, speed := range sc.DeviceSpeeds() {
		for _, drawn := range combin.Cartesian(slices.Repeat([]int{len(factors)}, len(sc.Sites()))) {
			links := make([]float64, len(drawn))
			for site, link := range drawn {
				links[site] = factors[link]
			}
			kind, err := sc.NearestKind(speed, links)
			if err != nil {
				t.Fatal(err)
			}
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// eachOption visits every grant of the grid that a site can give, useful or not, and
// running locally if that is allowed.
func eachOption(sc *env.Scenario, u env.User, visit func(site int, g env.Grant, cell plan.Cell)) {
	pool := sc.Pool()
	for site, at := range sc.Sites() {
		for action := range pool.Actions() {
			if g := pool.Grant(action); g.Cores <= at.Cores && g.Bandwidth <= at.Bandwidth {
				visit(site, g, u.At(site).Table.At(g.Cores, g.Bandwidth))
			}
		}
	}
	if sc.Settings().Queue.Local {
		visit(env.NoSite, env.Grant{}, u.At(0).Table.Local)
	}
}

// chanceLate is how often a run time that does not wait is past the deadline.
func chanceLate(p *env.Profile, runTime, noise float64) float64 {
	switch {
	case noise > 0 && p.Deadline > 0:
		return distuv.LogNormal{Mu: math.Log(runTime) - noise*noise/2, Sigma: noise}.Survival(p.Deadline)
	case p.Late(runTime):
		return 1
	}
	return 0
}

// primal solves the linear program that capacity and bound are the duals of. Its
// variables are the shares of all options among the users of each graph and kind, a
// slack for each resource of each site, and the mean gap. It gives the least gap for a
// rate of 0, and otherwise the least mean cost.
func primal(t *testing.T, sc *env.Scenario, rate float64) float64 {
	sites, kinds := sc.Sites(), kindsOf(t, sc)
	limits := 2 * len(sites)
	b := make([]float64, limits+len(kinds)*len(sc.Profiles()))
	var columns, c []float64
	addColumn := func(cost float64) []float64 {
		columns, c = append(columns, make([]float64, len(b))...), append(c, cost)
		return columns[len(columns)-len(b):]
	}
	for i, p := range sc.Profiles() {
		for k, kind := range kinds {
			row, weight := limits+i*len(kinds)+k, sc.Weights()[i]/float64(len(kinds))
			b[row] = 1
			eachOption(sc, env.User{Profile: p, Kind: kind}, func(site int, g env.Grant, cell plan.Cell) {
				cost := weight * (cell.Cost + sc.MissWeight()*chanceLate(p, cell.RunTime, sc.Settings().RuntimeNoise))
				switch {
				case rate == 0 && site == env.NoSite:
					return
				case rate == 0:
					cost = 0
				}
				column := addColumn(cost)
				column[row] = 1
				if site != env.NoSite {
					column[2*site] = weight * cell.HoldTime * float64(g.Cores) / float64(sites[site].Cores)
					column[2*site+1] = weight * cell.HoldTime * float64(g.Bandwidth) / float64(sites[site].Bandwidth)
				}
			})
		}
	}
	for row := range limits {
		addColumn(0)[row] = 1
	}
	if rate == 0 {
		copy(addColumn(1), slices.Repeat([]float64{-1}, limits))
	} else {
		copy(b, slices.Repeat([]float64{1 / rate}, limits))
	}
	least, _, err := lp.Simplex(c, mat.NewDense(len(c), len(b), columns).T(), b, 1e-10, nil)
	if err != nil {
		t.Fatal(err)
	}
	return least
}

func TestCapacityAndBoundAgreeWithLinearProgramming(t *testing.T) {
	for seed := range uint64(6) {
		s, library := small(), graphs.Generate(4, seed)
		s.Pool.Bandwidth, s.Objective.EnergyWeight, library[0].Weight = 4+3*int(seed), float64(seed%2), 3
		s.Platform.Hold = []string{"last-use", "run"}[seed/3]
		for _, load := range []float64{0.3, 0.7, 0.98} {
			s.Arrivals.Load = env.Exactly(load)
			sc := scenario(t, s, env.Options{}, library...)
			rate := sc.Settings().Arrivals.Rate.Mean()
			near(t, "the load", rate*primal(t, sc, 0), load, 1e-6)
			near(t, "the bound", sc.Bound(), primal(t, sc, rate), 1e-6)
		}
	}
}

func TestFluidModelAgreesWithLinearProgrammingOnRandomScenarios(t *testing.T) {
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 2))
		s := drawSettings(rng)
		if len(s.Sites) > 2 && s.Users.LinkFactor != nil {
			s.Users.DeviceSpeed = nil // keeps the program small
		}
		sc := drawScenario(t, rng, s)
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			rate := sc.Settings().Arrivals.Rate.Mean()
			near(t, "the gap at capacity", 1/sc.Capacity(), primal(t, sc, 0), 1e-6)
			if rate > sc.Capacity() && !s.Queue.Local {
				if !math.IsNaN(sc.Bound()) {
					t.Errorf("above capacity the bound is %v", sc.Bound())
				}
				rate = 0.9 * sc.Capacity()
				sc = with(t, sc, func(s *env.Settings) { s.Arrivals.Rate = env.Exactly(rate) })
			}
			want := primal(t, sc, rate)
			near(t, "the bound", sc.Bound(), want, 1e-6)
			if rate < 0.99*sc.Capacity() || s.Queue.Local {
				near(t, "the dual at the sites' prices", dual(t, sc, rate), want, 1e-6)
			}
		})
	}
}

// dual is what users pay at least under SitePrices, less the price of the pools.
func dual(t *testing.T, sc *env.Scenario, rate float64) (sum float64) {
	prices, kinds := sc.SitePrices(rate), kindsOf(t, sc)
	for i, p := range sc.Profiles() {
		for _, kind := range kinds {
			least := math.Inf(1)
			eachOption(sc, env.User{Profile: p, Kind: kind}, func(site int, g env.Grant, cell plan.Cell) {
				late := sc.MissWeight() * chanceLate(p, cell.RunTime, sc.Settings().RuntimeNoise)
				least = min(least, cell.Cost+late+cell.HoldTime*prices[max(site, 0)].Of(g))
			})
			sum += sc.Weights()[i] / float64(len(kinds)) * least
		}
	}
	for site, at := range sc.Sites() {
		sum -= prices[site].Of(env.Grant{Cores: at.Cores, Bandwidth: at.Bandwidth}) / rate
	}
	return sum
}

func TestMaskDropsExactlyTheDominatedGrants(t *testing.T) {
	sc := scenario(t, small(), env.Options{})
	pool := sc.Settings().Pool
	for _, p := range sc.Profiles() {
		for action, cell := range p.Table.Cells {
			g, dominated := pool.Grant(action), false
			for other, o := range p.Table.Cells[:action] {
				dominated = dominated || pool.Grant(other).Bandwidth <= g.Bandwidth && o.Cost <= cell.Cost*(1+1e-9) && o.HoldTime <= cell.HoldTime*(1+1e-9)
			}
			if kept := slices.ContainsFunc(p.Useful, func(c env.Choice) bool { return c.Grant == g }); kept == dominated {
				t.Errorf("%s, %v: kept %v, dominated %v", p.Graph.Name, g, kept, dominated)
			}
		}
	}
}

func TestUnlimitedCapacity(t *testing.T) {
	s, library := small(), graphs.Generate(3, 1)
	s.Platform.Placement = "device"
	_, err := env.NewScenario(context.Background(), s, env.Options{Library: library})
	if err == nil || !strings.Contains(err.Error(), "link_speed") || !strings.Contains(err.Error(), "arrivals.rate") {
		t.Errorf("a load gives %v", err)
	}
	s.Arrivals.Rate = env.Exactly(1000)
	sc, want := scenario(t, s, env.Options{}, library...), 0.0
	for _, p := range sc.Profiles() {
		want += p.Table.At(1, 1).RunTime / 3
	}
	if near(t, "the bound", sc.Bound(), want, 1e-9); !math.IsInf(sc.Capacity(), 1) {
		t.Errorf("the capacity is %v", sc.Capacity())
	}
}

func TestWarnings(t *testing.T) {
	var said []string
	sc := scenario(t, cluster(2, 10, 3), env.Options{Warn: func(text string) { said = append(said, text) }}, bag("g", 4))
	if len(said) != 2 || !strings.Contains(said[0], "from 10 to the pool's 2") || !strings.Contains(said[1], "capacity of 0.5") || sc.Settings().Pool.MaxCores != 2 {
		t.Errorf("warnings %q, pool %+v", said, sc.Settings().Pool)
	}
}
