package run

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/env"
)

// Trial has the mean costs of an agent and of the strongest tuned rule, on the same users.
type Trial struct {
	Rule                policies.Entry
	AgentCost, RuleCost float64
}

const (
	trialUsers   = 40_000  // keeps a trial to seconds
	longestTrial = 100_000 // users of one episode; only a vast pool needs more
	trialSeed    = 1       // training chooses its best weights on the seed 0
)

// Try scores an agent and the rule on validation users of the whole library, unless
// the cache has the scores.
func (su *Setup) Try(ctx context.Context, learner policies.Learner) (Trial, error) {
	sc := su.Whole
	checkpoint, err := learner.CheckpointFor(sc.Settings())
	if err != nil {
		return Trial{}, err
	}
	weights, err := checkpoint.Encode()
	if err != nil {
		return Trial{}, err
	}
	lineup := policies.Lineup{Agents: []policies.Learner{learner}, Baselines: []string{model.AdaptivePrice}}
	entries, err := lineup.Entries(ctx, sc, sc, su.Settings.Baseline)
	if err != nil {
		return Trial{}, err
	}
	sc, err = shortened(ctx, sc)
	if err != nil {
		return Trial{}, err
	}
	rule, episode := entries[1], sc.Settings().Episode
	users := env.Evaluation{Phase: env.Validation, Seed: trialSeed, Episodes: max(trialUsers/(episode.Warmup+episode.Users), 1)}
	key := fmt.Sprintln(sha256.Sum256(weights), rule.Tuned(), users.Seed, users.Episodes)
	costs, err := env.Cached(ctx, sc, "trials", key, func() (costs [2]float64, _ error) {
		for i, entry := range entries {
			score, err := entry.Evaluate(ctx, sc, users)
			if err != nil {
				return costs, err
			}
			costs[i] = score.Cost().Mean
		}
		return costs, nil
	})
	return Trial{rule, costs[0], costs[1]}, err
}

// shortened cuts episodes to longestTrial, of which the warm-up takes at most a third.
func shortened(ctx context.Context, sc *env.Scenario) (*env.Scenario, error) {
	s := sc.Settings()
	if s.Episode.Warmup+s.Episode.Users <= longestTrial {
		return sc, nil
	}
	s.Episode.Warmup = min(s.Episode.Warmup, longestTrial/3)
	s.Episode.Users = longestTrial - s.Episode.Warmup
	return sc.With(ctx, s)
}
