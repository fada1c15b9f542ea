package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/allot-rl/allot/cmd/internal/experiment"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/cmd/internal/sweep"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/nearest"
)

// scoreFlags say which policies are scored, and on which users.
type scoreFlags struct {
	scenarioFlags
	results.Options
	policies []string
	outputs  []string // the command's files, which must not be among its inputs
	given    func(flag string) bool
}

func (f *scoreFlags) add(cmd *cobra.Command) {
	f.scenarioFlags.add(cmd)
	f.given = cmd.Flags().Changed
	flags, defaults := cmd.Flags(), results.DefaultOptions()
	flags.StringArrayVar(&f.policies, "policy", nil, "score the baseline `NAME`, or NAME@KEY=VALUE with a setting of its own (repeatable; default: the scenario's usual ones). The baselines are "+policies.NamesText())
	flags.IntVar(&f.Episodes, "episodes", defaults.Episodes, "score on `N` episodes; the task model takes fewer by default if graphs are large")
	flags.Uint64Var(&f.Seed, "seed", defaults.Seed, "seed `N` of the users, which never are those of training")
	_ = cmd.RegisterFlagCompletionFunc("policy", cobra.FixedCompletions(policies.Names(), cobra.ShellCompDirectiveNoFileComp))
}

// open makes the experiments that the flags and the inputs ask for: one, or one for each
// scenario of a sweep. They will be scored at the loads, where 0 or none stands for their own.
func (f *scoreFlags) open(ctx context.Context, s streams, in inputs, loads ...float64) (all []experiment.Experiment, err error) {
	if f.Episodes < 1 {
		return nil, usagef("--episodes must be at least 1, not %d", f.Episodes)
	}
	e := experiment.Experiment{Options: f.Options, Baselines: f.baselines(), Saved: in.saved}
	if in.sweep != "" {
		return f.ofScenarios(ctx, s, in, e, loads)
	}
	if len(in.runs) == 0 && slices.Contains(f.policies, policies.DQN) {
		return nil, usagef("the policy %s needs a run folder or a checkpoint", policies.DQN)
	}
	all, err = f.ofSources(ctx, s, in, e)
	if err != nil {
		return nil, err
	}
	return all, experiment.CheckSaved(ctx, loads, all...)
}

// ofSources gives e the runs that the inputs name, if any, and their scenario.
func (f *scoreFlags) ofSources(ctx context.Context, s streams, in inputs, e experiment.Experiment) (_ []experiment.Experiment, err error) {
	e.Sources, err = in.sources()
	if err != nil {
		return nil, err
	}
	e.Setup, err = f.setUp(ctx, s, in, e, e.Sources...)
	if err == nil && !f.given("episodes") && len(in.saved) == 0 {
		e.Episodes = min(e.Episodes, e.Setup.Model().Episodes(e.Setup.Scenario))
	}
	return []experiment.Experiment{e}, err
}

// openOne is open for inputs that are no sweep.
func (f *scoreFlags) openOne(ctx context.Context, s streams, in inputs, loads ...float64) (experiment.Experiment, error) {
	all, err := f.open(ctx, s, in, loads...)
	if err != nil {
		return experiment.Experiment{}, err
	}
	return all[0], nil
}

// baselines are those that --policy names, or nil without the flag.
func (f *scoreFlags) baselines() []string {
	_, baselines := policies.Split(f.policies)
	return baselines
}

// ofScenarios gives e the finished runs of each scenario of a sweep. Where no flag says
// otherwise, it has the spec's baselines and episodes.
func (f *scoreFlags) ofScenarios(ctx context.Context, s streams, in inputs, e experiment.Experiment, loads []float64) (all []experiment.Experiment, _ error) {
	study, err := readStudy(s, in.sweep)
	if err != nil {
		return nil, err
	}
	e.OfSweep = true
	if e.Baselines == nil {
		e.Baselines = study.Chosen
	}
	if !f.given("episodes") {
		e.Episodes = study.Episodes
	}
	scenarios := study.Scenarios()
	for _, scenario := range scenarios {
		e.Sources, err = scenario.Sources()
		if err != nil {
			return nil, err
		}
		from, err := scenario.Settings()
		if err != nil {
			return nil, err
		}
		e.Setup, err = f.setUp(ctx, s, in, e, from)
		if err != nil {
			return nil, err
		}
		if f.policies == nil {
			e.Baselines = policies.Possible(study.Chosen, e.Setup.Whole, s.console.Warn)
		}
		e.Scenario = scenario.Label
		all = append(all, e)
	}
	if all == nil {
		return nil, sweep.ErrNothingDone
	}
	if err := experiment.CheckSaved(ctx, loads, all...); err != nil {
		return nil, err
	}
	// A command is not run again, so its agent is known on the sweep's own users alone.
	for i, scenario := range scenarios {
		all[i].Saved, err = scenario.Scores()
		if err != nil {
			return nil, err
		}
		if err := experiment.CheckSaved(ctx, loads, all[i]); err != nil {
			s.console.Warnf("the variants that are commands are left out: %v", err)
		}
		all[i].Saved = append(all[i].Saved, in.saved...)
	}
	return all, nil
}

// setUp builds the scenario of the sources' settings, as the flags change them.
func (f *scoreFlags) setUp(ctx context.Context, s streams, in inputs, e experiment.Experiment, from ...run.Source) (*run.Setup, error) {
	chosen, err := f.settings(s, from...)
	if err != nil {
		return nil, err
	}
	if err := f.checkOutputs(chosen, in.all, f.outputs...); err != nil {
		return nil, err
	}
	for _, source := range e.Sources {
		source.Folder.WarnIfUnfinished(s.console)
	}
	setup, err := run.PrepareToScore(ctx, chosen, e.Options, s.console)
	if err != nil {
		return nil, err
	}
	for _, name := range e.Baselines {
		if err := policies.Check(name, setup.Scenario.Settings()); err != nil {
			return nil, usageError{err}
		}
	}
	return setup, nil
}

// openSweep reads a sweep's stored results, with the saved scores beside them.
func (f *scoreFlags) openSweep(s streams, in inputs) (*sweep.Study, error) {
	study, err := readStudy(s, in.sweep)
	if err != nil {
		return nil, err
	}
	study.WarnIfOutdated(s.console)
	scored := study.Scored()
	for _, name := range f.policies {
		if scored != nil && !slices.Contains(scored, name) {
			return nil, usagef("the sweep does not score %q%s; it has %s, and baselines in its spec chooses others", name, nearest.Hint(name, scored), strings.Join(scored, ", "))
		}
	}
	return study, study.Add(in.saved)
}

func readStudy(s streams, dir string) (*sweep.Study, error) {
	study, err := sweep.Read(dir)
	if err != nil {
		return nil, err
	}
	if err := study.CheckSeeds(); err != nil {
		return nil, err
	}
	if done := len(study.Done()); done < study.Size() && done > 0 {
		s.console.Warnf("only %d of the sweep's %d runs have finished", done, study.Size())
	}
	return study, nil
}

// graphFlag is the graph that --graph names, or nil without the flag.
func graphFlag(setup *run.Setup, name string) (*env.Profile, error) {
	if name == "" {
		return nil, nil
	}
	graph, err := setup.FindGraph(name)
	if err != nil {
		return nil, usageError{err}
	}
	return graph, nil
}

func checkLoads(loads []float64) error {
	if slices.Contains(loads, 0) {
		return usagef("--load must be above 0")
	}
	return nil
}

// distinct drops repeats and keeps the order.
func distinct(names []string) (kept []string) {
	for _, name := range names {
		if !slices.Contains(kept, name) {
			kept = append(kept, name)
		}
	}
	return kept
}
