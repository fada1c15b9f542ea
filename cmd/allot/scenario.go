package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/cmd/internal/settings"
)

// scenarioFlags are the flags of every command that needs a scenario.
type scenarioFlags struct{ settings.Layers }

func (f *scenarioFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.Preset, "preset", "", "start from the preset `NAME`: "+strings.Join(settings.Presets, ", "))
	flags.StringArrayVar(&f.Configs, "config", nil, "read settings from a YAML `FILE`")
	flags.StringArrayVar(&f.Graphs, "graphs", nil, "take graphs from a file, folder or glob `PATH` (repeatable)")
	flags.StringArrayVar(&f.Sets, "set", nil, "change one setting, as `KEY=VALUE` (repeatable); allot config lists them")
	_ = cmd.RegisterFlagCompletionFunc("preset", cobra.FixedCompletions(settings.Presets, cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("set", cobra.FixedCompletions(settings.Keys(), cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace))
}

// shorthand makes a flag that was given stand for a setting, over all others.
func (f *scenarioFlags) shorthand(cmd *cobra.Command, flag, key string) {
	if cmd.Flags().Changed(flag) {
		f.Sets = append(f.Sets, fmt.Sprintf("%s=%s", key, cmd.Flag(flag).Value))
	}
}

// settings are the first run's, or the defaults, as the flags change them.
func (f *scenarioFlags) settings(s streams, sources ...run.Source) (settings.Settings, error) {
	return run.Settings(f.Layers, s.console, sources...)
}

// prepare builds the scenario of those settings.
func (f *scenarioFlags) prepare(ctx context.Context, s streams, sources ...run.Source) (*run.Setup, error) {
	chosen, err := f.settings(s, sources...)
	if err != nil {
		return nil, err
	}
	return run.Prepare(ctx, chosen, s.console)
}
