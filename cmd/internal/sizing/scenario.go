package sizing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs/plan"
)

// missWeight is what a response above the target adds to a user's cost, in targets. A
// p95 within the target is at most 5% of misses, so misses should outweigh the mean
// response.
const missWeight = 10

// leastLater is the fewest arrivals of a trace that can confirm a pool. Fewer are too
// likely, by 0.95^n > 5%, to have none above the 95th percentile.
const leastLater = 60

func newSizer(ctx context.Context, s settings.Settings, o Options, c *console.Console) (_ *sizer, err error) {
	if s.Holdout > 0 {
		return nil, errors.New("a pool is sized for the whole library, so holdout must be 0")
	}
	s.Env, err = withOnePool(s.Env)
	if err != nil {
		return nil, err
	}
	given, err := traffic(ctx, s, c)
	if err != nil {
		return nil, err
	}
	s.Env = given.Lend(s.Env)
	z := &sizer{Options: o, console: c, setups: map[Pool]*run.Setup{}, result: newResult(given, o.Target)}
	r, e := z.result, &s.Env
	if model.Of(*e).WeighsMisses() && !given.HasDeadlines() {
		r.MissWeight = missWeight * o.Target
		e.Objective.Deadline, e.Objective.MissWeight = o.Target, r.MissWeight
	}
	if r.CoresOnly() {
		e.Pool.MaxBandwidth = 1
	}
	e.Pool.Cores, e.Pool.Bandwidth = e.Pool.MaxCores, e.Pool.MaxBandwidth
	// Silent, as most pools that are tried are too small and each would say so.
	z.base, err = run.Prepare(ctx, s, console.New(io.Discard))
	if err != nil {
		return nil, err
	}
	z.ample, r.Floor = amplePool(z.base.Scenario), floor(z.base.Scenario)
	if r.CoresOnly() {
		z.ample.Bandwidth = 0
	}
	z.prices = newPrices(r.CorePrice, r.BandwidthPrice, z.ample)
	return z, nil
}

// traffic is the scenario whose rate, link and deadlines every pool shares.
func traffic(ctx context.Context, s settings.Settings, c *console.Console) (*env.Scenario, error) {
	load, pool := s.Env.Arrivals.Load, &s.Env.Pool
	if load == (env.Range{}) { // the given pool then means nothing, and must cause no warning
		pool.Cores, pool.Bandwidth = largestPool, largestPool
	}
	given, err := run.Prepare(ctx, s, c)
	if err != nil {
		return nil, err
	}
	given.DescribeTraceFile()
	rate, trace := given.Settings.Env.Arrivals.Rate, given.Scenario.Trace()
	switch {
	case rate.Low != rate.High:
		return nil, errors.New("a pool is sized for one rate, not a range; give its upper end")
	case trace.IsBatch():
		return nil, errors.New("all arrivals of the trace are at one instant, so it has no rate to size a pool for; allot eval scores it on a given pool")
	case trace != nil && len(trace.Times)-trace.Split < leastLater:
		return nil, fmt.Errorf("the later part of the trace has %d arrivals, but it takes %d to confirm a 95th percentile; lower arrivals.train_share, or give a longer trace",
			len(trace.Times)-trace.Split, leastLater)
	case load != env.Range{}:
		c.Notef("the rate stays at %s, which is load %g of the scenario's own pool; --rate sets another", display.Figure(rate.Mean()), load.Mean())
	}
	return given.Scenario, nil
}

func newResult(sc *env.Scenario, target float64) *Result {
	s := sc.Settings()
	r := &Result{
		Target: target, Rate: s.Arrivals.Rate.Mean(), LinkSpeed: s.Platform.LinkSpeed, Trace: sc.Trace() != nil,
		CorePrice: s.Pool.CorePrice, BandwidthPrice: s.Pool.BandwidthPrice, Saving: results.Number(math.NaN()), Trials: []Trial{},
	}
	if r.CorePrice == 0 && (r.BandwidthPrice == 0 || r.CoresOnly()) {
		r.CorePrice, r.BandwidthPrice, r.PricesAssumed = 1, 1, true
	}
	if r.CoresOnly() {
		r.BandwidthPrice = 0
	}
	if r.Trace {
		whole, _, later := sc.Trace().Rates()
		r.LaterRate = r.Rate * later / whole
	}
	return r
}

// CoresOnly is true on an unlimited link, where a pool needs no units.
func (r *Result) CoresOnly() bool { return r.LinkSpeed == plan.Unlimited }

// withOnePool moves the size of a listed site to pool, which is what the search varies.
func withOnePool(s env.Settings) (env.Settings, error) {
	if n := len(s.SiteNames()); n > 1 {
		return s, fmt.Errorf("size finds the pool of one site, but sites lists %d; compare sizes of several with allot sweep", n)
	} else if s.Sites != nil {
		site := s.Sites[0]
		s.Pool.Cores, s.Pool.Bandwidth = cmp.Or(site.Cores, s.Pool.Cores), cmp.Or(site.Bandwidth, s.Pool.Bandwidth)
		site.Cores, site.Bandwidth = 0, 0
		s.Sites = []env.Site{site}
	}
	return s, nil
}

// settingsOn are the base's settings on another pool.
func (z *sizer) settingsOn(p Pool) settings.Settings {
	s := z.base.Settings
	s.Env.FollowPool()
	pool := &s.Env.Pool
	pool.Cores, pool.Bandwidth = p.Cores, cmp.Or(p.Bandwidth, p.Cores)
	pool.MaxCores, pool.MaxBandwidth = min(pool.MaxCores, pool.Cores), min(pool.MaxBandwidth, pool.Bandwidth)
	return s
}

// setup is the scenario to tune, train and measure on for a pool.
func (z *sizer) setup(ctx context.Context, p Pool) (*run.Setup, error) {
	if z.setups[p] != nil {
		return z.setups[p], nil
	}
	cold, err := z.base.With(ctx, z.settingsOn(p))
	if err != nil {
		return nil, err
	}
	z.setups[p], err = cold.With(ctx, warmedUp(cold))
	return z.setups[p], err
}

// warmedUp gives episodes a warm-up if they have none. A rule that is fitted to short
// episodes from an empty pool learns to spend more than the pool has.
func warmedUp(cold *run.Setup) settings.Settings {
	s := cold.Settings
	switch e, trace := &s.Env.Episode, cold.Scenario.Trace(); {
	case e.Warmup > 0:
	case trace != nil: // which has few arrivals to spare
		e.Warmup = min(e.Users, len(trace.Times)-trace.Split) / warmupShare
	default:
		e.Warmup, e.Users = e.Users, 2*e.Users
		s.Agent.Train.ValidationEpisodes = (s.Agent.Train.ValidationEpisodes + 2) / 3 // as many users as before
	}
	return s
}

// mayDo is false for a pool that no policy can keep up on, even with every user on its
// device who may be.
func (z *sizer) mayDo(ctx context.Context, p Pool) (bool, error) {
	highest, err := z.limit(ctx, p, (*env.Scenario).HighestRate)
	return z.result.Rate < highest, err
}

// limit is a rate that grows in proportion to the pool. It asks of a multiple of the
// pool, as one below the largest grant would need tables of its own. For those it may
// so be too high.
func (z *sizer) limit(ctx context.Context, p Pool, rate func(*env.Scenario) float64) (float64, error) {
	largest := z.base.Settings.Env.Pool
	k := (largest.MaxCores + p.Cores - 1) / p.Cores
	if p.Bandwidth > 0 {
		k = max(k, (largest.MaxBandwidth+p.Bandwidth-1)/p.Bandwidth)
	}
	sc, err := z.base.Scenario.With(ctx, z.settingsOn(Pool{min(k*p.Cores, largestPool), min(k*p.Bandwidth, largestPool)}).Env)
	if err != nil {
		return 0, err
	}
	return rate(sc) / float64(k), nil
}
