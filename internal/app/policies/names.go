// Package policies is the registry of policies. It knows their names, says which are
// the usual ones and which the strong rivals, and turns a name or a checkpoint into a
// policy for a scenario.
package policies

import (
	"fmt"
	"slices"
	"strings"

	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/app/settings"
	"github.com/allot-rl/allot/internal/nearest"
)

// The names that commands give a part of their own. Package baseline has the others.
const (
	DQN           = "dqn" // an agent; one of several is dqn:PATH
	AdaptivePrice = "adaptive-price"
	StaticPrice   = "static-price"
	BestFixed     = "best-fixed"

	fcfsPrice = "fcfs-price"
	local     = "local"
)

// Strong lists the rivals that are shown where all baselines would be too many,
// strongest first.
func Strong() []string { return []string{AdaptivePrice, StaticPrice, BestFixed} }

// AtHead lists the usual baselines of a scenario that decides at the head, strongest first.
func AtHead() []string { return usual(baseline.Usual(env.DefaultSettings())) }

// OnArrival lists the usual baselines that deciding on arrival may add.
func OnArrival() []string {
	several := env.Settings{Sites: make([]env.Site, 2)}
	return without(usual(baseline.Usual(several)), AtHead())
}

// Names lists every baseline but fixed:C,B and site:NAME.
func Names() []string {
	var all []string
	for _, r := range baseline.Rules() {
		all = append(all, r.Name)
	}
	return slices.Concat(AtHead(), without(usual(all), AtHead()), []string{fcfsPrice})
}

func without(names, others []string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(others, name) })
}

// NamesText lists every baseline for people.
func NamesText() string { return "fixed:C,B, site:NAME, " + strings.Join(Names(), ", ") }

// Default lists the baselines that stand beside an agent unless others are asked for,
// strongest first.
func Default(sc *env.Scenario) []string {
	s := sc.Settings()
	canRunLocally := (s.Platform.HasDevice() || s.Queue.Local) && checkLocal(sc) == nil
	return slices.DeleteFunc(usual(baseline.Usual(s)), func(name string) bool { return name == local && !canRunLocally })
}

// checkLocal refuses the baseline local where a user's graph has a task pinned to the edge.
func checkLocal(sc *env.Scenario) error {
	for i, weight := range sc.Weights() {
		if p := sc.Profiles()[i]; weight > 0 && !p.CanRunLocally() {
			return fmt.Errorf("the policy %s cannot run the graph %q, which has a task pinned to the edge", local, p.Graph.Name)
		}
	}
	return nil
}

func usual(weakestFirst []string) []string {
	slices.Reverse(weakestFirst)
	return append(weakestFirst, local)
}

// Weak reports whether a baseline is so far behind that figures leave it out unless it is asked for.
func Weak(name string) bool {
	return slices.ContainsFunc(baseline.Rules(), func(r baseline.Rule) bool { return r.Name == name && r.Weak })
}

// Tuned reports whether a baseline is tuned on the scenario's users, and so needs their rate.
func Tuned(name string) bool {
	name, _, _ = strings.Cut(name, "@")
	return name == fcfsPrice || strings.HasPrefix(name, "site:") ||
		slices.ContainsFunc(baseline.Rules(), func(r baseline.Rule) bool { return r.Name == name && r.Tuned })
}

// Reserved reports whether an agent of that name would be taken for a baseline or a bound.
func Reserved(name string) bool {
	return slices.Contains(Names(), name) || strings.HasPrefix(name, "fixed:") || strings.HasPrefix(name, "site:") ||
		name == "bound" || name == "hindsight bound" || Changed(name) && CheckName(name) == nil
}

// CheckName refuses a name that is no baseline of any scenario.
func CheckName(name string) error {
	s := settings.Default()
	name, err := change(name, &s)
	if err != nil || slices.Contains(Names(), name) || strings.HasPrefix(name, "fixed") || strings.HasPrefix(name, "site:") {
		return err
	}
	return fmt.Errorf("there is no policy %q%s; there are %s", name, nearest.Hint(name, Names()), NamesText())
}

// Check refuses a name that is no baseline under the settings. It plans nothing.
func Check(name string, s env.Settings) error {
	switch err := CheckName(name); {
	case err != nil || name == local:
		return err
	case Changed(name):
		plain, own, err := changedSettings(name, s, baseline.DefaultSettings())
		if err != nil {
			return err
		}
		return Check(plain, own.Env)
	case name == fcfsPrice:
		u := s.Users
		if len(s.Sites) > 1 || len(u.DeviceSpeed) > 1 || len(u.LinkFactor) > 1 || u.SNR != nil && u.FadingLevels != 1 {
			return fmt.Errorf("%s decides at the head of one queue, so it needs one site and one kind of user", name)
		}
		return nil
	}
	return baseline.Check(name, s)
}

// AgentName names the row of the agent at path, which is one of so many.
func AgentName(path string, agents int) string {
	if agents == 1 {
		return DQN
	}
	return DQN + ":" + path
}

// Split parts the names of a command line into the paths of agents, given as
// dqn:PATH, and baselines. Those are nil only if there are no names.
func Split(names []string) (paths, baselines []string) {
	if len(names) > 0 {
		baselines = []string{}
	}
	for _, name := range names {
		if path, ok := strings.CutPrefix(name, DQN+":"); ok {
			paths = append(paths, path)
		} else if name != DQN && !slices.Contains(baselines, name) {
			baselines = append(baselines, name)
		}
	}
	return paths, baselines
}
