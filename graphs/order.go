package graphs

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Order returns the tasks' indices with every task after all that it needs
// (Kahn, 1962), in linear time. The same graph always gives the same order.
// The error for a cycle lists its tasks.
func (g *Graph) Order() ([]int, error) {
	if err := g.checkEnds(); err != nil {
		return nil, err
	}
	children := g.children()
	waiting := make([]int, len(g.Tasks)) // parents not yet in the order
	for _, e := range g.Edges {
		waiting[e.To]++
	}
	order := make([]int, 0, len(g.Tasks))
	for task, n := range waiting {
		if n == 0 {
			order = append(order, task)
		}
	}
	for i := 0; i < len(order); i++ {
		for _, child := range children[order[i]] {
			waiting[child]--
			if waiting[child] == 0 {
				order = append(order, child)
			}
		}
	}
	if len(order) < len(g.Tasks) {
		return nil, g.cycleError(waiting)
	}
	return order, nil
}

// CriticalPathWork is the most work along any path, without transfers.
// It is NaN for a graph that has no order.
func (g *Graph) CriticalPathWork() float64 {
	order, err := g.Order()
	if err != nil {
		return math.NaN()
	}
	children := g.children()
	start := make([]float64, len(g.Tasks))
	longest := 0.0
	for _, task := range order {
		end := start[task] + g.Tasks[task].Work
		longest = max(longest, end)
		for _, child := range children[task] {
			start[child] = max(start[child], end)
		}
	}
	return longest
}

func (g *Graph) children() [][]int {
	children := make([][]int, len(g.Tasks))
	for _, e := range g.Edges {
		children[e.From] = append(children[e.From], e.To)
	}
	return children
}

// cycleError names one cycle. Every task that still waits has a parent that
// does, so a walk up through such parents must come back on itself.
func (g *Graph) cycleError(waiting []int) error {
	parent := make([]int, len(g.Tasks))
	task := 0
	for _, e := range g.Edges {
		if waiting[e.From] > 0 {
			parent[e.To], task = e.From, e.To
		}
	}
	for seen := make([]bool, len(g.Tasks)); !seen[task]; task = parent[task] {
		seen[task] = true
	}
	cycle := []int{task}
	for t := parent[task]; t != task; t = parent[t] {
		cycle = append(cycle, t)
	}
	slices.Reverse(cycle)
	first := slices.Index(cycle, slices.Min(cycle))

	const shown = 20
	var ids []string
	for i := range min(len(cycle), shown) {
		ids = append(ids, fmt.Sprintf("%.80q", g.Tasks[cycle[(first+i)%len(cycle)]].ID))
	}
	if len(cycle) > shown {
		ids = append(ids, fmt.Sprintf("(%d more)", len(cycle)-shown))
	}
	return fmt.Errorf("the tasks form a cycle: %s -> %s", strings.Join(ids, " -> "), ids[0])
}
