package model

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/models"
)

// Grants is a model in which each user reserves one grant. Only such a model can be
// served, or played from Python.
type Grants interface {
	Model
	// Inputs are the sizes of the two parts of an observation that Observe writes. Between
	// them stands the user's graph.
	Inputs(*env.Scenario) (pool, user int)
	Observe(sc *env.Scenario, s *env.State, pool, user []float32)
	// Stage lets so many users arrive and wait, and one more be the one to decide for.
	// user makes the one that arrives in a place, from 0.
	Stage(sc *env.Scenario, d *env.Dispatcher, waiting int, user func(place int, decidedFor bool) env.User)
}

// GrantsOf is [Of] for what needs grants.
func GrantsOf(s env.Settings) (Grants, error) {
	m, ok := Of(s).(Grants)
	if !ok {
		return nil, errors.New("this needs grants, and the task model has none; set queue.decide to head or arrival")
	}
	return m, nil
}

// The baselines of grants that commands give a part of their own.
const (
	AdaptivePrice = "adaptive-price"
	BestFixed     = "best-fixed"

	staticPrice = "static-price"
	fcfsPrice   = "fcfs-price"
)

// grants is what deciding at the head and on arrival share.
type grants struct{}

var grantFacts = Facts{
	Places: "users", Figures: []string{"learned", "episode", "calendar"}, Scout: AdaptivePrice, Fixed: BestFixed,
	BoundName:   "fluid bound",
	BoundLegend: "The bounds hold for policies that reserve one grant for each user.",
	Credit:      "With grants, the placement of the tasks is the planner's, for agents and baselines alike; a policy chooses only the grant.",
	BoundClaim:  "in the long run no policy that reserves one grant for each user gets below",
}

func (grants) UsesDevices(s env.Settings) bool { return s.Queue.Local }

func (grants) Rules(s env.Settings) (rules []Rule) {
	usual := baseline.Usual(s)
	for _, r := range slices.Backward(baseline.Rules()) {
		strong := r.Name == AdaptivePrice || r.Name == staticPrice || r.Name == BestFixed
		rules = append(rules, Rule{Name: r.Name, Usual: slices.Contains(usual, r.Name), Strong: strong, Weak: r.Weak, Tuned: r.Tuned})
	}
	return append(rules,
		Rule{Name: Local, Usual: s.Platform.HasDevice() || s.Queue.Local},
		Rule{
			Name: fcfsPrice, Tuned: true,
			Note: "decides at the head of one first-come-first-served queue. It shows what deciding on arrival gains, and is never the rival.",
		},
		Rule{
			Name: "shared", Tuned: true, Usual: s.Platform.Placement == "edge" && s.Episode.Rules != "classic", Means: LookaheadPrice + "@queue.decide=tasks",
			Note: "reserves nothing and lends the cores task by task. It shows what reserving costs, so the bounds do not hold for it and it is never the rival.",
		},
	)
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

func (g grants) Baseline(ctx context.Context, name string, sc *env.Scenario, s baseline.Settings) (b Baseline, err error) {
	if name == Local {
		return Baseline{Policy: env.Local{}}, nil
	}
	played, err := g.Plays(ctx, name, sc)
	if err != nil {
		return b, err
	}
	if played != sc {
		b.Scenario = played
	}
	if name == fcfsPrice {
		name, b.Reference = AdaptivePrice, true
	}
	b.Policy, err = baseline.New(ctx, name, played, s)
	return b, err
}

func (grants) Plays(ctx context.Context, name string, sc *env.Scenario) (*env.Scenario, error) {
	switch {
	case name == fcfsPrice:
		return sc.AtHead(ctx)
	case baseline.NamesPlaces(name, sc.Settings()):
		return sc.Offloading(ctx)
	}
	return sc, nil
}

func (grants) HasChoice(env.Settings, []*graphs.Graph) bool { return true }

func (grants) Agent(c *models.Checkpoint, sc *env.Scenario) (Policy, error) {
	return agent.NewPolicy(c, sc, nil)
}

func (grants) Evaluate(ctx context.Context, sc *env.Scenario, policy Policy, ev env.Evaluation) (env.Score, error) {
	return env.Evaluate(ctx, sc, policy.(env.Policy), ev)
}

func (grants) Episodes(*env.Scenario) int { return usualEpisodes }

func (grants) Bound(_ context.Context, sc *env.Scenario) (float64, error) { return sc.Bound(), nil }

func (grants) Bounds(ctx context.Context, sc *env.Scenario, ev env.Evaluation) (Bounds, error) {
	hindsight, err := env.HindsightBounds(ctx, sc, ev)
	return Bounds{sc.Bound(), env.NewEstimate(hindsight).Mean}, err
}
