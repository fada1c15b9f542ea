// Package baseline holds the rules that an agent is measured against, from a
// fixed grant to prices that follow the queue. Those that have numbers to tune
// are tuned on the scenario's tuning episodes alone.
package baseline

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/nearest"
)

// Names lists the baselines that [New] knows, weakest first, besides fixed:C,B.
func Names() []string {
	return []string{"random", "threshold-classic", "threshold", "best-fixed", "static-price", "adaptive-price"}
}

// Settings describe the baselines. The tags name and explain each field in settings files.
type Settings struct {
	ThresholdFactor float64 `yaml:"threshold_factor" doc:"share of the grant past which a graph gains nothing, for the threshold policies"`
}

// DefaultSettings are those of the default preset.
func DefaultSettings() Settings { return Settings{ThresholdFactor: 0.3} }

// New returns the baseline of that name, tuned on the scenario where it has
// something to tune. What tuning finds is kept in the scenario's cache folder.
func New(ctx context.Context, name string, sc *env.Scenario, s Settings) (env.Policy, error) {
	pool := sc.Settings().Pool
	if err := CheckName(name, pool); err != nil {
		return nil, err
	}
	switch name {
	case "random":
		return &random{pool, env.Seed{}.Rand()}, nil
	case "threshold", "threshold-classic":
		return threshold{s.ThresholdFactor, name == "threshold-classic"}.on(sc), nil
	case "best-fixed":
		return bestFixed(ctx, sc)
	case "static-price":
		return tuneStatic(ctx, sc)
	case "adaptive-price":
		return tuneAdaptive(ctx, sc)
	}
	return parseFixed(name)
}

// CheckName returns the error that New would give for a wrong name, at once.
func CheckName(name string, pool env.Pool) error {
	for _, known := range Names() {
		if name == known {
			return nil
		}
	}
	if !strings.HasPrefix(name, "fixed") {
		return fmt.Errorf("there is no policy %q%s; there are fixed:C,B, %s", name, nearest.Hint(name, Names()), strings.Join(Names(), ", "))
	}
	f, err := parseFixed(name)
	if err == nil && !pool.Allows(env.Grant(f)) {
		return fmt.Errorf("the policy %s is off the grid: a grant has 1 to %d cores and 1 to %d units", name, pool.MaxCores, pool.MaxBandwidth)
	}
	return err
}

// Fixed gives every user the same grant.
type Fixed env.Grant

// Choose returns the grant.
func (f Fixed) Choose(*env.State) env.Grant { return env.Grant(f) }

// String is the policy's name.
func (f Fixed) String() string { return fmt.Sprintf("fixed:%d,%d", f.Cores, f.Bandwidth) }

func parseFixed(name string) (Fixed, error) {
	first, second, _ := strings.Cut(strings.TrimPrefix(name, "fixed:"), ",")
	cores, err1 := strconv.Atoi(strings.TrimSpace(first))
	bandwidth, err2 := strconv.Atoi(strings.TrimSpace(second))
	if err1 != nil || err2 != nil {
		return Fixed{}, fmt.Errorf("the policy %q should give cores and units of bandwidth, as in fixed:2,3", name)
	}
	return Fixed{cores, bandwidth}, nil
}

// bestFixed races all grants, on more episodes as fewer are left.
func bestFixed(ctx context.Context, sc *env.Scenario) (Fixed, error) {
	return cached(ctx, sc, "best-fixed", func() (Fixed, error) {
		pool := sc.Settings().Pool
		field := make([]Fixed, pool.Actions())
		for action := range field {
			field[action] = Fixed(pool.Grant(action))
		}
		var err error
		for _, round := range [...]struct{ users, keep int }{{4000, 16}, {30_000, 4}, {300_000, 1}} {
			if field, err = race(ctx, sc, field, round.users, round.keep, func(f Fixed) env.Policy { return f }); err != nil {
				return Fixed{}, err
			}
		}
		return field[0], nil
	})
}

// random draws from all grants.
type random struct {
	pool env.Pool
	rng  *rand.Rand
}

func (r *random) Fork(seed env.Seed) env.Policy { return &random{r.pool, seed.Rand()} }
func (r *random) Choose(*env.State) env.Grant   { return r.pool.Grant(r.rng.IntN(r.pool.Actions())) }

// same compares times, of which those within a relative 1e-9 are equal.
func same(a, b float64) bool { return math.Abs(a-b) <= 1e-9*max(a, b) }
