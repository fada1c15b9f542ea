package graphs

import "slices"

// CanRunLocally is false of a graph with a task that is pinned to the edge.
func (g *Graph) CanRunLocally() bool {
	return !slices.ContainsFunc(g.Tasks, func(t Task) bool { return t.Pin == OnEdge })
}
