// Package sizing finds the cheapest pool whose 95th percentile of response meets a
// target, at a fixed rate and link speed.
//
// It scouts many pools with a rule and, unless it sizes for that rule, trains the agent
// on the last few. All that is on validation seeds. It confirms its choice on testing
// seeds that had no part in it.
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

const dqn = policies.DQN

// Options say what to look for.
type Options struct {
	Target     float64        // for the p95 response
	Policy     string         // a baseline to size for; without one the agent, or else the strongest usual rule
	Site       string         // the one to vary, of several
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
	needs   model.Needs
	site    site
	rule    contender // scouts, and is sized for unless the agent is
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
	return z.result, z.finish(ctx)
}

func (z *sizer) search(ctx context.Context) error {
	r := z.result
	start, err := z.firstPool(ctx)
	if err != nil {
		return err
	}
	if r.Policy != dqn {
		r.Chosen, err = z.sizeRule(ctx, z.rule, start)
		return err
	}
	start, steps, err := z.scout(ctx, z.rule, start)
	if err != nil || steps == nil {
		return err
	}
	if err := z.sizeAgent(ctx, start, steps); err != nil {
		return err
	}
	r.Adaptive, err = z.climb(ctx, z.rule, start, steps)
	if err != nil {
		return err
	}
	z.keep()
	if r.fixed == "" {
		return nil
	}
	r.Fixed, err = z.sizeRule(ctx, z.baseline(r.fixed, r.fixed), start)
	if r.Chosen != nil && r.Fixed != nil && r.Fixed.Cost > 0 {
		r.Saving = results.Number(1 - r.Chosen.Cost/r.Fixed.Cost)
	}
	return err
}

// sizeRule finds a rule's cheapest confirmed pool, or nil.
func (z *sizer) sizeRule(ctx context.Context, c contender, start Pool) (*Trial, error) {
	start, steps, err := z.scout(ctx, c, start)
	if err != nil || steps == nil {
		return nil, err
	}
	return z.climb(ctx, c, start, steps)
}
