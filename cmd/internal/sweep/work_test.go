package sweep

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/allot-rl/allot/cmd/internal/console"
)

var quiet = console.New(io.Discard)

const tinySpec = `
base:
  pool: {cores: 4, bandwidth: 4, max_cores: 2, max_bandwidth: 2}
  episode: {users: 5}
  train: {validations: 2, validation_episodes: 2}
  agent: {hidden: 8, learn_start: 100, batch: 8}
  replay: {capacity: 512}
grid: {train.engine: [fused, gorgonia]}
seeds: 2
steps: 1500
episodes: 3
`

func saved(t *testing.T, text, dir string) *Sweep {
	t.Helper()
	s, err := Plan(parse(t, text), dir, quiet)
	if err == nil {
		err = s.Save(t.Context(), false, quiet)
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func work(t *testing.T, s *Sweep, shard Shard) {
	t.Helper()
	if failed, err := s.Work(t.Context(), shard, quiet); err != nil || len(failed) > 0 {
		t.Errorf("failed: %v, %v", failed, err)
	}
}

func text(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(t, os.WriteFile(path, []byte(text), 0o777))
}

func untimed(t *testing.T, s *Sweep) string {
	t.Helper()
	return regexp.MustCompile(`(?m),[^,]*$`).ReplaceAllString(text(t, s.ResultsPath()), "")
}

func TestResultsDoNotDependOnHowTheRunsAreDone(t *testing.T) {
	plain := saved(t, tinySpec, t.TempDir())
	work(t, plain, Shard{})
	want := untimed(t, plain)
	if n := strings.Count(want, ",done,"); n != 4 {
		t.Fatalf("%d of 4 runs are done:\n%s", n, want)
	}
	for name, do := range map[string]func(*testing.T, *Sweep){"by rival workers": byRivals, "cut off": cutOff} {
		t.Run(name, func(t *testing.T) {
			s := saved(t, tinySpec, t.TempDir())
			do(t, s)
			if got := untimed(t, s); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
		})
	}
}

// byRivals has several crews, and a Slurm job, want the same runs at once.
func byRivals(t *testing.T, s *Sweep) {
	var wg sync.WaitGroup
	for _, shard := range []Shard{{}, {}, {0, 2}} {
		wg.Go(func() { work(t, s, shard) })
	}
	if err := s.WorkOn(t.Context(), s.runs()[0].name); err != nil {
		t.Error(err)
	}
	wg.Wait()
	for _, one := range s.runs() {
		if n := strings.Count(text(t, one.path(logFile)), "trained "); n != 1 {
			t.Errorf("%s was trained %d times", one.name, n)
		}
	}
}

func cutOff(t *testing.T, s *Sweep) {
	first := s.runs()[0]
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := s.attempt(ctx, first, false, func(int, int) {
		if state := first.status(false).State; state != Running {
			t.Errorf("a run at work is %s", state)
		}
		cancel()
	})
	if state := first.status(false).State; !errors.Is(err, context.Canceled) || state != Stopped {
		t.Fatalf("a run that was cut off is %s, with %v", state, err)
	}
	if study, err := Read(s.dir); err != nil || study.Cells[0].Runs[0].Report != nil || study.Summary().Rows[0][1] != "0/2" {
		t.Fatalf("an unfinished sweep reads as %+v, %v", study, err)
	}
	work(t, s, Shard{})
	if log := text(t, first.path(logFile)); !strings.Contains(log, "at step 1000 of 1500") {
		t.Errorf("the run did not resume:\n%s", log)
	}
}

func TestAWorkerOfAnOldSpecWritesNoRun(t *testing.T) {
	dir := t.TempDir()
	old := saved(t, tinySpec, dir)
	saved(t, strings.Replace(tinySpec, "1500", "1600", 1), dir)
	first := old.runs()[0]
	if err := old.WorkOn(t.Context(), first.name); err == nil || !strings.Contains(err.Error(), "another spec") || first.folder.Exists() {
		t.Errorf("got %v", err)
	}
}

func TestAnInputThatChangesAfterSubmissionFailsTheRun(t *testing.T) {
	graph := filepath.Join(t.TempDir(), "g.json")
	setWork := func(work string) {
		write(t, graph, `{"name": "g", "tasks": [{"id": "a", "work": `+work+`}], "edges": []}`)
	}
	setWork("1")
	s := saved(t, "base: {graphs: '"+graph+"'}", t.TempDir())
	setWork("2")
	if err := s.WorkOn(t.Context(), "base/seed-1"); err == nil || !strings.Contains(err.Error(), "have changed") {
		t.Errorf("got %v", err)
	}
}

func TestAutoEpisodesPastTheLimitFailBeforeTraining(t *testing.T) {
	graph, err := filepath.Abs("testdata/format1/g.json")
	must(t, err)
	s := saved(t, "base: {graphs: '"+graph+"', pool: {cores: 400, bandwidth: 400, max_cores: 1, max_bandwidth: 1}}\nepisodes: 100000", t.TempDir())
	must(t, s.spec.checkEvaluation())
	only := s.runs()[0]
	if err := s.WorkOn(t.Context(), only.name); err == nil || !strings.Contains(err.Error(), "too many") || only.folder.Exists() {
		t.Errorf("got %v", err)
	}
}
