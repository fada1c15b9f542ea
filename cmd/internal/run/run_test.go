package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/models"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// TestMain gives the tests one cache, so that the baselines are tuned once.
func TestMain(m *testing.M) {
	cache := must(os.MkdirTemp("", "allot-cache"))
	defer func() { _ = os.RemoveAll(cache) }()
	_ = os.Setenv("ALLOT_CACHE", cache)
	m.Run()
}

// prepare has a library of eight graphs of one task.
func prepare(t *testing.T, sets ...string) *Setup {
	var library []string
	for i := range 8 {
		library = append(library, fmt.Sprintf(`{"name": "g%d", "tasks": [{"id": "a", "work": %d, "input": 1, "pin": "edge"}], "edges": []}`, i, i+1))
	}
	path := filepath.Join(t.TempDir(), "library.json")
	if err := os.WriteFile(path, []byte("["+strings.Join(library, ",")+"]"), 0o666); err != nil {
		t.Fatal(err)
	}
	sets = append([]string{"pool.max_cores=1", "pool.max_bandwidth=2", "episode.users=1", "replay.capacity=500", "train.steps=3000"}, sets...)
	return must(Prepare(context.Background(), must(settings.Layers{Graphs: []string{path}, Sets: sets}.Over(settings.Default())), console.New(io.Discard)))
}

func TestOneTrainerInAFolderAndAnInterruptionSaves(t *testing.T) {
	su, f := prepare(t), Folder(t.TempDir())
	ctx, cancel := context.WithCancel(context.Background())
	err := Start(ctx, f, su, Job{Progress: func(int, int) {
		_, err := Resume(ctx, f, su.console, Job{})
		if forced := Start(ctx, f, su, Job{Force: true}); !errors.Is(err, ErrBusy) || !errors.Is(forced, ErrBusy) {
			t.Errorf("beside a running trainer, resuming gives %v and replacing %v", err, forced)
		}
		cancel()
	}})
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	trainer := must(agent.NewTrainer(su.Scenario, su.Settings.Agent, agent.Options{}))
	if err := f.load(trainer); err != nil || trainer.Steps() != stride {
		t.Errorf("saved at step %d, want %d (%v)", trainer.Steps(), stride, err)
	}
	if got, want := fmt.Sprint(must(f.Metrics())), fmt.Sprint(trainer.Metrics()); got != want {
		t.Errorf("the log reads back as %s, not %s", got, want)
	}
	// Its settings lost, the run is still somebody's work.
	if err := os.Remove(f.path(configFile)); err != nil || f.CheckFree() == nil {
		t.Errorf("the folder counts as free (%v)", err)
	}
}

func TestWeightsThatOverflowAreNotSaved(t *testing.T) {
	// On the classic rewards' steep gradient RMSProp's first step is three times its rate.
	su := prepare(t, "preset=classic", "train.engine=fused", "agent.lr=3e38", "agent.learn_start=100")
	f := Folder(t.TempDir())
	trainer := must(agent.NewTrainer(su.Scenario, su.Settings.Agent, agent.Options{}))
	s := newSession(f, su, trainer, Job{})
	// One update, which a loss that is still finite does not stop.
	if err := errors.Join(s.create(), trainer.Run(context.Background(), 100)); err != nil {
		t.Fatal(err)
	}
	if err := s.saveState(); !errors.Is(err, models.ErrDiverged) {
		t.Errorf("saving gives %v", err)
	}
	if err := f.load(must(agent.NewTrainer(su.Scenario, su.Settings.Agent, agent.Options{}))); err != nil {
		t.Errorf("the last good state is lost: %v", err)
	}
}

func TestHoldoutSplitsTheLibraryWhateverTheSeed(t *testing.T) {
	for share, want := range map[string]int{"0.01": 1, "0.5": 4, "0.99": 7} {
		su := prepare(t, "holdout="+share)
		for i, weight := range su.Scenario.Weights() {
			if (weight > 0) == (su.HeldOut.Weights()[i] > 0) {
				t.Errorf("graph %d is in both parts, or in neither", i)
			}
		}
		if names := su.heldOutNames(); len(names) != want || !slices.Equal(names, prepare(t, "holdout="+share, "train.seed=5").heldOutNames()) {
			t.Errorf("holdout %s takes %v", share, names)
		}
	}
}

func TestReadingMetrics(t *testing.T) {
	f := Folder(t.TempDir())
	read := func(text string) ([]agent.Metrics, error) {
		if err := os.WriteFile(f.path(metricsFile), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		return f.Metrics()
	}
	if log, err := read("step,mine,loss\r\n5,x,0.25\r\n"); err != nil || log[0].Step != 5 || log[0].Loss != 0.25 || !math.IsNaN(log[0].Wait) {
		t.Errorf("%v, %v", log, err)
	}
	for text, want := range map[string]string{"": "needs a header with step", "step,loss\n0,1\n1,x": `:3: "x" is not a number`, "step,loss,exploration\n0,1": ":2: the row has 2 cells"} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %q", text, err, want)
		}
	}
}

// The earlier part has only the graph g0, and the later only g7, which is eight times the work.
func TestEachPartOfATraceIsDescribedByItsOwnCapacity(t *testing.T) {
	rows := "time,graph\n"
	for i := range 10 {
		rows += fmt.Sprintf("%d,g%d\n", i, i/6*7)
	}
	path := filepath.Join(t.TempDir(), "trace.csv")
	if err := os.WriteFile(path, []byte(rows), 0o666); err != nil {
		t.Fatal(err)
	}
	su := prepare(t, "arrivals.trace="+path, "arrivals.graph_column=graph", "arrivals.load=0.8", "platform.link_speed=unlimited", "pool.bandwidth=40")
	var said strings.Builder
	su.console = console.New(&said)
	su.Describe()
	for _, want := range []string{"of capacity 160.0; 4 to evaluate on", "of capacity 20.00\n", "the later part of the trace is above capacity"} {
		if !strings.Contains(said.String(), want) {
			t.Errorf("no %q in\n%s", want, &said)
		}
	}
}
