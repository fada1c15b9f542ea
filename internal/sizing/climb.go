package sizing

import (
	"context"
	"fmt"

	"github.com/allot-rl/allot/env"
)

// mostClimbs bounds the steps to larger pools, which double in size from the second on.
const mostClimbs = 8

// contender is a policy that can be had for any pool.
type contender struct {
	name   string
	policy func(context.Context, Pool) (env.Policy, error)
}

// stepper gives the pool so many steps larger than p, or smaller; p if there is none.
type stepper func(ctx context.Context, p Pool, steps int) (Pool, error)

// climb finds a contender's cheapest pool near p, or nil. It steps down while the
// pools validate, then confirms from the cheapest upwards, each on seeds of its own.
func (z *sizer) climb(ctx context.Context, c contender, p Pool, step stepper) (*Trial, error) {
	passes := func(p Pool, stage Stage, seed env.Seed) (Trial, error) {
		t, err := z.judge(ctx, c, p, stage, seed)
		if err == nil {
			z.tell(t)
		}
		return t, err
	}
	validation, testing := env.Seed{Phase: env.Validation}, env.Seed{Phase: env.Testing}
	for climbs := 0; ; climbs++ {
		var valid []Pool // dearest first
		for next := p; ; {
			if t, err := passes(next, Validation, validation); err != nil {
				return nil, err
			} else if !t.Meets {
				break
			}
			// Below a pool that was climbed to lies one that has failed.
			if valid = append(valid, next); climbs > 0 || len(valid) == z.Candidates {
				break
			}
			smaller, err := step(ctx, next, -1)
			if err != nil {
				return nil, err
			} else if smaller == next {
				break
			}
			next = smaller
		}
		for i := len(valid) - 1; i >= 0; i-- {
			testing.Value++
			if t, err := passes(valid[i], Confirmation, testing); err != nil {
				return nil, err
			} else if t.Meets {
				return &t, nil
			}
		}
		if climbs == mostClimbs || p == z.ample {
			return nil, nil
		}
		var err error
		if p, err = step(ctx, p, 1<<max(climbs-1, 0)); err != nil {
			return nil, err
		}
	}
}

// judge measures a contender on a pool until p95 has settled.
func (z *sizer) judge(ctx context.Context, c contender, p Pool, stage Stage, seed env.Seed) (Trial, error) {
	setup, err := z.setup(ctx, p)
	if err != nil {
		return Trial{}, err
	}
	policy, err := c.policy(ctx, p)
	if err != nil {
		return Trial{}, err
	}
	m, err := settle(ctx, setup.Scenario, policy, seed, z.Target)
	if err != nil {
		return Trial{}, err
	}
	t := Trial{Policy: c.name, Stage: stage, Pool: p, Measurement: m}
	if tuned, ok := policy.(fmt.Stringer); ok && c.name != dqn {
		t.Tuned = tuned.String()
	}
	return z.record(t), nil
}

// record prices a trial, judges it and keeps it.
func (z *sizer) record(t Trial) Trial {
	r := z.result
	t.Cost, t.Meets = prices{r.CorePrice, r.BandwidthPrice}.of(t.Pool), t.meets(z.Target)
	r.Trials = append(r.Trials, t)
	return t
}
