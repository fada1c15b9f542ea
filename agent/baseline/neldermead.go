package baseline

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/optimize"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/parallel"
)

// A stage of a search runs Nelder-Mead from each of the best points so far.
type stage struct {
	users, starts, tries int
	step                 float64 // the size of the first simplex
}

// search finds the point that costs least. All tries of a stage meet the
// same users, so that their differences are not noise.
//
// [evolve] cannot take its place for static-price at the head. With as many users, it tunes that 0.2% worse
// on the presets bursty and cluster, and 15% worse on recorded workflows, whose tails are heavy.
func search(ctx context.Context, sc *env.Scenario, cost objective[[]float64], points [][]float64, stages ...stage) (_ []float64, err error) {
	for _, s := range stages {
		episodes := tuning(sc, s.users)
		points, err = race(ctx, cost, points, episodes, s.starts)
		if err != nil {
			return nil, err
		}
		err = parallel.For(ctx, len(points), func(i int) (err error) {
			points[i], err = nelderMead(points[i], s, func(x []float64) (float64, error) { return cost(ctx, x, episodes) })
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return points[0], nil
}

func nelderMead(start []float64, s stage, f func([]float64) (float64, error)) ([]float64, error) {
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
	if err := cmp.Or(failure, err); err != nil {
		return nil, err
	}
	return result.X, nil
}
