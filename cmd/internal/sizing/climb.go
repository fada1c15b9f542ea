package sizing

import (
	"context"
	"fmt"
	"slices"

	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/env"
)

// mostClimbs bounds the steps to larger pools, which double in size from the second on.
const mostClimbs = 8

// contender is a policy that can be had for any pool.
type contender struct {
	name   string
	rule   string // the name without settings of its own
	policy func(context.Context, Pool) (model.Policy, error)
}

// stepper gives the pool so many steps larger than p, or smaller; p if there is none.
type stepper func(ctx context.Context, p Pool, steps int) (Pool, error)

// climb finds a contender's cheapest pool near p, or nil. It steps down while the
// pools validate, then confirms from the cheapest upwards, each on seeds of its own.
// If none is confirmed it goes on to larger pools.
func (z *sizer) climb(ctx context.Context, c contender, p Pool, step stepper) (*Trial, error) {
	testing, tries := env.Seed{Phase: env.Testing}, z.Candidates
	for climbs := 0; ; climbs++ {
		valid, err := z.descend(ctx, c, p, step, tries)
		if err != nil {
			return nil, err
		}
		for _, candidate := range slices.Backward(valid) {
			testing.Value++
			t, err := z.judge(ctx, c, candidate, Confirmation, testing)
			if err != nil {
				return nil, err
			}
			z.tell(t)
			if t.Meets {
				return &t, nil
			}
		}
		if climbs == mostClimbs || p == z.ample {
			return nil, nil
		}
		p, err = step(ctx, p, 1<<max(climbs-1, 0))
		if err != nil {
			return nil, err
		}
		tries = 1 // what lies below has failed
	}
}

// descend tries so many pools from p downwards, and lists those that validate, dearest first.
func (z *sizer) descend(ctx context.Context, c contender, p Pool, step stepper, tries int) (valid []Pool, _ error) {
	for tried := map[Pool]bool{}; !tried[p]; {
		tried[p] = true
		t, err := z.judge(ctx, c, p, Validation, env.Seed{Phase: env.Validation})
		if err != nil {
			return nil, err
		}
		direction := 1 // a long step down may have passed a pool that will do
		z.tell(t)
		if t.Meets {
			valid, direction = append(valid, p), -1
		}
		if len(valid) == 0 || len(tried) == tries {
			break
		}
		p, err = step(ctx, p, direction)
		if err != nil {
			return nil, err
		}
		if z.prices.of(p) >= z.prices.of(valid[len(valid)-1]) || !z.fits(p) {
			break
		}
	}
	return valid, nil
}

// judge measures a contender on a pool until p95 has settled.
func (z *sizer) judge(ctx context.Context, c contender, p Pool, stage Stage, seed env.Seed) (Trial, error) {
	if t, known := z.recall(c.name, stage, p); known {
		return t, nil
	}
	setup, err := z.setup(ctx, p)
	if err != nil {
		return Trial{}, err
	}
	policy, err := c.policy(ctx, p)
	if err != nil {
		return Trial{}, err
	}
	m, err := settle(ctx, setup.Scenario, c.rule, policy, seed, z.Target)
	if err != nil {
		return Trial{}, err
	}
	t := Trial{Policy: c.name, Stage: stage, Pool: p, Measurement: m}
	if tuned, ok := policy.(fmt.Stringer); ok && policies.Tuned(c.rule) && z.needs.Choice {
		t.Tuned = tuned.String()
	}
	return z.record(t), nil
}

// record prices a trial, judges it and keeps it.
func (z *sizer) record(t Trial) Trial {
	r := z.result
	t.Cost = float64(r.Copies) * prices{r.CorePrice, r.BandwidthPrice}.of(t.Pool)
	t.Meets = t.meets(z.Target)
	r.Trials = append(r.Trials, t)
	z.keep()
	return t
}
