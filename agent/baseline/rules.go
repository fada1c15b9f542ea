package baseline

import (
	"context"
	"slices"

	"github.com/allot-rl/allot/env"
)

// Rule describes a baseline whose name takes no argument.
type Rule struct {
	Name  string
	Tuned bool // on the scenario's users, so that it depends on their rate
	Weak  bool // far behind the others

	usual func(env.Settings) bool
	make  func(context.Context, *env.Scenario, Settings) (env.Policy, error)
}

const (
	greedy        = "greedy"
	roundRobin    = "round-robin"
	bestFixed     = "best-fixed"
	staticPrice   = "static-price"
	adaptivePrice = "adaptive-price"
)

// Rules lists all baselines but fixed:C,B and site:NAME, weakest first.
func Rules() []Rule {
	always := func(env.Settings) bool { return true }
	severalSites := func(s env.Settings) bool { return len(s.SiteNames()) > 1 }
	return []Rule{
		{Name: "random", Weak: true, usual: always, make: newRandom},
		{Name: "threshold-classic", Weak: true, usual: always, make: newThresholdClassic},
		{Name: "threshold", usual: always, make: newThreshold},
		{Name: roundRobin, Tuned: true, usual: severalSites, make: tuneRoundRobin},
		{Name: greedy, usual: env.Settings.OnArrival, make: newGreedy},
		{Name: bestFixed, Tuned: true, usual: always, make: tuneBestFixed},
		{Name: staticPrice, Tuned: true, usual: always, make: tuneStatic},
		{Name: adaptivePrice, Tuned: true, usual: always, make: tuneAdaptive},
	}
}

// Usual lists the baselines that stand beside an agent under the settings, weakest first.
// [New] also knows the other [Rules], fixed:C,B and site:NAME.
func Usual(s env.Settings) []string {
	return names(func(r Rule) bool { return r.usual(s) })
}

func names(keep func(Rule) bool) (list []string) {
	for _, r := range Rules() {
		if keep(r) {
			list = append(list, r.Name)
		}
	}
	return list
}

func ruleOf(name string) (Rule, bool) {
	rules := Rules()
	if i := slices.IndexFunc(rules, func(r Rule) bool { return r.Name == name }); i >= 0 {
		return rules[i], true
	}
	return Rule{}, false
}

func newRandom(_ context.Context, sc *env.Scenario, _ Settings) (env.Policy, error) {
	return &random{sc, env.Seed{}.Rand()}, nil
}

func newThreshold(_ context.Context, sc *env.Scenario, s Settings) (env.Policy, error) {
	return threshold{s.ThresholdFactor, false}.on(sc), nil
}

func newThresholdClassic(_ context.Context, sc *env.Scenario, s Settings) (env.Policy, error) {
	return threshold{s.ThresholdFactor, true}.on(sc), nil
}

func newGreedy(_ context.Context, sc *env.Scenario, _ Settings) (env.Policy, error) {
	return new(bookingRule), nil
}

func tuneRoundRobin(ctx context.Context, sc *env.Scenario, _ Settings) (env.Policy, error) {
	return bestGrant(ctx, sc, roundRobin, func(f Fixed) env.Policy { return placed{f, inTurn} })
}

func tuneBestFixed(ctx context.Context, sc *env.Scenario, _ Settings) (env.Policy, error) {
	return bestGrant(ctx, sc, bestFixed, func(f Fixed) env.Policy { return f })
}
