package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/atomicfile"
	"github.com/allot-rl/allot/models"
)

const (
	stride    = 1000            // steps between looks at the clock
	saveEvery = 2 * time.Second // at most; and saving takes at most a twentieth of the time

	// A picture takes a fifth as much memory as the replay buffer, so a short run draws only its last.
	drawEvery = 20 * time.Second
)

// session is a trainer at work in a locked folder. When it saves depends on the
// clock, but what it saves at any step does not.
type session struct {
	Job
	folder   Folder
	setup    *Setup
	trainer  *agent.Trainer
	levels   *levels
	events   eventLog
	nextSave time.Time
	nextDraw time.Time
}

func newSession(f Folder, su *Setup, trainer *agent.Trainer, job Job) *session {
	return &session{Job: job, folder: f, setup: su, trainer: trainer}
}

// collectSooner keeps garbage from growing as large as the replay buffer, which is
// most of the heap and costs the collector nothing. Far below 20%, tuning keeps it running all the time.
var collectSooner = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(20)
	}
})

func (s *session) train(ctx context.Context) (err error) {
	collectSooner()
	c := s.setup.console
	s.events = openEvents(s.folder)
	// A resumed run's logs may be ahead of its state, or behind it.
	s.saveLogs(s.trainer.Metrics())
	s.levels, err = findLevels(ctx, s.setup)
	if err != nil {
		return s.stopped(err)
	}
	defer s.levels.close()
	if err := s.tellRoom(ctx); err != nil {
		return s.stopped(err)
	}

	began, first := time.Now(), s.trainer.Steps()
	if err := s.loop(ctx); err != nil {
		return s.stopped(err)
	}
	steps, took := s.trainer.Steps()-first, time.Since(began).Seconds()
	if err := s.save(); err != nil {
		return err
	}
	if steps > 0 {
		c.Notef("trained %s in %.1f s (%.0f a second); the run is in %s", display.Count(steps, "step"), took, float64(steps)/took, s.folder.Home())
	}

	slow := time.AfterFunc(time.Second, func() { c.Notef(tuningNote) })
	err = s.levels.wait()
	slow.Stop()
	if err != nil {
		return s.stopped(err)
	}
	log := s.trainer.Metrics()
	s.trainer = nil // and with it the replay buffer, whose memory the picture can use
	debug.FreeOSMemory()
	if text := shortfall(log, s.levels.soFar()); text != "" {
		c.Warnf("the agent %s; more --steps may help", text)
	}
	s.saveLogs(log)
	s.drawCurves(log)
	return nil
}

func (s *session) loop(ctx context.Context) error {
	t, total := s.trainer, s.trainer.Settings().Train.Steps
	progress := s.setup.console.Progress("training").AtOnce()
	defer progress.Close()
	s.nextSave, s.nextDraw = time.Now().Add(saveEvery/2), time.Now().Add(drawEvery)
	var log []agent.Metrics
	for !t.Done() {
		if err := t.Run(ctx, stride); err != nil {
			return err
		}
		if t.Validations() > len(log) {
			log = t.Metrics()
			s.warnOf(s.events.write(log))
			s.tellTimes()
		}
		progress.Set(t.Steps(), total, s.status(log[len(log)-1]))
		if s.Progress != nil {
			s.Progress(t.Steps(), total)
		}
		if began := time.Now(); began.After(s.nextSave) && !t.Done() {
			if err := s.saveOnTheWay(); err != nil {
				return err
			}
			s.nextSave = time.Now().Add(max(saveEvery, 20*time.Since(began)))
		}
	}
	return nil
}

// stopped saves a run that was interrupted. After any other error the last save stands.
func (s *session) stopped(cause error) error {
	if s.Throwaway {
		return cause
	}
	if !errors.Is(cause, context.Canceled) && !errors.Is(cause, context.DeadlineExceeded) {
		return fmt.Errorf("%w (the last good checkpoints are in %s)", cause, s.folder)
	}
	if err := s.save(); err != nil {
		return err
	}
	s.drawCurves(s.trainer.Metrics())
	s.setup.console.Notef("saved at step %d; go on with: allot train --resume %s", s.trainer.Steps(), console.Quote(string(s.folder)))
	return cause
}

// save writes the state first, from which resuming remakes all the rest.
func (s *session) save() error {
	if err := s.saveState(); err != nil {
		return err
	}
	s.saveLogs(s.trainer.Metrics())
	return s.saveWeights()
}

// saveOnTheWay is save while training goes on, when a later save can make up for
// a file that another program has open.
func (s *session) saveOnTheWay() error {
	err := s.saveState()
	if err != nil && !atomicfile.InUse(err) {
		return err
	}
	s.warnOf(err)
	s.warnOf(s.saveWeights())
	s.saveLogs(s.trainer.Metrics())
	if now := time.Now(); now.After(s.nextDraw) {
		s.nextDraw = now.Add(drawEvery)
		s.drawCurves(s.trainer.Metrics())
	}
	return nil
}

func (s *session) saveState() error {
	// An update can overflow the weights before any loss shows it.
	if slices.ContainsFunc(s.trainer.Last().Weights, func(w float32) bool { return !results.Number(w).Known() }) {
		return fmt.Errorf("%w at step %d: the weights are not finite; try a lower agent.lr", models.ErrDiverged, s.trainer.Steps())
	}
	return atomicfile.Write(s.folder.path(stateFile), s.trainer.Save)
}

// saveWeights writes the latest last, as they tell how far the run is.
func (s *session) saveWeights() error {
	if err := writeCheckpoint(s.folder.path(bestFile), s.trainer.Best()); err != nil {
		return err
	}
	return writeCheckpoint(s.folder.path(lastFile), s.trainer.Last())
}

func (s *session) saveLogs(log []agent.Metrics) {
	s.warnOf(s.folder.writeMetrics(log))
	s.warnOf(s.events.write(log))
	if s.levels != nil && len(log) > 0 {
		s.warnOf(s.folder.writeLevels(s.levels.soFar()))
	}
}

func (s *session) drawCurves(log []agent.Metrics) {
	if s.DrawCurves != nil && s.levels != nil && len(log) > 0 {
		s.warnOf(s.DrawCurves(s.folder.path(curvesFile), s.setup.Settings, log, s.levels.soFar()))
	}
}

// warnOf tells of a file that the run can do without.
func (s *session) warnOf(err error) {
	if err != nil {
		s.setup.console.Warnf("%v; each save tries again, and so does --resume", err)
	}
}

// tellRoom says what there is to gain.
func (s *session) tellRoom(ctx context.Context) error {
	levels := s.levels.soFar()
	bound, rival, cost := levels[0].Cost, levels[1].Name, float64(levels[1].Cost)
	if sc := s.setup.Scenario; sc.Trace() != nil {
		// The bound is that of the later part, so the rival must be scored there too.
		entry, err := s.setup.Baseline(ctx, rival)
		if err != nil {
			return err
		}
		users := results.DefaultOptions().Within(sc.Settings().Episode)
		score, err := entry.Evaluate(ctx, sc, env.Evaluation{Seed: users.Seed, Episodes: users.Episodes})
		if err != nil {
			return err
		}
		cost = score.Cost().Mean
	}
	s.setup.console.Notef("%s", results.Room(rival, cost, bound))
	return nil
}

// status is the figure that a progress line shows of a validation.
func (s *session) status(m agent.Metrics) string {
	if s.setup.Scenario.MissWeight() > 0 {
		return "mean cost " + display.Figure(m.Cost)
	}
	return "mean response " + display.Figure(m.Response)
}

func (s *session) tellTimes() {
	if t := s.trainer.Times(); s.Verbose {
		s.setup.console.Notef("step %d: act %.2f s, step %.2f s, sample %.2f s, learn %.2f s, validate %.2f s", s.trainer.Steps(),
			t.Act.Seconds(), t.Step.Seconds(), t.Sample.Seconds(), t.Learn.Seconds(), t.Validate.Seconds())
	}
}
