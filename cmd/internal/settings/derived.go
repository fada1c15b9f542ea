package settings

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v4"
)

// derivedKey lists, in a run's settings, the keys whose values were derived.
const derivedKey = "derived"

func (s *Settings) setDerived(list *yaml.Node) error {
	if list.Kind != yaml.SequenceNode {
		return fmt.Errorf("%s takes a list of settings", derivedKey)
	}
	for _, item := range list.Content {
		s.Env.MarkDerived(item.Value, true)
		if !s.Env.IsDerived(item.Value) {
			return fmt.Errorf("%s lists %q, which is no setting that can be derived", derivedKey, item.Value)
		}
	}
	return nil
}

// given notes that the user has set a key. What was derived for the scenario as it was
// before must follow a change.
func (s *Settings) given(key string, changed bool) {
	s.Env.MarkDerived(key, false)
	if key == "arrivals.load" || key == "arrivals.rate" {
		s.rateGiven = true
		s.Env.MarkDerived("arrivals.rate", false)
	}
	if changed && slices.Contains(scenarioKeys, key) {
		s.Env.FollowPool()
	}
}

// replacedGraphs drops the best run times of the graphs that were named before.
func (s *Settings) replacedGraphs(before []string) {
	if len(before) > 0 && !slices.Equal(before, s.Env.Graphs) {
		s.Env.Objective.BestRunTimes = nil
		s.Env.MarkDerived("objective.best_run_times", false)
	}
}
