package model

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/models"
)

// Grants is a model in which each user reserves one grant. Only such a model can be
// served, or played from Python.
type Grants interface {
	Model
	// Books reports whether a user is told its option and its start while it waits.
	Books() bool
	// Inputs are the sizes of the two parts of an observation that Observe writes. Between
	// them stands the user's graph.
	Inputs(*env.Scenario) (pool, user int)
	Observe(sc *env.Scenario, s *env.State, pool, user []float32)
	// Stage lets so many users arrive and wait, and one more be the one to decide for.
	// user makes the one that arrives in a place, from 0.
	Stage(sc *env.Scenario, d *env.Dispatcher, waiting int, user func(place int, decidedFor bool) env.User)
}

// GrantsOf is [Of] for what needs grants.
func GrantsOf(s env.Settings) Grants { return Of(s).(Grants) }

// The baselines of grants that commands give a part of their own.
const (
	AdaptivePrice = "adaptive-price"
	BestFixed     = "best-fixed"

	staticPrice = "static-price"
	fcfsPrice   = "fcfs-price"
)

// grants is what deciding at the head and on arrival share.
type grants struct{}

func (grants) Rules(s env.Settings) (rules []Rule) {
	usual := baseline.Usual(s)
	for _, r := range slices.Backward(baseline.Rules()) {
		strong := r.Name == AdaptivePrice || r.Name == staticPrice || r.Name == BestFixed
		rules = append(rules, Rule{Name: r.Name, Usual: slices.Contains(usual, r.Name), Strong: strong, Weak: r.Weak, Tuned: r.Tuned})
	}
	return append(rules, Rule{Name: Local, Usual: s.Platform.HasDevice() || s.Queue.Local}, Rule{Name: fcfsPrice, Tuned: true})
}

func (grants) Check(name string, s env.Settings) error {
	switch u := s.Users; {
	case name == Local:
		return nil
	case name != fcfsPrice:
		return baseline.Check(name, s)
	case len(s.SiteNames()) > 1 || len(u.DeviceSpeed) > 1 || len(u.LinkFactor) > 1 || u.SNR != nil && u.FadingLevels != 1:
		return fmt.Errorf("%s decides at the head of one queue, so it needs one site and one kind of user", name)
	}
	return nil
}

func (grants) Baseline(ctx context.Context, name string, sc *env.Scenario, s baseline.Settings) (b Baseline, err error) {
	switch {
	case name == Local:
		return Baseline{Policy: env.Local{}}, nil
	case name == fcfsPrice:
		name, b.Reference = AdaptivePrice, true
		b.Scenario, err = sc.AtHead(ctx)
	case baseline.NamesPlaces(name, sc.Settings()):
		b.Scenario, err = sc.Offloading(ctx)
	}
	if err != nil {
		return b, err
	}
	b.Policy, err = baseline.New(ctx, name, cmp.Or(b.Scenario, sc), s)
	return b, err
}

func (grants) NewTrainer(sc *env.Scenario, s agent.Settings, o agent.Options) (*agent.Trainer, error) {
	return agent.NewTrainer(sc, s, o)
}

func (grants) Agent(c *models.Checkpoint, sc *env.Scenario) (Policy, error) {
	return agent.NewPolicy(c, sc, nil)
}

func (grants) Evaluate(ctx context.Context, sc *env.Scenario, policy Policy, ev env.Evaluation) (env.Score, error) {
	return env.Evaluate(ctx, sc, policy.(env.Policy), ev)
}

func (grants) Bound(sc *env.Scenario) float64 { return sc.Bound() }

func (grants) Hindsight(ctx context.Context, sc *env.Scenario, ev env.Evaluation) (float64, error) {
	bounds, err := env.HindsightBounds(ctx, sc, ev)
	return env.NewEstimate(bounds).Mean, err
}
