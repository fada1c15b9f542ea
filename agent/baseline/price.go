package baseline

import (
	"context"
	"fmt"
	"math"

	"github.com/allot-rl/allot/env"
)

// prices is the rule of both price policies. With T and H a grant's cost and
// hold time, c and b its size, w the wait until it is free and q the number of
// users behind the head, it takes the grant with the least
//
//	T + H·(P₁c + P₂b) + k·w·(1+q),  where Pᵢ = pᵢ · exp(−uᵢ · free share of resource i) · (1 + vᵢq)
//
// For static-price u, v and k are 0.
type prices struct {
	P, U, V [2]float64
	K       float64
}

type pricePolicy struct {
	prices
	pool             env.Pool
	cores, bandwidth []float64 // the waits
}

func (p prices) on(pool env.Pool) *pricePolicy {
	return &pricePolicy{p, pool, make([]float64, pool.MaxCores), make([]float64, pool.MaxBandwidth)}
}

func (p *pricePolicy) Fork(env.Seed) env.Policy { return p.on(p.pool) }

// String gives the tuned numbers.
func (p *pricePolicy) String() string {
	if p.U == [2]float64{} && p.V == [2]float64{} && p.K == 0 {
		return fmt.Sprintf("p %.3g, %.3g", p.P[0], p.P[1])
	}
	return fmt.Sprintf("p %.3g, %.3g; u %.3g, %.3g; v %.3g, %.3g; k %.3g", p.P[0], p.P[1], p.U[0], p.U[1], p.V[0], p.V[1], p.K)
}

// Choose looks at the useful grants only: at prices that are not negative, no
// other can be the cheapest.
func (p *pricePolicy) Choose(s *env.State) env.Grant {
	free, q := s.Free(), float64(s.Behind())
	perCore := p.P[0] * math.Exp(-p.U[0]*float64(free.Cores)/float64(p.pool.Cores)) * (1 + p.V[0]*q)
	perUnit := p.P[1] * math.Exp(-p.U[1]*float64(free.Bandwidth)/float64(p.pool.Bandwidth)) * (1 + p.V[1]*q)
	perWait := p.K * (1 + q)
	s.Waits(p.cores, p.bandwidth)
	useful := s.Head().Profile.Useful
	best, least := 0, math.Inf(1)
	for i := range useful {
		c := &useful[i]
		if total := c.Cost + c.HoldTime*(perCore*float64(c.Cores)+perUnit*float64(c.Bandwidth)); total < least {
			if total += perWait * max(p.cores[c.Cores-1], p.bandwidth[c.Bandwidth-1]); total < least {
				best, least = i, total
			}
		}
	}
	return useful[best].Grant
}

// pricesAt reads a point of the search. All but u are searched by their logs,
// which keeps them above 0, and p by its value at a half-free pool, which moves
// less with u.
func pricesAt(x []float64) prices {
	grow := func(log float64) float64 { return math.Exp(min(log, 40)) }
	if len(x) == 2 {
		return prices{P: [2]float64{grow(x[0]), grow(x[1])}}
	}
	u := [2]float64{min(max(2*x[2], -40), 40), min(max(2*x[3], -40), 40)}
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
	return pricesAt(x).on(sc.Settings().Pool), nil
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
		return search(ctx, sc, grid, []stage{{users: 16_000, starts: 4, tries: 160, step: 0.8}, {users: 100_000, starts: 1, tries: 200, step: 0.4}})
	})
	if err != nil {
		return nil, err
	}
	return pricesAt(x).on(sc.Settings().Pool), nil
}
