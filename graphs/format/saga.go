package format

import (
	"cmp"
	"errors"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/internal/datafile"
)

type sagaGraph struct{ Tasks, Dependencies []jsonAttributes }

// readSAGA reads a SAGA problem instance, or its task graph alone.
func readSAGA(text []byte, src *source) ([]*graphs.Graph, error) {
	src.format, src.units = "SAGA", "units of its own"
	var doc struct {
		sagaGraph
		TaskGraph *sagaGraph `json:"task_graph"`
	}
	if err := datafile.DecodeJSON(text, &doc); err != nil {
		return nil, err
	}
	graph := cmp.Or(doc.TaskGraph, &doc.sagaGraph)
	if graph.Dependencies == nil && len(graph.Tasks) > 1 {
		return nil, errors.New(`the task graph has no "dependencies"; give an empty list for independent tasks`)
	}
	g := newAttributed(src)
	for _, t := range graph.Tasks {
		if err := g.addNode(t.get("name"), t.attributes); err != nil {
			return nil, err
		}
	}
	for _, d := range graph.Dependencies {
		if err := g.linkArrow(d.get("source"), d.get("target"), "", d.attributes); err != nil {
			return nil, err
		}
	}
	return g.build(quantity{sure: []string{"cost"}}, quantity{sure: []string{"size"}}, nil)
}
