// Package model is all that the application knows of how users are served. Scoring,
// tables, sweeps, sizing and reports ask a [Model], and never which one they have.
package model

import (
	"context"
	"slices"

	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/models"
)

// Model is one way of serving users, with its policies and its bounds.
type Model interface {
	Facts() Facts
	// Describe says in a few words how a scenario's users are served.
	Describe(*env.Scenario) string
	// UsesDevices reports whether policies may leave work on the devices, so that its share is worth showing.
	UsesDevices(env.Settings) bool

	// Rules lists the baselines whose names take no argument, strongest first.
	Rules(env.Settings) []Rule
	// Check refuses a name that is no baseline under the settings. It plans nothing.
	Check(name string, s env.Settings) error
	// Baseline makes the one of that name, and tunes it if it has anything to tune.
	Baseline(ctx context.Context, name string, sc *env.Scenario, s baseline.Settings) (Baseline, error)
	// Plays is the scenario in which a policy of that name is played, where the others play the given one.
	Plays(ctx context.Context, name string, sc *env.Scenario) (*env.Scenario, error)

	// HasChoice is false if all policies would do the same with these graphs.
	HasChoice(env.Settings, []*graphs.Graph) bool
	// Agent plays a checkpoint.
	Agent(*models.Checkpoint, *env.Scenario) (Policy, error)
	// Pretrained is the built-in checkpoint that suits the settings best.
	Pretrained(env.Settings) (*models.Checkpoint, error)

	// Evaluate plays a policy, and shows its users' outcomes to the evaluation's Visit.
	Evaluate(context.Context, *env.Scenario, Policy, env.Evaluation) (env.Score, error)
	// Episodes is how many an evaluation has unless the user says.
	Episodes(*env.Scenario) int
	// Bound is a mean cost that no policy beats in the long run, or NaN.
	Bound(context.Context, *env.Scenario) (float64, error)
	// Bounds are those to set beside an evaluation.
	Bounds(context.Context, *env.Scenario, env.Evaluation) (Bounds, error)
	// Needs is what sizing must know of a scenario.
	Needs(context.Context, *env.Scenario) (Needs, error)
}

// Facts are what holds of a model in every scenario.
type Facts struct {
	Name         string   // its value of queue.decide
	Places       string   // what a policy gives a place, and so what shares count: users or tasks
	Figures      []string // the kinds of figure that only some models have
	WeighsMisses bool     // objective.miss_weight may be set
	Books        bool     // a user is told its grant and its start while it waits
	// In sizing, Scout finds the pools that the agent is trained on, and Fixed, if set, is the
	// rule without prices that its saving is counted from.
	Scout, Fixed string

	BoundName   string // in a paper's table
	BoundLegend string // a sentence for that table's caption
	BoundClaim  string // what the bound means, in words that its value ends
	Credit      string // a sentence for every table on what is not the policies' doing, if anything
}

// Bounds are mean costs that no policy is below. One that a model lacks is NaN.
type Bounds struct{ Bound, Hindsight float64 }

// All lists the models.
func All() []Model { return []Model{atHead{}, onArrival{}, placing{}} }

// Of is the model that the settings ask for.
func Of(s env.Settings) Model { return Named(s.Model()) }

// Named is the model of that name. Reports from before there were several have none, and get the first.
func Named(name string) Model {
	all := All()
	return all[max(slices.IndexFunc(all, func(m Model) bool { return m.Facts().Name == name }), 0)]
}

// Policy is a baseline or an agent. Only the model that made it can play it.
type Policy any

// Evaluate plays a policy in its scenario's model.
func Evaluate(ctx context.Context, sc *env.Scenario, policy Policy, ev env.Evaluation) (env.Score, error) {
	return Of(sc.Settings()).Evaluate(ctx, sc, policy, ev)
}

// Rule describes a baseline.
type Rule struct {
	Name   string
	Usual  bool // it stands beside an agent unless others are asked for
	Strong bool // it is shown even where all usual ones would be too many
	Weak   bool // it is so far behind that figures leave it out
	Tuned  bool // on the scenario's users, so that it needs their rate
	// Means, if set, is the NAME@KEY=VALUE that the name stands for.
	Means string
	// Note, if set, is what a reader of a table must know of it, after its name.
	Note string
}

// Baseline is a rule that is ready to play.
type Baseline struct {
	Policy Policy
	// Scenario, if set, is the one that it plays in place of the others'. It has the
	// same users at the same rate.
	Scenario *env.Scenario
	// Reference is set if that scenario has other rules. The baseline is then never the
	// rival, and the bounds do not hold for it.
	Reference bool
}

// usualEpisodes give an interval of about 1%.
const usualEpisodes = 100

// Local names the baseline of every model that runs all tasks on the users' devices.
const Local = "local"
