package main

import (
	"slices"

	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/cmd/internal/sweep"
)

// inputs are what a command line names to score or draw.
type inputs struct {
	all   []string
	runs  []string // folders and checkpoints
	sweep string   // stands in place of runs
	saved run.SavedScores
}

// readInputs sorts the arguments, and the agents that --policy names.
func (f *scoreFlags) readInputs(paths []string) (in inputs, err error) {
	named, _ := policies.Split(f.policies)
	in.all = slices.Concat(paths, named)
	in.runs, in.saved, err = run.ReadScores(in.all)
	if err != nil {
		return in, err
	}
	if i := slices.IndexFunc(in.runs, sweep.IsDir); i >= 0 && len(in.runs) > 1 {
		return in, usagef("%s is a sweep, which must be given alone or with saved scores", in.runs[i])
	} else if i >= 0 {
		in.sweep, in.runs = in.runs[0], nil
	}
	in.runs = distinct(in.runs)
	return in, nil
}

// sources opens the runs. Where there are several, those of a sweep go by their variants' names.
func (in inputs) sources() ([]run.Source, error) {
	sources, err := run.Sources(in.runs)
	for i := 0; i < len(sources) && len(sources) > 1; i++ {
		sources[i].Label = sweep.VariantOf(sources[i].Folder)
	}
	return sources, err
}
