package sweep

import (
	"cmp"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/cmd/internal/settings"
)

// Scenario is the cells whose agents meet the same users, and so can stand in one table.
type Scenario struct {
	Label string // what tells it from the study's others
	Cells []Cell
}

// Scenarios groups the cells that have a finished run, in the order of the spec.
func (s *Study) Scenarios() (all []Scenario) {
	labels := s.Labels(isScenarioKey)
	for i, c := range s.Cells {
		if len(c.Done()) == 0 {
			continue
		}
		k := slices.IndexFunc(all, func(sc Scenario) bool { return sc.Label == labels[i] })
		if k < 0 {
			k, all = len(all), append(all, Scenario{Label: labels[i]})
		}
		all[k].Cells = append(all[k].Cells, c)
	}
	return all
}

func isScenarioKey(key string) bool { return !run.IsAgentKey(key) }

// Labels names each cell by its values of the varied keys that count. Variants that
// share a scenario are not told apart.
func (s *Study) Labels(counts func(key string) bool) []string {
	keys := slices.DeleteFunc(s.Varied(), func(key string) bool { return !counts(key) })
	labels := make([]string, len(s.Cells))
	for i, c := range s.Cells {
		var parts []string
		for _, key := range keys {
			if key != VariantKey {
				parts = append(parts, key+"="+c.Shown[slices.Index(s.Keys, key)])
			} else if c.peers != "" {
				parts = append(parts, c.peers)
			}
		}
		labels[i] = strings.Join(parts, ", ")
	}
	return labels
}

// nameAgents names each cell's agent by its variant and the agent settings that vary.
func (s *Study) nameAgents() {
	for i, settings := range s.Labels(run.IsAgentKey) {
		c := &s.Cells[i]
		c.Agent = cmp.Or(c.Variant, settings, policies.DQN)
		if c.Variant != "" && settings != "" {
			c.Agent += ", " + settings
		}
	}
}

// peers names the variants that play the scenario of a cell, or is "" if all do.
func (s *Spec) peers(cell int) string {
	var names []string
	// The variant changes slowest.
	for i, step := 0, len(s.cells)/max(len(s.variants), 1); i < len(s.variants); i++ {
		other := s.cells[i*step+cell%step]
		if reflect.DeepEqual(scenarioOf(other.settings), scenarioOf(s.cells[cell].settings)) {
			names = append(names, other.values[0])
		}
	}
	if len(names) == len(s.variants) {
		return ""
	}
	return strings.Join(names, " and ")
}

func scenarioOf(s settings.Settings) settings.Settings {
	s.Env.Episode.MaxQueue, s.Env.Reading.Cycles = 0, false
	return settings.Settings{Env: s.Env, Holdout: s.Holdout, Baseline: s.Baseline}
}

// Report sets the agents of the scenario's cells beside the baselines, from the stored results.
func (sc Scenario) Report() *results.Report {
	report := *sc.Cells[0].Pooled()
	var agents []results.Row
	for _, c := range sc.Cells {
		for _, agent := range c.Pooled().Agents() {
			agent.Name = c.Agent
			agents = append(agents, agent)
		}
	}
	report.Scenario, report.Holdout = sc.Label, nil
	report.Policies = slices.Concat(agents, sc.Cells[0].Saved, report.Policies[len(report.Agents()):])
	return &report
}

// Sources opens the agents of the scenario's finished runs, to score them anew.
func (sc Scenario) Sources() (sources []run.Source, _ error) {
	for _, c := range sc.Cells {
		for _, r := range c.Done() {
			if c.Command != "" || r.Report.Find(policies.DQN) == nil {
				continue
			}
			source, err := run.Open(string(r.Folder))
			if err != nil {
				return nil, err
			}
			source.Label = c.Agent
			sources = append(sources, source)
		}
	}
	return sources, nil
}

// Scores reads what the commands of the scenario's finished runs have left.
func (sc Scenario) Scores() (scores run.SavedScores, _ error) {
	for _, c := range sc.Cells {
		if c.Command == "" {
			continue
		}
		for _, r := range c.Done() {
			score, err := readScore(filepath.Join(string(r.Folder), scoreFile), c.Agent)
			if err != nil {
				return nil, err
			}
			scores = append(scores, score)
		}
	}
	return scores, nil
}

// Settings is a source that has the scenario's settings, and no agent.
func (sc Scenario) Settings() (run.Source, error) {
	folder := sc.Cells[0].Done()[0].Folder
	stored, err := folder.Settings()
	return run.Source{Path: string(folder), Folder: folder, Settings: stored}, err
}

// Add gives each cell the saved scores that are of its users. It fails if one is of no cell's.
func (s *Study) Add(saved run.SavedScores) error {
	if len(saved) == 0 {
		return nil
	}
	var scored []run.Users
	for i, c := range s.Cells {
		done := c.Done()
		if len(done) == 0 {
			continue
		}
		identity, err := done[0].Folder.Fingerprint()
		if err != nil {
			return err
		}
		users := run.Users{Scenario: identity, Seed: done[0].Report.Seed, Episodes: done[0].Report.Episodes}
		for _, r := range done {
			saved.Measure(users, r.Report)
		}
		rows, _ := saved.Rows(users)
		taken := []string{c.Agent, cmp.Or(c.Variant, policies.DQN)}
		if err := results.CheckAdded(rows, taken, len(done[0].Report.Policies[0].Sites)); err != nil {
			return err
		}
		scored, s.Cells[i].Saved = append(scored, users), results.Group(rows)
	}
	if scored == nil {
		return ErrNothingDone
	}
	return saved.Check(scored)
}
