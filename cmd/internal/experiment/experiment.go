// Package experiment asks questions of policies: how they score as the load or the
// weight of energy varies, what happens in one episode, and what an agent thinks in
// one situation. The answers are data, which commands print and package report draws.
package experiment

import (
	"context"
	"maps"
	"slices"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/env"
)

// Experiment is policies, a scenario and the users to score them on.
type Experiment struct {
	Setup     *run.Setup
	Sources   []run.Source    // the agents
	Baselines []string        // nil for the scenario's usual ones
	Saved     run.SavedScores // each is added where it is of the same users
	OfSweep   bool
	Scenario  string // what tells it from the others of its sweep
	results.Options
}

// WithStrongRivals is e with only the strong rivals, unless it names its baselines.
func (e Experiment) WithStrongRivals() Experiment {
	if e.Baselines == nil {
		e.Baselines = policies.Strong(e.Setup.Settings.Env)
	}
	return e
}

// Score describes the scenario, and compares the policies on it.
func (e Experiment) Score(ctx context.Context) (*results.Report, error) {
	if err := e.Check(e.Setup.Settings.Env.Episode); err != nil {
		return nil, err
	}
	e.Setup.Describe()
	report, err := e.Setup.Score(ctx, policies.Lineup{Agents: run.Agents(e.Sources...), Baselines: e.Baselines}, e.Options)
	if err != nil {
		return nil, err
	}
	report.OfSweep, report.Scenario = e.OfSweep, e.Scenario
	return report, e.addSaved(report)
}

// with is e with some settings changed.
func (e Experiment) with(ctx context.Context, change func(*env.Settings)) (_ Experiment, err error) {
	changed := e.Setup.Settings
	changed.Env.FollowPool()
	change(&changed.Env)
	e.Setup, err = e.Setup.With(ctx, changed)
	return e, err
}

func (e Experiment) scoreWith(ctx context.Context, change func(*env.Settings)) (*results.Report, error) {
	e, err := e.with(ctx, change)
	if err != nil {
		return nil, err
	}
	return e.Score(ctx)
}

func toLoad(load float64) func(*env.Settings) {
	return func(s *env.Settings) { s.Arrivals.Rate, s.Arrivals.Load = env.Range{}, env.Exactly(load) }
}

// AtLoads compares the policies at each load, or without any at the scenario's own. The
// baselines are tuned for each.
func (e Experiment) AtLoads(ctx context.Context, loads []float64) (reports []*results.Report, _ error) {
	if len(loads) == 0 {
		report, err := e.Score(ctx)
		return []*results.Report{report}, err
	}
	for i, load := range loads {
		if len(loads) > 1 {
			e.Setup.Console().Notef("load %g (%d of %d)", load, i+1, len(loads))
		}
		report, err := e.scoreWith(ctx, toLoad(load))
		if err != nil {
			return nil, err
		}
		reports = append(reports, report)
	}
	return reports, nil
}

// ScoreAll scores each experiment at each of the loads, or else at its own.
func ScoreAll(ctx context.Context, all []Experiment, loads []float64) (reports []*results.Report, _ error) {
	for i, e := range all {
		if len(all) > 1 {
			e.Setup.Console().Notef("%s (%d of %d)", e.Scenario, i+1, len(all))
		}
		scored, err := e.AtLoads(ctx, loads)
		if err != nil {
			return nil, err
		}
		reports = append(reports, scored...)
	}
	return reports, nil
}

// EnergyKey is the setting that AtEnergyWeights varies.
const EnergyKey = "objective.energy_weight"

// AtEnergyWeights scores every agent at each weight, at one rate. Without weights,
// runs that were trained at different ones are scored each at its own.
func (e Experiment) AtEnergyWeights(ctx context.Context, weights []float64) (reports []*results.Report, _ error) {
	trainedAt := map[float64][]run.Source{}
	for _, source := range e.Sources {
		weight := source.Settings.Env.Objective.EnergyWeight
		trainedAt[weight] = append(trainedAt[weight], source)
	}
	own, c := len(weights) == 0 && len(trainedAt) > 1, e.Setup.Console()
	if own {
		weights = slices.Collect(maps.Keys(trainedAt))
	} else if len(weights) == 0 {
		weights = []float64{0, 0.25, 1}
	}
	weights = slices.Compact(slices.Sorted(slices.Values(weights)))
	if !own && len(e.Sources) > 0 {
		c.Notef("agents are not trained again for each weight; a sweep over %s does that", EnergyKey)
	}
	for i, weight := range weights {
		c.Notef("energy weight %g (%d of %d)", weight, i+1, len(weights))
		if own {
			e.Sources = trainedAt[weight]
		}
		report, err := e.scoreWith(ctx, func(s *env.Settings) { s.Objective.EnergyWeight = weight })
		if err != nil {
			return nil, err
		}
		if own {
			report = results.Pooled(report)
		}
		reports = append(reports, report)
	}
	return reports, nil
}

// Agent is the policy of the first source.
func (e Experiment) Agent() (*agent.Policy, error) {
	return e.Sources[0].Learner().Network(e.Setup.Scenario)
}
