package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/plan"
	"github.com/allot-rl/allot/internal/must"
	"github.com/allot-rl/allot/internal/parallel"
)

var cloudletPlatforms = []struct {
	name string
	plan.Platform
}{{"default, `link_speed: 1`", steady}, {"`classic`", classic}}

func means() {
	library := load("cloudlet50")
	header("Tables of cloudlet50", "Means over 50 graphs and 100 grants.", "platform", "run time", "hold time")
	for _, pf := range cloudletPlatforms {
		tables := tablesOf(library, pf.Platform)
		var run, hold, n float64
		for _, t := range tables {
			for _, c := range t.Cells {
				run, hold, n = run+c.RunTime, hold+c.HoldTime, n+1
			}
		}
		row(pf.name, fmt.Sprintf("%.4f", run/n), fmt.Sprintf("%.4f", hold/n))
	}
}

// A tally compares the planner's cells with trying every placement.
type tally struct {
	cells, faster, slower int
	heldLonger            int // at an equal run time, under hold: last-use
	worst                 float64
}

func compareExhaustive(library []*graphs.Graph, p plan.Planner) tally {
	tables := must.Get(p.Tables(context.Background(), library))
	grants := p.MaxCores * p.MaxBandwidth
	best := make([]plan.Cell, len(library)*grants)
	must.Do(parallel.For(context.Background(), len(best), func(i int) error {
		best[i].RunTime, best[i].HoldTime = bruteForce(library[i/grants], p.Platform, i%grants/p.MaxBandwidth+1, i%p.MaxBandwidth+1)
		return nil
	}))
	t := tally{cells: len(best)}
	for i, want := range best {
		got := tables[i/grants].Cells[i%grants]
		t.worst = max(t.worst, got.RunTime/want.RunTime)
		switch {
		case above(want.RunTime, got.RunTime):
			t.faster++
		case above(got.RunTime, want.RunTime):
			t.slower++
		case p.Platform.Hold == "last-use" && above(got.HoldTime, want.HoldTime):
			t.heldLonger++
		}
	}
	return t
}

func exhaustive() {
	cloudlet := load("cloudlet50")
	header("Against trying every placement",
		"Graphs of up to 10 free tasks, at 100 grants. Each placement gets the best of three critical-path list schedulers:\n"+
			"appending, inserting into gaps, and never idling. Hold times are compared under `hold: last-use`.",
		"graphs", "platform", "cells", "planner faster", "planner slower", "worst ratio", "as fast but held longer")
	names := []string{"cloudlet50", "200 generated, seed 7"}
	for i, library := range [][]*graphs.Graph{cloudlet, graphs.Generate(200, 7)} {
		library = slices.DeleteFunc(library, func(g *graphs.Graph) bool { return len(freeTasks(g)) > 10 })
		for _, pf := range cloudletPlatforms {
			pf.Hold = "last-use"
			t := compareExhaustive(library, plan.Planner{Platform: pf.Platform, MaxCores: 10, MaxBandwidth: 10})
			row(fmt.Sprintf("%d of %s", len(library), names[i]), pf.name, strconv.Itoa(t.cells),
				strconv.Itoa(t.faster), strconv.Itoa(t.slower), fmt.Sprintf("%.4f", t.worst), strconv.Itoa(t.heldLonger))
		}
	}
}

// optimumRatios returns run time over the published optimum, by number of cores.
func optimumRatios() map[int][]float64 {
	text := must.Get(os.ReadFile(inCorpus("expected/stg_optima.csv")))
	records := must.Get(csv.NewReader(bytes.NewReader(text)).ReadAll())
	p := plan.Planner{Platform: steady, MaxBandwidth: 1}
	p.Platform.Placement, p.Platform.EdgeSpeed = "edge", 1
	ratios := map[int][]float64{}
	for _, r := range records[1:] {
		p.MaxCores = must.Get(strconv.Atoi(r[1]))
		optimum := must.Get(strconv.ParseFloat(r[2], 64))
		tables := must.Get(p.Tables(context.Background(), load(r[0])))
		ratios[p.MaxCores] = append(ratios[p.MaxCores], tables[0].At(p.MaxCores, 1).RunTime/optimum)
	}
	return ratios
}

func optima() {
	ratios := optimumRatios()
	header("Against published optima", "The Standard Task Graph Set on identical cores: `placement: edge`, `edge_speed: 1`.",
		"cores", "cases", "optimal", "below the optimum", "mean excess", "worst excess")
	summarize := func(name string, ratios []float64) {
		optimal, below := 0, 0
		for _, r := range ratios {
			if above(1, r) {
				below++
			} else if !above(r, 1) {
				optimal++
			}
		}
		row(name, strconv.Itoa(len(ratios)), strconv.Itoa(optimal), strconv.Itoa(below),
			fmt.Sprintf("%.3f%%", 100*(stat.Mean(ratios, nil)-1)), fmt.Sprintf("%.2f%%", 100*(slices.Max(ratios)-1)))
	}
	var all []float64
	for _, cores := range slices.Sorted(maps.Keys(ratios)) {
		summarize(strconv.Itoa(cores), ratios[cores])
		all = append(all, ratios[cores]...)
	}
	summarize("all", all)
}

func placements() {
	rivals := []string{"heft", "greedy", "edge", "device"}
	header("Placements",
		"Run time over that of `auto` under the same grant: the geometric mean over all graphs and 100 grants, and in brackets\n"+
			"the least ratio in any cell. On the default platform each folder is one library, with `link_speed: auto`.",
		append([]string{"graphs", "platform"}, rivals...)...)
	for _, c := range [][2]string{{"dot/mrlco", "default"}, {"dot/mrlco", "`mrlco`"}, {"dax", "default"}} {
		library := load(c[0])
		pf := mrlco
		if c[1] == "default" {
			pf = withAutoLink(library)
		}
		auto := tablesOf(library, pf)
		cells := []string{fmt.Sprintf("%s (%d)", c[0], len(library)), c[1]}
		for _, pf.Placement = range rivals {
			tables := tablesOf(library, pf)
			var ratios []float64
			for i, t := range tables {
				for j, cell := range t.Cells {
					ratios = append(ratios, cell.RunTime/auto[i].Cells[j].RunTime)
				}
			}
			cells = append(cells, fmt.Sprintf("%.3f (%.3f)", stat.GeometricMean(ratios, nil), slices.Min(ratios)))
		}
		row(cells...)
	}
}
