package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/report"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/cmd/internal/settings"
)

type trainOptions struct {
	scenarioFlags
	job               run.Job
	out, resume, init string
}

func newTrain(s streams) *cobra.Command {
	o := trainOptions{job: run.Job{DrawCurves: report.SaveCurves}}
	cmd := &cobra.Command{
		Use:   "train",
		Short: "Train a policy and score it beside the baselines",
		Long: `Train a DQN into a run folder, keep the weights that validate best, and score
them beside the baselines and the bound. Ctrl-C saves; --resume then ends with
the same weights as an unbroken run.`,
		Example: `  allot train
  allot train --preset booking
  allot train --preset tasks
  allot train --graphs workflows/ --set arrivals.load=0.7 --out runs/mine
  allot train --resume runs/mine`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd, s) },
	}
	o.add(cmd)
	flags, defaults := cmd.Flags(), settings.Default().Agent.Train
	flags.Uint64("seed", defaults.Seed, "seed `N` of the weights and the training users")
	flags.Int("steps", 0, "train on `N` decisions (default: train.steps, which follows the model)")
	flags.String("engine", defaults.Engine, "compute gradients with `ENGINE`: auto, fused or gorgonia")
	addHoldout(cmd)
	flags.StringVar(&o.out, "out", "", "write the run to `DIR` (default: the first free runs/1, runs/2, ...)")
	flags.BoolVar(&o.job.Force, "force", false, "replace a run that is already in --out, once the new one is whole")
	flags.StringVar(&o.init, "init", "", "start from the weights of a `CHECKPOINT` or run folder")
	flags.StringVar(&o.resume, "resume", "", "go on with the run in `DIR`, with its own settings")
	flags.BoolVarP(&o.job.Verbose, "verbose", "v", false, "log where the time goes")
	return cmd
}

func addHoldout(cmd *cobra.Command) {
	cmd.Flags().Float64("holdout", 0, "keep a `SHARE` of the graphs out of training, and report on them apart")
}

func (o *trainOptions) run(cmd *cobra.Command, s streams) (err error) {
	var setup *run.Setup
	folder := run.Folder(o.resume)
	if cmd.Flags().Changed("resume") {
		for _, flag := range []string{"preset", "config", "graphs", "set", "seed", "steps", "engine", "holdout", "out", "force", "init"} {
			if cmd.Flags().Changed(flag) {
				return usagef("--resume keeps the run's own settings, so --%s cannot go with it; --init starts a new run from its weights", flag)
			}
		}
		setup, err = run.Resume(cmd.Context(), folder, s.console, o.job)
	} else {
		folder, setup, err = o.start(cmd, s)
	}
	if err != nil {
		return err
	}
	source, err := run.Open(string(folder.Home()))
	if err != nil {
		return err
	}
	// A resumed run may have begun in a sweep that scores on fewer episodes.
	users := results.DefaultOptions().Within(setup.Settings.Env.Episode)
	scores, err := setup.Score(cmd.Context(), policies.Lineup{Agents: run.Agents(source)}, users)
	if err != nil {
		return err
	}
	_, err = io.WriteString(s.out, scores.Text(results.Layout{}))
	return err
}

func (o *trainOptions) start(cmd *cobra.Command, s streams) (folder run.Folder, _ *run.Setup, _ error) {
	for _, name := range []string{"seed", "steps", "engine"} {
		o.shorthand(cmd, name, "train."+name)
	}
	o.shorthand(cmd, "holdout", "holdout")
	folder = run.Folder(o.out)
	if o.out != "" && !o.job.Force {
		if err := folder.CheckFree(); err != nil {
			return "", nil, err
		}
	}
	chosen, err := o.settings(s)
	if err != nil {
		return "", nil, err
	}
	if o.init != "" {
		source, err := run.Open(o.init)
		if err == nil {
			o.job.Init, err = source.Learner().CheckpointFor(chosen.Env)
		}
		if err != nil {
			return "", nil, err
		}
		chosen.StartFrom(o.job.Init.Spec.Hidden)
	}
	if err := o.checkRunOutput(chosen, folder, o.init); err != nil {
		return "", nil, err
	}
	setup, err := run.PrepareToScore(cmd.Context(), chosen, results.DefaultOptions(), s.console)
	if err != nil {
		return "", nil, err
	}
	setup.Describe()
	if err := agent.Trainable(setup.Scenario); err != nil {
		return "", nil, err
	}
	if o.out == "" {
		folder, err = run.NewFolder("runs")
		if err != nil {
			return "", nil, err
		}
		defer folder.RemoveIfEmpty()
	}
	return folder, setup, run.Start(cmd.Context(), folder, setup, o.job)
}
