package sweep

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/models"
)

// untilSaved stops a training at its first progress, which spares it the tuning of the baselines.
func untilSaved(t *testing.T, train func(ctx context.Context, progress func(int, int)) error) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := train(ctx, func(int, int) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
}

// retrain begins another run in the folder, and leaves the sweep's own files there.
func retrain(t *testing.T, done cellRun, init *models.Checkpoint, assignments ...string) {
	chosen, err := done.folder.Settings()
	must(t, err)
	for _, a := range assignments {
		must(t, chosen.Assign(a))
	}
	setup, err := run.Prepare(t.Context(), chosen, quiet)
	must(t, err)
	origin, outcome := text(t, done.path(originFile)), text(t, done.path(outcomeFile))
	must(t, os.RemoveAll(string(done.folder)))
	untilSaved(t, func(ctx context.Context, progress func(int, int)) error {
		return run.Start(ctx, done.folder, setup, run.Job{Init: init, Progress: progress})
	})
	write(t, done.path(originFile), origin)
	write(t, done.path(outcomeFile), outcome)
}

func TestAChangedFolderGivesNoFigures(t *testing.T) {
	for name, c := range map[string]struct {
		since  int // the first format that shows it
		want   string
		change func(t *testing.T, done, stopped cellRun)
	}{
		"another seed's folder": {1, "train.seed 2, not 1", func(t *testing.T, done, stopped cellRun) {
			write(t, done.path("config.yaml"), text(t, stopped.path("config.yaml")))
		}},
		"other settings": {1, "agent.gamma 0.5, not 0.99", func(t *testing.T, done, _ cellRun) { retrain(t, done, nil, "agent.gamma=0.5") }},
		"another load":   {1, "rate", func(t *testing.T, done, _ cellRun) { retrain(t, done, nil, "arrivals.load=0.4") }},
		"no settings":    {1, "it", func(t *testing.T, done, _ cellRun) { write(t, done.path("config.yaml"), "") }},
		"other weights": {2, "its weights", func(t *testing.T, done, stopped cellRun) {
			write(t, done.path("best.safetensors"), text(t, stopped.path("best.safetensors")))
		}},
		"another start": {2, "its weights", func(t *testing.T, done, stopped cellRun) {
			source, err := run.Open(string(stopped.folder))
			must(t, err)
			retrain(t, done, source.Checkpoint)
		}},
	} {
		for format := c.since; format <= manifestFormat; format++ {
			s := stored(t, format)
			c.change(t, s.runs()[0], s.runs()[1])
			if err := s.Save(t.Context(), false, quiet); err == nil || !strings.Contains(err.Error(), "seed-1: it") || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s in format %d: got %v, want %q", name, format, err, c.want)
			}
			must(t, s.Collect(t.Context()))
			study, err := Read(s.dir)
			must(t, err)
			if rows := text(t, s.ResultsPath()); study.Cells[0].Runs[0].Report != nil || !strings.Contains(rows, ",1,changed,,,") {
				t.Errorf("%s in format %d has figures:\n%s", name, format, rows)
			}
			must(t, s.Save(t.Context(), true, quiet))
			if got := states(t, s.dir); !slices.Equal(got, []State{Waiting, Stopped, Waiting}) {
				t.Errorf("%s in format %d: after --force the runs are %v", name, format, got)
			}
		}
	}
}

func TestAStoppedRunOnOtherInputsIsNotResumed(t *testing.T) {
	s := stored(t, 1)
	stopped := s.runs()[1]
	write(t, stopped.path("library.json"), `{"name": "other", "tasks": [{"id": "a", "work": 1, "pin": "edge"}]}`)
	if err := s.WorkOn(t.Context(), stopped.name); err == nil || !strings.Contains(err.Error(), "trained on other graphs") {
		t.Errorf("got %v", err)
	}
}

func TestARunOnATraceIsTrustedUntilItsTraceChanges(t *testing.T) {
	trace := filepath.Join(t.TempDir(), "t.csv")
	write(t, trace, "at\n1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n")
	graph, err := filepath.Abs("testdata/format1/g.json")
	must(t, err)
	s := saved(t, `
base:
  graphs: '`+graph+`'
  arrivals: {process: trace, trace: '`+trace+`', time_column: at, load: [0.3, 0.6]}
  pool: {max_cores: 1, max_bandwidth: 1}
  episode: {users: 2}
  train: {validation_episodes: 1}
`, t.TempDir())
	only := s.runs()[0]
	untilSaved(t, func(ctx context.Context, progress func(int, int)) error { return s.attempt(ctx, only, false, progress) })
	changes := []string{s.change(only)}
	write(t, only.path("trace.csv"), "time\n1\n2\n")
	changes = append(changes, s.change(only))
	if !slices.Equal(changes, []string{"", "it was trained on another trace"}) {
		t.Errorf("got %q", changes)
	}
}

func TestARowComesFromTheEvaluationAlone(t *testing.T) {
	s := stored(t, 2)
	want, done := text(t, s.ResultsPath()), s.runs()[0]
	write(t, done.path("metrics.csv"), "step,mean_cost\n0,7\n")
	must(t, os.Remove(done.path("best.safetensors")))
	must(t, s.Collect(t.Context()))
	if got := text(t, s.ResultsPath()); !keepsFirstRow(t, want, got) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
