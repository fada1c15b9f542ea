package main

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/allot-rl/allot/cmd/internal/report"
	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/internal/nearest"
	"github.com/allot-rl/allot/plots"
)

type plotOptions struct {
	scoreFlags
	kind, graph, by string
	out             figureFiles
	loads, weights  numbers
	episode         int
	stretch         report.Stretch
	style           report.Style
	narrow          bool
}

// A plotKind is one picture, from runs or from a sweep.
type plotKind struct {
	name    string
	ofSweep bool
	saved   bool   // it takes saved scores too
	flags   string // those that it uses, beside --kind, --out and --narrow
	draw    drawing
}

type drawing func(o *plotOptions, ctx context.Context, s streams, in inputs) (*plots.Figure, error)

const (
	scenarioFlagNames = "preset config graphs set"
	scoreFlagNames    = scenarioFlagNames + " policy episodes seed"

	curvesFlagNames       = "policy singly panel no-bounds" + lookFlagNames
	compareFlagNames      = scoreFlagNames + " singly metric no-bounds panel-label" + xFlagNames
	distributionFlagNames = scoreFlagNames + " singly" + xFlagNames
	loadFlagNames         = scoreFlagNames + " singly metric load no-bounds panel-label" + lookFlagNames
)

var plotKinds = []plotKind{
	{name: "curves", flags: curvesFlagNames, draw: (*plotOptions).curves},
	{name: "compare", saved: true, flags: compareFlagNames, draw: ofScores(report.Style.Compare)},
	{name: "distribution", saved: true, flags: distributionFlagNames, draw: ofScores(report.Style.Distribution)},
	{name: "load", saved: true, flags: loadFlagNames, draw: (*plotOptions).againstLoad},
	{name: "energy", flags: scoreFlagNames + " energy-weight" + lookFlagNames, draw: (*plotOptions).againstEnergy},
	{name: "learned", flags: scenarioFlagNames + " graph", draw: (*plotOptions).learned},
	{name: "episode", flags: scenarioFlagNames + " policy seed episode time-unit", draw: (*plotOptions).timeline},
	{name: "calendar", flags: scenarioFlagNames + " policy seed episode from until time-unit", draw: (*plotOptions).calendar},
	{name: "tasks", flags: scenarioFlagNames + " policy seed episode from until time-unit", draw: (*plotOptions).tasks},
	{name: "prices", flags: scenarioFlagNames + " seed episode time-unit", draw: (*plotOptions).prices},

	{name: "sweep", ofSweep: true, saved: true, flags: "by policy metric no-bounds panel-label" + lookFlagNames, draw: (*plotOptions).againstSetting},
	{name: "curves", ofSweep: true, flags: curvesFlagNames, draw: (*plotOptions).curves},
	{name: "compare", ofSweep: true, saved: true, flags: compareFlagNames, draw: ofScores(report.Style.Compare)},
	{name: "distribution", ofSweep: true, saved: true, flags: distributionFlagNames, draw: ofScores(report.Style.Distribution)},
	{name: "load", ofSweep: true, saved: true, flags: loadFlagNames, draw: (*plotOptions).againstLoad},
	{name: "energy", ofSweep: true, flags: "policy" + lookFlagNames, draw: (*plotOptions).sweptEnergy},
}

func plotKindNames() (names []string) {
	for _, k := range plotKinds {
		names = append(names, k.name)
	}
	return distinct(names)
}

func newPlot(s streams) *cobra.Command {
	var o plotOptions
	cmd := &cobra.Command{
		Use:   "plot [RUN_DIR...|SWEEP_DIR] [SAVED_SCORE]...",
		Short: "Draw training curves, comparisons and what an agent learned",
		Long: `Draw one figure. --kind chooses it:

  curves        training against steps; runs that differ only in seed are a mean with a band
  compare       policies side by side, with intervals and the bound
  distribution  the distribution of response times, and its tail
  load          response, or another --metric, against load
  energy        response against energy, as the weight of energy varies
  learned       an agent's grant and prices against queue length and free pool
  episode       the queue and the pool over one episode
  calendar      who holds what and when, in a stretch of one episode
  tasks         runs and transfers on each core and link, in the task model
  prices        an agent's prices against future time, when it decides on arrival
  sweep         a --metric against a swept setting, with a line for each variant

The default is curves for runs and sweep for a sweep. Kinds that score policies do
so as eval does, and need no run for the baselines alone. Each new load or weight
tunes the baselines once.`,
		Example: `  allot plot runs/1 runs/2 runs/3 --out curves.png
  allot plot runs/1 --kind compare --out compare.pdf --out compare.csv
  allot plot runs/1 --kind load --load 0.3 --load 0.6 --load 0.9
  allot plot study --by pool.cores --out cores.svg
  allot plot study ppo.json --metric missed --log-y --narrow --out missed.pdf`,
		RunE: func(cmd *cobra.Command, paths []string) error { return o.run(cmd, s, paths) },
	}
	o.add(cmd)
	flags := cmd.Flags()
	flags.Lookup("policy").Usage = "draw the baseline `NAME` (repeatable; default: those that a sweep's spec names, or all but threshold-classic and random, or the strongest where lines would crowd)"
	flags.StringVar(&o.kind, "kind", "", "draw this `KIND` of figure")
	flags.Var(&o.out, "out", "put the figure"+figureFilesHelp+"; KIND.png by default")
	flags.BoolVar(&o.narrow, "narrow", false, "lay the figure out for one column of a paper")
	o.addStyle(cmd)
	flags.Var(&o.loads, "load", "load: score at this `LOAD` (repeatable; default: 0.4, 0.6 and 0.8)")
	flags.Var(&o.weights, "energy-weight", "energy: score at this `WEIGHT` (repeatable; default: the runs' own if they differ, or else 0, 0.25 and 1)")
	flags.StringVar(&o.graph, "graph", "", "learned: for the graph of this `NAME` (default: the mean over the library)")
	flags.IntVar(&o.episode, "episode", 0, "episode, calendar, tasks, prices: play episode `N` of the evaluation, from 0")
	flags.Float64Var(&o.stretch.From, "from", 0, "calendar, tasks: begin at this `TIME` (default: near the longest wait, or for tasks the middle)")
	flags.Float64Var(&o.stretch.Until, "until", 0, "calendar, tasks: end at this `TIME` (default: after six mean hold times, or two mean responses)")
	flags.StringVar(&o.by, "by", "", "sweep: put the setting `KEY` on the x axis (default: the first that varies)")
	_ = cmd.RegisterFlagCompletionFunc("kind", cobra.FixedCompletions(plotKindNames(), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (o *plotOptions) run(cmd *cobra.Command, s streams, paths []string) error {
	in, err := o.readInputs(paths)
	if err != nil {
		return err
	}
	ofSweep := in.sweep != ""
	kind, err := findPlotKind(o.kind, ofSweep)
	if err != nil {
		return err
	}
	what := "--kind " + kind.name
	if ofSweep {
		what += " of a sweep"
	}
	if err := onlyFlags(cmd, what, "kind out narrow "+kind.flags); err != nil {
		return err
	}
	if len(in.saved) > 0 && !kind.saved {
		return usagef("%s cannot draw the saved score %s; compare, distribution, load and sweep can", what, in.saved[0].Path)
	}
	if o.episode < 0 {
		return usagef("--episode counts from 0, not %d", o.episode)
	}
	if err := cmp.Or(o.checkStretch(cmd), o.checkStyle()); err != nil {
		return err
	}
	o.style.Baselines = o.baselines()
	if len(o.out) == 0 {
		o.out = figureFiles{kind.name + ".png"}
	}
	if err := checkFolders(o.out...); err != nil {
		return err
	}
	// Kinds that have a scenario check again, with its files.
	o.outputs = o.out
	if err := o.checkOutputs(settings.Settings{}, paths, o.outputs...); err != nil {
		return err
	}
	if !strings.Contains(kind.flags, "episodes") {
		o.Episodes = 1 // it plays no more, so no limit is in its way
	}
	figure, err := kind.draw(o, cmd.Context(), s, in)
	if err == nil && o.narrow {
		figure = figure.Narrow()
	}
	if err := o.out.save(figure, err); err != nil {
		return err
	}
	s.console.Notef("wrote %s", strings.Join(o.out, " and "))
	return nil
}

// checkStretch leaves open the ends that no flag gives.
func (o *plotOptions) checkStretch(cmd *cobra.Command) error {
	from, until := &o.stretch.From, &o.stretch.Until
	given := cmd.Flags().Changed
	if !(*from >= 0) || math.IsInf(*from+*until, 0) || given("until") && !(*until > *from) {
		return usagef("--from and --until must be times from 0, and --until the later one")
	}
	if !given("from") {
		*from = math.NaN()
	}
	if !given("until") {
		*until = math.NaN()
	}
	return nil
}

// findPlotKind takes "" for the first kind that suits the arguments.
func findPlotKind(name string, ofSweep bool) (plotKind, error) {
	for _, k := range plotKinds {
		if k.ofSweep == ofSweep && (name == "" || name == k.name) {
			return k, nil
		}
	}
	switch names := plotKindNames(); {
	case !slices.Contains(names, name):
		return plotKind{}, usagef("there is no kind %q%s; the kinds are %s", name, nearest.Hint(name, names), strings.Join(names, ", "))
	case ofSweep:
		return plotKind{}, usagef("--kind %s takes run folders, not a whole sweep; give one from its folder runs", name)
	}
	return plotKind{}, usagef("--kind %s takes the folder of a sweep", name)
}

// onlyFlags refuses any flag that was given but is not among the names.
func onlyFlags(cmd *cobra.Command, what, names string) error {
	var unused []error
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if !slices.Contains(strings.Fields(names), f.Name) {
			unused = append(unused, usagef("%s does not use --%s", what, f.Name))
		}
	})
	return errors.Join(unused...)
}
