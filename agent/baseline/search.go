package baseline

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/optimize"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/parallel"
)

// pricesAt reads a point of the search. All but u are searched by their logs,
// which keeps them above 0, and p by its value at a half-free pool, which moves
// less with u.
func pricesAt(x []float64) prices {
	grow := func(log float64) float64 { return math.Exp(min(log, 25)) }
	if len(x) == 2 {
		return prices{P: [2]float64{grow(x[0]), grow(x[1])}}
	}
	u := [2]float64{min(max(2*x[2], -20), 20), min(max(2*x[3], -20), 20)}
	return prices{
		P: [2]float64{grow(x[0] + u[0]/2), grow(x[1] + u[1]/2)},
		U: u,
		V: [2]float64{grow(x[4]), grow(x[5])},
		K: grow(x[6]),
	}
}

func tuneStatic(ctx context.Context, sc *env.Scenario) (env.Policy, error) {
	x, err := staticPoint(ctx, sc)
	if err != nil {
		return nil, err
	}
	return pricesAt(x).on(newMarket(sc)), nil
}

// staticPoint starts from a grid of prices from negligible to prohibitive.
func staticPoint(ctx context.Context, sc *env.Scenario) ([]float64, error) {
	return cached(ctx, sc, "static-price", func() ([]float64, error) {
		pool, scale := sc.Settings().Pool, sc.Scale()
		// At these prices a user's share of the pool costs about a mean run time.
		perCore, perUnit := math.Log(scale.Time/scale.Gap/float64(pool.Cores)), math.Log(scale.Time/scale.Gap/float64(pool.Bandwidth))
		var grid [][]float64
		for i := -7.0; i <= 3; i += 1.25 {
			for j := -7.0; j <= 3; j += 1.25 {
				grid = append(grid, []float64{perCore + i, perUnit + j})
			}
		}
		return search(ctx, sc, grid, []stage{{users: 8000, starts: 3, tries: 30, step: 0.6}, {users: 100_000, starts: 1, tries: 30, step: 0.2}})
	})
}

// tuneAdaptive starts from rules around the best static prices.
func tuneAdaptive(ctx context.Context, sc *env.Scenario) (env.Policy, error) {
	static, err := staticPoint(ctx, sc)
	if err != nil {
		return nil, err
	}
	x, err := cached(ctx, sc, "adaptive-price", func() ([]float64, error) {
		grid := [][]float64{{static[0], static[1], 0, 0, -8, -8, -8}}
		for _, cores := range []float64{-2, -1, 0} {
			for _, bandwidth := range []float64{-2, -1, 0} {
				for _, u := range []float64{0.5, 1.5} {
					for _, v := range []float64{-3, -1} {
						grid = append(grid, []float64{static[0] + cores, static[1] + bandwidth, u, u, v, v, 0})
					}
				}
			}
		}
		x, err := search(ctx, sc, grid, []stage{{users: 16_000, starts: 4, tries: 160, step: 0.8}, {users: 100_000, starts: 1, tries: 200, step: 0.4}})
		if err != nil {
			return nil, err
		}
		// Where bursts or heavy tails make so many users a poor sample, take more.
		if noisy, err := unsure(ctx, sc, pricesAt(x).on(newMarket(sc)), 100_000); err != nil || !noisy {
			return x, err
		}
		return search(ctx, sc, [][]float64{x}, []stage{{users: 250_000, starts: 1, tries: 200, step: 0.6}})
	})
	if err != nil {
		return nil, err
	}
	return pricesAt(x).on(newMarket(sc)), nil
}

// A stage of a search runs Nelder-Mead from each of the best points so far.
type stage struct {
	users, starts, tries int
	step                 float64 // the size of the first simplex
}

// search finds the point of the best prices.
func search(ctx context.Context, sc *env.Scenario, points [][]float64, stages []stage) (_ []float64, err error) {
	m := newMarket(sc)
	policy := func(x []float64) env.Policy { return pricesAt(x).on(m) }
	for _, s := range stages {
		if points, err = race(ctx, sc, points, s.users, s.starts, policy); err != nil {
			return nil, err
		}
		err = parallel.For(ctx, len(points), func(i int) (err error) {
			points[i], err = descend(points[i], s, func(x []float64) (float64, error) { return cost(ctx, sc, policy(x), s.users) })
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return points[0], nil
}

func descend(start []float64, s stage, f func([]float64) (float64, error)) ([]float64, error) {
	var failure error
	problem := optimize.Problem{Func: func(x []float64) float64 {
		if failure != nil {
			return math.MaxFloat64
		}
		var value float64
		value, failure = f(x)
		return value
	}}
	// The budget alone ends it: a test of convergence would depend on the unit of time.
	settings := &optimize.Settings{FuncEvaluations: s.tries, Converger: optimize.NeverTerminate{}}
	result, err := optimize.Minimize(problem, start, settings, &optimize.NelderMead{SimplexSize: s.step})
	if err = cmp.Or(failure, err); err != nil {
		return nil, err
	}
	return result.X, nil
}
