package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/report"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/plots"
)

type planOptions struct {
	libraryFlags
	placementFlags
	grant env.Grant
	out   figureFiles
	json  bool
}

func newGraphsPlan(s streams) *cobra.Command {
	var o planOptions
	cmd := &cobra.Command{
		Use:   "plan FILE --cores C --bandwidth B",
		Short: "Print one graph's schedule under one grant",
		Long: `Print where and when each task and transfer runs: the plan behind one cell of the
graph's table.

With --placement or --place, time a placement of your own. The planner then chooses
the order, and the places of the tasks that you leave out. The file is CSV with rows
of task and place, a JSON object {"task": "edge"}, or what --json prints.

` + autoLinkHelp,
		Example: `  allot graphs plan app.json --cores 2 --bandwidth 3 --out gantt.png
  allot graphs plan runs/1/library.json --graph NAME --cores 2 --bandwidth 3
  allot graphs plan app.json --cores 2 --bandwidth 3 --place decode=device --place detect=edge`,
		Args: oneArgument("a file of graphs"),
		RunE: func(cmd *cobra.Command, paths []string) error { return o.run(cmd.Context(), s, paths) },
	}
	o.libraryFlags.add(cmd)
	o.placementFlags.add(cmd)
	flags := cmd.Flags()
	flags.IntVar(&o.grant.Cores, "cores", 0, "grant `C` cores")
	flags.IntVar(&o.grant.Bandwidth, "bandwidth", 0, "grant `B` units of bandwidth")
	flags.BoolVar(&o.json, "json", false, "print JSON")
	flags.Var(&o.out, "out", "draw a Gantt chart"+figureFilesHelp)
	_ = cmd.MarkFlagRequired("cores")
	_ = cmd.MarkFlagRequired("bandwidth")
	return cmd
}

func (o *planOptions) run(ctx context.Context, s streams, paths []string) error {
	o.inputs, o.outputs = []string{o.file}, o.out
	sel, err := o.open(s, paths)
	if err != nil {
		return err
	}
	g, err := sel.only()
	pool := sel.settings.Pool
	if sel.settings.Sites != nil { // the pool is then only their default
		pool.Cores, pool.Bandwidth = math.MaxInt, math.MaxInt
	}
	if err := cmp.Or(err,
		checkGranted("cores", o.grant.Cores, pool.MaxCores, pool.Cores),
		checkGranted("bandwidth", o.grant.Bandwidth, pool.MaxBandwidth, pool.Bandwidth),
	); err != nil {
		return err
	}
	planner, done := sel.planner(s)
	defer done()
	// A plan does not depend on larger grants, so they need no planning.
	planner.MaxCores, planner.MaxBandwidth = o.grant.Cores, o.grant.Bandwidth
	if o.given() {
		g, err = o.pin(s, g)
		if err != nil {
			return err
		}
	}
	plans, err := planner.Plans(ctx, g)
	if err != nil {
		return err
	}
	p := plans.At(o.grant.Cores, o.grant.Bandwidth)
	chart := report.PlanChart(g.Name, o.grant, p)
	if len(o.out) > 0 {
		if err := o.out.save(plots.Gantt(chart)); err != nil {
			return err
		}
	}
	if o.json {
		return display.WriteJSON(s.out, p)
	}
	text := fmt.Sprintf("%q on %s: run time %s", g.Name, display.Grant(o.grant.Cores, o.grant.Bandwidth), display.Figure(p.RunTime))
	if planner.Platform.HasLeadTime() {
		text += ", lead time " + display.Figure(p.LeadTime)
	}
	text += fmt.Sprintf(", hold time %s, energy %s", display.Figure(p.HoldTime), display.Figure(p.Energy))
	if planner.EnergyWeight > 0 {
		text += ", cost " + display.Figure(p.Cost)
	}
	_, err = io.WriteString(s.out, text+"\n\n"+operationTable(chart.Operations).Text())
	return err
}

// checkGranted refuses a grant that is not in the table, and says how to widen that.
func checkGranted(what string, n, most, pool int) error {
	switch {
	case n < 1:
		return usagef("--%s must be at least 1, not %d", what, n)
	case n > pool:
		return usagef("--%[1]s %[2]d is more than the pool's %[3]d; add --set pool.%[1]s=%[2]d --set pool.max_%[1]s=%[2]d", what, n, pool)
	case n > most:
		return usagef("--%[1]s %[2]d is more than the largest grant's %[3]d; add --set pool.max_%[1]s=%[2]d", what, n, most)
	}
	return nil
}

func operationTable(operations []plots.Operation) display.Table {
	t := display.Table{Header: []string{"task or transfer", "on", "start", "end", "critical"}}
	byStart := func(a, b plots.Operation) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	}
	for _, op := range slices.SortedStableFunc(slices.Values(operations), byStart) {
		on := op.Lane
		if !op.Transfer {
			on += fmt.Sprint(" ", op.Core)
		}
		critical := ""
		if op.Critical {
			critical = "yes"
		}
		t.Add(op.Name, on, display.Figure(op.Start), display.Figure(op.End), critical)
	}
	return t
}
