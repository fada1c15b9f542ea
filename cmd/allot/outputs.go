package main

import (
	"slices"

	"github.com/allot-rl/allot/cmd/internal/overwrite"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/cmd/internal/sweep"
)

// checkOutputs refuses an output that is another output, or that the command reads.
// It reads the files that the flags and the chosen settings name, and the inputs:
// checkpoints and other files, and the folders of runs and sweeps. Empty paths are
// passed over.
func (f *scenarioFlags) checkOutputs(chosen settings.Settings, inputs []string, outputs ...string) error {
	in := overwrite.Inputs{Files: slices.Concat(f.Configs, []string{chosen.Env.Arrivals.Trace}), Graphs: chosen.Env.Graphs}
	for _, path := range inputs {
		in.Files = append(in.Files, sweep.Records(path)...)
	}
	return refuseOverwriting(in, outputs...)
}

// refuseOverwriting is checkOutputs for a command without a scenario.
func refuseOverwriting(in overwrite.Inputs, outputs ...string) error {
	if err := in.Check(outputs...); err != nil {
		return usageError{err}
	}
	return nil
}

// checkRunOutput refuses a new run that would replace one of its own inputs. The
// files of a run that is there are another matter: replacing those is what --force asks for.
func (f *scenarioFlags) checkRunOutput(chosen settings.Settings, folder run.Folder, inputs ...string) error {
	if folder == "" || folder.Trained() {
		return nil
	}
	return f.checkOutputs(chosen, inputs, folder.Records()...)
}
