package sizing

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/run"
)

// listener keeps what a search says, and interrupts it at some words.
type listener struct {
	strings.Builder
	at     string
	cancel context.CancelFunc
}

func (l *listener) Write(line []byte) (int, error) {
	if l.at != "" && strings.Contains(string(line), l.at) {
		l.cancel()
	}
	return l.Builder.Write(line)
}

func read(f run.Folder, name string) string {
	text, _ := os.ReadFile(in(f, name))
	return strings.ReplaceAll(string(text), filepath.Base(string(f)), "")
}

func TestAnInterruptedSearchKeepsWhatItFoundAndGoesOn(t *testing.T) {
	rows := "time_s\n" // a trace is quick to measure on
	for i := range 200 {
		rows += fmt.Sprintf("%d\n", i)
	}
	s := queueSettings(t, "arrivals.trace="+write(t, "t.csv", rows), "train.steps=50", "train.validations=1", "train.validation_episodes=2", "agent.hidden=4")
	t.Setenv("ALLOT_CACHE", t.TempDir())
	dir := t.TempDir()
	whole, broken := run.Folder(filepath.Join(dir, "whole")), run.Folder(filepath.Join(dir, "broken"))
	o := Options{Target: 1.5, Candidates: 2, Folder: whole, DrawResult: func(string, *Result) error { return nil }}
	size := func(stopAt string) (said string, err error) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		l := &listener{at: stopAt, cancel: cancel}
		_, err = Size(ctx, s, o, console.New(l))
		return l.String(), err
	}
	if _, err := size(""); err != nil {
		t.Fatal(err)
	}

	o.Folder = broken
	for _, o.Force = range []bool{false, true} {
		old, oldWeights := read(broken, run.SizingJSON), read(broken, "best.safetensors")
		for _, stop := range []struct{ at, found string }{{"dqn on", `"stage": "validation"`}, {"searching with best-fixed", `"chosen": {`}} {
			said, err := size(stop.at)
			if !errors.Is(err, context.Canceled) || !strings.Contains(said, "the same command") {
				t.Fatalf("at %q: %v\n%s", stop.at, err, said)
			}
			if kept := read(broken.Latest(), run.SizingJSON); !strings.Contains(kept, `"unfinished": true`) || !strings.Contains(kept, stop.found) {
				t.Errorf("at %q it keeps\n%s", stop.at, kept)
			}
			if o.Force && (read(broken, run.SizingJSON) != old || read(broken, "best.safetensors") != oldWeights) {
				t.Errorf("at %q the old run is lost", stop.at)
			}
			entries, _ := os.ReadDir(string(broken))
			for _, e := range entries {
				if e.IsDir() && run.Folder(in(broken, e.Name())) != broken.Latest() {
					t.Errorf("at %q it leaves %s", stop.at, e.Name())
				}
			}
			other := o
			other.Target, other.Force = 30, false
			if _, err := Size(t.Context(), s, other, console.New(io.Discard)); err == nil || !strings.Contains(err.Error(), "--force") {
				t.Fatalf("at %q another search gives %v", stop.at, err)
			}
		}
		said, err := size("")
		if err != nil || strings.Contains(said, "dqn on") || broken.Latest() != broken {
			t.Fatalf("going on gives %v, in %s:\n%s", err, broken.Latest(), said)
		}
		for _, name := range []string{run.SizingJSON, "best.safetensors"} {
			if got := read(broken, name); got == "" || got != read(whole, name) || strings.Contains(got, "unfinished") {
				t.Errorf("%s is not that of an unbroken search", name)
			}
		}
	}
}
