package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime/debug"
	"slices"
	"time"

	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/internal/atomicfile"
)

// needed is true of a run without a readable evaluation, or with an outdated one.
func (r cellRun) needed() bool {
	o, _ := r.outcome()
	return o.Report == nil || outdated(o.Report, r.folder)
}

// attempt does one run under its lock, and leaves the cause of a failure in its
// folder. If another worker has the run it waits, or else returns run.ErrBusy.
func (s *Sweep) attempt(ctx context.Context, r cellRun, wait bool, progress func(step, steps int)) error {
	if err := os.MkdirAll(filepath.Dir(string(r.folder)), 0o777); err != nil {
		return err
	}
	unlock, err := r.claim(ctx, wait)
	if err != nil {
		return err
	}
	defer unlock()
	if !r.needed() {
		return nil
	}
	if err := os.MkdirAll(string(r.folder), 0o777); err != nil {
		return err
	}
	_ = os.Remove(r.path(failureFile))
	err = s.logged(ctx, r, progress)
	if err != nil && ctx.Err() == nil {
		_ = atomicfile.WriteBytes(r.path(failureFile), []byte(err.Error()+"\n")) // the caller tells it too
	}
	return err
}

// logged is finish with the run's own log, and with a panic kept to this run.
func (s *Sweep) logged(ctx context.Context, r cellRun, progress func(step, steps int)) (err error) {
	log, err := os.OpenFile(r.path(logFile), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	defer func() {
		if p := recover(); p != nil {
			console.New(log).Notef("%v\n%s", p, debug.Stack())
			err = fmt.Errorf("a fault in allot: %v; see %s", p, log.Name())
		}
		_ = log.Close()
	}()
	return s.finish(ctx, r, log, run.Job{Progress: progress, DrawCurves: s.DrawCurves})
}

// finish trains what is left of a run, and evaluates it.
func (s *Sweep) finish(ctx context.Context, r cellRun, log *os.File, job run.Job) error {
	began, c := time.Now(), console.New(log)
	setup, err := s.train(ctx, r, c, job)
	if err == nil && r.command != nil {
		err = s.runCommand(ctx, r, setup, log)
	}
	if err != nil {
		return err
	}
	o, lineup := outcome{Baselines: r.baselines, Validation: r.validation()}, policies.Lineup{Baselines: policies.Possible(r.baselines, setup.Whole, c.Warn)}
	if r.trains() {
		source, err := run.Open(string(r.folder))
		if err != nil {
			return err
		}
		o.Weights, lineup.Agents = weightsHash(source.Checkpoint), run.Agents(source)
	}
	if r.command != nil {
		err = s.scoreCommand(ctx, r, setup, lineup, &o)
	} else {
		o.Report, err = setup.Score(ctx, lineup, s.spec.evaluation())
	}
	if err != nil {
		return err
	}
	scored, _ := r.outcome() // if it is scored again, it keeps the time of its training
	o.Seconds = cmp.Or(scored.Seconds, time.Since(began).Seconds())
	return writeJSON(r.path(outcomeFile), o)
}

const giveAgain = "give the sweep's command again"

func (s *Sweep) train(ctx context.Context, r cellRun, c *console.Console, job run.Job) (*run.Setup, error) {
	if change := s.change(r); change != "" {
		return nil, fmt.Errorf("the folder holds another run than the spec asks for: %s; %s", change, giveAgain)
	}
	scored, _ := r.outcome()
	if r.folder.Exists() && r.trains() && scored.Report == nil {
		return run.Resume(ctx, r.folder, c, job)
	}
	if r.folder.Exists() && r.begun() {
		stored, err := r.folder.Settings()
		if err != nil {
			return nil, err
		}
		return run.Prepare(ctx, stored, c)
	}
	setup, err := s.prepare(ctx, r, c)
	if err != nil {
		return nil, err
	}
	origin := s.origin(r)
	if s.superseded(r, origin) {
		return nil, errors.New("the sweep was given another spec while this worker ran; " + giveAgain)
	}
	origin.Scenario = new(setup.Whole.Fingerprint())
	if err := writeJSON(r.path(originFile), origin); err != nil {
		return nil, err
	}
	if !r.trains() {
		return setup, r.folder.KeepScenario(setup)
	}
	return setup, run.Start(ctx, r.folder, setup, job)
}

// prepare builds the scenario of a run that has not begun.
func (s *Sweep) prepare(ctx context.Context, r cellRun, c *console.Console) (*run.Setup, error) {
	// A job may start days after it was submitted.
	now, err := inputReader{}.ofCell(r.cell)
	if err != nil {
		return nil, err
	}
	if now != r.inputs {
		return nil, errors.New("the graphs or the trace have changed since the sweep began; " + giveAgain)
	}
	chosen := r.settings
	chosen.Agent.Train.Seed = r.seed
	chosen.Env, err = r.derived(ctx)
	if err == nil && s.spec.format <= lastWithoutBase && chosen.Env.Platform.LinkSpeed == 0 {
		chosen.Env.Platform.LinkSpeed, err = oldAutoLink(chosen.Env)
	}
	if err != nil {
		return nil, err
	}
	setup, err := run.Prepare(ctx, chosen, c)
	if err != nil {
		return nil, err
	}
	setup.Describe()
	// Only now are the length of an auto episode and the graphs' pins known.
	lineup := policies.Lineup{Baselines: policies.Possible(r.baselines, setup.Whole, func(string) {})}
	if len(r.baselines) > 0 {
		err = lineup.Check(setup.Scenario)
	}
	return setup, cmp.Or(err, s.spec.evaluation().Check(setup.Settings.Env.Episode))
}

// superseded reports whether the folder's spec now means another run by r's name.
func (s *Sweep) superseded(r cellRun, ours origin) bool {
	latest, err := Open(s.dir)
	if err != nil {
		return false
	}
	i := slices.IndexFunc(latest.spec.cells, func(c cell) bool { return c.folder == r.cell.folder })
	return i >= 0 && !reflect.DeepEqual(ours, latest.origin(latest.cellRun(i, r.seed)))
}

// WorkOn does the run of that name, as a Slurm job does, and brings results.csv up to date.
func (s *Sweep) WorkOn(ctx context.Context, name string) error {
	for _, r := range s.runs() {
		if r.name == name {
			return errors.Join(s.attempt(ctx, r, true, nil), s.Collect(ctx))
		}
	}
	return fmt.Errorf("the spec of %s has no run %s", s.dir, name)
}
