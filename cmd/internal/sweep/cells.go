package sweep

import (
	"fmt"
	"math"
	"slices"

	"github.com/allot-rl/allot/cmd/internal/results"
)

// Done lists the cell's finished runs.
func (c Cell) Done() []Run {
	return slices.DeleteFunc(slices.Clone(c.Runs), func(r Run) bool { return r.Report == nil })
}

// Pooled is the cell's finished runs as one report, or nil. Every seed is scored on
// the same users, so the baselines are the same in all.
func (c Cell) Pooled() *results.Report {
	var reports []*results.Report
	for _, r := range c.Done() {
		reports = append(reports, r.Report)
	}
	if reports == nil {
		return nil
	}
	return results.Pooled(reports...)
}

// Trains is false of a study of baselines alone.
func (s *Study) Trains() bool {
	return slices.ContainsFunc(s.Cells, func(c Cell) bool { return c.Trains })
}

// Done lists the finished runs of all cells.
func (s *Study) Done() (done []Run) {
	for _, c := range s.Cells {
		done = append(done, c.Done()...)
	}
	return done
}

// CheckSeeds fails if a cell has both finished and failed runs. A seed may have failed
// because it diverged, so the others are no fair sample.
func (s *Study) CheckSeeds() error {
	for _, c := range s.Cells {
		i := slices.IndexFunc(c.Runs, func(r Run) bool { return r.failed })
		if i >= 0 && c.Trains && len(c.Done()) > 0 {
			return fmt.Errorf("seed %d of %s failed, and a mean of the other seeds could flatter the agent; "+
				"give the sweep's command again, with other seeds in the spec if this one keeps failing", c.Runs[i].Seed, c.Label)
		}
	}
	return nil
}

// Scored lists the policies that any finished run has scored.
func (s *Study) Scored() (names []string) {
	for _, r := range s.Done() {
		for _, row := range r.Report.Policies {
			names = append(names, row.Name)
		}
	}
	return distinct(names)
}

// TellsLoad reports whether tables and figures must give each cell's load, as a reader
// could not take it from the spec.
func (s *Study) TellsLoad() bool {
	return slices.ContainsFunc(s.Cells, func(c Cell) bool {
		done := c.Done()
		if len(done) == 0 {
			return false
		}
		load := done[0].Report.Load // not known if capacity is unlimited
		return !load.Known() && c.askedLoad > 0 || math.Abs(float64(load)-c.askedLoad) > 1e-6
	})
}

// Rivals lists the baselines that are shown unless others are asked for.
func (s *Study) Rivals() []string {
	if s.Chosen == nil {
		return slices.Clone(s.strong)
	}
	return slices.Clone(s.Chosen)
}

// Size is the number of runs, finished or not.
func (s *Study) Size() (runs int) {
	for _, c := range s.Cells {
		runs += len(c.Runs)
	}
	return runs
}

// Varied lists the keys that take more than one value.
func (s *Study) Varied() (keys []string) {
	for k, key := range s.Keys {
		if len(s.Values(k)) > 1 {
			keys = append(keys, key)
		}
	}
	return keys
}

// Values lists the values of Keys[key], in the order of the spec.
func (s *Study) Values(key int) (values []string) {
	for _, c := range s.Cells {
		if !slices.Contains(values, c.Values[key]) {
			values = append(values, c.Values[key])
		}
	}
	return values
}
