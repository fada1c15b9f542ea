package baseline

import (
	"context"
	"math"

	"github.com/allot-rl/allot/env"
)

// A point of the search for a price rule has the logs of p₁ and p₂ at a half-free pool,
// which move less with u than p does. An adaptive rule's goes on with u₁/2, u₂/2 and
// the logs of v₁, v₂ and k. On arrival k is third in a static rule's, and the log of h
// last in an adaptive one's. Logs keep the numbers above 0.
func pricesAt(x []float64) prices {
	grow := func(log float64) float64 { return math.Exp(min(log, 25)) }
	switch len(x) {
	case 2:
		return prices{P: [2]float64{grow(x[0]), grow(x[1])}}
	case 3:
		return prices{P: [2]float64{grow(x[0]), grow(x[1])}, K: grow(x[2])}
	}
	u := [2]float64{min(max(2*x[2], -20), 20), min(max(2*x[3], -20), 20)}
	return prices{
		P: [2]float64{grow(x[0] + u[0]/2), grow(x[1] + u[1]/2)},
		U: u,
		V: [2]float64{grow(x[4]), grow(x[5])},
		K: grow(x[6]),
	}
}

// rules returns what turns a point into its policy on a scenario.
func rules(sc *env.Scenario) func(x []float64) env.Policy {
	if !sc.Settings().OnArrival() {
		tables := newPriceTables(sc)
		return func(x []float64) env.Policy {
			policy := pricesAt(x).on(tables)
			policy.point = x
			return policy
		}
	}
	return func(x []float64) env.Policy {
		p, hold := pricesAt(x), sc.Scale().Hold // the unit of h, and of 1/v
		rule := &bookingRule{bookingPrices{P: p.P, U: p.U, V: [2]float64{p.V[0] / hold, p.V[1] / hold}, K: p.K}, x}
		if len(x) > 7 {
			rule.H = hold * math.Exp(min(max(x[7], -10), 10))
		}
		return rule
	}
}

// point is where the search found a price rule.
type point []float64

// CarryTo returns the rule with the same numbers on another scenario. Sizing tries
// a hundred pools with it, where tuning on each would take minutes. Only that knows
// of it; it is no part of the package's promise.
func (x point) CarryTo(sc *env.Scenario) env.Policy { return rules(sc)(x) }

func tuneStatic(ctx context.Context, sc *env.Scenario, _ Settings) (env.Policy, error) {
	x, err := staticPoint(ctx, sc)
	if err != nil {
		return nil, err
	}
	return rules(sc)(x), nil
}

func staticPoint(ctx context.Context, sc *env.Scenario) ([]float64, error) {
	return cached(ctx, sc, staticPrice, func() ([]float64, error) {
		if sc.Settings().OnArrival() {
			return staticOnArrival(ctx, sc)
		}
		return staticAtHead(ctx, sc)
	})
}

func tuneAdaptive(ctx context.Context, sc *env.Scenario, _ Settings) (env.Policy, error) {
	static, err := staticPoint(ctx, sc)
	if err != nil {
		return nil, err
	}
	x, err := cached(ctx, sc, adaptivePrice, func() ([]float64, error) {
		if sc.Settings().OnArrival() {
			return adaptiveOnArrival(ctx, sc, static)
		}
		return adaptiveAtHead(ctx, sc, static)
	})
	if err != nil {
		return nil, err
	}
	return rules(sc)(x), nil
}

// priceGrid has pairs of prices from negligible to prohibitive, whose logs are a step apart.
func priceGrid(sc *env.Scenario, step float64) (grid [][]float64) {
	pool, scale := sc.Pool(), sc.Scale()
	// At these prices a user's share of the pool costs about a mean run time.
	perCore, perUnit := math.Log(scale.Time/scale.Gap/float64(pool.Cores)), math.Log(scale.Time/scale.Gap/float64(pool.Bandwidth))
	for i := -7.0; i <= 3; i += step {
		for j := -7.0; j <= 3; j += step {
			grid = append(grid, []float64{perCore + i, perUnit + j})
		}
	}
	return grid
}

// adaptiveGrid has rules around a static one, with those logs of v and of k.
func adaptiveGrid(static []float64, vs [2]float64, k float64) (grid [][]float64) {
	for _, cores := range []float64{-2, -1, 0} {
		for _, bandwidth := range []float64{-2, -1, 0} {
			for _, u := range []float64{0.5, 1.5} {
				for _, v := range vs {
					grid = append(grid, []float64{static[0] + cores, static[1] + bandwidth, u, u, v, v, k})
				}
			}
		}
	}
	return grid
}

// off is the log of a number that is as good as 0.
const off = -8

func staticAtHead(ctx context.Context, sc *env.Scenario) ([]float64, error) {
	return search(ctx, sc, costOf(sc, rules(sc)), priceGrid(sc, 1.25),
		stage{users: 8000, starts: 3, tries: 30, step: 0.6}, stage{users: 100_000, starts: 1, tries: 30, step: 0.2})
}

func adaptiveAtHead(ctx context.Context, sc *env.Scenario, static []float64) ([]float64, error) {
	policy := rules(sc)
	grid := append([][]float64{{static[0], static[1], 0, 0, off, off, off}}, adaptiveGrid(static, [2]float64{-3, -1}, 0)...)
	x, err := evolve(ctx, sc, costOf(sc, policy), grid, 20, 1000, 2000, 5000)
	if err != nil {
		return nil, err
	}
	// Where bursts or heavy tails make so many users a poor sample, a search that takes ten times as long does better.
	if noisy, err := unsure(ctx, sc, policy(x), 100_000); err != nil || !noisy {
		return x, err
	}
	return search(ctx, sc, costOf(sc, policy), grid, stage{users: 16_000, starts: 4, tries: 160, step: 0.8},
		stage{users: 100_000, starts: 1, tries: 200, step: 0.4}, stage{users: 250_000, starts: 1, tries: 200, step: 0.6})
}

// On arrival a decision takes several times as long as at the head, so the search is
// one that needs fewer of them.
func staticOnArrival(ctx context.Context, sc *env.Scenario) ([]float64, error) {
	grid := priceGrid(sc, 2)
	for i := range grid {
		grid[i] = append(grid[i], 0)
	}
	return evolve(ctx, sc, costOf(sc, rules(sc)), grid, 7, 1000, 2000, 3000)
}

func adaptiveOnArrival(ctx context.Context, sc *env.Scenario, static []float64) ([]float64, error) {
	grid := adaptiveGrid(static, [2]float64{-1, 1}, static[2]-1)
	for i := range grid {
		grid[i] = append(grid[i], 0)
	}
	x, err := evolve(ctx, sc, costOf(sc, rules(sc)), grid, 20, 1000, 2000, 5000)
	if err != nil {
		return nil, err
	}
	// Where the pool is hardly ever full, the static rule may be all there is to find.
	best, err := race(ctx, costOf(sc, rules(sc)), [][]float64{x, {static[0], static[1], 0, 0, off, off, static[2], 0}}, tuning(sc, 50_000), 1)
	return best[0], err
}
