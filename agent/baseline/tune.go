package baseline

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/parallel"
)

// tunerVersion must change with anything that changes what tuning finds.
const tunerVersion = 6

// Episodes shorter than this make tuning cheap, not their number vast.
const shortEpisode = 250

// tuning names the first tuning episodes that hold about so many users.
func tuning(sc *env.Scenario, users int) env.Evaluation {
	return env.Evaluation{Phase: env.Tuning, Episodes: max(users/max(tuningLength(sc), shortEpisode), 1)}
}

// tuningLength is the number of users in a tuning episode.
func tuningLength(sc *env.Scenario) int { return sc.NewSource().Reset(env.Seed{Phase: env.Tuning}) }

// An objective gives a candidate's mean cost on some episodes. Several goroutines call it at once.
type objective[T any] func(ctx context.Context, candidate T, ev env.Evaluation) (float64, error)

// costOf is the objective of candidates that stand for policies.
func costOf[T any](sc *env.Scenario, policy func(T) env.Policy) objective[T] {
	return func(ctx context.Context, candidate T, ev env.Evaluation) (float64, error) {
		score, err := env.Evaluate(ctx, sc, policy(candidate), ev)
		sum := 0.0
		for _, m := range score {
			sum += m.Cost / float64(len(score))
		}
		return sum, err
	}
}

// unsure reports whether a policy's mean cost is known to no better than 1.5%.
func unsure(ctx context.Context, sc *env.Scenario, policy env.Policy, users int) (bool, error) {
	score, err := env.Evaluate(ctx, sc, policy, tuning(sc, users))
	if err != nil || sc.Settings().Episode.Users < shortEpisode {
		return false, err
	}
	mean := score.Cost()
	return mean.High > 1.015*mean.Mean, nil
}

// race keeps the best of the field, best first; of equals, the earlier.
func race[T any](ctx context.Context, cost objective[T], field []T, ev env.Evaluation, keep int) ([]T, error) {
	type entry struct {
		value T
		cost  float64
	}
	entries := make([]entry, len(field))
	err := parallel.For(ctx, len(field), func(i int) error {
		c, err := cost(ctx, field[i], ev)
		entries[i] = entry{field[i], c}
		return err
	})
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.cost, b.cost) })
	kept := make([]T, min(keep, len(field)))
	for i := range kept {
		kept[i] = entries[i].value
	}
	return kept, err
}

// cached keeps what tuning finds.
func cached[T any](ctx context.Context, sc *env.Scenario, name string, tune func() (T, error)) (T, error) {
	return env.Cached(ctx, sc, "baselines", fmt.Sprintln(name, tunerVersion), tune)
}

// makeFor makes a rule of either model for a scenario. One that is tuned is made on the
// scenario for tuning, and carried over.
func makeFor[P any](ctx context.Context, sc *env.Scenario, tuned bool, makeOn func(*env.Scenario) (P, error)) (policy P, err error) {
	on := sc
	if tuned {
		on, err = sc.ForTuning(ctx)
	}
	if err == nil {
		policy, err = makeOn(on)
	}
	if rule, ok := any(policy).(interface{ CarryTo(*env.Scenario) P }); ok && err == nil && on != sc {
		return rule.CarryTo(sc), nil
	}
	return policy, err
}
