package gym

import (
	"cmp"
	"context"
	"fmt"

	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/env"
)

// Comparison says what to score, and on which users.
type Comparison struct {
	Policies  []Recording
	Runs      []string // run folders and checkpoints
	Baselines []string // nil for the scenario's usual ones
	Seed      uint64
	Episodes  int
	KeepUsers bool
}

// Recording is what a policy did in the testing episodes, by episode and decision.
type Recording struct {
	Name             string
	Actions, HeldOut [][]int
}

// Rehearsal says what each policy of a comparison has to play.
type Rehearsal struct {
	Episodes int  `json:"episodes"`
	HeldOut  bool `json:"held_out"`
}

// Rehearse finds the faults of a comparison before its policies are played.
func (sc *Scenario) Rehearse(c Comparison) (Rehearsal, error) {
	if windows := sc.setup.Scenario.Windows(); windows > 0 {
		c.Episodes = min(c.Episodes, windows)
	}
	lineup, err := sc.lineup(c)
	if err == nil && c.KeepUsers {
		err = sc.checkKeptUsers(lineup, c.Episodes)
	}
	return Rehearsal{c.Episodes, sc.setup.HeldOut != nil}, err
}

// Validation is a policy's means on the episodes that allot train validates on.
type Validation struct {
	Response float64 `json:"mean_response"`
	Wait     float64 `json:"mean_wait"`
	Cost     float64 `json:"mean_cost"`
}

// Validate replays a recording of those episodes.
func (sc *Scenario) Validate(ctx context.Context, r Recording) (Validation, error) {
	episodes := sc.setup.Settings.Agent.Train.Validation()
	score, err := model.Evaluate(ctx, sc.setup.Scenario, sc.newGame().replay(replay{Recording: r}), episodes)
	if err != nil {
		return Validation{}, err
	}
	return Validation{score.Response().Mean, score.Estimate(func(m env.Means) float64 { return m.Wait }).Mean, score.Cost().Mean}, nil
}

// Score replays the recordings beside the runs and the baselines. The users
// depend on the seed alone, so a replay meets those that its policy met.
func (sc *Scenario) Score(ctx context.Context, c Comparison) (*Scored, error) {
	lineup, err := sc.lineup(c)
	if err != nil {
		return nil, err
	}
	s := &Scored{Users: Arrays{outcomeColumns, map[string]records{}}, setup: sc.setup, recordings: len(c.Policies)}
	options := results.Options{Seed: c.Seed, Episodes: c.Episodes}
	if c.KeepUsers {
		options.Visit = s.Users.addUsers
	}
	s.report, err = sc.setup.Score(ctx, lineup, options)
	return s, err
}

func (sc *Scenario) lineup(c Comparison) (policies.Lineup, error) {
	lineup := policies.Lineup{Baselines: c.Baselines}
	if c.Episodes < 1 {
		return lineup, fmt.Errorf("episodes must be at least 1, not %d", c.Episodes)
	}
	var heldOut []float64
	if sc.setup.HeldOut != nil {
		heldOut = sc.setup.HeldOut.Weights()
	}
	for _, r := range c.Policies {
		lineup.Agents = append(lineup.Agents, policies.Learner{Name: r.Name, Policy: sc.newGame().replay(replay{Recording: r, heldOut: heldOut})})
	}
	sources, err := run.Sources(c.Runs)
	lineup.Agents = append(lineup.Agents, run.Agents(sources...)...)
	return lineup, cmp.Or(results.Options{Episodes: c.Episodes}.Check(sc.setup.Settings.Env.Episode), err, lineup.Check(sc.setup.Scenario))
}

// replay gives the actions of a recording to a model's policy.
type replay struct {
	Recording
	heldOut            []float64 // above 0 for a held-out graph; nil if there are none
	episode, decisions int
}

func (r *replay) of(seed env.Seed) replay {
	return replay{Recording: r.Recording, heldOut: r.heldOut, episode: seed.Episode}
}

// next tells the two parts of a report apart by the user's graph, as they share none.
func (r *replay) next(u env.User) (action int) {
	actions := r.Actions
	if r.heldOut != nil && r.heldOut[u.Profile.Index] > 0 {
		actions = r.HeldOut
	}
	r.decisions++
	return actions[r.episode][r.decisions-1]
}
