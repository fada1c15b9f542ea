package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/allot-rl/allot/cmd/internal/experiment"
	"github.com/allot-rl/allot/cmd/internal/report"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/cmd/internal/sweep"
	"github.com/allot-rl/allot/internal/nearest"
	"github.com/allot-rl/allot/plots"
)

func (o *plotOptions) curves(_ context.Context, s streams, in inputs) (*plots.Figure, error) {
	if len(in.all) == 0 {
		return nil, usagef("name at least one run folder")
	}
	var runs []report.Trained
	for _, path := range in.runs {
		folder := run.Folder(filepath.Clean(path))
		if folder.Exists() && !folder.Trained() && !folder.HasCurve() && len(in.runs) > 1 {
			s.console.Notef("%s has no curve", folder)
		} else if r := (report.Trained{Folder: folder, Group: sweep.VariantOf(folder)}); !slices.Contains(runs, r) {
			runs = append(runs, r)
			r.Folder.WarnIfUnfinished(s.console)
		}
	}
	if in.sweep != "" {
		study, err := sweep.Read(in.sweep)
		if err != nil {
			return nil, err
		}
		if !study.Trains() {
			return nil, fmt.Errorf("%s trains no agent, so it has no curves", in.sweep)
		}
		runs = report.Begun(study)
		if runs == nil {
			return nil, fmt.Errorf("no run of %s has begun yet, or left a curve", in.sweep)
		}
	}
	figure, shared, err := o.style.Curves(runs)
	if err == nil && !shared {
		s.console.Notef("the runs were validated on different scenarios, so no baselines are drawn")
	}
	return figure, err
}

// ofScores draws the policies' reports on the scenarios as they stand.
func ofScores(draw func(report.Style, ...*results.Report) (*plots.Figure, error)) drawing {
	return func(o *plotOptions, ctx context.Context, s streams, in inputs) (*plots.Figure, error) {
		all, err := o.open(ctx, s, in)
		if err != nil {
			return nil, err
		}
		o.style.Baselines = all[0].Baselines // a sweep's spec may name them
		scores, err := experiment.ScoreAll(ctx, all, nil)
		if err != nil {
			return nil, err
		}
		return draw(o.style, scores...)
	}
}

func (o *plotOptions) againstLoad(ctx context.Context, s streams, in inputs) (*plots.Figure, error) {
	if len(o.loads) == 0 {
		o.loads = numbers{0.4, 0.6, 0.8}
	}
	if err := checkLoads(o.loads); err != nil {
		return nil, err
	}
	all, err := o.open(ctx, s, in, o.loads...)
	if err != nil {
		return nil, err
	}
	o.style.Baselines = all[0].Baselines // a sweep's spec may name them
	return o.style.AgainstLoad(ctx, o.loads, all...)
}

func (o *plotOptions) againstEnergy(ctx context.Context, s streams, in inputs) (*plots.Figure, error) {
	e, err := o.openOne(ctx, s, in)
	if err != nil {
		return nil, err
	}
	return o.style.AgainstEnergy(ctx, e, o.weights)
}

// openAgent is open for a kind that shows one agent.
func (o *plotOptions) openAgent(ctx context.Context, s streams, in inputs) (experiment.Experiment, error) {
	if len(in.runs) != 1 {
		return experiment.Experiment{}, usagef("--kind %s takes one run folder or checkpoint, not %d", o.kind, len(in.runs))
	}
	return o.openOne(ctx, s, in)
}

func (o *plotOptions) learned(ctx context.Context, s streams, in inputs) (*plots.Figure, error) {
	e, err := o.openAgent(ctx, s, in)
	if err != nil {
		return nil, err
	}
	policy, err := e.Agent()
	if err != nil {
		return nil, err
	}
	graph, err := graphFlag(e.Setup, o.graph)
	if err != nil {
		return nil, err
	}
	return report.Learned(e.Setup.Scenario, policy, graph)
}

func (o *plotOptions) prices(ctx context.Context, s streams, in inputs) (*plots.Figure, error) {
	e, err := o.openAgent(ctx, s, in)
	if err != nil {
		return nil, err
	}
	return o.style.Prices(e, o.episode)
}

// openPolicy is open for a kind that shows the baseline that --policy names, or else the run's agent.
func (o *plotOptions) openPolicy(ctx context.Context, s streams, in inputs) (experiment.Experiment, error) {
	if len(in.runs)+len(o.policies) == 0 || len(in.runs) > 1 || len(o.policies) > 1 {
		return experiment.Experiment{}, usagef("--kind %s draws one policy: give one run folder, one --policy, or both for a baseline on the run's scenario", o.kind)
	}
	e, err := o.openOne(ctx, s, in)
	if err == nil {
		e.Setup.Describe()
	}
	return e, err
}

func (o *plotOptions) play(ctx context.Context, s streams, in inputs) (*experiment.Episode, error) {
	e, err := o.openPolicy(ctx, s, in)
	if err != nil {
		return nil, err
	}
	return e.Play(ctx, o.episode)
}

func (o *plotOptions) tasks(ctx context.Context, s streams, in inputs) (*plots.Figure, error) {
	e, err := o.openPolicy(ctx, s, in)
	if err != nil {
		return nil, err
	}
	log, err := e.LogTasks(ctx, o.episode)
	if err != nil {
		return nil, err
	}
	return o.style.Tasks(log, o.stretch)
}

func (o *plotOptions) timeline(ctx context.Context, s streams, in inputs) (*plots.Figure, error) {
	episode, err := o.play(ctx, s, in)
	if err != nil {
		return nil, err
	}
	return o.style.Timeline(episode)
}

func (o *plotOptions) calendar(ctx context.Context, s streams, in inputs) (*plots.Figure, error) {
	episode, err := o.play(ctx, s, in)
	if err != nil {
		return nil, err
	}
	return o.style.Calendar(episode, o.stretch)
}

func (o *plotOptions) againstSetting(_ context.Context, s streams, in inputs) (*plots.Figure, error) {
	study, err := o.openSweep(s, in)
	if err != nil {
		return nil, err
	}
	key := settings.Canonical(o.by)
	if varied := study.Varied(); o.by == "" && len(varied) > 0 {
		// Variants are lines, unless nothing else varies.
		key = varied[max(0, slices.IndexFunc(varied, func(key string) bool { return key != sweep.VariantKey }))]
	} else if o.by != "" && !slices.Contains(study.Keys, key) {
		return nil, usagef("%s does not sweep %q%s; it sweeps %q", in.sweep, o.by, nearest.Hint(o.by, study.Keys), study.Keys)
	}
	return o.style.AgainstSetting(study, key)
}

func (o *plotOptions) sweptEnergy(_ context.Context, s streams, in inputs) (*plots.Figure, error) {
	study, err := o.openSweep(s, in)
	if err != nil {
		return nil, err
	}
	return o.style.SweptEnergy(study)
}
