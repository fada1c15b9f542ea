// Package sizing finds the cheapest pool whose 95th percentile of response meets a
// target, at a fixed rate and link speed.
//
// It scouts many pools with adaptive-price and trains the agent on the last few, all
// on validation seeds, and confirms its choice on testing seeds that had no part in it.
package sizing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/app/console"
	"github.com/allot-rl/allot/internal/app/display"
	"github.com/allot-rl/allot/internal/app/policies"
	"github.com/allot-rl/allot/internal/app/results"
	"github.com/allot-rl/allot/internal/app/run"
	"github.com/allot-rl/allot/internal/app/settings"
)

// The policies that a pool is sized for.
const (
	dqn      = policies.DQN
	adaptive = policies.AdaptivePrice
	fixed    = policies.BestFixed
)

// missWeight is what a response above the target adds to a user's cost, in targets. A
// p95 within the target is at most 5% of misses, so misses should outweigh the mean
// response. A weight needs deciding on arrival, so a scenario at the head gets none.
const missWeight = 10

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
	z.result.Unfinished = true
	z.keep()
	if err := z.search(ctx); err != nil {
		c.Notef("the search is unfinished; what it has found is in %s", in(z.draft.Folder, run.SizingJSON))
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

func newSizer(ctx context.Context, s settings.Settings, o Options, c *console.Console) (_ *sizer, err error) {
	if s.Holdout > 0 {
		return nil, errors.New("a pool is sized for the whole library, so holdout must be 0")
	}
	s.Env, err = withOnePool(s.Env)
	if err != nil {
		return nil, err
	}
	byLoad, first := s.Env.Arrivals.Load != env.Range{}, s
	if !byLoad { // the given pool then means nothing, and must cause no warning
		first.Env.Pool.Cores, first.Env.Pool.Bandwidth = largestPool, largestPool
	}
	given, err := run.Prepare(ctx, first, c)
	if err != nil {
		return nil, err
	}
	given.DescribeTraceFile()
	// These settings have numbers for load and auto, which so stay as the pool moves.
	e := given.Settings.Env
	if e.Arrivals.Rate.Low != e.Arrivals.Rate.High {
		return nil, errors.New("a pool is sized for one rate, not a range; give its upper end")
	}
	z := &sizer{Options: o, console: c, base: given, setups: map[Pool]*run.Setup{}}
	z.result = &Result{
		Target: o.Target, Rate: e.Arrivals.Rate.Mean(), LinkSpeed: e.Platform.LinkSpeed,
		CorePrice: e.Pool.CorePrice, BandwidthPrice: e.Pool.BandwidthPrice, Saving: results.Number(math.NaN()), Trials: []Trial{},
	}
	r := z.result
	if byLoad {
		c.Notef("the rate stays at %s, which is load %g of the pool of %s; --rate sets another",
			display.Figure(r.Rate), s.Env.Arrivals.Load.Mean(), Pool{e.Pool.Cores, e.Pool.Bandwidth})
	}
	if r.CorePrice == 0 && r.BandwidthPrice == 0 {
		r.CorePrice, r.BandwidthPrice, r.PricesAssumed = 1, 1, true
	}

	// The given pool may have lowered the largest grant, which a larger pool need not.
	wide := warmedUp(given.Settings)
	wide.Env.Pool = s.Env.Pool
	wide.Env.Pool.Cores, wide.Env.Pool.Bandwidth = s.Env.Pool.MaxCores, s.Env.Pool.MaxBandwidth
	if e.OnArrival() && !given.Scenario.HasDeadlines() {
		r.MissWeight = missWeight * o.Target
		wide.Env.Objective.Deadline, wide.Env.Objective.MissWeight = o.Target, r.MissWeight
	}
	// Silent, as most pools that are tried are too small and each would say so.
	if z.base, err = run.Prepare(ctx, wide, console.New(io.Discard)); err != nil {
		return nil, err
	}
	sc := z.base.Scenario
	if r.Trace = sc.Trace() != nil; r.Trace && sc.Windows() < 2 {
		return nil, fmt.Errorf("the later part of the trace has %d arrivals, too few for two episodes and so for an interval; lower episode.users",
			len(sc.Trace().Times)-sc.Trace().Split)
	}
	if r.Trace {
		whole, _, later := sc.Trace().Rates()
		r.LaterRate = r.Rate * later / whole
	}
	z.ample, r.Floor = amplePool(sc), floor(sc)
	z.prices = newPrices(r.CorePrice, r.BandwidthPrice, z.ample)
	return z, nil
}

// withOnePool moves the size of a listed site to pool, which is what the search varies.
func withOnePool(s env.Settings) (env.Settings, error) {
	if n := len(s.Sites); n > 1 {
		return s, fmt.Errorf("size finds the pool of one site, but sites lists %d; compare sizes of several with allot sweep", n)
	} else if n == 1 {
		site := s.Sites[0]
		s.Pool.Cores, s.Pool.Bandwidth = cmp.Or(site.Cores, s.Pool.Cores), cmp.Or(site.Bandwidth, s.Pool.Bandwidth)
		site.Cores, site.Bandwidth = 0, 0
		s.Sites = []env.Site{site}
	}
	return s, nil
}

// warmedUp gives the episodes to tune and train on. A rule that is fitted to short
// episodes from an empty pool learns to spend more than the pool has.
func warmedUp(s settings.Settings) settings.Settings {
	e := &s.Env.Episode
	switch {
	case e.Warmup > 0:
	case s.Env.Arrivals.Process == "trace": // which has few arrivals to spare
		e.Warmup = e.Users / warmupShare
	default:
		e.Warmup, e.Users = e.Users, 2*e.Users
		s.Agent.Train.ValidationEpisodes = (s.Agent.Train.ValidationEpisodes + 2) / 3 // as many users as before
	}
	return s
}

// setup is the scenario on another pool.
func (z *sizer) setup(ctx context.Context, p Pool) (_ *run.Setup, err error) {
	if z.setups[p] == nil {
		s := z.base.Settings
		pool := &s.Env.Pool
		pool.Cores, pool.Bandwidth = p.Cores, p.Bandwidth
		pool.MaxCores, pool.MaxBandwidth = min(pool.MaxCores, p.Cores), min(pool.MaxBandwidth, p.Bandwidth)
		z.setups[p], err = z.base.With(ctx, s)
	}
	return z.setups[p], err
}

// mayDo is false for a pool that no policy can keep up on. If users may run locally,
// there is no such pool.
func (z *sizer) mayDo(ctx context.Context, p Pool) (bool, error) {
	if z.base.Settings.Env.Queue.Local {
		return true, nil
	}
	return z.carries(ctx, p, 1)
}

// carries reports whether the rate is below that share of the pool's capacity. It
// asks of a multiple of the pool, as capacity grows in proportion, and a pool below
// the largest grant would need tables of its own. For those it may so say yes in vain.
func (z *sizer) carries(ctx context.Context, p Pool, load float64) (bool, error) {
	s := z.base.Settings.Env
	k := max((s.Pool.MaxCores+p.Cores-1)/p.Cores, (s.Pool.MaxBandwidth+p.Bandwidth-1)/p.Bandwidth)
	s.Pool.Cores, s.Pool.Bandwidth = min(k*p.Cores, largestPool), min(k*p.Bandwidth, largestPool)
	sc, err := z.base.Scenario.With(ctx, s)
	if err != nil {
		return false, err
	}
	return z.result.Rate < load*sc.Capacity()/float64(k), nil
}
