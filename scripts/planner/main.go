// Planner prints the planner's figures as Markdown, from the public input files
// in $ALLOT_CORPUS.
//
//	go run ./scripts/planner            # quality of plans
//	go run ./scripts/planner -timings   # time to make tables
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/format"
	"github.com/allot-rl/allot/graphs/plan"
	"github.com/allot-rl/allot/internal/must"
)

var (
	steady  = plan.Platform{DeviceSpeed: 1, EdgeSpeed: 4, DeviceCores: 2, Placement: "auto", Link: "serial", Hold: "last-use", LinkSpeed: 1}
	classic = plan.Platform{DeviceSpeed: 1, EdgeSpeed: 4, Placement: "auto", Link: "parallel", Hold: "compute", LinkSpeed: 1}
	mrlco   = plan.Platform{DeviceSpeed: 1 << 20, EdgeSpeed: 10 << 20, DeviceCores: 1, Placement: "auto", Link: "serial", Hold: "last-use", LinkSpeed: 7 << 20 / 8}
)

var sections = map[string]func(){
	"means": means, "exhaustive": exhaustive, "optima": optima, "placements": placements, "timings": timings,
}

func main() {
	timed := flag.Bool("timings", false, "time the tables instead")
	only := flag.String("only", "", "print one `section`: means, exhaustive, optima or placements")
	flag.Parse()
	log.SetFlags(0)
	names := []string{"means", "exhaustive", "optima", "placements"}
	switch {
	case os.Getenv("ALLOT_CORPUS") == "":
		log.Fatal("set ALLOT_CORPUS to the folder of public input files")
	case *timed:
		names = []string{"timings"}
	case sections[*only] != nil:
		names = []string{*only}
	case *only != "":
		log.Fatalf("there is no section %q", *only)
	}
	for _, name := range names {
		sections[name]()
		fmt.Println()
	}
}

func inCorpus(path string) string { return filepath.Join(os.Getenv("ALLOT_CORPUS"), path) }

func load(path string) []*graphs.Graph { return must.Get(format.Load([]string{inCorpus(path)}, nil)) }

// tablesOf plans grants of up to 10 cores and 10 units, without a cache.
func tablesOf(library []*graphs.Graph, pf plan.Platform) []*plan.Table {
	return must.Get(plan.Planner{Platform: pf, MaxCores: 10, MaxBandwidth: 10}.Tables(context.Background(), library))
}

// withAutoLink is the default platform: at one unit, the library's data takes
// as long as its work on one device core.
func withAutoLink(library []*graphs.Graph) plan.Platform {
	work, data := 0.0, 0.0
	for _, g := range library {
		work += g.TotalWork()
		data += g.TotalEdgeData()
		for _, t := range g.Tasks {
			data += t.Input + t.Output
		}
	}
	pf := steady
	if work > 0 && data > 0 {
		pf.LinkSpeed = data / work * pf.DeviceSpeed
	}
	return pf
}

// header starts a section that holds one table.
func header(title, method string, columns ...string) {
	fmt.Printf("### %s\n\n%s\n\n", title, method)
	row(columns...)
	row(slices.Repeat([]string{"---"}, len(columns))...)
}

func row(cells ...string) { fmt.Printf("| %s |\n", strings.Join(cells, " | ")) }
