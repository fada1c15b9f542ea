package report

import (
	"cmp"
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
		Title:    fmt.Sprintf("%s on %s", graph, display.Grant(g.Cores, g.Bandwidth)),
		Lanes:    []plots.Lane{{Name: "device"}, {Name: "edge", Cores: g.Cores}, {Name: "uplink"}, {Name: "downlink"}},
		LeadTime: p.LeadTime, HoldTime: p.HoldTime,
	}
	for _, t := range p.Tasks {
		op := plots.Operation{Name: t.ID, Lane: "device", Core: t.Core, Start: t.Start, End: t.End, Critical: t.Critical}
		if t.Place == graphs.OnEdge {
			op.Lane = "edge"
		}
		chart.Operations = append(chart.Operations, op)
	}
	for _, t := range p.Transfers {
		name := *cmp.Or(t.From, new("input")) + "→" + *cmp.Or(t.To, new("output"))
		chart.Operations = append(chart.Operations, plots.Operation{
			Name: name, Lane: t.Direction + "link", Transfer: true, Start: t.Start, End: t.End, Critical: t.Critical,
		})
	}
	return chart
}

// HeatMap draws a graph's table.
func HeatMap(graph string, t *plan.Table) (*plots.Figure, error) {
	cores := plots.Side{Label: "cores granted", Column: "cores", Values: fromOne(t.MaxCores)}
	units := plots.Side{Label: "bandwidth granted (units)", Column: "bandwidth", Values: fromOne(t.MaxBandwidth)}
	return plots.HeatMaps(graph, cores, units,
		plots.Grid{Title: "Run time (time units)", Column: "run_time", Cells: Matrix(t, func(c plan.Cell) float64 { return c.RunTime })},
		plots.Grid{Title: "Hold time (time units)", Column: "hold_time", Cells: Matrix(t, func(c plan.Cell) float64 { return c.HoldTime })})
}

func fromOne(n int) (values []float64) {
	for i := range n {
		values = append(values, float64(i+1))
	}
	return values
}

// Matrix is one figure of each cell, at [cores-1][bandwidth-1].
func Matrix(t *plan.Table, figure func(plan.Cell) float64) [][]float64 {
	m := make([][]float64, t.MaxCores)
	for i, cell := range t.Cells {
		m[i/t.MaxBandwidth] = append(m[i/t.MaxBandwidth], figure(cell))
	}
	return m
}
