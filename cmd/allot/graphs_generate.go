package main

import (
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/graphs"
)

type generateOptions struct {
	libraryOutput
	settings settings.Settings
	weight   float64
}

func newGraphsGenerate(s streams) *cobra.Command {
	o := generateOptions{settings: settings.Default()}
	cmd := &cobra.Command{
		Use:   "generate",
		Short: "Make a library of random or regular graphs",
		Long: `Make a library. Without flags it is the one that scenarios use by default.

  kind       --size counts             also takes
  random     inner tasks (5..20)
  layered    inner tasks (20)          --width, --density
  fork-join  stages (3)                --width
  chain      inner tasks (20)
  fft        points, a power of 2 (4)
  gauss      matrix rows (6)

A RANGE is one number, or LOW..HIGH to draw from evenly. A scenario takes the same
settings under generate, and then needs no file.`,
		Example: `  allot graphs generate --out library.json
  allot graphs generate --kind layered --size 100 --width 8 --count 20 --out layered.json
  allot graphs generate --size 10..30 --work 100Mcycles..500Mcycles --data 50kB..200kB --out app.json`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd, s) },
	}
	o.add(cmd)
	flags := cmd.Flags()
	for name, usage := range map[string]string{
		"kind":       "the `KIND` of graph: " + strings.Join(graphs.Kinds(), ", ") + " (default random)",
		"count":      "make `N` graphs (default 50)",
		"size":       "the `RANGE` of a graph's size, as the table above counts it",
		"width":      "at most `N` tasks in a layer, or N branches in a stage (default 5)",
		"density":    "the `CHANCE` of each further edge from the layer before (default 0.3)",
		"work":       "the `RANGE` of a task's work (default: from 0 to 1.2)",
		"data":       "the `RANGE` of an edge's data",
		"data-ratio": "the `RATIO` of a graph's edge data to its work (default 1)",
	} {
		flags.Func(name, usage, func(value string) error { return o.settings.Assign("generate." + name + "=" + value) })
	}
	cmd.MarkFlagsMutuallyExclusive("data", "data-ratio")
	flags.Uint64Var(&o.settings.Env.GraphsSeed, "seed", o.settings.Env.GraphsSeed, "seed `N` of the graphs")
	flags.Float64Var(&o.weight, "weight", 1, "each graph's `WEIGHT`: how often users draw it, beside graphs from other files")
	_ = cmd.RegisterFlagCompletionFunc("kind", cobra.FixedCompletions(graphs.Kinds(), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (o *generateOptions) run(cmd *cobra.Command, s streams) error {
	write, err := o.writer(s)
	if err != nil {
		return err
	}
	generator := o.settings.Env.Generate
	if flag := generator.Unused(); flag != "" {
		return usagef("--kind %s does not use --%s", generator.Kind, flag)
	}
	if !(o.weight > 0) || math.IsInf(o.weight, 1) {
		return usagef("--weight must be a number above 0, not %v", o.weight)
	}
	library, err := generator.Graphs(o.settings.Env.GraphsSeed)
	if err != nil {
		return usageError{err}
	}
	if o.weight != 1 {
		for _, g := range library {
			g.Weight = o.weight
		}
	}
	return write(library)
}
