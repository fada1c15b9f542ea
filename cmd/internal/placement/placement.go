// Package placement reads where a user wants a graph's tasks to run.
package placement

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/internal/datafile"
	"github.com/allot-rl/allot/internal/nearest"
)

// Placement gathers places for a graph's tasks, and checks each.
type Placement struct {
	graph  *graphs.Graph
	index  map[string]int
	places map[int]graphs.Place
}

// New gives a placement of none of g's tasks.
func New(g *graphs.Graph) *Placement {
	p := &Placement{graph: g, index: make(map[string]int), places: make(map[int]graphs.Place)}
	for i, t := range g.Tasks {
		p.index[t.ID] = i
	}
	return p
}

// Set places a task, unless that contradicts its pin or an earlier place.
func (p *Placement) Set(id, text string) error {
	place := graphs.Place(strings.ToLower(text))
	i, known := p.index[id]
	switch {
	case !known && datafile.CheckName(id) != nil:
		return datafile.CheckName(id)
	case !known:
		return fmt.Errorf("graph %q has no task %q%s", p.graph.Name, id, nearest.Hint(id, slices.Sorted(maps.Keys(p.index))))
	case !isPlace(text):
		return fmt.Errorf("task %q is placed on %q; it must be device or edge", id, text)
	case p.graph.Tasks[i].Pin != graphs.Anywhere && p.graph.Tasks[i].Pin != place:
		return fmt.Errorf("task %q is pinned to the %s and cannot be placed on the %s", id, p.graph.Tasks[i].Pin, place)
	case p.places[i] != graphs.Anywhere && p.places[i] != place:
		return fmt.Errorf("task %q is placed on both the device and the edge", id)
	}
	p.places[i] = place
	return nil
}

// MoveTo pins g's tasks to the places gathered so far, and forgets those.
func (p *Placement) MoveTo(g *graphs.Graph) {
	for i, place := range p.places {
		g.Tasks[i].Pin = place
	}
	clear(p.places)
}

func (p *Placement) isTask(id string) bool {
	_, known := p.index[id]
	return known
}

func isPlace(text string) bool {
	place := graphs.Place(strings.ToLower(text))
	return place == graphs.OnDevice || place == graphs.OnEdge
}
