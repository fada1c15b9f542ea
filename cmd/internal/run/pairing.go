package run

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"

	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/env"
)

// Users are those of one evaluation.
type Users struct {
	Scenario env.Fingerprint
	Seed     uint64
	Episodes int
}

// SavedScores are the files of one command. Each joins the evaluations of its own users.
type SavedScores []*SavedScore

// Check fails if a score is of none of the evaluations.
func (all SavedScores) Check(evaluations []Users) error {
	for _, s := range all {
		if slices.ContainsFunc(evaluations, func(u Users) bool { return s.Mismatch(u) == "" }) {
			continue
		}
		// The nearest evaluation is one of the same scenario, if there is any.
		nearest := max(0, slices.IndexFunc(evaluations, func(u Users) bool { return s.Scenario.Difference(u.Scenario) == "" }))
		return fmt.Errorf("%s was scored on other users: %s", s.Path, s.Mismatch(evaluations[nearest]))
	}
	return nil
}

// Rows are those of the scores that are of these users. Agents of one name in several
// files are the seeds of one configuration.
func (all SavedScores) Rows(u Users) (rows, heldOut []results.Row) {
	all = slices.DeleteFunc(slices.Clone(all), func(s *SavedScore) bool { return s.Mismatch(u) != "" })
	count := map[string]int{}
	for _, s := range all {
		for _, a := range s.Agents {
			count[a.Row.Name]++
		}
	}
	named := func(s *SavedScore, rows []results.Row) []results.Row {
		for i, row := range rows {
			if count[row.Name] > 1 {
				rows[i].Name, rows[i].Group = row.Name+":"+s.Path, cmp.Or(row.Group, row.Name)
			}
		}
		return rows
	}
	for _, s := range all {
		rows, heldOut = append(rows, named(s, savedRows(s.Agents))...), append(heldOut, named(s, savedRows(s.HeldOut))...)
	}
	return rows, heldOut
}

// Measure gives the report's rows the metrics of the user's own that the scores of these users have
// for them. A run's name depends on its company, so it is known by its cost alone. A
// policy that has changed since gets none.
func (all SavedScores) Measure(u Users, r *results.Report) {
	var known []measured
	for _, s := range all {
		if s.Mismatch(u) == "" {
			known = append(known, s.Measured...)
		}
	}
	r.Measure(func(row results.Row, _ bool) map[string]results.OwnFigure {
		own := map[string]results.OwnFigure{}
		for _, m := range known {
			if math.Abs(m.Cost-row.Cost) <= 1e-12*row.Cost && (row.Kind == policies.Agent || m.Name == row.Name) {
				maps.Copy(own, m.Own)
			}
		}
		return own
	})
}

// ReadScores takes the saved scores out of a command's paths, and reads them.
func ReadScores(paths []string) (others []string, saved SavedScores, _ error) {
	for _, path := range paths {
		if !IsSavedScore(path) {
			others = append(others, path)
			continue
		}
		score, err := ReadScore(path)
		if err != nil {
			return nil, nil, err
		}
		// A repeat would count as one more seed.
		same := func(other *SavedScore) bool { return filepath.Clean(other.Path) == filepath.Clean(path) }
		if !slices.ContainsFunc(saved, same) {
			saved = append(saved, score)
		}
	}
	return others, saved, nil
}
