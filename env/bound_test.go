package env_test

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize/convex/lp"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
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

// primal solves the linear program that capacity and bound are the duals of. Its
// variables are each graph's shares of all grants, two slacks and the mean gap.
// It gives the least gap for a rate of 0, and otherwise the least mean cost.
func primal(t *testing.T, sc *env.Scenario, rate float64) float64 {
	pool, n := sc.Settings().Pool, len(sc.Profiles())
	shares := n * pool.Actions()
	a, b, c := mat.NewDense(n+2, shares+3, nil), make([]float64, n+2), make([]float64, shares+3)
	for i, p := range sc.Profiles() {
		b[i] = 1
		for action, cell := range p.Table.Cells {
			column, g, weight := i*pool.Actions()+action, pool.Grant(action), sc.Weights()[i]
			a.Set(i, column, 1)
			a.Set(n, column, weight*cell.HoldTime*float64(g.Cores)/float64(pool.Cores))
			a.Set(n+1, column, weight*cell.HoldTime*float64(g.Bandwidth)/float64(pool.Bandwidth))
			if rate > 0 {
				c[column] = weight * cell.Cost
			}
		}
	}
	for r := range 2 {
		a.Set(n+r, shares+r, 1)
		if rate > 0 {
			a.Set(n+r, shares+2, 1)
			b[n+r] = 1 / rate
		} else {
			a.Set(n+r, shares+2, -1)
			c[shares+2] = 1
		}
	}
	least, _, err := lp.Simplex(c, a, b, 1e-10, nil)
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

func TestAutoLinkSpeed(t *testing.T) {
	g := bag("g", 2, 4)
	g.Tasks[0].Input, g.Tasks[1].Output, g.Edges = 10, 20, []graphs.Edge{{From: 0, To: 1, Data: 30}}
	idle := bag("idle", 0)
	idle.Tasks[0].Input = 5
	s := small()
	s.Platform.DeviceSpeed = 2
	for g, want := range map[*graphs.Graph]float64{g: 60 / 3, bag("no data", 1): 1, idle: 1} {
		_, resolved, err := env.LoadLibrary(s, env.Options{Library: []*graphs.Graph{g}})
		if err != nil || resolved.Platform.LinkSpeed != want {
			t.Errorf("%s: link speed %v, want %v (%v)", g.Name, resolved.Platform.LinkSpeed, want, err)
		}
	}
}
