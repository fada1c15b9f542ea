package sweep

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/internal/atomicfile"
)

// What a sweep's folder holds.
const (
	manifestFile   = "sweep.json"
	resultsFile    = "results.csv"
	lockFile       = ".sweep.lock"
	submitLockFile = ".submit.lock"
	runsDir        = "runs"
	replacedDir    = "replaced"
	slurmDir       = "slurm"
	cacheDir       = "cache"
)

// What a sweep adds to each run folder.
const (
	originFile  = "origin.json"
	outcomeFile = "evaluation.json" // written last: a run that has it is done
	failureFile = "failure.txt"
	logFile     = "log.txt"
)

// manifestFormat is that of new sweeps. One of an earlier format stays so, and keeps its defaults.
const manifestFormat = 3

// manifest is the spec as it was last given, for workers and readers that have
// only the folder.
type manifest struct {
	Format int      `json:"format"`
	Path   string   `json:"spec_path"`
	Spec   string   `json:"spec"`
	Inputs []inputs `json:"inputs"` // by cell
}

// Sweep is a spec in its folder.
type Sweep struct {
	DrawCurves run.DrawCurves // for the runs that this process trains; may be nil

	dir    string
	format int
	spec   *Spec
	inputs []inputs // by cell
}

// IsDir reports whether dir is a sweep's folder.
func IsDir(dir string) bool { return exists(filepath.Join(dir, manifestFile)) }

// Open reads the sweep in dir.
func Open(dir string) (*Sweep, error) {
	var m manifest
	path := filepath.Join(dir, manifestFile)
	switch err := readJSON(path, &m); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s is not a sweep's folder: there is no %s", dir, path)
	case err != nil:
		return nil, err
	case m.Format < 1 || m.Format > manifestFormat:
		return nil, fmt.Errorf("%s has format %d, but this allot reads 1 to %d", path, m.Format, manifestFormat)
	}
	spec, err := parseSpec([]byte(m.Spec), "the spec in "+path, m.Path)
	if err == nil {
		spec, err = spec.inFormat(m.Format)
	}
	if err != nil {
		return nil, err
	}
	if len(m.Inputs) != len(spec.cells) {
		return nil, fmt.Errorf("%s is damaged: it has inputs for %d of %d cells", path, len(m.Inputs), len(spec.cells))
	}
	return &Sweep{dir: dir, format: m.Format, spec: spec, inputs: m.Inputs}, nil
}

// CacheDir is a place for tables and tuned rivals that every worker can reach.
func (s *Sweep) CacheDir() string { return filepath.Join(s.dir, cacheDir) }

// ResultsPath is the path of results.csv.
func (s *Sweep) ResultsPath() string { return filepath.Join(s.dir, resultsFile) }

// task is one run of a sweep.
type task struct {
	*cell
	seed      uint64
	baselines []string // as in the spec
	inputs    inputs
	name      string // the folder below runs, with a forward slash
	folder    run.Folder
}

func (s *Sweep) task(cell int, seed uint64) task {
	c := &s.spec.cells[cell]
	name := fmt.Sprintf("%s/seed-%d", c.folder, seed)
	return task{c, seed, s.spec.baselines, s.inputs[cell], name, run.Folder(filepath.Join(s.dir, runsDir, name))}
}

// tasks lists the runs seed by seed, so that workers side by side tune the rivals
// of different cells, and a sweep that is cut short has something of every cell.
func (s *Sweep) tasks() (tasks []task) {
	for _, seed := range s.spec.seeds {
		for cell := range s.spec.cells {
			tasks = append(tasks, s.task(cell, seed))
		}
	}
	return tasks
}

func (t task) path(name string) string { return filepath.Join(string(t.folder), name) }

func (t task) done() bool { return exists(t.path(outcomeFile)) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func readJSON(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, value); err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
	}
	return nil
}

func writeJSON(path string, value any) error {
	return atomicfile.Write(path, func(w io.Writer) error { return display.WriteJSON(w, value) })
}
