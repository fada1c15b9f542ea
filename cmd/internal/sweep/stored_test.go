package sweep

import (
	"encoding/csv"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/settings"
)

// stored copies a sweep whose three seeds are done, stopped and waiting, and plans
// its spec again. The fixtures are never made again.
func stored(t *testing.T, format int) *Sweep {
	t.Helper()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(fmt.Sprintf("testdata/format%d", format))))
	spec, err := ReadSpec(filepath.Join(dir, "spec.yaml"))
	must(t, err)
	s, err := Plan(spec, filepath.Join(dir, "out"), quiet)
	must(t, err)
	return s
}

func states(t *testing.T, dir string) (list []State) {
	t.Helper()
	s, err := Open(dir)
	must(t, err)
	for _, status := range s.Status(Shard{}, nil) {
		list = append(list, status.State)
	}
	return list
}

func TestEveryFormatOpensAndGoesOn(t *testing.T) {
	for format := 1; format <= manifestFormat; format++ {
		s := stored(t, format)
		if got := states(t, s.dir); !slices.Equal(got, []State{Done, Stopped, Waiting}) {
			t.Fatalf("format %d: the runs are %v", format, got)
		}
		study, err := Read(s.dir)
		must(t, err)
		if table := study.Summary(); column(table, "seeds")[0] != "1/3" || column(table, "validation")[0] != "0.2500" {
			t.Errorf("format %d: the summary is\n%s", format, table.Text())
		}
		stored := text(t, s.ResultsPath())

		must(t, s.Save(t.Context(), false, quiet))
		work(t, s, Shard{})
		if got := text(t, s.ResultsPath()); strings.Count(got, ",done,") != 3 || !keepsFirstRow(t, stored, got) {
			t.Errorf("format %d: the results are\n%s\nand had\n%s", format, got, stored)
		}
		if log := text(t, s.runs()[1].path(logFile)); !strings.Contains(log, "resuming") {
			t.Errorf("format %d: the stopped run has the log\n%s", format, log)
		}
		if runs, _ := filepath.Glob(filepath.Join(s.dir, "runs", "*", "seed-*")); len(runs) != 3 {
			t.Errorf("format %d: seed-* names %q", format, runs)
		}
	}
}

// If this fails, a default or a preset has changed, and oldDefaults needs its old value.
func TestFormat1KeepsItsDefaults(t *testing.T) {
	var presets map[string]map[string]string // what each changes of the default one
	must(t, readJSON("testdata/format1/presets.json", &presets))
	for preset, changes := range presets {
		want := maps.Clone(presets["default"])
		maps.Copy(want, changes)
		want[overlapKey], want["queue.depth"] = "0", "100"
		spec, err := parse(t, "base: {preset: "+preset+"}").inFormat(1)
		must(t, err)
		s := Sweep{spec: spec, inputs: make([]inputs, 1)}
		for key, got := range s.origin(s.cellRun(0, 1)).Settings {
			if _, known := want[key]; !known {
				want[key], _ = settings.Default().Value(key)
			}
			if got != want[key] {
				t.Errorf("%s has %s %s, but had %s", preset, key, got, want[key])
			}
		}
	}
	spec, err := parse(t, "base: {episode: {users: auto}}").inFormat(1)
	must(t, err)
	if got := spec.cells[0].settings.Env.Episode; !got.AutoUsers || got.AutoWarmup {
		t.Errorf("with the spec's own auto, the episode is %+v", got)
	}
}

// The fixture has the results of all four cells, but none of their runs. Its graphs have
// weights, and it sweeps the pool and the device, so every derived value is at stake.
func TestAnEarlierSweepGoesOnDerivingInEachCell(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/format2-auto")))
	spec, err := ReadSpec(filepath.Join(dir, "spec.yaml"))
	must(t, err)
	s, err := Plan(spec, filepath.Join(dir, "out"), quiet)
	must(t, err)
	rows, err := csv.NewReader(strings.NewReader(text(t, s.ResultsPath()))).ReadAll()
	must(t, err)
	for i, one := range s.runs() {
		setup, err := s.prepare(t.Context(), one, quiet)
		must(t, err)
		r, err := setup.Score(t.Context(), policies.Lineup{Baselines: one.baselines}, spec.evaluation())
		must(t, err)
		for name, got := range map[string]float64{"rate": r.Rate, "link_speed": r.LinkSpeed, "fixed:1,1": r.Policies[0].Cost} {
			want, err := strconv.ParseFloat(rows[i+1][slices.Index(rows[0], name)], 64)
			if err != nil || math.Abs(got/want-1) > 1e-12 {
				t.Errorf("%s has the %s %v, but had %v", one.name, name, got, want)
			}
		}
	}
	if _, err := Plan(parse(t, "derive: base"), s.dir, quiet); err == nil || !strings.Contains(err.Error(), "another --out") {
		t.Errorf("derive: base in that folder gives %v", err)
	}
}

func TestANewSettingChangesARunUnlessItIsAtItsDefault(t *testing.T) {
	s := stored(t, 1)
	must(t, s.spec.cells[0].settings.Assign("arrivals.time_unit=ms"))
	if err := s.Check(); err == nil || !strings.Contains(err.Error(), `arrivals.time_unit was "" and is now`) {
		t.Errorf("got %v", err)
	}
}

// keepsFirstRow reports whether a later results.csv has each cell of the first row of an
// earlier one, under the same name.
func keepsFirstRow(t *testing.T, earlier, later string) bool {
	t.Helper()
	was, err := csv.NewReader(strings.NewReader(earlier)).ReadAll()
	must(t, err)
	now, err := csv.NewReader(strings.NewReader(later)).ReadAll()
	must(t, err)
	for i, name := range was[0] {
		if at := slices.Index(now[0], name); at < 0 || now[1][at] != was[1][i] {
			return false
		}
	}
	return true
}

func TestAnOutdatedScoreIsMadeAgainWithoutTraining(t *testing.T) {
	s := stored(t, 2)
	r := s.runs()[0]
	if r.needed() {
		t.Fatal("a score that holds is to be made again")
	}
	path := r.path(outcomeFile)
	write(t, path, strings.Replace(text(t, path), `"random"`, `"round-robin"`, 1))
	must(t, os.Remove(r.path("resume.state")))
	if !r.needed() {
		t.Fatal("a score of round-robin by its former meaning is kept")
	}
	must(t, s.attempt(t.Context(), r, false, nil))
	if r.needed() || strings.Contains(text(t, path), "round-robin") {
		t.Errorf("the run has the evaluation\n%s", text(t, path))
	}
}

func TestAnEarlierSweepCanGainACellOfTheTaskModel(t *testing.T) {
	spec, err := parse(t, "grid: {preset: [booking, tasks]}").inFormat(2)
	must(t, err)
	if booking, tasks := spec.cells[0].settings.Agent, spec.cells[1].settings.Agent; booking.Train.Steps != 400_000 || tasks.Agent.Gamma != 1 {
		t.Errorf("booking has %+v, and tasks %+v", booking, tasks)
	}
}
