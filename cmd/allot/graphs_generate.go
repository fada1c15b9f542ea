package main

import (
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
)

type generateOptions struct {
	libraryOutput
	shape  graphs.Shape
	count  int
	seed   uint64
	weight float64
}

func newGraphsGenerate(s streams) *cobra.Command {
	o := generateOptions{shape: graphs.DefaultShape("random")}
	cmd := &cobra.Command{
		Use:   "generate",
		Short: "Make a library of random or regular graphs",
		Long: `Make a library. Without flags it is the one that scenarios use by default.

  kind       --size counts             also takes
  random     (5 to 20 inner tasks)
  layered    inner tasks (20)          --data-ratio, --width, --density
  fork-join  stages (3)                --data-ratio, --width
  chain      inner tasks (20)          --data-ratio
  fft        points, a power of 2 (4)  --data-ratio
  gauss      matrix rows (6)           --data-ratio`,
		Example: `  allot graphs generate --out library.json
  allot graphs generate --kind layered --size 100 --width 8 --count 20 --out layered.json`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd, s) },
	}
	o.add(cmd)
	flags := cmd.Flags()
	flags.StringVar(&o.shape.Kind, "kind", o.shape.Kind, "the `KIND` of graph: "+strings.Join(graphs.Kinds(), ", "))
	flags.IntVar(&o.count, "count", 50, "make `N` graphs")
	flags.Uint64Var(&o.seed, "seed", env.DefaultSettings().GraphsSeed, "seed `N` of the graphs")
	flags.IntVar(&o.shape.Size, "size", 0, "the size `N` of each graph, as the table above counts it")
	flags.IntVar(&o.shape.Width, "width", o.shape.Width, "at most `N` tasks in a layer, or N branches in a stage")
	flags.Float64Var(&o.shape.Density, "density", o.shape.Density, "the `CHANCE` of each further edge from the layer before")
	flags.Float64Var(&o.shape.DataRatio, "data-ratio", o.shape.DataRatio, "the `RATIO` of a graph's edge data to its work")
	flags.Float64Var(&o.weight, "weight", 1, "each graph's `WEIGHT`: how often users draw it, beside graphs from other files")
	_ = cmd.RegisterFlagCompletionFunc("kind", cobra.FixedCompletions(graphs.Kinds(), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (o *generateOptions) run(cmd *cobra.Command, s streams) error {
	write, err := o.writer(s)
	if err != nil {
		return err
	}
	kind := o.shape.Kind
	for _, flag := range []struct {
		name string
		used bool
	}{
		{"size", kind != "random"},
		{"data-ratio", kind != "random"},
		{"width", kind == "layered" || kind == "fork-join"},
		{"density", kind == "layered"},
	} {
		if cmd.Flags().Changed(flag.name) && !flag.used && slices.Contains(graphs.Kinds(), kind) {
			return usagef("--kind %s does not use --%s", kind, flag.name)
		}
	}
	if cmd.Flags().Changed("size") && o.shape.Size == 0 {
		return usagef("--size must be at least 1")
	}
	if !(o.weight > 0) || math.IsInf(o.weight, 1) {
		return usagef("--weight must be a number above 0, not %v", o.weight)
	}
	library, err := o.shape.Generate(o.count, o.seed)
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
