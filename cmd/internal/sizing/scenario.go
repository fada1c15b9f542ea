package sizing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"strings"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/cmd/internal/policies"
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
	z := &sizer{Options: o, console: c, setups: map[Pool]*run.Setup{}}
	if err := cmp.Or(s.Validate(), checkPolicy(o.Policy, s.Env)); err != nil {
		return nil, err
	}
	z.site, err = chooseSite(&s.Env, o.Site)
	if err != nil {
		return nil, err
	}
	given, err := traffic(ctx, s, c)
	if err != nil {
		return nil, err
	}
	s.Env = given.Lend(s.Env)
	scout := model.Of(s.Env).Facts().Scout
	name, rule := scout, scout
	switch noAgent := agent.Trainable(given); {
	case o.Policy != "" && o.Policy != dqn:
		name = o.Policy
		rule, err = ownSettings(name, &s)
	case noAgent != nil && o.Policy == dqn:
		err = noAgent
	case noAgent != nil:
		name = policies.Default(given)[0]
		rule = name
		c.Notef("no task has a choice of place, so no agent is trained and the pool is sized for %s, the strongest usual rule", name)
	default:
		z.Policy = dqn
	}
	if err != nil {
		return nil, err
	}
	z.rule = z.baseline(name, rule)
	return z, z.prepare(ctx, s)
}

func checkPolicy(name string, s env.Settings) error {
	switch plain, _, _ := strings.Cut(name, "@"); {
	case name == "" || name == dqn:
		return nil
	case plain == model.Local:
		return errors.New("the policy local uses no pool, so there is none to size; allot eval scores it")
	}
	return policies.Check(name, s)
}

// ownSettings gives s those of a baseline's name, and returns the name without them.
func ownSettings(name string, s *settings.Settings) (plain string, err error) {
	before := s.Env
	plain, err = policies.Change(name, s)
	if after := s.Env; after.Pool.Cores != before.Pool.Cores || after.Pool.Bandwidth != before.Pool.Bandwidth || !reflect.DeepEqual(after.Sites, before.Sites) {
		return "", fmt.Errorf("%s: the search sets the size of the pool, so a policy can have no pool or sites of its own", name)
	}
	return plain, err
}

// prepare makes the scenario from which those of all pools follow.
func (z *sizer) prepare(ctx context.Context, s settings.Settings) (err error) {
	e, m := &s.Env, model.Of(s.Env)
	if e.Platform.LinkSpeed == plan.Unlimited {
		e.Pool.MaxBandwidth = 1
	}
	e.Pool.Cores, e.Pool.Bandwidth = e.Pool.MaxCores, e.Pool.MaxBandwidth
	// Silent, as most pools that are tried are too small and each would say so.
	z.base, err = run.Prepare(ctx, s, console.New(io.Discard))
	if err != nil {
		return err
	}
	z.needs, err = m.Needs(ctx, z.base.Scenario)
	if err != nil {
		return err
	}
	r := z.newResult()
	z.result, z.ample = r, amplePool(r, z.needs)
	z.prices = newPrices(r.CorePrice, r.BandwidthPrice, z.ample)
	// Only a tuned rule with something to choose can do anything about a deadline.
	if m.Facts().WeighsMisses && z.needs.Choice && policies.Tuned(z.rule.rule) && !z.base.Scenario.HasDeadlines() {
		r.MissWeight = missWeight * z.Target
		e.Objective.Deadline = z.Target
		if err := s.Assign(fmt.Sprint("objective.miss_weight=", r.MissWeight)); err != nil { // the defaults of learning follow it
			return err
		}
		z.base, err = z.base.With(ctx, s)
	}
	return err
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
	case trace != nil && trace.Split == 0:
		return nil, errors.New("pools are chosen on the earlier part of a trace and confirmed on the rest, so arrivals.train_share must be above 0")
	case trace != nil && len(trace.Times)-trace.Split < leastLater:
		return nil, fmt.Errorf("the later part of the trace has %d arrivals, but it takes %d to confirm a 95th percentile; lower arrivals.train_share, or give a longer trace",
			len(trace.Times)-trace.Split, leastLater)
	case load != env.Range{}:
		c.Notef("the rate stays at %s, which is load %g of the scenario's own pool; --rate sets another", display.Figure(rate.Mean()), load.Mean())
	}
	return given.Scenario, nil
}

func (z *sizer) newResult() *Result {
	sc, s := z.base.Scenario, z.base.Settings.Env
	r := &Result{
		Policy: z.rule.name, Floor: z.needs.Floor, Copies: z.site.copies, needs: z.needs, scout: z.rule.name, fixed: z.base.Model().Facts().Fixed,
		Target: z.Target, Rate: s.Arrivals.Rate.Mean(), LinkSpeed: s.Platform.LinkSpeed, Trace: sc.Trace() != nil,
		CorePrice: s.Pool.CorePrice, BandwidthPrice: s.Pool.BandwidthPrice, Saving: results.Number(math.NaN()), Trials: []Trial{},
	}
	if z.Policy == dqn {
		r.Policy = dqn
	}
	if z.site.others || z.site.copies > 1 {
		r.Site = z.site.name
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

// settingsOn are the base's settings on another pool.
func (z *sizer) settingsOn(p Pool) settings.Settings {
	s := z.base.Settings
	z.site.resize(&s.Env, p)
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
// device who may be, and for one that lacks the grant or the site that the rule names.
func (z *sizer) mayDo(ctx context.Context, p Pool) (bool, error) {
	highest, err := z.limit(ctx, p, (*env.Scenario).HighestRate)
	return z.result.Rate < highest && z.fits(p), err
}

func (z *sizer) fits(p Pool) bool {
	_, s, err := env.LoadLibrary(z.settingsOn(p).Env, env.Options{Library: z.base.Scenario.Library()})
	return err == nil && policies.Check(z.rule.rule, s) == nil
}

// limit is a rate that a pool sets. Where that grows in proportion to the pool, it asks of a
// multiple, as one below the largest grant would need tables of its own. For those it may
// so be too high.
func (z *sizer) limit(ctx context.Context, p Pool, rate func(*env.Scenario) float64) (float64, error) {
	k, whole := 1, z.needs.Whole
	if !z.site.others {
		k = max(k, (whole.Cores+p.Cores-1)/p.Cores)
	}
	if !z.site.others && p.Bandwidth > 0 {
		k = max(k, (whole.Bandwidth+p.Bandwidth-1)/p.Bandwidth)
	}
	sc, err := z.base.Scenario.With(ctx, z.settingsOn(Pool{min(k*p.Cores, largestPool), min(k*p.Bandwidth, largestPool)}).Env)
	if err != nil {
		return 0, err
	}
	return rate(sc) / float64(k), nil
}
