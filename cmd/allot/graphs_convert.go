package main

import (
	"cmp"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/allot-rl/allot/cmd/internal/overwrite"
	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/format"
	"github.com/allot-rl/allot/internal/atomicfile"
)

type convertOptions struct {
	libraryOutput
	reading scenarioFlags
	weights []string
}

func newGraphsConvert(s streams) *cobra.Command {
	var o convertOptions
	cmd := &cobra.Command{
		Use:   "convert PATH...",
		Short: "Write graphs of any format as native JSON or DOT",
		Example: `  allot graphs convert workflows/ --out library.json
  allot graphs convert montage.xml --to dot | dot -Tsvg > montage.svg
  allot graphs convert workflows/ --weight montage=3 --out library.json`,
		Args: someArguments("a file, folder or glob of graphs"),
		RunE: func(_ *cobra.Command, paths []string) error { return o.run(s, paths) },
	}
	o.add(cmd)
	o.reading.addReading(cmd)
	cmd.Flags().StringArrayVar(&o.reading.Sets, "set", nil, "change a setting that says how graphs are read, as `KEY=VALUE` (repeatable)")
	cmd.Flags().StringArrayVar(&o.weights, "weight", nil, "say how often users draw a graph, as `NAME=WEIGHT` (repeatable; others keep theirs, or 1)")
	return cmd
}

func (o *convertOptions) run(s streams, paths []string) error {
	write, err := o.writer(s)
	if err != nil {
		return err
	}
	if err := refuseOverwriting(overwrite.Inputs{Graphs: paths}, o.path); err != nil {
		return err
	}
	chosen, err := o.reading.settings(s)
	if err != nil {
		return err
	}
	// Load, not Inspect: the new file would hide any doubt from those that score it.
	library, err := chosen.Env.Reading.Load(paths, s.console.Warn)
	if err != nil {
		return err
	}
	for _, text := range o.weights {
		name, number, _ := cutLast(text, "=")
		var weight numbers
		if weight.Set(number) != nil || weight[0] == 0 {
			return usagef("--weight takes NAME=WEIGHT with a number above 0, not %q", text)
		}
		g, err := findGraph(library, name)
		if err != nil {
			return err
		}
		g.Weight = weight[0]
	}
	return write(library)
}

// libraryOutput says where a library is written, and in which format.
type libraryOutput struct{ path, format string }

func (o *libraryOutput) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.path, "out", "", "write to `FILE` (default: standard output)")
	cmd.Flags().StringVar(&o.format, "to", "", "write this `FORMAT`: json or dot (default: by the ending of --out, or json)")
	_ = cmd.RegisterFlagCompletionFunc("to", cobra.FixedCompletions([]string{"json", "dot"}, cobra.ShellCompDirectiveNoFileComp))
}

func (o *libraryOutput) writer(s streams) (func([]*graphs.Graph) error, error) {
	var encode func(io.Writer, []*graphs.Graph) error
	switch name := strings.ToLower(cmp.Or(o.format, strings.TrimPrefix(filepath.Ext(o.path), "."), "json")); {
	case name == "json":
		encode = format.WriteJSON
	case name == "dot" || name == "gv":
		encode = format.WriteDOT
	case o.format != "":
		return nil, usagef("--to must be json or dot, not %q", o.format)
	default:
		return nil, usagef("the ending of %s names no format that allot writes; use .json or .dot, or give --to", o.path)
	}
	return func(library []*graphs.Graph) error {
		if o.path == "" {
			return encode(s.out, library)
		}
		return atomicfile.Write(o.path, func(w io.Writer) error { return encode(w, library) })
	}, nil
}
