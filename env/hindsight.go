package env

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/allot-rl/allot/internal/hindsight"
	"github.com/allot-rl/allot/internal/parallel"
)

// HindsightBounds gives, for each episode that [Evaluate] plays, a mean cost that no
// policy with grants is below on those very users, even one that knows the future. So
// bounds[i] ≤ score[i].Cost, and [NewEstimate] gives their mean.
//
// It holds for policies that reserve one grant for each user, by this scenario's rules.
// Sharing cores task by task can do better. Nor need it hold for
// [Local] where queue.local is off, or for a policy that plays other settings, such as
// those of [Scenario.AtHead].
//
// It works on all cores, and the result does not depend on how many there are. It is
// kept in the scenario's cache. The evaluation's Visit is not called, and its phase
// must not be Training, where the policy decides how long an episode lasts.
func HindsightBounds(ctx context.Context, sc *Scenario, ev Evaluation) ([]float64, error) {
	switch {
	case sc.rules.tasks:
		return nil, errNoGrants
	case ev.Episodes < 1:
		return nil, fmt.Errorf("the number of episodes must be at least 1, not %d", ev.Episodes)
	case ev.Phase == Training:
		return nil, errors.New("training episodes have no hindsight bound, since a long queue ends them early")
	case ev.Phase == Testing && sc.trace != nil:
		ev.Episodes = min(ev.Episodes, sc.Windows())
	}
	key := fmt.Sprintln(hindsightVersion, ev.Phase, ev.Seed, ev.Episodes)
	return Cached(ctx, sc, "hindsight", key, func() ([]float64, error) {
		h, bounds := newHindsight(sc, ev), make([]float64, ev.Episodes)
		err := parallel.For(ctx, ev.Episodes, func(episode int) (err error) {
			bounds[episode], err = h.bound(ctx, episode)
			return err
		})
		if err != nil {
			return nil, err
		}
		return bounds, nil
	})
}

const (
	hindsightVersion = 4 // of the method, for the cache

	// With Poisson arrivals more steps add about 0.2%. A miss weight needs far higher prices.
	hindsightSteps, hindsightStepsForMisses = 20, 60
	// The steps are fewer where steps × all episodes' users × a user's options would pass
	// the budget, which takes about 15 s of one core.
	hindsightBudget = 500_000_000
	// An episode is bounded in parts of so many users ÷ (sites + 3), which limits the memory.
	hindsightPart = 1 << 20
	// Covers the 1e-9 within which a response is in time, and a grant is dominated.
	hindsightMargin = 1e-8
)

// hindsightTask turns the episodes of an evaluation into problems for the solver.
type hindsightTask struct {
	sc      *Scenario
	ev      Evaluation
	users   int // that count in an episode
	steps   int
	problem hindsight.Problem // without users
	options map[optionsKey][]hindsight.Option
}

// optionsKey names a user's options at a site. Those of the first include running locally.
type optionsKey struct {
	profile *Profile
	first   bool
}

func newHindsight(sc *Scenario, ev Evaluation) *hindsightTask {
	h := &hindsightTask{sc: sc, ev: ev, users: sc.length(ev.Phase) - sc.settings.Episode.Warmup, options: map[optionsKey][]hindsight.Option{}}
	h.problem = hindsight.Problem{MissWeight: sc.rules.missWeight, InOrder: !sc.rules.onArrival, CoreWeight: sc.mixIn(ev.Phase).theta}
	for site, price := range sc.SitePrices(sc.settings.Arrivals.Rate.Mean()) {
		at := sc.sites[site]
		h.problem.Pools = append(h.problem.Pools, hindsight.Pair{Cores: float64(at.Cores), Units: float64(at.Bandwidth)})
		h.problem.Prices = append(h.problem.Prices, hindsight.Pair{Cores: price.Core, Units: price.Unit})
	}
	var options, tables float64
	h.eachProfile(func(p *Profile, site int) {
		key := optionsKey{p, site == 0}
		if h.options[key] == nil {
			h.options[key] = sc.hindsightOptions(p, site)
		}
		options, tables = options+float64(len(h.options[key])), tables+1
	})
	steps, perStep := float64(hindsightSteps), float64(ev.Episodes)*float64(h.users)*float64(len(sc.sites))*options/tables
	if sc.rules.missWeight > 0 {
		steps = hindsightStepsForMisses
	}
	h.steps = int(min(steps, hindsightBudget/perStep))
	return h
}

// eachProfile visits every graph, as it is at every site for every kind of user.
func (h *hindsightTask) eachProfile(visit func(p *Profile, site int)) {
	for _, p := range h.sc.profiles {
		for site := range h.sc.sites {
			if p.atSites == nil {
				visit(p, site)
				continue
			}
			for _, variant := range p.atSites[site] {
				visit(variant, site)
			}
		}
	}
}

// hindsightOptions leaves out only grants that are dominated, or cut to another. It
// does not trust Useful, which in AtHead's scenario ignores the miss weight.
func (sc *Scenario) hindsightOptions(p *Profile, site int) (options []hindsight.Option) {
	pool, missesCost := sc.pool, sc.rules.missWeight > 0
	pool.Cores, pool.Bandwidth = sc.sites[site].Cores, sc.sites[site].Bandwidth
	for _, c := range useful(pool, p.Table, missesCost) {
		options = append(options, hindsight.Option{
			Grant: hindsight.Pair{Cores: float64(c.Cores), Units: float64(c.Bandwidth)},
			Cost:  c.Cost, Lead: c.LeadTime, Hold: c.HoldTime * (1 - hindsightMargin), Run: c.RunTime,
		})
	}
	if local := p.Table.Local; sc.rules.mayRunLocally(p) && site == 0 {
		options = append(options, hindsight.Option{Cost: local.Cost, Run: local.RunTime})
	}
	slices.SortStableFunc(options, func(a, b hindsight.Option) int { return cmp.Compare(a.Cost, b.Cost) })
	return options
}

// eachUser visits the users that count. Those of the warm-up, and those who come after
// the last, are left out: they can only take room from these.
func (h *hindsightTask) eachUser(ctx context.Context, episode int, visit func(*User) error) error {
	source, warmup := h.sc.NewSource(), h.sc.settings.Episode.Warmup
	for source.Reset(Seed{h.ev.Phase, h.ev.Seed, episode}); source.next.ID < warmup+h.users; source.advance() {
		if source.next.ID%4096 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if source.next.ID >= warmup {
			if err := visit(&source.next); err != nil {
				return err
			}
		}
	}
	return nil
}

func (h *hindsightTask) bound(ctx context.Context, episode int) (float64, error) {
	problem, sites := h.problem, len(h.sc.sites)
	sum, left := 0.0, h.users
	overflow := fmt.Errorf("the times of episode %d overflow; give work, data and the rate in units nearer to 1", episode)
	err := h.eachUser(ctx, episode, func(u *User) error {
		if math.IsInf(u.Arrival, 0) {
			return overflow
		}
		options := make([][]hindsight.Option, sites)
		for site := range options {
			options[site] = h.options[optionsKey{u.At(site), site == 0}]
		}
		problem.Users = append(problem.Users, hindsight.User{
			Arrival: u.Arrival, Noise: u.noise, Deadline: u.Profile.Deadline * (1 + hindsightMargin), Options: options,
		})
		left--
		if left > 0 && len(problem.Users) < hindsightPart/(sites+3) {
			return nil
		}
		part, err := problem.Bound(ctx, h.steps)
		sum, problem.Users = sum+part, problem.Users[:0]
		return err
	})
	if err == nil && (math.IsNaN(sum) || math.IsInf(sum, 0)) {
		err = overflow
	}
	return max(sum, 0) / float64(h.users) * (1 - hindsightMargin), err
}
