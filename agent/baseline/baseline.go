// Package baseline holds the rules that an agent is measured against, from a
// fixed grant to prices that follow the queue. Those that have numbers to tune
// are tuned on the scenario's tuning episodes alone.
package baseline

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs/plan"
	"github.com/allot-rl/allot/internal/nearest"
)

const (
	fixedPrefix = "fixed:"
	sitePrefix  = "site:"
)

// Settings describe the baselines. The tags name and explain each field in settings files.
type Settings struct {
	ThresholdFactor float64 `yaml:"threshold_factor" doc:"share of the grant past which a graph gains nothing, for the threshold policies"`
}

// DefaultSettings are those of the default preset.
func DefaultSettings() Settings { return Settings{ThresholdFactor: 0.3} }

// New returns the baseline of that name, tuned on the scenario where it has
// something to tune. What tuning finds is kept in the scenario's cache folder.
func New(ctx context.Context, name string, sc *env.Scenario, s Settings) (env.Policy, error) {
	if err := Check(name, sc.Settings()); err != nil {
		return nil, err
	}
	if r, ok := ruleOf(name); ok {
		return makeFor(ctx, sc, r.Tuned, func(on *env.Scenario) (env.Policy, error) { return r.make(ctx, on, s) })
	}
	if site, err := siteOf(name, sc.Settings()); err == nil && strings.HasPrefix(name, sitePrefix) {
		return makeFor(ctx, sc, true, func(on *env.Scenario) (env.Policy, error) {
			return bestGrant(ctx, on, name, func(f Fixed) env.Policy { return placed{f, site} })
		})
	}
	return parseFixed(name)
}

// Check returns the error that New would give for a wrong name, at once.
func Check(name string, s env.Settings) error {
	if s.Model() == "tasks" {
		return fmt.Errorf("the policy %s is to give grants, but the scenario is of the task model, which has none", name)
	}
	if strings.HasPrefix(name, sitePrefix) {
		_, err := siteOf(name, s)
		return err
	}
	unitsMatter := s.Platform.LinkSpeed != plan.Unlimited && s.Pool.MaxBandwidth > 1
	if strings.HasPrefix(name, fixedPrefix) && !strings.Contains(name, ",") && unitsMatter {
		return wrongFixed(name)
	}
	if _, ok := ruleOf(name); ok {
		return nil
	}
	if name != local && slices.ContainsFunc(TaskRules(), func(r TaskRule) bool { return r.Name == name }) {
		return CheckForTasks(name, s) // which says that it needs the other model
	}
	if !strings.HasPrefix(name, "fixed") {
		all := names(func(Rule) bool { return true })
		return fmt.Errorf("there is no policy %q%s; there are fixed:C,B, site:NAME, %s", name, nearest.Hint(name, all), strings.Join(all, ", "))
	}
	f, err := parseFixed(name)
	if pool := s.Pool; err == nil && !pool.Allows(env.Grant(f)) {
		return fmt.Errorf("the policy %s is off the grid: a grant has 1 to %d cores and 1 to %d units", name, pool.MaxCores, pool.MaxBandwidth)
	}
	return err
}

// Fixed gives every user the same grant.
type Fixed env.Grant

// Decide gives the grant where it costs least.
func (f Fixed) Decide(s *env.State) env.Option { return s.Place(env.Grant(f)) }

// String is the policy's name.
func (f Fixed) String() string { return fmt.Sprintf("fixed:%d,%d", f.Cores, f.Bandwidth) }

// parseFixed takes cores alone for that many cores and one unit.
func parseFixed(name string) (Fixed, error) {
	first, second, both := strings.Cut(strings.TrimPrefix(name, fixedPrefix), ",")
	if !both {
		second = "1"
	}
	cores, err1 := strconv.Atoi(strings.TrimSpace(first))
	bandwidth, err2 := strconv.Atoi(strings.TrimSpace(second))
	if err1 != nil || err2 != nil {
		return Fixed{}, wrongFixed(name)
	}
	return Fixed{cores, bandwidth}, nil
}

func wrongFixed(name string) error {
	return fmt.Errorf("the policy %q should give cores and units of bandwidth, as in fixed:2,3; cores alone do on an unlimited link", name)
}

// bestGrant races a policy's grants, on more episodes as fewer are left: successive
// halving (Karnin et al. 2013).
func bestGrant(ctx context.Context, sc *env.Scenario, name string, policy func(Fixed) env.Policy) (env.Policy, error) {
	best, err := cached(ctx, sc, name, func() (Fixed, error) {
		pool := sc.Pool()
		field := make([]Fixed, pool.Actions())
		for action := range field {
			field[action] = Fixed(pool.Grant(action))
		}
		var err error
		for _, round := range [...]struct{ users, keep int }{{4000, 16}, {30_000, 4}, {300_000, 1}} {
			field, err = race(ctx, costOf(sc, policy), field, tuning(sc, round.users), round.keep)
			if err != nil {
				return Fixed{}, err
			}
		}
		return field[0], nil
	})
	return policy(best), err
}

// random draws evenly from all options: every grant at every site, and running locally.
type random struct {
	sc  *env.Scenario
	rng *rand.Rand
}

func (r *random) Fork(seed env.Seed) env.Policy { return &random{r.sc, seed.Rand()} }

func (r *random) Decide(s *env.State) env.Option {
	options := s.Sites() * r.sc.Pool().Actions()
	if s.MayRunLocally() {
		options++
	}
	return r.sc.Option(r.rng.IntN(options))
}

// same compares times, of which those within a relative 1e-9 are equal.
func same(a, b float64) bool { return math.Abs(a-b) <= 1e-9*max(a, b) }
