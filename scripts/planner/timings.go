package main

import (
	"fmt"
	"math"
	"path/filepath"
	"runtime"
	"time"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/internal/must"
)

func timings() {
	header("Time to make tables",
		fmt.Sprintf("100 grants a graph on the default platform, without a cache, on %d cores; the least of 3 runs.", runtime.GOMAXPROCS(0)),
		"graphs", "tasks", "edges", "seconds")
	for _, path := range []string{"cloudlet50", "dax/CyberShake_1000.xml", "dax/Epigenomics_997.xml", "dax/Inspiral_1000.xml", "dax/Montage_1000.xml"} {
		timeTables(filepath.Base(path), load(path))
	}
	for _, size := range []int{1000, 10_000} {
		library := must.Get(graphs.Shape{Kind: "layered", Size: size, Width: 30, Density: 0.1, DataRatio: 1}.Generate(1, 1))
		timeTables("layered, generated", library)
	}
}

func timeTables(name string, library []*graphs.Graph) {
	least := math.Inf(1)
	for range 3 {
		start := time.Now()
		tablesOf(library, withAutoLink(library))
		least = min(least, time.Since(start).Seconds())
	}
	tasks, edges := 0, 0
	for _, g := range library {
		tasks, edges = tasks+len(g.Tasks), edges+len(g.Edges)
	}
	row(name, fmt.Sprint(tasks), fmt.Sprint(edges), fmt.Sprintf("%.2f", least))
}
