package main

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/plan"
	"github.com/allot-rl/allot/internal/corpus"
)

func TestNoSlowerThanTryingEveryPlacement(t *testing.T) {
	oneCore, slowLink := steady, steady
	oneCore.DeviceCores, oneCore.EdgeSpeed = 1, 2
	slowLink.LinkSpeed = 0.4
	for i, pf := range []plan.Platform{steady, classic, oneCore, slowLink} {
		library := slices.DeleteFunc(graphs.Generate(24, uint64(i)), func(g *graphs.Graph) bool { return len(freeTasks(g)) > 10 })
		got := compareExhaustive(library, plan.Planner{Platform: pf, MaxCores: 3, MaxBandwidth: 4})
		if got.cells == 0 || got.slower > 0 || got.heldLonger > 0 {
			t.Errorf("%+v: %+v", pf, got)
		}
	}
}

// Two tasks of 4 with an input of 1 each: one edge core does both by 1 + 1 + 1, if the link is quick enough.
func TestBruteForceOnAKnownCase(t *testing.T) {
	g := &graphs.Graph{Tasks: []graphs.Task{{ID: "a", Work: 4, Input: 1}, {ID: "b", Work: 4, Input: 1}}}
	if run, lastUse := bruteForce(g, steady, 1, 1); run != 3 || lastUse != 3 {
		t.Errorf("run %v, last use %v; want 3, 3", run, lastUse)
	}
	g.Tasks[1].Input = 9
	if run, lastUse := bruteForce(g, steady, 1, 1); run != 4 || lastUse != 0 {
		t.Errorf("run %v, last use %v; want 4, 0", run, lastUse)
	}
}

func TestNearThePublishedOptima(t *testing.T) {
	corpus.Path(t)
	ratios := optimumRatios()
	for _, cores := range []int{2, 4, 8} {
		mean := stat.Mean(ratios[cores], nil)
		if math.IsNaN(mean) || mean > 1.002 || above(1, slices.Min(ratios[cores])) {
			t.Errorf("%d cores: run times over the optima are %v", cores, ratios[cores])
		}
	}
}
