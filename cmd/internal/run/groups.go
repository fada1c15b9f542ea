package run

import (
	"cmp"
	"slices"
	"strings"

	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/settings"
)

// Configuration is a run's settings without its seed, and with its copies of the
// library and the trace named by their content.
func (f Folder) Configuration() (settings.Settings, error) {
	s, err := f.Settings()
	if err != nil {
		return s, err
	}
	if s.Env.IsDerived("objective.best_run_times") {
		s.Env.Objective.BestRunTimes = nil // settings of format 1 do not list them
	}
	s.Agent.Train.Seed, s.Env.Derived = 0, nil
	for i, path := range s.Env.Graphs {
		s.Env.Graphs[i] = digest(path)
	}
	s.Env.Arrivals.Trace = digest(s.Env.Arrivals.Trace)
	return s, nil
}

// digest names a file by its content, or by its path if it cannot be read.
func digest(path string) string {
	if hash, err := fileHash(path); err == nil {
		return hash
	}
	return path
}

// Member is a run among others.
type Member struct {
	Folder        Folder
	Label         string // what a sweep calls its configuration, if anything
	Configuration settings.Settings
}

// Groups gives the seeds of one configuration one name: their label, with the settings
// that tell them from others of that label. A run that is alone and has no label gets none.
func Groups(runs []Member) []string {
	names := make([]string, len(runs))
	apartByLabel := map[string][]string{}
	for i, r := range runs {
		peers := slices.DeleteFunc(slices.Clone(runs), func(other Member) bool { return other.Label != r.Label })
		apart, known := apartByLabel[r.Label]
		if !known {
			apart = differing(peers)
			apartByLabel[r.Label] = apart
		}
		seeds := slices.DeleteFunc(peers, func(other Member) bool {
			return slices.ContainsFunc(apart, func(key string) bool { return value(other.Configuration, key) != value(r.Configuration, key) })
		})
		var parts []string
		if r.Label != "" {
			parts = []string{r.Label}
		}
		// A digest says nothing to a reader, and many settings do not fit a legend.
		if len(apart) <= 2 && !slices.Contains(apart, "graphs") && !slices.Contains(apart, "arrivals.trace") {
			for _, key := range apart {
				parts = append(parts, key+"="+value(r.Configuration, key))
			}
		} else {
			parts = append(parts, string(seeds[0].Folder), "…")
		}
		if len(seeds) > 1 || r.Label != "" {
			names[i] = cmp.Or(strings.Join(parts, ", "), policies.DQN)
		}
	}
	return names
}

// differing lists the keys whose values are not the same in all runs.
func differing(runs []Member) []string {
	return slices.DeleteFunc(settings.Keys(), func(key string) bool {
		first := value(runs[0].Configuration, key)
		return !slices.ContainsFunc(runs, func(r Member) bool { return value(r.Configuration, key) != first })
	})
}

func value(s settings.Settings, key string) string {
	text, _ := s.Value(key) // fails only for a key that settings.Keys does not list
	return text
}
