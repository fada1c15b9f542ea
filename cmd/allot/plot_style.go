package main

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/plots"
)

// The flags that change a figure's look, as plotKinds names them.
const (
	xFlagNames    = " time-unit title label x-label x-min x-max log-x x-tick"
	lookFlagNames = xFlagNames + " y-label y-min y-max log-y y-tick"
)

func (o *plotOptions) addStyle(cmd *cobra.Command) {
	flags, st := cmd.Flags(), &o.style
	addMetric(cmd, &st.Metric, "compare, load, sweep: draw")
	flags.BoolVar(&st.Singly, "singly", false, "draw each run, not the mean over seeds")
	flags.StringArrayVar(&st.Panels, "panel", nil, "curves: draw the panel `NAME`: "+strings.Join(plots.CurvePanels(), ", ")+" (repeatable; default: all)")
	flags.StringVar(&st.TimeUnit, "time-unit", "", "call the unit of time `NAME`, such as s; the numbers stay the same")
	flags.StringVar(&st.Options.Title, "title", "", "put `TEXT` above the figure")
	flags.Func("label", labelHelp, setLabel(&st.Options.Labels))
	flags.Func("panel-label", "compare, load, sweep: give a scenario's panel another title"+columnHelp, addLabel(&st.PanelLabels))
	flags.BoolVar(&st.NoBounds, "no-bounds", false, "leave out the bounds")
	for name, axis := range map[string]*plots.Axis{"x": &st.Options.X, "y": &st.Options.Y} {
		flags.StringVar(&axis.Label, name+"-label", "", "put `TEXT` on the "+name+" axis")
		flags.Func(name+"-tick", "label a tick of the "+name+" axis, as `VALUE=TEXT` (repeatable)", setTick(&axis.Ticks))
		flags.Func(name+"-min", "begin the "+name+" axis at `NUMBER`", setEnd(&axis.Min))
		flags.Func(name+"-max", "end the "+name+" axis at `NUMBER`", setEnd(&axis.Max))
		flags.BoolVar(&axis.Log, "log-"+name, false, "make the "+name+" axis logarithmic")
	}
	_ = cmd.RegisterFlagCompletionFunc("panel", cobra.FixedCompletions(plots.CurvePanels(), cobra.ShellCompDirectiveNoFileComp))
}

// checkStyle refuses before any work what no figure could follow.
func (o *plotOptions) checkStyle() error {
	for i, name := range o.style.Panels {
		if name == string(results.Cost) { // what the first panel shows under a miss weight
			o.style.Panels[i] = string(results.Response)
		} else if !slices.Contains(plots.CurvePanels(), name) {
			return usagef("there is no panel %q; the panels are %s", name, strings.Join(plots.CurvePanels(), ", "))
		}
	}
	o.style.Panels = distinct(o.style.Panels)
	return errors.Join(checkAxis("x", o.style.Options.X), checkAxis("y", o.style.Options.Y))
}

func checkAxis(name string, a plots.Axis) error {
	switch {
	case a.Min != nil && a.Max != nil && *a.Min >= *a.Max:
		return usagef("--%[1]s-min must be below --%[1]s-max", name)
	case a.Log && (a.Min != nil && *a.Min <= 0 || a.Max != nil && *a.Max <= 0):
		return usagef("with --log-%[1]s, --%[1]s-min and --%[1]s-max must be above 0", name)
	}
	return nil
}

// setEnd reads an end of an axis, which stays nil unless it is given.
func setEnd(end **float64) func(string) error {
	return func(text string) error {
		x, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
			return errors.New("expected a number such as 2.5")
		}
		*end = &x
		return nil
	}
}

// addMetric adds a flag that refuses a wrong name before any work is done.
func addMetric(cmd *cobra.Command, m *results.Metric, use string) {
	names := strings.Join(results.Metrics(), ", ") + ", or " + results.OwnPrefix + "NAME for one of a saved score"
	cmd.Flags().Func("metric", use+" the metric `NAME`: "+names+" (default: cost)", func(name string) error {
		*m = results.Metric(name)
		if _, own := m.Own(); own {
			return nil
		}
		*m = results.Metric(strings.ToLower(name))
		if !slices.Contains(results.Metrics(), string(*m)) {
			return errors.New("the metrics are " + names)
		}
		return nil
	})
	_ = cmd.RegisterFlagCompletionFunc("metric", cobra.FixedCompletions(results.Metrics(), cobra.ShellCompDirectiveNoFileComp))
}
