package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/report"
	"github.com/allot-rl/allot/cmd/internal/sweep"
)

type sweepOptions struct {
	out                  string
	workers              int
	shard                sweep.Shard
	dryRun, force, slurm bool
	cluster              sweep.Slurm
}

func newSweep(s streams) *cobra.Command {
	var o sweepOptions
	cmd := &cobra.Command{
		Use:   "sweep SPEC.yaml --out DIR",
		Short: "Train and score a grid of settings, here or on a cluster",
		Long: `Train and score a run for each seed and each combination of settings:

  base: {arrivals: {rate: 6}}
  grid: {pool.cores: [30, 40], arrivals.process: [poisson, bursty]}
  variants: {DQN: {agent.double: false}, Double DQN: {}, Mine: {command: python agent.py}}
  baselines: [adaptive-price, best-fixed]
  seeds: 5
  steps: 400000

DIR gets a folder for each run, and results.csv. The same command again does only
what is missing, and resumes what was cut off. A variant's command finds its scenario
in $ALLOT_CONFIG and its seed in $ALLOT_SEED, and leaves a saved score in $ALLOT_SCORE.`,
		Example: `  allot sweep study.yaml --out study
  allot sweep study.yaml --out study --slurm --partition short --time 30
  allot sweep study.yaml --out study --shard 0/4
  allot sweep status study`,
		Args: oneArgument("the spec, a YAML file"),
		RunE: func(cmd *cobra.Command, args []string) error {
			for _, flag := range []string{"partition", "time", "account", "sbatch"} {
				if cmd.Flags().Changed(flag) && !o.slurm {
					return usagef("--%s goes with --slurm", flag)
				}
			}
			return o.run(cmd.Context(), s, args[0])
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.out, "out", "", "keep the sweep in `DIR`")
	flags.IntVar(&o.workers, "workers", runtime.GOMAXPROCS(0), "do `N` runs at a time, on N cores")
	flags.BoolVar(&o.dryRun, "dry-run", false, "list the runs, and write nothing")
	flags.BoolVar(&o.force, "force", false, "accept a changed spec or run folder: move the changed runs to DIR/replaced and do them anew")
	flags.Var(&o.shard, "shard", "do only every Nth run, from run I on (I counts from 0)")
	flags.BoolVar(&o.slurm, "slurm", false, "submit the runs as Slurm job arrays; the nodes must reach DIR and this program")
	flags.StringVar(&o.cluster.Partition, "partition", "", "Slurm's partition `NAME`")
	flags.StringVar(&o.cluster.Time, "time", "", "Slurm's time `LIMIT` for one run, which then saves and is requeued")
	flags.StringVar(&o.cluster.Account, "account", "", "Slurm's account `NAME`")
	flags.StringArrayVar(&o.cluster.Extra, "sbatch", nil, "pass an `OPTION` to sbatch, as in --sbatch=--mem=1G (repeatable)")
	cmd.MarkFlagsMutuallyExclusive("slurm", "shard")
	cmd.MarkFlagsMutuallyExclusive("slurm", "workers")
	cmd.AddCommand(newSweepStatus(s), newSweepWork())
	return cmd
}

func (o *sweepOptions) run(ctx context.Context, s streams, path string) error {
	const maxWorkers = 4096
	switch {
	case o.out == "" && !o.dryRun:
		return usagef("--out must name the sweep's folder")
	case o.workers < 1 || o.workers > maxWorkers:
		return usagef("--workers must be from 1 to %d, not %d", maxWorkers, o.workers)
	}
	spec, err := sweep.ReadSpec(path)
	if err != nil {
		return err
	}
	if o.out == "" {
		if note := spec.BaseNote(); note != "" {
			s.console.Notef("%s", note)
		}
		return writeRuns(s, spec.Runs(o.shard))
	}
	if err := spec.CheckOutputs(o.out); err != nil {
		return usageError{err}
	}
	study, err := sweep.Plan(spec, o.out, s.console)
	if err != nil {
		return err
	}
	if o.dryRun {
		if err := writeRuns(s, study.Status(o.shard, nil)); err != nil || o.force {
			return err
		}
		return study.Check()
	}
	if err := study.Save(ctx, o.force, s.console); err != nil {
		return err
	}
	if o.slurm {
		return o.submit(ctx, s, study)
	}
	return o.work(ctx, s, study)
}

func (o *sweepOptions) work(ctx context.Context, s streams, study *sweep.Sweep) error {
	// The runs, and their planning, tuning and evaluation, spread over all cores that Go has.
	runtime.GOMAXPROCS(o.workers)
	if o.shard.Count > 0 {
		shareCache(study)
	}
	study.DrawCurves = report.SaveCurves
	failed, err := study.Work(ctx, o.shard, s.console)
	if ctx.Err() != nil {
		s.console.Notef("saved; the same command goes on from here")
	}
	if err != nil {
		return err
	}
	if err := writeSummary(s, study); err != nil {
		return err
	}
	s.console.Notef("%s; the results are in %s", sweep.Tally(study.Status(sweep.Shard{}, nil)), study.ResultsPath())
	return tellFailures(s, failed)
}

func (o *sweepOptions) submit(ctx context.Context, s streams, study *sweep.Sweep) (err error) {
	o.cluster.Program, err = os.Executable()
	if err != nil {
		return err
	}
	jobs, err := study.Submit(ctx, o.cluster, s.console)
	for _, job := range jobs {
		_, _ = fmt.Fprintln(s.out, job.ID)
	}
	if err != nil {
		return err
	}
	s.console.Notef("follow it with: allot sweep status %s", console.Quote(o.out))
	var ended error
	for _, job := range jobs {
		ended = cmp.Or(ended, job.Wait(ctx))
	}
	if ctx.Err() != nil {
		s.console.Notef("the jobs go on; scancel ends them")
	} else if ended != nil { // sbatch --wait fails if a task does
		ended = cmp.Or(tellFailures(s, study.Status(sweep.Shard{}, nil)), ended)
	}
	return cmp.Or(study.Collect(ctx), ended)
}

// shareCache puts the cache in the sweep's folder, the one place that workers on
// several machines are known to share, unless the user has chosen another.
func shareCache(study *sweep.Sweep) {
	if os.Getenv("ALLOT_CACHE") == "" {
		_ = os.Setenv("ALLOT_CACHE", study.CacheDir())
	}
}

// newSweepWork is what a Slurm job calls.
func newSweepWork() *cobra.Command {
	return &cobra.Command{
		Use: "work DIR RUN", Short: "Do one run of a sweep", Hidden: true, Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			study, err := sweep.Open(args[0])
			if err != nil {
				return err
			}
			// Slurm signals the worker and so does the batch script. A second
			// SIGTERM must not end the save that the first began.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM)
			shareCache(study)
			study.DrawCurves = report.SaveCurves
			return study.WorkOn(cmd.Context(), args[1])
		},
	}
}
