package sizing

import (
	"context"
	"math"

	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/env"
)

const (
	firstLoad = 0.7 // of the pool where the search begins
	rounds    = 4   // of tuning and searching
)

// firstPool is the cheapest that the rate loads to no more than firstLoad.
func (z *sizer) firstPool(ctx context.Context) (Pool, error) {
	return cheapest(z.ample, z.ample, z.prices, func(p Pool) (bool, error) {
		capacity, err := z.limit(ctx, p, (*env.Scenario).Capacity)
		return z.result.Rate < firstLoad*capacity && z.fits(p), err
	})
}

// scout finds about the cheapest pool for a rule, and a way to step on from there, which is
// nil if even the ample pool fails. Tuning is slow, so where a rule can be carried it serves a
// whole search, and is tuned again where that ends, until it stays there.
func (z *sizer) scout(ctx context.Context, c contender, best Pool) (Pool, stepper, error) {
	if alone, err := z.othersSuffice(ctx, c); err != nil || alone {
		return Pool{}, z.evenSteps(c), err
	}
	best, carry, err := z.grow(ctx, c, best.within(z.ample))
	if err != nil || best == (Pool{}) {
		return best, nil, err
	}
	for round := 1; ; round++ {
		tunedOn := best
		best, err = cheapest(best, z.ample, z.prices, func(p Pool) (bool, error) { return z.enough(ctx, c, carry, p) })
		if carry == nil {
			return best, z.evenSteps(c), err
		}
		if err != nil || best == tunedOn || round == rounds || !z.needs.Choice {
			return best, z.ladder(c, carry), err
		}
		carry, err = z.tune(ctx, c, best)
		if err != nil {
			return best, nil, err
		}
	}
}

// othersSuffice tries the other sites alone.
func (z *sizer) othersSuffice(ctx context.Context, c contender) (bool, error) {
	if !z.site.others {
		return false, nil
	}
	if _, err := z.setup(ctx, Pool{}); err != nil { // as with a trace that has a column for the site
		z.console.Notef("the other sites are not tried alone: %v", err)
		return false, ctx.Err()
	}
	return z.enough(ctx, c, nil, Pool{})
}

// grow enlarges a pool until it is enough, and gives the rule as tuned there. The pool is
// zero if none is enough.
func (z *sizer) grow(ctx context.Context, c contender, p Pool) (Pool, model.Carrier, error) {
	for {
		carry, err := z.tune(ctx, c, p)
		if err != nil {
			return p, nil, err
		}
		ok, err := z.enough(ctx, c, carry, p)
		switch {
		case ok || err != nil:
			return p, carry, err
		case p == z.ample:
			return Pool{}, nil, nil
		case carry == nil: // the way back down is dearer than these steps
			p = p.plus((p.Cores+3)/4, (p.Bandwidth+3)/4).within(z.ample)
		default:
			p = p.plus(p.Cores, p.Bandwidth).within(z.ample)
		}
	}
}

// tune gives nil for a rule that cannot be carried.
func (z *sizer) tune(ctx context.Context, c contender, p Pool) (model.Carrier, error) {
	z.console.Notef("searching with %s from %s", c.name, p)
	policy, err := c.policy(ctx, p)
	switch {
	case err != nil:
		return nil, err
	case !z.needs.Choice: // it is never asked
		return func(*env.Scenario) model.Policy { return policy }, nil
	case policies.Tuned(c.rule):
		return model.Carry(policy), nil
	}
	return nil, nil
}

// enough glances at a pool with a carried rule. Any other is made there and judged in full.
func (z *sizer) enough(ctx context.Context, c contender, carry model.Carrier, p Pool) (bool, error) {
	if carry != nil {
		p95, err := z.probe(ctx, c, carry, p)
		return p95 <= z.Target, err
	}
	if ok, err := z.mayDo(ctx, p); !ok {
		return false, err
	}
	t, err := z.judge(ctx, c, p, Search, env.Seed{Phase: env.Validation})
	if t.Meets {
		z.tell(t)
	}
	return t.Meets, err
}

// glance is a quick look at a pool with a policy from another. It is unstable if the
// pool is too small for any policy, or carry has none for it.
func (z *sizer) glance(ctx context.Context, name string, carry model.Carrier, p Pool) (Measurement, error) {
	if ok, err := z.mayDo(ctx, p); !ok {
		return Measurement{Unstable: true}, err
	}
	setup, err := z.setup(ctx, p)
	if err != nil {
		return Measurement{}, err
	}
	played, err := setup.Model().Plays(ctx, name, setup.Scenario)
	if err != nil {
		return Measurement{}, err
	}
	policy := carry(played)
	if policy == nil {
		return Measurement{Unstable: true}, nil
	}
	return measure(ctx, setup.Scenario, name, policy, env.Seed{Phase: env.Validation}, 4*firstLength(setup.Scenario))
}

// probe is a rule's p95 at a glance, which is infinite if it does not keep up.
func (z *sizer) probe(ctx context.Context, c contender, carry model.Carrier, p Pool) (float64, error) {
	t, known := z.recall(c.name, Search, p)
	if !known {
		m, err := z.glance(ctx, c.rule, carry, p)
		if err != nil || m.Episodes == 0 {
			return math.Inf(1), err
		}
		t = z.record(Trial{Policy: c.name, Stage: Search, Pool: p, Measurement: m})
	}
	if t.Unstable {
		return math.Inf(1), nil
	}
	return t.P95, nil
}

// stride is so many steps of an amount, each of 3% or else of 1.
func stride(steps, amount int) int { return steps * max(3*amount/100, 1) }

// ladder steps from a pool to a larger or a smaller one by the resource that moves
// p95 most, or least, for its price.
func (z *sizer) ladder(c contender, carry model.Carrier) stepper {
	return func(ctx context.Context, p Pool, steps int) (Pool, error) {
		cores, bandwidth := stride(steps, p.Cores), stride(steps, p.Bandwidth)
		if z.result.CoresOnly() {
			return p.plus(cores, 0).within(z.ample), nil
		}
		here, err := z.probe(ctx, c, carry, p)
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
			there, err = z.probe(ctx, c, carry, next)
			if g := (here - there) / math.Abs(z.prices.of(next)-z.prices.of(p)); g > gain {
				best, gain = next, g
			}
		}
		return best, err
	}
}

// evenSteps change both resources. To a fixed grant only a whole one more or less makes a difference.
func (z *sizer) evenSteps(c contender) stepper {
	return func(ctx context.Context, p Pool, steps int) (Pool, error) {
		policy, err := c.policy(ctx, p)
		if grant, ok := policy.(baseline.Fixed); ok {
			return p.plus(steps*grant.Cores, steps*grant.Bandwidth).within(z.ample), err
		}
		return p.plus(stride(steps, p.Cores), stride(steps, p.Bandwidth)).within(z.ample), err
	}
}

// baseline is a rule that is tuned on each pool that it is asked about.
func (z *sizer) baseline(name, rule string) contender {
	return contender{name, rule, func(ctx context.Context, p Pool) (model.Policy, error) {
		setup, err := z.setup(ctx, p)
		if err != nil {
			return nil, err
		}
		entry, err := setup.Baseline(ctx, rule)
		return entry.Policy, err
	}}
}

func (z *sizer) tell(t Trial) {
	verdict := "misses"
	if t.Meets {
		verdict = "meets"
	}
	z.console.Notef("%s on %s: p95 %s (%s) %s the target in %s", t.Policy, t.Pool, display.Figure(t.P95), t.CI95, verdict, t.Stage)
}
