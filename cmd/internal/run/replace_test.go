package run

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/internal/atomicfile"
)

// fill gives a folder those files, each with the same text.
func fill(f Folder, text string, names ...string) error {
	err := os.MkdirAll(string(f), 0o777)
	for _, name := range names {
		err = errors.Join(err, os.WriteFile(f.path(name), []byte(text), 0o666))
	}
	return err
}

// contents are a folder's entries but for the lock, with the text of each.
func contents(f Folder) map[string]string {
	found := map[string]string{}
	for _, e := range must(os.ReadDir(string(f))) {
		text, _ := os.ReadFile(f.path(e.Name()))
		found[e.Name()] = string(text)
	}
	delete(found, lockFile)
	return found
}

var (
	oldNames = []string{configFile, libraryFile, traceFile, stateFile, bestFile, SizingJSON, SizingSVG, "events.out.tfevents.allot"}
	newNames = []string{libraryFile, stateFile, bestFile, metricsFile, configFile}
	replaced = map[string]string{libraryFile: "new", stateFile: "new", bestFile: "new", metricsFile: "new", configFile: "new", "notes": "mine"}
)

func oldRun(t *testing.T) Folder {
	f := Folder(t.TempDir())
	if err := errors.Join(fill(f, "old", oldNames...), fill(f, "mine", "notes")); err != nil {
		t.Fatal(err)
	}
	return f
}

func TestAKillAnywhereInAReplacementLeavesOneWholeRun(t *testing.T) {
	var steps []func(Folder) error
	for _, name := range newNames {
		steps = append(steps, func(f Folder) error { return fill(f.replacement(), "new", name) })
	}
	steps = append(steps, func(f Folder) error { return os.Rename(string(f.replacement()), string(f.incoming())) })
	for _, name := range oldNames {
		steps = append(steps, func(f Folder) error { return os.Remove(f.path(name)) })
	}
	for _, name := range newNames {
		steps = append(steps, func(f Folder) error { return os.Rename(f.incoming().path(name), f.path(name)) })
	}
	for done := range len(steps) + 1 {
		f := oldRun(t)
		want := contents(f)
		if done > len(newNames)+1 {
			want = replaced
		} else if done > 0 {
			want[replacementDir] = ""
		}
		for _, step := range steps[:done] {
			if err := step(f); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := f.Settings(); f.CheckFree() == nil || !f.Exists() && !strings.Contains(err.Error(), "half replaced") {
			t.Errorf("after %d steps the folder is free, or opens with %v", done, err)
		}
		must(f.lock(nil))()
		if got := contents(f); !maps.Equal(got, want) {
			t.Errorf("after %d steps it comes to %v", done, got)
		}
		if done == len(newNames)+1 && !f.awaitsReplacement() {
			t.Error("the whole new run is lost")
		}
	}
}

// stopAt is a forced job that is interrupted once it has made so many steps.
func stopAt(t *testing.T, steps int) (context.Context, Job) {
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	return ctx, Job{Force: true, Progress: func(done, _ int) {
		if done >= steps {
			cancel()
		}
	}}
}

func TestWhatAFolderHoldsStaysUntilTheNewRunIsWhole(t *testing.T) {
	su := prepare(t, "train.steps=2000")
	for _, names := range [][]string{oldNames, {bestFile}, {SizingJSON}} {
		f := Folder(t.TempDir())
		if err := fill(f, "old", names...); err != nil {
			t.Fatal(err)
		}
		want := contents(f)
		want[replacementDir] = ""
		ctx, job := stopAt(t, 1000)
		if err := Start(ctx, f, su, job); !errors.Is(err, context.Canceled) || !maps.Equal(contents(f), want) {
			t.Fatalf("an interruption gives %v and leaves %v", err, contents(f))
		}
		if err := Start(t.Context(), f, su, Job{}); err == nil || !maps.Equal(contents(f), want) {
			t.Fatalf("a run without force gives %v and leaves %v", err, contents(f))
		}
		must(Resume(t.Context(), f, su.console, Job{}))
		if step, _ := f.savedStep(); step != 2000 || f.has(SizingJSON) || f.has(replacementDir) {
			t.Errorf("at step %d with %v", step, must(os.ReadDir(string(f))))
		}
	}
}

func TestResumeDoesNotChooseBetweenTwoUnfinishedRuns(t *testing.T) {
	f := Folder(t.TempDir())
	for _, steps := range []string{"3000", "2000"} {
		ctx, job := stopAt(t, 1000)
		if err := Start(ctx, f, prepare(t, "train.steps="+steps), job); !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
	}
	quiet := console.New(io.Discard)
	if _, err := Resume(t.Context(), f, quiet, Job{}); err == nil || !strings.Contains(err.Error(), "--resume "+console.Quote(string(f.replacement()))) {
		t.Fatalf("got %v", err)
	}
	must(Resume(t.Context(), f.replacement(), quiet, Job{}))
	if step, _ := f.savedStep(); step != 2000 || f.has(replacementDir) {
		t.Errorf("at step %d with %v", step, must(os.ReadDir(string(f))))
	}
}

func TestAReplacementIsUnderTheLockOfItsHome(t *testing.T) {
	f := oldRun(t)
	defer must(f.Begin(true, nil)).Close()
	_, again := f.Begin(true, nil)
	_, resumed := f.replacement().Continue(nil)
	if !errors.Is(again, ErrBusy) || !errors.Is(resumed, ErrBusy) || !f.has(replacementDir) {
		t.Errorf("a second start gives %v, and resuming %v", again, resumed)
	}
}

// block puts something in a file's place that can be neither replaced nor removed.
func block(t *testing.T, f Folder, name string) (unblock func()) {
	if err := errors.Join(remove(f.path(name)), os.MkdirAll(filepath.Join(f.path(name), "inner"), 0o777)); err != nil {
		t.Fatal(err)
	}
	return func() { _ = os.RemoveAll(f.path(name)) }
}

func TestResumeFinishesAReplacement(t *testing.T) {
	su, f := prepare(t, "train.steps=10"), oldRun(t)
	unblock := block(t, f, bestFile)
	if err := Start(t.Context(), f, su, Job{Force: true}); err == nil || !strings.Contains(err.Error(), "allot train --resume") {
		t.Fatalf("got %v", err)
	}
	unblock()
	must(Resume(t.Context(), f, su.console, Job{}))
	if step, _ := f.savedStep(); step != 10 || f.has(SizingJSON) || f.has(incomingDir) {
		t.Errorf("at step %d with %v", step, must(os.ReadDir(string(f))))
	}
}

func TestALogThatCannotBeWrittenIsAWarning(t *testing.T) {
	su, f := prepare(t, "train.steps=10"), oldRun(t)
	var said bytes.Buffer
	su.console = console.New(&said)
	draw := func(path string, _ settings.Settings, _ []agent.Metrics, _ []Level) error {
		return atomicfile.WriteBytes(path, nil)
	}
	names := []string{metricsFile, baselinesFile, curvesFile}
	for _, name := range names {
		block(t, f, name)
	}
	if err := Start(t.Context(), f, su, Job{Force: true, DrawCurves: draw}); err != nil || f.Unfinished() != "" {
		t.Fatalf("%v; %s", err, f.Unfinished())
	}
	must(Resume(t.Context(), f, su.console, Job{DrawCurves: draw}))
	for _, name := range names {
		if n := strings.Count(said.String(), "warning: cannot write "+f.path(name)); n != 1 {
			t.Errorf("%d warnings of %s in\n%s", n, name, &said)
		}
	}
}

func TestWeightsThatCannotBeWrittenFailOnlyTheLastSave(t *testing.T) {
	su, f := prepare(t), Folder(t.TempDir())
	s := newSession(f, su, must(agent.NewTrainer(su.Scenario, su.Settings.Agent, agent.Options{})), Job{})
	s.events = openEvents(f)
	block(t, f, bestFile)
	if onTheWay, last := s.saveOnTheWay(), s.save(); onTheWay != nil || last == nil || !f.has(stateFile) {
		t.Errorf("a save on the way gives %v, and the last %v", onTheWay, last)
	}
}
