// Package sizing finds the cheapest pool whose 95th percentile of response meets a
// target, at a fixed rate and link speed.
//
// It scouts many pools with adaptive-price and trains the agent on the last few, all
// on validation seeds, and confirms its choice on testing seeds that had no part in it.
package sizing

import (
	"context"

	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/cmd/internal/settings"
)

// The policies that a pool is sized for.
const (
	dqn      = policies.DQN
	adaptive = model.AdaptivePrice
	fixed    = model.BestFixed
)

// Options say what to look for.
type Options struct {
	Target     float64        // for the p95 response
	Candidates int            // pools to train on, unless none of them meets the target
	Folder     run.Folder     // gets the result and the chosen pool's run
	Force      bool           // they may replace what the folder holds
	DrawCurves run.DrawCurves // for that run; may be nil
	DrawResult func(path string, r *Result) error
}

// sizer is one search.
type sizer struct {
	Options
	console *console.Console
	base    *run.Setup // with the whole grid of grants
	setups  map[Pool]*run.Setup
	prices  prices
	ample   Pool
	result  *Result
	draft   *run.Draft
	earlier Result // what the same search found before it was cut off
}

// Size searches. A target that is out of reach is no error, but a Result without a Chosen.
// However it ends, the folder keeps what it has found.
func Size(ctx context.Context, s settings.Settings, o Options, c *console.Console) (*Result, error) {
	z, err := newSizer(ctx, s, o, c)
	if err != nil {
		return nil, err
	}
	if z.result.Floor > o.Target {
		return z.result, nil
	}
	if err := z.open(); err != nil {
		return nil, err
	}
	defer z.draft.Close()
	if err := z.search(ctx); err != nil {
		c.Notef("what the search has found is in %s", in(z.draft.Folder, run.SizingJSON))
		if ctx.Err() != nil {
			c.Notef("the same command with --out %s goes on from there", console.Quote(string(o.Folder)))
		}
		return nil, z.draft.Failed(err)
	}
	return z.result, z.finish()
}

func (z *sizer) search(ctx context.Context) error {
	r := z.result
	start, rule, err := z.scout(ctx)
	if err != nil || rule == nil {
		return err
	}
	steps := z.ladder(rule)
	if err := z.sizeAgent(ctx, start, steps); err != nil {
		return err
	}
	if r.Adaptive, err = z.climb(ctx, z.rival(adaptive), start, steps); err != nil {
		return err
	}
	z.keep()
	if r.Fixed, err = z.sizeFixed(ctx, start); err != nil {
		return err
	}
	if r.Chosen != nil && r.Fixed != nil {
		r.Saving = results.Number(1 - r.Chosen.Cost/r.Fixed.Cost)
	}
	return nil
}
