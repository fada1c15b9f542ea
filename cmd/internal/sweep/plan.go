package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/cmd/internal/run"
)

// Plan reads the inputs of a spec that is to run in dir, and writes nothing. A cell
// that cannot run is a warning here and a failed run later, unless all are so.
func Plan(spec *Spec, dir string, c *console.Console) (*Sweep, error) {
	format, err := formatOf(dir)
	if err != nil {
		return nil, err
	}
	if note := spec.BaseNote(); note != "" && format <= lastWithoutBase {
		c.Notef("%s has format %d, so each cell derives its own rate, link and deadlines; a new --out takes them from the base", dir, format)
	} else if note != "" {
		c.Notef("%s", note)
	}
	spec, err = spec.inFormat(format)
	if err != nil {
		return nil, err
	}
	s := &Sweep{dir: dir, spec: spec, inputs: make([]inputs, len(spec.cells))}
	known := inputReader{}
	var faults []error
	for i := range spec.cells {
		cell := &spec.cells[i]
		in, err := known.ofCell(cell)
		err = cmp.Or(err, spec.checkScoring(cellRun{cell: cell, inputs: in}))
		if err == nil {
			s.inputs[i] = in
			continue
		}
		err = fmt.Errorf("%s: %w", cell.label, err)
		// Its runs would count as changed, though all that is known is that a file is away.
		if slices.ContainsFunc(spec.seeds, func(seed uint64) bool { return s.cellRun(i, seed).begun() }) {
			return nil, err
		}
		faults = append(faults, err)
	}
	if len(faults) == len(spec.cells) {
		return nil, faults[0]
	}
	for _, fault := range faults {
		c.Warnf("a cell will fail: %v", fault)
	}
	return s, nil
}

// checkScoring fails if a cell could not be scored.
func (s *Spec) checkScoring(c cellRun) error {
	if !c.hasAgent() && s.baselines != nil && len(s.baselines) == 0 {
		return errors.New("there is nothing to score: it trains no agent, and baselines names none")
	}
	for _, name := range s.baselines {
		if err := policies.Check(name, c.settings.Env); err != nil {
			return fmt.Errorf("baselines: %w", err)
		}
	}
	return nil
}

// evaluation names the users that every run is scored on.
func (s *Spec) evaluation() results.Options {
	o := results.DefaultOptions()
	o.Episodes = s.episodes
	return o
}

// checkEvaluation fails if a cell's evaluation would be past its limit.
func (s *Spec) checkEvaluation() error {
	for _, c := range s.cells {
		if err := s.evaluation().Check(c.settings.Env.Episode); err != nil {
			return fmt.Errorf("%s: %w", c.label, err)
		}
	}
	return nil
}

// formatOf is that of the sweep in dir, or else that of a new one.
func formatOf(dir string) (int, error) {
	var m manifest
	if readJSON(filepath.Join(dir, manifestFile), &m) != nil || m.Format < 1 {
		return manifestFormat, nil
	}
	if m.Format > manifestFormat {
		_, err := Open(dir) // which words the refusal
		return 0, err
	}
	return m.Format, nil
}

// Check fails if the folder holds anything that does not belong to this spec.
// More seeds or values belong to it, and so do fewer.
func (s *Sweep) Check() error {
	if err := s.checkFree(); err != nil {
		return err
	}
	const advice = "restore it, choose another --out, or give --force, which keeps the old runs"
	if old, err := Open(s.dir); err == nil && !slices.Equal(distinct(old.spec.keys), distinct(s.spec.keys)) &&
		slices.ContainsFunc(old.runs(), func(r cellRun) bool { return r.folder.Exists() }) {
		return fmt.Errorf("the spec has changed: %s sweeps [%s], not [%s]; %s",
			s.dir, strings.Join(old.spec.keys, ", "), strings.Join(s.spec.keys, ", "), advice)
	}
	if changed, why := s.changed(); len(changed) > 0 {
		return fmt.Errorf("the spec, its input or the run's folder has changed for %s in %s: %s; %s", display.Count(len(changed), "run"), s.dir, why, advice)
	}
	return nil
}

// checkFree keeps a new sweep from replacing someone's files.
func (s *Sweep) checkFree() error {
	if info, err := os.Stat(s.dir); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a file, not a folder", s.dir)
	}
	for _, path := range []string{filepath.Join(s.dir, manifestFile), s.ResultsPath()} {
		if !exists(path) || exists(filepath.Join(s.dir, lockFile)) {
			continue
		}
		if _, err := Open(s.dir); err != nil {
			return fmt.Errorf("a sweep would replace %s; choose another --out", path)
		}
	}
	return nil
}

// changed lists the runs that are not what the spec asks for, with the first one's reason.
func (s *Sweep) changed() (runs []cellRun, why string) {
	for _, r := range s.runs() {
		if change := s.change(r); change != "" {
			runs = append(runs, r)
			why = cmp.Or(why, r.name+": "+change)
		}
	}
	return runs, why
}

// Save makes the folder this spec's. With force, runs of another spec are moved aside.
func (s *Sweep) Save(ctx context.Context, force bool, c *console.Console) error {
	if err := s.checkFree(); err != nil {
		return err
	}
	if err := os.MkdirAll(s.dir, 0o777); err != nil {
		return err
	}
	return s.locked(ctx, c.Warn, func() error {
		settle := s.Check
		if force {
			settle = func() error { return s.moveAside(c) }
		}
		if err := settle(); err != nil {
			return err
		}
		s.tellDropped(c)
		s.warnOfEdits(c)
		s.removeOldLocks()
		return writeJSON(filepath.Join(s.dir, manifestFile), manifest{s.spec.format, s.spec.path, string(s.spec.text), s.inputs})
	})
}

func (s *Sweep) moveAside(c *console.Console) error {
	changed, why := s.changed()
	if len(changed) == 0 {
		return nil
	}
	for _, r := range changed {
		if r.claimed() {
			return fmt.Errorf("%s: %w", r.folder, run.ErrBusy)
		}
	}
	aside, err := run.NewFolder(filepath.Join(s.dir, replacedDir))
	if err != nil {
		return err
	}
	for _, r := range changed {
		to := filepath.Join(string(aside), r.name)
		if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
			return err
		}
		if err := os.Rename(string(r.folder), to); err != nil {
			return err
		}
	}
	c.Notef("moved %s to %s: %s", display.Count(len(changed), "run"), aside, why)
	return nil
}

func (s *Sweep) tellDropped(c *console.Console) {
	old, err := Open(s.dir)
	if err != nil {
		return
	}
	kept, dropped := map[string]bool{}, 0
	for _, r := range s.runs() {
		kept[r.name] = true
	}
	for _, r := range old.runs() {
		if !kept[r.name] && r.folder.Exists() {
			dropped++
		}
	}
	if dropped > 0 {
		c.Notef("the spec no longer names %s, kept on disk but left out of the results", display.Count(dropped, "run"))
	}
}
