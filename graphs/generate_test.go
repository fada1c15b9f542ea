package graphs

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// checkFrame wants one root and one sink, both on the device.
func checkFrame(t *testing.T, g *Graph) {
	t.Helper()
	if err := g.Validate(); err != nil {
		t.Fatal(err)
	}
	hasParent, children := make([]bool, len(g.Tasks)), g.children()
	for _, e := range g.Edges {
		hasParent[e.To] = true
	}
	for i, task := range g.Tasks {
		entry, exit := task.ID == "entry", task.ID == "exit"
		if hasParent[i] == entry || (children[i] == nil) != exit || (task.Pin == OnDevice) != (entry || exit) {
			t.Fatalf("%s: task %+v is out of place", g.Name, task)
		}
	}
}

func TestGenerate(t *testing.T) {
	library := Generate(2000, 1)
	sizes := make(map[int]bool)
	var n, sum, squares float64
	for _, g := range library {
		checkFrame(t, g)
		sizes[len(g.Tasks)-2] = true
		inner := 0
		for _, e := range g.Edges {
			if e.From > 0 && e.To < len(g.Tasks)-1 {
				inner++
			}
		}
		if inner > 10 {
			t.Fatalf("%s has %d inner edges", g.Name, inner)
		}
		for _, task := range g.Tasks {
			n, sum, squares = n+1, sum+task.Work, squares+(task.Work-0.6)*(task.Work-0.6)
		}
	}
	if len(sizes) != 16 || !sizes[5] || !sizes[20] {
		t.Errorf("sizes are %v", sizes)
	}
	// A normal cut at ±σ keeps 1 − 2φ(1)/(2Φ(1) − 1) = 0.2911 of its variance; a uniform would have 0.3333.
	if mean, share := sum/n, squares/n/0.36; math.Abs(mean-0.6) > 0.01 || math.Abs(share-0.2911) > 0.01 {
		t.Errorf("mean %v, share of variance %v", mean, share)
	}
	if !reflect.DeepEqual(Generate(3, 1), library[:3]) || reflect.DeepEqual(Generate(3, 2), library[:3]) {
		t.Error("graphs must depend on the seed and their number alone")
	}
}

func TestShapes(t *testing.T) {
	// The counts for fft and gauss are those of Topcuoglu, Hariri and Wu.
	for _, c := range []struct {
		kind                      string
		size, tasks, edges, depth int // without entry and exit; 0 where it is random
	}{
		{"layered", 30, 30, 0, 0},
		{"chain", 7, 7, 6, 7},
		{"fork-join", 3, 18, 25, 6},
		{"fft", 8, 2*8 - 1 + 8*3, 2*8 - 2 + 2*8*3, 7},
		{"gauss", 5, (25 + 5 - 2) / 2, 5*4 - 1, 8},
	} {
		s := DefaultShape(c.kind)
		s.Size, s.DataRatio = c.size, 2.5
		library, err := s.Generate(3, 1)
		if err != nil {
			t.Fatal(err)
		}
		for _, g := range library {
			checkFrame(t, g)
			ratio, inner := g.TotalEdgeData()/g.TotalWork(), 0
			for _, e := range g.Edges {
				if e.From > 0 && e.To < len(g.Tasks)-1 {
					inner++
				}
			}
			for i := range g.Tasks {
				g.Tasks[i].Work = 1
			}
			depth := int(g.CriticalPathWork()) - 2
			if len(g.Tasks)-2 != c.tasks || math.Abs(ratio-2.5) > 1e-9 || c.edges > 0 && (inner != c.edges || depth != c.depth) {
				t.Errorf("%+v: %d tasks, %d edges, depth %d, ratio %v", c, len(g.Tasks)-2, inner, depth, ratio)
			}
		}
	}
}

func TestShapeErrors(t *testing.T) {
	for want, s := range map[string]Shape{
		`did you mean "fork-join"`: {Kind: "forkjoin"},
		"power of 2":               {Kind: "fft", Size: 6},
		"width is 0":               {Kind: "layered"},
		"density is NaN":           {Kind: "layered", Width: 1, Density: math.NaN()},
		"data_ratio is -1":         {Kind: "chain", DataRatio: -1},
		"the limit":                {Kind: "gauss", Size: math.MaxInt},
	} {
		if _, err := s.Generate(1, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestShapesDrawFromTheirRanges(t *testing.T) {
	for kind, want := range map[string][]int{"random": {2, 3, 4}, "chain": {2, 3, 4}, "fft": {5, 15}} {
		s := DefaultShape(kind)
		s.Size, s.MaxSize, s.Work, s.Data = 2, 4, Range{10, 20}, Range{3, 3}
		library, err := s.Generate(200, 1)
		if err != nil {
			t.Fatal(err)
		}
		var sizes []int
		var work []float64
		for _, g := range library {
			sizes = append(sizes, len(g.Tasks)-2)
			for _, task := range g.Tasks {
				work = append(work, task.Work)
			}
			if g.TotalEdgeData() != 3*float64(len(g.Edges)) {
				t.Errorf("%s has %v data on %d edges", g.Name, g.TotalEdgeData(), len(g.Edges))
			}
		}
		slices.Sort(sizes)
		slices.Sort(work)
		low, quartile, high := work[0], work[len(work)/4], work[len(work)-1]
		if !slices.Equal(slices.Compact(sizes), want) || low < 10 || math.Abs(quartile-12.5) > 0.4 || high > 20 {
			t.Errorf("%s has the sizes %v, and work from %v over %v to %v", kind, slices.Compact(sizes), low, quartile, high)
		}
	}
}
