// Package policies is the registry of policies. It knows their names, says which are
// the usual ones and which the strong rivals, and turns a name or a checkpoint into a
// policy for a scenario.
package policies

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/nearest"
)

// DQN names an agent. One of several is dqn:PATH.
const DQN = "dqn"

// rules names those of the settings' model that keep wants, strongest first.
func rules(s env.Settings, keep func(model.Rule) bool) (names []string) {
	for _, r := range model.Of(s).Rules(s) {
		if keep(r) {
			names = append(names, r.Name)
		}
	}
	return names
}

// allRules lists those of all models, each once.
var allRules = sync.OnceValue(func() (all []model.Rule) {
	for _, m := range model.All() {
		for _, r := range m.Rules(env.Settings{}) {
			if !slices.ContainsFunc(all, func(other model.Rule) bool { return other.Name == r.Name }) {
				all = append(all, r)
			}
		}
	}
	return all
})

func ruleOf(name string) model.Rule {
	all := allRules()
	if i := slices.IndexFunc(all, func(r model.Rule) bool { return r.Name == name }); i >= 0 {
		return all[i]
	}
	return model.Rule{}
}

// Names lists every baseline of any model but fixed:C,B and site:NAME.
func Names() (names []string) {
	for _, r := range allRules() {
		names = append(names, r.Name)
	}
	return names
}

// NamesText lists every baseline for people.
func NamesText() string { return "fixed:C,B, site:NAME, " + strings.Join(Names(), ", ") }

// Strong lists the rivals that are shown where all baselines would be too many,
// strongest first.
func Strong(s env.Settings) []string { return rules(s, func(r model.Rule) bool { return r.Strong }) }

// Default lists the baselines that stand beside an agent unless others are asked for,
// strongest first.
func Default(sc *env.Scenario) []string {
	return rules(sc.Settings(), func(r model.Rule) bool { return r.Usual && (r.Name != model.Local || checkLocal(sc) == nil) })
}

// Possible is a list of baselines that serves many scenarios, without any that this one cannot have.
func Possible(names []string, sc *env.Scenario, warn func(string)) []string {
	err := checkLocal(sc)
	if err == nil || !slices.Contains(names, model.Local) {
		return names
	}
	warn(fmt.Sprintf("%v, so it is left out", err))
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == model.Local })
}

// checkLocal refuses the baseline local where a user's graph has a task pinned to the edge.
func checkLocal(sc *env.Scenario) error {
	for i, weight := range sc.Weights() {
		if p := sc.Profiles()[i]; weight > 0 && !p.CanRunLocally() {
			return fmt.Errorf("the policy %s cannot run the graph %q, which has a task pinned to the edge", model.Local, p.Graph.Name)
		}
	}
	return nil
}

// Weak reports whether a baseline is so far behind that figures leave it out unless it is asked for.
func Weak(name string) bool { return ruleOf(name).Weak }

// Note is what a reader must know of a baseline, after its name, or "".
func Note(name string) string { return ruleOf(name).Note }

// Tuned reports whether a baseline is tuned on the scenario's users, and so needs their rate.
func Tuned(name string) bool {
	name, _, _ = strings.Cut(name, "@")
	return ruleOf(name).Tuned || strings.HasPrefix(name, "site:")
}

// Reserved reports whether an agent of that name would be taken for a baseline or a bound.
func Reserved(name string) bool {
	return slices.Contains(Names(), name) || strings.HasPrefix(name, "fixed:") || strings.HasPrefix(name, "site:") ||
		name == "bound" || name == "hindsight bound" || Changed(name) && CheckName(name) == nil
}

// CheckName refuses a name that is no baseline of any scenario.
func CheckName(name string) error {
	s := settings.Default()
	name, err := Change(name, &s)
	if err != nil || slices.Contains(Names(), name) || strings.HasPrefix(name, "fixed") || strings.HasPrefix(name, "site:") {
		return err
	}
	return fmt.Errorf("there is no policy %q%s; there are %s", name, nearest.Hint(name, Names()), NamesText())
}

// Check refuses a name that is no baseline under the settings. It plans nothing.
func Check(name string, s env.Settings) error {
	if err := CheckName(name); err != nil {
		return err
	}
	if !Changed(name) {
		return model.Of(s).Check(name, s)
	}
	plain, own, err := changedSettings(name, s, baseline.DefaultSettings())
	if err != nil {
		return err
	}
	return Check(plain, own.Env)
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
