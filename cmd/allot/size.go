package main

import (
	"context"
	"io"
	"math"

	"github.com/spf13/cobra"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/report"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/cmd/internal/sizing"
)

type sizeOptions struct {
	scenarioFlags
	sizing.Options
	out  string
	json bool
}

func newSize(s streams) *cobra.Command {
	o := sizeOptions{Options: sizing.Options{DrawCurves: report.SaveCurves, DrawResult: report.SaveSizing}}
	o.RecordedRate = true
	cmd := &cobra.Command{
		Use:   "size --target-p95 T",
		Short: "Find the cheapest pool that meets a response target",
		Long: `Find the cheapest pool on which 95% of the users get a response within T, at a
fixed rate. It searches with a tuned rule, trains the agent on the last few
pools, and confirms one on fresh seeds and long, warmed-up episodes. It leaves
that pool's run, and a figure of response against cost.

With --policy it sizes for that baseline and trains nothing. So it does where no task
has a choice of place, for the strongest usual rule. Of several sites it varies the
one that --site names. On an unlimited link it searches cores alone.

A trace keeps its recorded rate unless a load or a rate is given; pools are chosen
on its earlier part and confirmed on its later part. Where there are no deadlines and
the policies can heed one, they take T as every user's, which finds cheaper pools.

After Ctrl-C, the same command with the same --out goes on with the search.

The exit status is 1 if the target is out of reach.`,
		Example: `  allot size --target-p95 5 --rate 10
  allot size --target-p95 5 --rate 10 --set pool.core_price=0.04 --set pool.bandwidth_price=0.01
  allot size --target-p95 8 --rate 2 --preset cluster --set queue.decide=tasks --set platform.link_speed=unlimited`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			o.shorthand(cmd, "rate", "arrivals.rate")
			o.shorthand(cmd, "seed", "train.seed")
			o.shorthand(cmd, "steps", "train.steps")
			return o.run(cmd.Context(), s)
		},
	}
	o.add(cmd)
	flags, defaults := cmd.Flags(), settings.Default().Agent.Train
	flags.Float64Var(&o.Target, "target-p95", 0, "the response time `T` that 95% of the users must get")
	flags.Float64("rate", 0, "size for `R` users in a unit of time (default: a trace's own, or the scenario's)")
	flags.StringVar(&o.Policy, "policy", "", "size for the baseline `RULE`, and train nothing")
	flags.StringVar(&o.Site, "site", "", "vary the site `NAME`, and leave the others as they are")
	flags.IntVar(&o.Candidates, "candidates", 3, "train on up to `N` pools, and on more only while none meets the target")
	flags.Uint64("seed", defaults.Seed, "seed `N` of the weights and the training users")
	flags.Int("steps", 0, "train on `N` decisions for each pool (default: train.steps, which follows the model)")
	flags.StringVar(&o.out, "out", "", "write the run to `DIR` (default: the first free runs/1, runs/2, ...)")
	flags.BoolVar(&o.Force, "force", false, "replace a run that is already in --out, once the search is done")
	flags.BoolVar(&o.json, "json", false, "print JSON")
	_ = cmd.MarkFlagRequired("target-p95")
	return cmd
}

func (o *sizeOptions) run(ctx context.Context, s streams) error {
	switch {
	case !(o.Target > 0) || math.IsInf(o.Target, 1):
		return usagef("--target-p95 must be a time above 0, not %g", o.Target)
	case o.Candidates < 1:
		return usagef("--candidates must be at least 1, not %d", o.Candidates)
	}
	chosen, err := o.settings(s)
	if err != nil {
		return err
	}
	if err := o.checkRunOutput(chosen, run.Folder(o.out)); err != nil {
		return err
	}
	o.Folder = run.Folder(o.out)
	if o.out == "" {
		o.Folder, err = run.NewFolder("runs")
		if err != nil {
			return err
		}
		defer o.Folder.RemoveIfEmpty()
	}
	result, err := sizing.Size(ctx, chosen, o.Options, s.console)
	if err != nil {
		return err
	}
	if o.json {
		err = display.WriteJSON(s.out, result)
	} else {
		_, err = io.WriteString(s.out, result.Text())
	}
	if err != nil {
		return err
	}
	return result.Shortfall()
}
