package run

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/cmd/internal/tensorboard"
	"github.com/allot-rl/allot/graphs/format"
	"github.com/allot-rl/allot/internal/atomicfile"
	"github.com/allot-rl/allot/internal/filelock"
	"github.com/allot-rl/allot/internal/trace"
)

// Folder is the path of a run folder, which stands alone and can be moved.
type Folder string

// The files of a run folder. The settings are written last, so a folder that has
// them is a whole run.
const (
	configFile    = "config.yaml"
	libraryFile   = "library.json"
	traceFile     = trace.CopyName
	stateFile     = "resume.state"
	bestFile      = "best.safetensors"
	lastFile      = "last.safetensors"
	metricsFile   = "metrics.csv"
	baselinesFile = "baselines.json"
	curvesFile    = "curves.png"
	lockFile      = ".lock"
)

// What sizing adds to a run folder.
const (
	SizingJSON = "sizing.json"
	SizingPNG  = "sizing.png"
	SizingSVG  = "sizing.svg"
)

// logFiles tell of a run, which can do without them, as resuming writes them again.
var logFiles = []string{metricsFile, baselinesFile, curvesFile}

// files names all that a run in the folder may have, from the library to the settings.
func (f Folder) files() []string {
	return slices.Concat([]string{libraryFile, traceFile, stateFile, bestFile, lastFile}, logFiles,
		tensorboard.Logs(string(f)), []string{SizingJSON, SizingPNG, SizingSVG, configFile})
}

func (f Folder) path(name string) string { return filepath.Join(string(f), name) }

func (f Folder) has(name string) bool {
	_, err := os.Lstat(f.path(name))
	return err == nil
}

// Records are the paths of the run's files, but for the picture that is drawn from them.
func (f Folder) Records() (paths []string) {
	for _, name := range f.files() {
		if name != curvesFile {
			paths = append(paths, f.path(name))
		}
	}
	return paths
}

// ConfigPath is that of the run's settings.
func (f Folder) ConfigPath() string { return f.path(configFile) }

// Exists reports whether the folder holds a run, finished or not.
func (f Folder) Exists() bool { return f.has(configFile) }

// Trained reports whether the folder holds a run's settings and weights, and not
// just a file of somebody's own that has the name of the settings.
func (f Folder) Trained() bool {
	return f.Exists() && (f.has(stateFile) || f.has(bestFile)) || f.halfReplaced()
}

// Settings reads the run's settings, whose paths lead into the folder.
func (f Folder) Settings() (settings.Settings, error) {
	if _, err := os.Stat(string(f)); err != nil {
		return settings.Default(), fmt.Errorf("there is no run at %s: %w", f, errors.Unwrap(err))
	}
	switch {
	case f.halfReplaced():
		return settings.Default(), fmt.Errorf("the run in %s is half replaced; %s", f, f.finishHint())
	case !f.Exists():
		return settings.Default(), fmt.Errorf("%s is not a run folder: it has no %s", f, configFile)
	}
	return readConfig(f.path(configFile))
}

// NewFolder makes the first of parent/1, parent/2, ... that is not there yet.
func NewFolder(parent string) (Folder, error) {
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return "", err
	}
	for n := 1; ; n++ {
		dir := filepath.Join(parent, strconv.Itoa(n))
		if err := os.Mkdir(dir, 0o777); !errors.Is(err, fs.ErrExist) {
			return Folder(dir), err
		}
	}
}

// ErrBusy is wrapped by the error for a folder that another process is training in.
var ErrBusy = errors.New("another process is training there")

// lock makes the caller the folder's only writer until it calls unlock, or dies.
// It puts in order what a writer that died has left.
func (f Folder) lock(warn func(string)) (unlock func(), err error) {
	unlock, err = filelock.Try(f.path(lockFile), warn)
	if errors.Is(err, filelock.ErrHeld) {
		return nil, fmt.Errorf("%s: %w", f, ErrBusy)
	} else if err != nil {
		return nil, err
	}
	atomicfile.RemovePartial(string(f))
	if err := f.settle(warn); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// CheckFree fails if starting a run in the folder could replace anything but
// the remains of a run that never began.
func (f Folder) CheckFree() error {
	if f.Trained() {
		return fmt.Errorf("%s already holds a run; go on with allot train --resume, replace it with --force, or choose another --out", f)
	}
	if info, err := os.Stat(string(f)); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a file, not a folder", f)
	}
	if f.has(replacementDir) {
		return fmt.Errorf("%s holds an unfinished run in %s; replace it with --force, or choose another --out", f, replacementDir)
	}
	if f.has(lockFile) && !f.Exists() && !f.has(SizingJSON) {
		// Ours. But a run that has lost only its settings is still someone's work.
		if metrics, err := f.Metrics(); err != nil || len(metrics) <= 1 {
			return nil
		}
	}
	names := f.files()
	if i := slices.IndexFunc(names, f.has); i >= 0 {
		return fmt.Errorf("a run would replace %s; allow that with --force, or choose another --out", f.path(names[i]))
	}
	return nil
}

// copyInputs writes the library and the trace, and returns the settings that
// name those copies.
func (f Folder) copyInputs(su *Setup) (settings.Settings, error) {
	s := su.Settings
	s.Env.Graphs = []string{libraryFile}
	err := atomicfile.Write(f.path(libraryFile), func(w io.Writer) error { return format.WriteJSON(w, su.Whole.Library()) })
	s.ForgetReading()
	a := &s.Env.Arrivals
	a.Trace = ""
	if t := su.Whole.Trace(); t != nil && err == nil {
		a.Trace = traceFile
		err = atomicfile.Write(f.path(traceFile), func(w io.Writer) error { return trace.Write(w, t.Times, t.Graphs, t.Kinds) })
	}
	return s, err
}

// KeepScenario writes the setup's settings and inputs to a folder that gets no agent.
func (f Folder) KeepScenario(su *Setup) error {
	stored, err := f.copyInputs(su)
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(f.path(configFile), su.YAML(stored))
}

// RemoveIfEmpty takes back a folder in which no run came to start.
func (f Folder) RemoveIfEmpty() { _ = os.Remove(string(f)) }
