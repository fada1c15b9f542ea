package main

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/report"
	"github.com/allot-rl/allot/graphs/plan"
)

type tableOptions struct {
	libraryFlags
	out  figureFiles
	json bool
}

func newGraphsTable(s streams) *cobra.Command {
	var o tableOptions
	cmd := &cobra.Command{
		Use:   "table PATH...",
		Short: "Print each graph's run time and hold time for every grant",
		Long:  "Print each graph's run time and hold time for every grant, and under\nplatform.hold=use its lead time. In JSON, a matrix is [cores-1][bandwidth-1].\n\n" + autoLinkHelp,
		Example: `  allot graphs table workflows/ --json
  allot graphs table app.json --out heat.png`,
		RunE: func(cmd *cobra.Command, paths []string) error { return o.run(cmd.Context(), s, paths) },
	}
	o.add(cmd)
	cmd.Flags().BoolVar(&o.json, "json", false, "print JSON")
	cmd.Flags().Var(&o.out, "out", "draw one graph's heat map"+figureFilesHelp)
	return cmd
}

type graphTable struct {
	Name      string      `json:"name"`
	LinkSpeed float64     `json:"link_speed"`
	RunTime   [][]float64 `json:"run_time"`
	LeadTime  [][]float64 `json:"lead_time,omitempty"`
	HoldTime  [][]float64 `json:"hold_time"`
	Energy    [][]float64 `json:"energy"`
	Cost      [][]float64 `json:"cost"`
	Local     *float64    `json:"local_run_time"` // nil if a task is pinned to the edge
}

func (o *tableOptions) run(ctx context.Context, s streams, paths []string) error {
	o.outputs = o.out
	sel, err := o.open(s, paths)
	if err != nil {
		return err
	}
	if _, err := sel.only(); err != nil && len(o.out) > 0 {
		return err
	}
	planner, done := sel.planner(s)
	defer done()
	planned, err := planner.Tables(ctx, sel.graphs)
	if err != nil {
		return err
	}
	tables := make([]graphTable, len(planned))
	for i, t := range planned {
		tables[i] = graphTable{
			Name: sel.graphs[i].Name, LinkSpeed: planner.Platform.LinkSpeed,
			RunTime:  report.Matrix(t, func(c plan.Cell) float64 { return c.RunTime }),
			HoldTime: report.Matrix(t, func(c plan.Cell) float64 { return c.HoldTime }),
			Energy:   report.Matrix(t, func(c plan.Cell) float64 { return c.Energy }),
			Cost:     report.Matrix(t, func(c plan.Cell) float64 { return c.Cost }),
		}
		if sel.graphs[i].CanRunLocally() {
			tables[i].Local = &t.Local.RunTime
		}
		if planner.Platform.HasLeadTime() {
			tables[i].LeadTime = report.Matrix(t, func(c plan.Cell) float64 { return c.LeadTime })
		}
	}
	if len(o.out) > 0 {
		if err := o.out.save(report.HeatMap(tables[0].Name, planned[0])); err != nil {
			return err
		}
	}
	if o.json {
		return display.WriteJSON(s.out, tables)
	}
	var blocks []string
	for _, t := range tables {
		alone := "a task is pinned to the edge, so it cannot run"
		if t.Local != nil {
			alone = "run time " + display.Figure(*t.Local)
		}
		blocks = append(blocks, fmt.Sprintf("%q: %s on the device alone\n", t.Name, alone), matrixText("run time", t.RunTime))
		if t.LeadTime != nil {
			blocks = append(blocks, matrixText("lead time", t.LeadTime))
		}
		blocks = append(blocks, matrixText("hold time", t.HoldTime))
		if planner.EnergyWeight > 0 {
			blocks = append(blocks, matrixText("energy", t.Energy), matrixText("cost", t.Cost))
		}
	}
	_, err = io.WriteString(s.out, strings.Join(blocks, "\n"))
	return err
}

func matrixText(name string, m [][]float64) string {
	t := display.Table{Header: []string{name, "1 unit"}}
	for b := 2; b <= len(m[0]); b++ {
		t.Header = append(t.Header, strconv.Itoa(b))
	}
	for c, values := range m {
		row := []string{display.Count(c+1, "core")}
		for _, x := range values {
			row = append(row, display.Figure(x))
		}
		t.Add(row...)
	}
	return t.Text()
}
