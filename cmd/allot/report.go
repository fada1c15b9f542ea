package main

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/allot-rl/allot/cmd/internal/report"
	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/internal/atomicfile"
)

type reportOptions struct {
	scoreFlags
	out, graph     string
	loads, weights numbers
}

func newReport(s streams) *cobra.Command {
	var o reportOptions
	cmd := &cobra.Command{
		Use:   "report [RUN_DIR...|SWEEP_DIR] [SAVED_SCORE]...",
		Short: "Put the verdict, figures and settings in one HTML file",
		Long: `Score runs as eval does, and write the verdict, the table, the figures and the
settings to one HTML file that needs no network. --load and --energy-weight each add
a figure; every new value tunes the baselines once.

The report of a sweep is made from its stored results, and takes only --policy.`,
		Example: `  allot report runs/1
  allot report runs/1 runs/2 runs/3 --load 0.4 --load 0.6 --load 0.8 --out seeds.html
  allot report --preset tasks
  allot report study --out study.html`,
		RunE: func(cmd *cobra.Command, paths []string) error { return o.run(cmd, s, paths) },
	}
	o.add(cmd)
	flags := cmd.Flags()
	flags.StringVar(&o.out, "out", "report.html", "write the report to `FILE`")
	flags.Var(&o.loads, "load", "add response against load, with this `LOAD` (repeatable)")
	flags.Var(&o.weights, "energy-weight", "add response against energy, with this `WEIGHT` (repeatable)")
	flags.StringVar(&o.graph, "graph", "", "show the plan and table of the graph of this `NAME` (default: one of middling size)")
	return cmd
}

func (o *reportOptions) run(cmd *cobra.Command, s streams, paths []string) error {
	if len(paths)+len(o.policies)+len(o.Configs)+len(o.Graphs)+len(o.Sets) == 0 && o.Preset == "" {
		return usagef("name at least one run folder, or a sweep's, or a scenario for its baselines alone")
	}
	if ending := strings.ToLower(filepath.Ext(o.out)); o.out == "" || !slices.Contains([]string{".html", ".htm", ""}, ending) {
		return usagef("the report is HTML, so --out must end in .html, not %q", o.out)
	}
	in, err := o.readInputs(paths)
	if err := cmp.Or(err, checkLoads(o.loads), checkFolders(o.out)); err != nil {
		return err
	}
	// The report of runs checks again, with its scenario's files.
	o.outputs = []string{o.out}
	if err := o.checkOutputs(settings.Settings{}, paths, o.out); err != nil {
		return err
	}
	var page *report.Page
	if in.sweep != "" {
		page, err = o.ofSweep(cmd, s, in)
	} else {
		page, err = o.ofRuns(cmd.Context(), s, in)
	}
	if err != nil {
		return err
	}
	if err := atomicfile.Write(o.out, page.Write); err != nil {
		return err
	}
	s.console.Notef("wrote %s", o.out)
	return nil
}

func (o *reportOptions) ofRuns(ctx context.Context, s streams, in inputs) (*report.Page, error) {
	e, err := o.openOne(ctx, s, in, append([]float64{0}, o.loads...)...)
	if err != nil {
		return nil, err
	}
	graph, err := graphFlag(e.Setup, o.graph)
	if err != nil {
		return nil, err
	}
	return report.OfRuns(ctx, e, report.Extras{Loads: o.loads, EnergyWeights: o.weights, Graph: graph})
}

func (o *reportOptions) ofSweep(cmd *cobra.Command, s streams, in inputs) (*report.Page, error) {
	if err := onlyFlags(cmd, "the report of a sweep", "out policy"); err != nil {
		return nil, err
	}
	study, err := o.openSweep(s, in)
	if err != nil {
		return nil, err
	}
	return report.OfSweep(in.sweep, study, o.baselines())
}
