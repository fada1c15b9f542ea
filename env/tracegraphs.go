package env

import (
	"os"
	"slices"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/format"
	"github.com/allot-rl/allot/internal/trace"
)

// withLoggedGraphs adds the graphs that a server saved beside its log of arrivals. They
// are named after their content, so a library that has the name has the graph.
func (sc *Scenario) withLoggedGraphs(library []*graphs.Graph) ([]*graphs.Graph, error) {
	folder := trace.GraphsFolder(sc.settings.Arrivals.Trace)
	if files, _ := os.ReadDir(folder); len(files) == 0 {
		return library, nil
	}
	logged, err := format.Load([]string{folder}, nil)
	known := map[string]bool{}
	for _, g := range library {
		known[g.Name] = true
	}
	logged = slices.DeleteFunc(logged, func(g *graphs.Graph) bool { return known[g.Name] })
	sc.logged = len(logged)
	return slices.Concat(library, logged), err
}
