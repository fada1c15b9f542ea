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
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/internal/atomicfile"
)

// needed is true of a run without a readable evaluation.
func (t task) needed() bool {
	o, _ := t.outcome()
	return o.Report == nil
}

// attempt does one run under its lock, and leaves the cause of a failure in its
// folder. If another worker has the run it waits, or else returns run.ErrBusy.
func (s *Sweep) attempt(ctx context.Context, t task, wait bool, progress func(step, steps int)) error {
	if err := os.MkdirAll(filepath.Dir(string(t.folder)), 0o777); err != nil {
		return err
	}
	unlock, err := t.claim(ctx, wait)
	if err != nil {
		return err
	}
	defer unlock()
	if !t.needed() {
		return nil
	}
	if err := os.MkdirAll(string(t.folder), 0o777); err != nil {
		return err
	}
	_ = os.Remove(t.path(failureFile))
	if err = s.logged(ctx, t, progress); err != nil && ctx.Err() == nil {
		_ = atomicfile.WriteBytes(t.path(failureFile), []byte(err.Error()+"\n")) // the caller tells it too
	}
	return err
}

// logged is finish with the run's own log, and with a panic kept to this run.
func (s *Sweep) logged(ctx context.Context, t task, progress func(step, steps int)) (err error) {
	log, err := os.OpenFile(t.path(logFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	c := console.New(log)
	defer func() {
		if p := recover(); p != nil {
			c.Notef("%v\n%s", p, debug.Stack())
			err = fmt.Errorf("a fault in allot: %v; see %s", p, log.Name())
		}
		_ = log.Close()
	}()
	return s.finish(ctx, t, c, run.Job{Progress: progress, DrawCurves: s.DrawCurves})
}

// finish trains what is left of a run, and evaluates it.
func (s *Sweep) finish(ctx context.Context, t task, c *console.Console, job run.Job) error {
	began := time.Now()
	setup, err := s.train(ctx, t, c, job)
	if err != nil {
		return err
	}
	o, lineup := outcome{Baselines: t.baselines, Validation: results.Number(validation(t.folder))}, policies.Lineup{Baselines: t.baselines}
	if t.trains() {
		source, err := run.Open(string(t.folder))
		if err != nil {
			return err
		}
		o.Weights, lineup.Agents = weightsHash(source.Checkpoint), run.Agents(source)
	}
	if o.Report, err = setup.Score(ctx, lineup, s.spec.evaluation()); err != nil {
		return err
	}
	o.Seconds = time.Since(began).Seconds()
	return writeJSON(t.path(outcomeFile), o)
}

const giveAgain = "give the sweep's command again"

func (s *Sweep) train(ctx context.Context, t task, c *console.Console, job run.Job) (*run.Setup, error) {
	if change := s.change(t); change != "" {
		return nil, fmt.Errorf("the folder holds another run than the spec asks for: %s; %s", change, giveAgain)
	}
	if t.folder.Exists() && t.trains() {
		return run.Resume(ctx, t.folder, c, job)
	}
	if t.folder.Exists() {
		stored, err := t.folder.Settings()
		if err != nil {
			return nil, err
		}
		return run.Prepare(ctx, stored, c)
	}
	setup, err := s.prepare(ctx, t, c)
	if err != nil {
		return nil, err
	}
	origin := s.origin(t)
	if s.superseded(t, origin) {
		return nil, errors.New("the sweep was given another spec while this worker ran; " + giveAgain)
	}
	origin.Scenario = new(setup.Whole.Fingerprint())
	if err := writeJSON(t.path(originFile), origin); err != nil {
		return nil, err
	}
	if !t.trains() {
		return setup, t.folder.KeepScenario(setup)
	}
	return setup, run.Start(ctx, t.folder, setup, job)
}

// prepare builds the scenario of a run that has not begun.
func (s *Sweep) prepare(ctx context.Context, t task, c *console.Console) (*run.Setup, error) {
	// A job may start days after it was submitted.
	now, err := inputReader{}.ofCell(t.cell)
	if err != nil {
		return nil, err
	}
	if now != t.inputs {
		return nil, errors.New("the graphs or the trace have changed since the sweep began; " + giveAgain)
	}
	chosen := t.settings
	chosen.Agent.Train.Seed = t.seed
	chosen.Env, err = t.derived(ctx)
	if err == nil && s.format <= lastWithoutBase && chosen.Env.Platform.LinkSpeed == 0 {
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
	lineup := policies.Lineup{Baselines: t.baselines}
	if len(t.baselines) > 0 {
		err = lineup.Check(setup.Scenario)
	}
	return setup, cmp.Or(err, s.spec.evaluation().Check(setup.Settings.Env.Episode))
}

// superseded reports whether the folder's spec now means another run by t's name.
func (s *Sweep) superseded(t task, ours origin) bool {
	latest, err := Open(s.dir)
	if err != nil {
		return false
	}
	i := slices.IndexFunc(latest.spec.cells, func(c cell) bool { return c.folder == t.cell.folder })
	return i >= 0 && !reflect.DeepEqual(ours, latest.origin(latest.task(i, t.seed)))
}

// WorkOn does the run of that name, as a Slurm job does, and brings results.csv up to date.
func (s *Sweep) WorkOn(ctx context.Context, name string) error {
	for _, t := range s.tasks() {
		if t.name == name {
			return errors.Join(s.attempt(ctx, t, true, nil), s.Collect(ctx))
		}
	}
	return fmt.Errorf("the spec of %s has no run %s", s.dir, name)
}
