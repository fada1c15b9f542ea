package run

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/internal/atomicfile"
	"github.com/allot-rl/allot/models"
)

// Job says how to train, beyond the settings. All may be left out.
type Job struct {
	Init       *models.Checkpoint    // the weights that a new run starts from
	Force      bool                  // a new run may replace the one in its folder
	Throwaway  bool                  // the folder is deleted unless training ends, so nothing points the user to it
	Verbose    bool                  // log where the time goes
	Progress   func(done, total int) // told the steps, beside the console's own display
	DrawCurves DrawCurves            // called now and then, and at the end
}

// DrawCurves writes the picture of a run's log to path.
type DrawCurves func(path string, s settings.Settings, log []agent.Metrics, levels []Level) error

// Start trains a new run for the folder. When ctx ends it saves, and returns an
// error that wraps ctx's.
func Start(ctx context.Context, f Folder, su *Setup, job Job) error {
	trainer, err := agent.NewTrainer(su.Scenario, su.Settings.Agent, agent.Options{Init: job.Init, Timed: job.Verbose, Warn: su.console.Warn})
	if err != nil {
		return err
	}
	d, err := f.Begin(job.Force, su.console.Warn)
	if err != nil {
		return err
	}
	defer d.Close()
	s := newSession(d.Folder, su, trainer, job)
	if err := s.create(); err != nil {
		d.Discard()
		return d.Failed(err)
	}
	return s.finish(ctx, d)
}

// finish trains what is left of the draft, and commits it.
func (s *session) finish(ctx context.Context, d *Draft) error {
	if d.Replaces() {
		s.setup.console.Notef("the run in %s stays until the new one in %s is whole", d.Home(), d.Folder)
	}
	err := s.train(ctx)
	if errors.Is(err, models.ErrDiverged) && d.Replaces() {
		// It would only diverge again, and must not stand in the way of resuming the old run.
		_ = os.Remove(d.path(stateFile))
	}
	if err != nil {
		return d.Failed(err)
	}
	return d.Commit()
}

// create writes a run that can be resumed from step 0.
func (s *session) create() error {
	f := s.folder
	stored, err := f.copyInputs(s.setup)
	if err != nil {
		return err
	}
	if err := s.saveState(); err != nil {
		return err
	}
	if err := s.saveWeights(); err != nil {
		return err
	}
	s.warnOf(f.writeMetrics(nil))
	return atomicfile.WriteBytes(f.path(configFile), s.setup.YAML(stored))
}

// Resume goes on with the run in the folder, as Start would have, or with the one that
// is to replace it. Of a finished run it only writes the files again.
func Resume(ctx context.Context, f Folder, c *console.Console, job Job) (*Setup, error) {
	// Once so as to leave no lock file in a stranger's folder, and once under the lock.
	if _, err := f.Settings(); err != nil && !f.halfReplaced() && !f.awaitsReplacement() {
		return nil, err
	}
	d, err := f.Continue(c.Warn)
	if err != nil {
		return nil, err
	}
	defer d.Close()
	if f.awaitsReplacement() {
		if f.Unfinished() != "" {
			return nil, fmt.Errorf("both the run in %s and the one that is to replace it are unfinished; go on with the new one by "+
				"allot train --resume %s, or delete that folder to go on with the old one", f, console.Quote(string(f.replacement())))
		}
		f = f.replacement()
		d.Folder = f
		atomicfile.RemovePartial(string(f))
	}
	stored, err := f.Settings()
	if err != nil {
		return nil, err
	}
	su, err := Prepare(ctx, stored, c)
	if err != nil {
		return nil, err
	}
	trainer, err := agent.NewTrainer(su.Scenario, su.Settings.Agent, agent.Options{Timed: job.Verbose, Warn: c.Warn})
	if err != nil {
		return nil, err
	}
	if err := f.load(trainer); err != nil {
		return nil, err
	}
	su.Describe()
	c.Notef("resuming %s at step %d of %d", f, trainer.Steps(), su.Settings.Agent.Train.Steps)
	return su, newSession(f, su, trainer, job).finish(ctx, d)
}

// awaitsReplacement reports whether training that is to replace the run can go on.
func (f Folder) awaitsReplacement() bool {
	next := f.replacement()
	return next.Exists() && next.has(stateFile) && !next.has(SizingJSON)
}

func (f Folder) load(trainer *agent.Trainer) error {
	state, err := os.Open(f.path(stateFile))
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && f.has(bestFile):
		return fmt.Errorf("%s has no %s to resume from; --init can start a new run from its weights", f, stateFile)
	case missing:
		return fmt.Errorf("%s has no %s to resume from", f, stateFile)
	case err != nil:
		return err
	}
	defer func() { _ = state.Close() }()
	if err := trainer.Load(state); err != nil {
		return fmt.Errorf("%s: %w; --init can start a new run from the folder's weights", f.path(stateFile), err)
	}
	return nil
}
