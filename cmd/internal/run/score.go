package run

import (
	"cmp"
	"context"
	"time"

	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/env/tasks"
)

const tuningNote = "tuning the baselines; the result is kept for next time"

// HeldOutSuffix ends a policy's name when it is played on the held-out graphs.
const HeldOutSuffix = " (held out)"

// fewWindows is the number of episodes below which an interval is too wide to say much.
const fewWindows = 10

// PrepareToScore is Prepare, unless the evaluation is past its limit.
func PrepareToScore(ctx context.Context, s settings.Settings, users results.Options, c *console.Console) (*Setup, error) {
	if err := users.Check(s.Env.Episode); err != nil {
		return nil, err
	}
	su, err := Prepare(ctx, s, c)
	if err != nil {
		return nil, err
	}
	// An automatic length is known only now.
	return su, users.Check(su.Settings.Env.Episode)
}

// Score is the one path from policies to a result. It compares them, and again on the
// held-out graphs if there are any. There the baselines are tuned on those very
// graphs, while the agents know nothing of them.
func (su *Setup) Score(ctx context.Context, lineup policies.Lineup, o results.Options) (*results.Report, error) {
	if err := cmp.Or(o.Check(su.Settings.Env.Episode), lineup.Check(su.Scenario)); err != nil {
		return nil, err
	}
	if windows := su.Scenario.Windows(); windows > 0 && windows < min(o.Episodes, fewWindows) {
		episode, trace := su.Settings.Env.Episode, su.Scenario.Trace()
		users := min(episode.Users, len(trace.Times)-trace.Split-episode.Warmup)
		su.console.Warnf("the later part of the trace holds only %s of %s, too few for a narrow interval; a lower episode.users gives more",
			display.Count(windows, "window"), display.Count(users, "user"))
	}
	report, err := su.compare(ctx, su.Scenario, lineup, o)
	if err != nil || su.HeldOut == nil {
		return report, err
	}
	if visit := o.Visit; visit != nil {
		o.Visit = func(p results.Played) error {
			p.Policy += HeldOutSuffix
			return visit(p)
		}
	}
	if log := o.Log; log != nil {
		o.Log = func(p results.Played, r tasks.Record) {
			p.Policy += HeldOutSuffix
			log(p, r)
		}
	}
	report.Holdout, err = su.compare(ctx, su.HeldOut, lineup, o)
	if err != nil {
		return nil, err
	}
	report.Holdout.Graphs = su.heldOutNames()
	return report, nil
}

func (su *Setup) compare(ctx context.Context, sc *env.Scenario, lineup policies.Lineup, o results.Options) (*results.Report, error) {
	slow := time.AfterFunc(time.Second, func() { su.console.Notef(tuningNote) })
	entries, err := lineup.Entries(ctx, su.Scenario, sc, su.Settings.Baseline)
	slow.Stop()
	if err != nil {
		return nil, err
	}
	return results.Compare(ctx, sc, entries, o)
}

// Baseline makes the baseline of that name for the graphs that are not held out.
func (su *Setup) Baseline(ctx context.Context, name string) (policies.Entry, error) {
	return policies.New(ctx, name, su.Scenario, su.Settings.Baseline)
}
