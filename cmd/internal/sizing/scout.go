package sizing

import (
	"context"
	"fmt"
	"math"

	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/env"
)

const (
	firstLoad = 0.7 // of the pool where the search begins
	rounds    = 4   // of tuning and searching
)

// rule is adaptive-price as tuned on one pool, which can be tried on others.
type rule interface {
	CarryTo(*env.Scenario) env.Policy
}

// scout finds about the cheapest pool for adaptive-price, and the rule that it was
// found with; no rule if even the ample pool fails. Tuning is slow, so one rule
// serves a whole search, and is tuned again where that ends, until it stays there.
func (z *sizer) scout(ctx context.Context) (best Pool, r rule, err error) {
	best, err = cheapest(z.ample, z.ample, z.prices, func(p Pool) (bool, error) {
		capacity, err := z.limit(ctx, p, (*env.Scenario).Capacity)
		return z.result.Rate < firstLoad*capacity, err
	})
	if err != nil {
		return best, nil, err
	}
	enough := func(p Pool) (bool, error) {
		p95, err := z.probe(ctx, r, p)
		return p95 <= z.Target, err
	}
	for {
		if r, err = z.tune(ctx, best); err != nil {
			return best, nil, err
		}
		if ok, err := enough(best); err != nil || !ok && best == z.ample {
			return best, nil, err
		} else if ok {
			break
		}
		best = best.plus(best.Cores, best.Bandwidth).within(z.ample)
	}
	for round := 1; ; round++ {
		tunedOn := best
		if best, err = cheapest(best, z.ample, z.prices, enough); err != nil || best == tunedOn || round == rounds {
			return best, r, err
		}
		if r, err = z.tune(ctx, best); err != nil {
			return best, nil, err
		}
	}
}

func (z *sizer) tune(ctx context.Context, p Pool) (rule, error) {
	z.console.Notef("searching from %s", p)
	policy, err := z.rival(adaptive).policy(ctx, p)
	if err != nil {
		return nil, err
	}
	r, ok := policy.(rule)
	if !ok {
		return nil, fmt.Errorf("%s cannot be carried to another pool", adaptive)
	}
	return r, nil
}

// glance is a quick look at a pool with a policy from another. It is unstable if the
// pool is too small for any policy, or carry has none for it.
func (z *sizer) glance(ctx context.Context, carry func(*env.Scenario) model.Policy, p Pool) (Measurement, error) {
	if ok, err := z.mayDo(ctx, p); !ok {
		return Measurement{Unstable: true}, err
	}
	setup, err := z.setup(ctx, p)
	if err != nil {
		return Measurement{}, err
	}
	policy := carry(setup.Scenario)
	if policy == nil {
		return Measurement{Unstable: true}, nil
	}
	return measure(ctx, setup.Scenario, policy, env.Seed{Phase: env.Validation}, 4*firstLength(setup.Scenario))
}

// probe is a rule's p95 at a glance, which is infinite if it does not keep up.
func (z *sizer) probe(ctx context.Context, r rule, p Pool) (float64, error) {
	t, known := z.recall(adaptive, Search, p)
	if !known {
		m, err := z.glance(ctx, func(sc *env.Scenario) model.Policy { return r.CarryTo(sc) }, p)
		if err != nil || m.Episodes == 0 {
			return math.Inf(1), err
		}
		t = z.record(Trial{Policy: adaptive, Stage: Search, Pool: p, Measurement: m})
	}
	if t.Unstable {
		return math.Inf(1), nil
	}
	return t.P95, nil
}

// ladder steps from a pool to a larger or a smaller one by the resource that moves
// p95 most, or least, for its price.
func (z *sizer) ladder(r rule) stepper {
	return func(ctx context.Context, p Pool, steps int) (Pool, error) {
		const share = 0.03 // of a resource in one step
		step := func(n int) int { return steps * max(int(share*float64(n)), 1) }
		cores, bandwidth := step(p.Cores), step(p.Bandwidth)
		here, err := z.probe(ctx, r, p)
		// Unless one resource alone is seen to help, a larger pool gets more of both.
		best, gain := p.plus(cores, bandwidth).within(z.ample), 0.0
		if steps < 0 {
			best, gain = p, math.Inf(-1)
		}
		for _, next := range []Pool{p.plus(cores, 0).within(z.ample), p.plus(0, bandwidth).within(z.ample)} {
			if next == p || err != nil {
				continue
			}
			var there float64
			there, err = z.probe(ctx, r, next)
			if g := (here - there) / math.Abs(z.prices.of(next)-z.prices.of(p)); g > gain {
				best, gain = next, g
			}
		}
		return best, err
	}
}

// rival is a baseline, tuned on each pool that it is asked about.
func (z *sizer) rival(name string) contender {
	return contender{name, func(ctx context.Context, p Pool) (model.Policy, error) {
		setup, err := z.setup(ctx, p)
		if err != nil {
			return nil, err
		}
		entry, err := setup.Baseline(ctx, name)
		return entry.Policy, err
	}}
}

// sizeFixed is the same search for best-fixed, which is quick enough to be tuned and
// judged in full on every pool.
func (z *sizer) sizeFixed(ctx context.Context, p Pool) (_ *Trial, err error) {
	z.console.Notef("searching with %s", fixed)
	c, least := z.rival(fixed), math.Inf(1)
	enough := func(p Pool) (bool, error) {
		if ok, err := z.mayDo(ctx, p); !ok {
			return false, err
		}
		t, err := z.judge(ctx, c, p, Search, env.Seed{Phase: env.Validation})
		if t.Meets && t.Cost < least {
			least = t.Cost
			z.tell(t)
		}
		return t.Meets, err
	}
	for {
		if ok, err := enough(p); err != nil || !ok && p == z.ample {
			return nil, err
		} else if ok {
			break
		}
		p = p.plus((p.Cores+3)/4, (p.Bandwidth+3)/4).within(z.ample)
	}
	if p, err = cheapest(p, z.ample, z.prices, enough); err != nil {
		return nil, err
	}
	// Only a whole grant more or less makes a difference to it.
	return z.climb(ctx, c, p, func(ctx context.Context, p Pool, steps int) (Pool, error) {
		policy, err := c.policy(ctx, p)
		grant, _ := policy.(baseline.Fixed)
		return p.plus(steps*grant.Cores, steps*grant.Bandwidth).within(z.ample), err
	})
}

func (z *sizer) tell(t Trial) {
	verdict := "misses"
	if t.Meets {
		verdict = "meets"
	}
	z.console.Notef("%s on %s: p95 %s (%s) %s the target in %s", t.Policy, t.Pool, display.Figure(t.P95), t.CI95, verdict, t.Stage)
}
