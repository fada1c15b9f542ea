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
	spec, err := parseSpec([]byte(m.Spec), "the spec in "+path, m.Path, m.Format)
	if err != nil {
		return nil, err
	}
	if len(m.Inputs) != len(spec.cells) {
		return nil, fmt.Errorf("%s is damaged: it has inputs for %d of %d cells", path, len(m.Inputs), len(spec.cells))
	}
	return &Sweep{dir: dir, spec: spec, inputs: m.Inputs}, nil
}

// CacheDir is a place for tables and tuned rivals that every worker can reach.
func (s *Sweep) CacheDir() string { return filepath.Join(s.dir, cacheDir) }

// ResultsPath is the path of results.csv.
func (s *Sweep) ResultsPath() string { return filepath.Join(s.dir, resultsFile) }

// cellRun is one run of a cell.
type cellRun struct {
	*cell
	seed      uint64
	baselines []string // as in the spec
	inputs    inputs
	name      string // the folder below runs, with a forward slash
	folder    run.Folder
}

// hasAgent is false of a run that scores the baselines alone.
func (r cellRun) hasAgent() bool { return r.command != nil || r.trains() }

// trains is true of a run whose agent is allot's.
func (r cellRun) trains() bool {
	arrivals := r.settings.Env.Arrivals
	allScored := arrivals.Process == "trace" && arrivals.TrainShare == 0
	return r.command == nil && r.settings.Agent.Train.Steps > 0 && !r.inputs.NoChoice && !allScored
}

func (s *Sweep) cellRun(cell int, seed uint64) cellRun {
	c := &s.spec.cells[cell]
	name := fmt.Sprintf("%s/seed-%d", c.folder, seed)
	return cellRun{c, seed, s.spec.baselines, s.inputs[cell], name, run.Folder(filepath.Join(s.dir, runsDir, name))}
}

// runs lists the runs seed by seed, so that workers side by side tune the rivals
// of different cells, and a sweep that is cut short has something of every cell.
func (s *Sweep) runs() (runs []cellRun) {
	for _, seed := range s.spec.seeds {
		for cell := range s.spec.cells {
			runs = append(runs, s.cellRun(cell, seed))
		}
	}
	return runs
}

func (r cellRun) path(name string) string { return filepath.Join(string(r.folder), name) }

func (r cellRun) done() bool { return exists(r.path(outcomeFile)) }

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
