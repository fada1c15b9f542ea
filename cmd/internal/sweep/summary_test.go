package sweep

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/cmd/internal/run"
)

func finished(validation, evaluation float64) Run {
	return Run{Validation: validation, Report: &results.Report{Policies: []results.Row{{Name: policies.DQN, Kind: policies.Agent, Cost: evaluation}}}}
}

func TestValidationIsTheLeastInTheLog(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "metrics.csv"), "step,mean_cost\n0,99\n10,6\n20,50\n")
	if got := float64(cellRun{cell: &cell{}, folder: run.Folder(dir)}.validation()); got != 6 {
		t.Errorf("got %v", got)
	}
}

func column(table display.Table, name string) (cells []string) {
	for _, row := range table.Rows {
		cells = append(cells, row[slices.Index(table.Header, name)])
	}
	return cells
}

func TestAgentSettingsAreRankedOnValidationWithinAScenario(t *testing.T) {
	study := Study{Keys: []string{"pool.cores", "agent.lr"}, Cells: []Cell{
		{Trains: true, Values: []string{"10", "0.1"}, Shown: []string{"10", "0.1"}, Runs: []Run{finished(6, 1)}},
		{Trains: true, Values: []string{"10", "0.2"}, Shown: []string{"10", "0.2"}, Runs: []Run{finished(5, 2)}},
		{Trains: true, Values: []string{"20", "0.1"}, Shown: []string{"20", "0.1"}, Runs: []Run{finished(3, 9)}},
		{Trains: true, Values: []string{"20", "0.2"}, Shown: []string{"20", "0.2"}, Runs: []Run{finished(1, 1), {}}},
	}}
	if got, want := column(study.Summary(), "rank"), []string{"2", "1", "1", "-"}; !slices.Equal(got, want) {
		t.Errorf("ranks %q, want %q", got, want)
	}
}

func TestIntervalIsStudentsOverTheSeeds(t *testing.T) {
	study := Study{Cells: []Cell{{Trains: true, Label: "base", Runs: []Run{finished(1, 4), finished(1, 5), finished(1, 6)}}}}
	// 5 ± 4.303/√3, from a table of t with 2 degrees of freedom.
	if table := study.Summary(); column(table, "dqn")[0] != "5.000" || column(table, "95% interval")[0] != "2.516 to 7.484" {
		t.Errorf("got\n%s", table.Text())
	}
}

func TestAnIntervalOfCostsDoesNotReachBelowZero(t *testing.T) {
	study := Study{Cells: []Cell{{Trains: true, Label: "base", Runs: []Run{finished(1, 1), finished(1, 9)}}}}
	if got := column(study.Summary(), "95% interval")[0]; got != "too wide to tell" {
		t.Errorf("got %q", got)
	}
}

func TestSeedsThatOutliveAFailedOneGiveNoMean(t *testing.T) {
	failed := Run{Seed: 2, failed: true}
	for _, c := range []struct {
		runs    []Run
		refused bool
	}{{[]Run{finished(1, 1), failed}, true}, {[]Run{finished(1, 1), {}}, false}, {[]Run{failed}, false}} {
		study := Study{Cells: []Cell{{Trains: true, Runs: c.runs}}}
		if err := study.CheckSeeds(); (err != nil) != c.refused {
			t.Errorf("%+v gives %v", c.runs, err)
		}
	}
}
