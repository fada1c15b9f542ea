package sweep

import (
	"context"
	"encoding/csv"
	"io"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/internal/atomicfile"
	"github.com/allot-rl/allot/internal/datafile"
)

// collectWait bounds the wait for the sweep's lock, which others hold only briefly.
const collectWait = 5 * time.Minute

// Collect writes results.csv from the run folders, even after ctx has ended. Every
// worker does so when it stops, under the lock, so the last one writes all runs.
func (s *Sweep) Collect(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), collectWait)
	defer cancel()
	return s.locked(ctx, nil, func() error {
		latest, err := Open(s.dir) // the spec may have grown since this worker began
		if err != nil {
			return err
		}
		return atomicfile.Write(s.ResultsPath(), latest.writeResults)
	})
}

// writeResults writes nothing that depends on where or when a run was done, but
// for the last column.
func (s *Sweep) writeResults(w io.Writer) error {
	header := append([]string{"run"}, s.spec.keys...)
	header = append(header, "seed", "status", "steps", "rate", "load", "link_speed", "validation_cost",
		"mean_response", "ci95_low", "ci95_high", "mean_wait", "p95_response", "mean_cost", "holdout_cost", "unstable",
		"rival", "difference", "difference_low", "difference_high", "verdict")
	baselines := s.spec.baselines
	if baselines == nil {
		baselines = policies.Names()
	}
	for _, name := range baselines {
		if slices.Contains(policies.Names(), name) { // a name with an argument stays as it was given
			name = strings.ReplaceAll(name, "-", "_")
		}
		header = append(header, name)
	}
	rows := [][]string{append(header, "bound", "hindsight_bound", "deadline_missed", "mean_energy", "p99_response", "seconds")}
	for cell := range s.spec.cells {
		for _, seed := range s.spec.seeds {
			row := make([]string, len(rows[0]))
			copy(row, s.row(s.cellRun(cell, seed), baselines))
			rows = append(rows, row)
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// row stops short for a run that is not done.
func (s *Sweep) row(r cellRun, baselines []string) []string {
	row := []string{path.Join(runsDir, r.name)}
	for _, value := range r.values {
		row = append(row, datafile.Cell(value))
	}
	row = append(row, strconv.FormatUint(r.seed, 10))
	if s.change(r) != "" {
		return append(row, string(Changed))
	}
	o, _ := r.outcome()
	if o.Report == nil && exists(r.path(failureFile)) {
		return append(row, string(Failed))
	} else if o.Report == nil {
		return append(row, "unfinished")
	}
	numbers := func(values ...float64) {
		for _, x := range values {
			row = append(row, display.Exact(x))
		}
	}
	report, dqn := o.Report, o.Report.Find(policies.DQN)
	unstable := ""
	if dqn != nil {
		unstable = strconv.FormatBool(dqn.Unstable)
	} else {
		none := math.NaN()
		dqn = &results.Row{Response: none, Wait: none, P95: none, P99: none, Cost: none, Energy: none, Missed: results.Number(none)}
	}
	row = append(row, string(Done), strconv.Itoa(r.settings.Agent.Train.Steps))
	numbers(report.Rate, float64(report.Load), report.LinkSpeed, float64(o.Validation), dqn.Response)
	row = append(row, dqn.CI95.Cells()...)
	numbers(dqn.Wait, dqn.P95, dqn.Cost, cost(report.Holdout, policies.DQN))
	row = append(row, unstable, report.Rival)
	row = append(row, dqn.Versus.Cells()...)
	for _, name := range baselines {
		numbers(cost(report, name))
	}
	numbers(float64(report.Bound), report.HindsightBound(), float64(dqn.Missed), dqn.Energy, dqn.P99)
	return append(row, strconv.FormatFloat(o.Seconds, 'f', 2, 64))
}

// cost is a policy's mean cost, or NaN if there is no such report or row.
func cost(r *results.Report, policy string) float64 {
	if r == nil || r.Find(policy) == nil {
		return math.NaN()
	}
	return r.Find(policy).Cost
}
