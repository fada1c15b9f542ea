package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/cmd/internal/sweep"
)

type sweepStatusOptions struct {
	markdown, latex bool
	metric          results.Metric
	look            results.Look
}

func newSweepStatus(s streams) *cobra.Command {
	var o sweepStatusOptions
	cmd := &cobra.Command{
		Use:   "status DIR [SAVED_SCORE]...",
		Short: "Show how far a sweep is",
		Long: `List a sweep's runs with their state, and sum up those that are done. It writes
nothing to DIR. The exit status is 1 if a run has failed.

--latex and --markdown print only a table of one metric, with a row for each policy and
a column for each scenario. Saved scores can join that table.`,
		Example: `  allot sweep status study
  allot sweep status study --latex --metric missed`,
		Args: someArguments("the sweep's folder"),
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), s, args) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.markdown, "markdown", false, "print a Markdown table")
	flags.BoolVar(&o.latex, "latex", false, "print a LaTeX table for booktabs, with the best in bold")
	addLook(cmd, &o.look)
	addMetric(cmd, &o.metric, "in that table, give")
	cmd.MarkFlagsMutuallyExclusive("markdown", "latex")
	return cmd
}

func (o *sweepStatusOptions) run(ctx context.Context, s streams, paths []string) error {
	dirs, saved, err := run.ReadScores(paths)
	forPaper := o.latex || o.markdown
	switch {
	case err != nil:
		return err
	case len(dirs) == 0:
		return usagef("name the sweep's folder")
	case len(dirs) > 1:
		return usagef("unexpected argument %q", dirs[1])
	case !forPaper && (len(saved) > 0 || o.look.Chosen() || o.metric != ""):
		return usagef("saved scores, --metric, --label, --column and --no-bounds go with --latex or --markdown")
	}
	dir := dirs[0]
	study, err := sweep.Open(dir)
	if err != nil {
		return err
	}
	queued, err := study.Queued(ctx)
	if err != nil {
		s.console.Warnf("cannot tell which runs are queued: %v", err)
	}
	runs := study.Status(sweep.Shard{}, queued)
	if forPaper {
		err = o.writeTable(s, dir, saved)
	} else {
		err = writeRuns(s, runs)
		_, _ = fmt.Fprintln(s.out)
		err = cmp.Or(err, writeSummary(s, study))
	}
	if err != nil {
		return err
	}
	for _, r := range runs {
		if r.State == sweep.Changed {
			s.console.Warnf("%s, seed %d is left out: %s; the sweep's command with --force does it anew", r.Label, r.Seed, r.Cause)
		}
	}
	return tellFailures(s, runs)
}

func (o *sweepStatusOptions) writeTable(s streams, dir string, saved run.SavedScores) error {
	study, err := readStudy(s, dir)
	if err != nil {
		return err
	}
	study.WarnIfOutdated(s.console)
	if err := study.Add(saved); err != nil {
		return err
	}
	across, err := study.Across(o.metric)
	if err != nil {
		return err
	}
	return across.Write(s.out, o.latex, o.look)
}

func writeRuns(s streams, runs []sweep.Status) error {
	t := display.Table{Header: []string{"cell", "seed", "state", "steps"}}
	for _, r := range runs {
		t.Add(r.Label, strconv.FormatUint(r.Seed, 10), string(r.State), fmt.Sprintf("%d/%d", r.Step, r.Steps))
	}
	_, err := io.WriteString(s.out, t.Text()+sweep.Tally(runs)+"\n")
	return err
}

func writeSummary(s streams, study *sweep.Sweep) error {
	found, err := study.Study()
	if err != nil {
		return err
	}
	found.WarnIfOutdated(s.console)
	_, err = io.WriteString(s.out, found.Summary().Text()+"\n"+found.Legend())
	return err
}

// tellFailures lists the failed ones among the runs, and fails if there are any.
func tellFailures(s streams, runs []sweep.Status) error {
	failed := 0
	for _, r := range runs {
		if r.State == sweep.Failed {
			failed++
			s.console.Notef("failed: %s, seed %d: %s", r.Label, r.Seed, r.Cause)
		}
	}
	if failed > 0 {
		return fmt.Errorf("%s failed; the sweep's command tries again", display.Count(failed, "run"))
	}
	return nil
}
