package settings

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// derivedKey has, in a run's settings, the keys that were derived with their values. A
// value that has been edited since no longer matches, and so counts as given.
const derivedKey = "derived"

func (s Settings) derivedYAML() string {
	var pairs []string
	for _, key := range s.Env.Derived {
		value, _ := s.Value(key)
		pairs = append(pairs, key+": "+value)
	}
	return derivedKey + ": {" + strings.Join(pairs, ", ") + "}"
}

func (s *Settings) setDerived(mapping *yaml.Node) error {
	if mapping.Kind != yaml.MappingNode {
		return fmt.Errorf("%s takes settings with their values, as a run's config.yaml has them", derivedKey)
	}
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, then := pair[0].Value, *s
		if err := then.Set(key, pair[1], ""); err != nil {
			return fmt.Errorf("%s has a fault: %w", derivedKey, err)
		}
		was, _ := then.Value(key)
		is, _ := s.Value(key)
		s.Env.MarkDerived(key, was == is)
	}
	s.rateGiven = s.rateGiven && !s.Env.IsDerived("arrivals.rate")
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
		s.dropBestRunTimes()
	}
}

func (s *Settings) dropBestRunTimes() {
	s.Env.Objective.BestRunTimes = nil
	s.Env.MarkDerived("objective.best_run_times", false)
}

const generateSection = "generate."

// generated lets the generator, which has been set last, win over any files.
func (s *Settings) generated(changed bool) {
	s.Env.Graphs = nil
	if changed && s.Env.IsDerived("objective.best_run_times") {
		s.dropBestRunTimes()
	}
}
