package main

import (
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/env"
)

func newConfig(s streams) *cobra.Command {
	var flags scenarioFlags
	var resolve bool
	cmd := &cobra.Command{
		Use:   "config [RUN_DIR]",
		Short: "Print the settings, with comments",
		Long: `Print every setting as YAML that --config reads back. An auto link gets its number
if graphs are named. Nothing is planned, unless --resolve asks for the other numbers.`,
		Example: `  allot config --preset small --set arrivals.load=0.8 > mine.yaml`,
		Args:    atMostOneArgument,
		RunE: func(cmd *cobra.Command, args []string) error {
			sources, err := run.Sources(args)
			if err != nil {
				return err
			}
			chosen, err := flags.settings(s, sources...)
			if err != nil {
				return err
			}
			if resolve {
				setup, err := run.Prepare(cmd.Context(), chosen, s.console)
				if err != nil {
					return err
				}
				setup.DescribeTraceFile()
				_, err = s.out.Write(setup.YAML(withAbsolutePaths(setup.Settings)))
				return err
			}
			if err := chosen.CheckGraphs(); err != nil {
				return err
			}
			_, loaded, err := env.LoadLibrary(chosen.Env, env.Options{Warn: s.console.Warn})
			if err != nil {
				return err
			}
			if len(loaded.Graphs) == 0 { // the generated graphs' links would not suit those that come later
				loaded.Platform, loaded.Derived = chosen.Env.Platform, chosen.Env.Derived
			}
			chosen.Env = loaded
			_, err = s.out.Write(withAbsolutePaths(chosen).YAML(nil))
			return err
		},
	}
	flags.add(cmd)
	cmd.Flags().BoolVar(&resolve, "resolve", false, "plan the graphs, and print the numbers that a load and every auto come to")
	return cmd
}

// withAbsolutePaths makes the settings hold wherever their text is saved.
func withAbsolutePaths(s settings.Settings) settings.Settings {
	s.Env.Graphs = slices.Clone(s.Env.Graphs)
	for i, path := range s.Env.Graphs {
		s.Env.Graphs[i] = absolute(path)
	}
	s.Env.Arrivals.Trace = absolute(s.Env.Arrivals.Trace)
	return s
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil && path != "" {
		return abs
	}
	return path
}
