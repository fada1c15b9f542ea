package report

import (
	"fmt"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/plan"
	"github.com/allot-rl/allot/plots"
)

// PlanChart is the data of a plan's Gantt chart.
func PlanChart(graph string, g env.Grant, p *plan.Plan) plots.Plan {
	chart := plots.Plan{
		Title: fmt.Sprintf("%s on %s", graph, display.Grant(g.Cores, g.Bandwidth)),
		Cores: g.Cores, LeadTime: p.LeadTime, HoldTime: p.HoldTime,
	}
	for _, t := range p.Tasks {
		op := plots.Operation{Name: t.ID, Resource: plots.Device, Core: t.Core, Start: t.Start, End: t.End, Critical: t.Critical}
		if t.Place == graphs.OnEdge {
			op.Resource = plots.Edge
		}
		chart.Operations = append(chart.Operations, op)
	}
	for _, t := range p.Transfers {
		from, to := "input", "output"
		if t.From != nil {
			from = *t.From
		}
		if t.To != nil {
			to = *t.To
		}
		op := plots.Operation{Name: from + "→" + to, Resource: plots.Uplink, Start: t.Start, End: t.End, Critical: t.Critical}
		if t.Direction == "down" {
			op.Resource = plots.Downlink
		}
		chart.Operations = append(chart.Operations, op)
	}
	return chart
}

// HeatMap draws a graph's table.
func HeatMap(graph string, t *plan.Table) (*plots.Figure, error) {
	return plots.HeatMap(plots.Table{
		Title:    graph,
		RunTime:  Matrix(t, func(c plan.Cell) float64 { return c.RunTime }),
		HoldTime: Matrix(t, func(c plan.Cell) float64 { return c.HoldTime }),
	})
}

// Matrix is one figure of each cell, at [cores-1][bandwidth-1].
func Matrix(t *plan.Table, figure func(plan.Cell) float64) [][]float64 {
	m := make([][]float64, t.MaxCores)
	for i, cell := range t.Cells {
		m[i/t.MaxBandwidth] = append(m[i/t.MaxBandwidth], figure(cell))
	}
	return m
}
