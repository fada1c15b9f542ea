package baseline

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/env/tasks"
	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/internal/nearest"
)

// TaskRule describes a baseline of the task model whose name takes no argument.
type TaskRule struct {
	Name  string
	Tuned bool // on the scenario's users, so that it depends on their rate
	Weak  bool // far behind the others

	usual func(env.Settings) bool
	make  func(context.Context, *env.Scenario) (tasks.Policy, error)
}

const (
	local          = "local"
	lookaheadPrice = "lookahead-price"
	plannedPrice   = "planned-price"
)

// TaskRules lists all baselines of the task model but site:NAME, weakest first.
func TaskRules() []TaskRule {
	always := func(env.Settings) bool { return true }
	hasDevice := func(s env.Settings) bool { return s.Platform.Placement != string(graphs.OnEdge) }
	severalSites := func(s env.Settings) bool { return len(s.SiteNames()) > 1 }
	return []TaskRule{
		{Name: local, Weak: true, usual: hasDevice, make: newLocal},
		{Name: "random", Weak: true, usual: always, make: untuned(&anyPlace{env.Seed{}.Rand()})},
		{Name: roundRobin, usual: severalSites, make: untuned(new(sitesInTurn))},
		{Name: "edge", usual: hasDevice, make: untuned(tasks.PolicyFunc(earliestSite))},
		{Name: greedy, usual: always, make: untuned(tasks.PolicyFunc(earliestFinish))},
		{Name: "peft", usual: always, make: untuned(tasks.PolicyFunc(earliestEnd))},
		{Name: lookaheadPrice, Tuned: true, usual: always, make: tuneLookahead},
		{Name: plannedPrice, Tuned: true, usual: hasDevice, make: tunePlanned},
	}
}

// UsualForTasks is [Usual] for the task model.
func UsualForTasks(s env.Settings) (names []string) {
	for _, r := range TaskRules() {
		if r.usual(s) {
			names = append(names, r.Name)
		}
	}
	return names
}

// NewForTasks is [New] for the task model. A tuned rule has a String with its numbers, and
// a method CarryTo(*env.Scenario) tasks.Policy, which gives it on another pool for the same graphs.
func NewForTasks(ctx context.Context, name string, sc *env.Scenario) (tasks.Policy, error) {
	if err := CheckForTasks(name, sc.Settings()); err != nil {
		return nil, err
	}
	for _, r := range TaskRules() {
		if r.Name == name {
			return makeFor(ctx, sc, r.Tuned, func(on *env.Scenario) (tasks.Policy, error) { return r.make(ctx, on) })
		}
	}
	site, err := siteOf(name, sc.Settings())
	return onePlace(1 + site), err
}

// CheckForTasks returns the error that NewForTasks would give for a wrong name, at once.
func CheckForTasks(name string, s env.Settings) error {
	var all []string
	for _, r := range TaskRules() {
		all = append(all, r.Name)
	}
	switch {
	case s.Model() != "tasks":
		return fmt.Errorf("the policy %s is to place tasks, but the scenario is one of grants; set queue.decide to tasks", name)
	case strings.HasPrefix(name, sitePrefix):
		_, err := siteOf(name, s)
		return err
	case !slices.Contains(all, name):
		return fmt.Errorf("the task model has no policy %q%s; it has site:NAME, %s", name, nearest.Hint(name, all), strings.Join(all, ", "))
	case (name == local || name == plannedPrice) && s.Platform.Placement == string(graphs.OnEdge):
		return fmt.Errorf("the policy %s needs the device, but platform.placement is edge", name)
	}
	return nil
}

func untuned(p tasks.Policy) func(context.Context, *env.Scenario) (tasks.Policy, error) {
	return func(context.Context, *env.Scenario) (tasks.Policy, error) { return p, nil }
}

func newLocal(_ context.Context, sc *env.Scenario) (tasks.Policy, error) {
	for _, p := range sc.Profiles() {
		if !p.CanRunLocally() {
			return nil, fmt.Errorf("the policy local cannot run graph %q, which has a task that is pinned to the edge", p.Graph.Name)
		}
	}
	return onePlace(tasks.Device), nil
}

// onePlace is an action. A task with a choice may take any site.
type onePlace int

func (p onePlace) Decide(*tasks.State) int { return int(p) }

type anyPlace struct{ rng *rand.Rand }

func (*anyPlace) Fork(seed env.Seed) tasks.Policy { return &anyPlace{seed.Rand()} }

func (p *anyPlace) Decide(s *tasks.State) int {
	if s.Allows(tasks.Device) {
		return p.rng.IntN(s.Actions())
	}
	return 1 + p.rng.IntN(s.Actions()-1)
}

type sitesInTurn struct{ last int }

func (*sitesInTurn) Fork(env.Seed) tasks.Policy { return new(sitesInTurn) }

func (p *sitesInTurn) Decide(s *tasks.State) int {
	p.last = p.last%(s.Actions()-1) + 1
	return p.last
}

// earliestFinish is HEFT's choice (Topcuoglu, Hariri and Wu 2002), made online.
func earliestFinish(s *tasks.State) int { return least(s.Options(), finish) }

func earliestSite(s *tasks.State) int {
	options := s.Options()
	if s.Allows(tasks.Device) {
		options = options[1:]
	}
	return least(options, finish)
}

// earliestEnd is PEFT's choice (Arabnejad and Barbosa 2014).
func earliestEnd(s *tasks.State) int {
	return least(s.Options(), func(o *tasks.Option) float64 { return o.Finish + o.Tail })
}

func finish(o *tasks.Option) float64 { return o.Finish }

// least gives the action of the option with the least value; of equals, the lowest.
func least(options []tasks.Option, value func(*tasks.Option) float64) int {
	best, lowest := 0, math.Inf(1)
	for i := range options {
		if v := value(&options[i]); v < lowest {
			best, lowest = i, v
		}
	}
	return options[best].Action
}
