package format

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/internal/datafile"
)

// attributed builds a graph whose figures are attributes of its nodes and arrows.
type attributed struct {
	*builder
	nodes  []attributes // by task
	arrows []attributes
	places []arrowPlace       // by arrow
	keyed  map[arrowPlace]int // index of the arrow
}

// arrowPlace says which edge an arrow is part of. Arrows of different keys add up, and
// those without one repeat each other.
type arrowPlace struct {
	edge int
	key  string
}

// soleKey is the key of all arrows where two tasks can have only one.
const soleKey = "sole"

func newAttributed(src *source) *attributed {
	return &attributed{builder: newBuilder(src), keyed: make(map[arrowPlace]int)}
}

func (g *attributed) addNode(id string, as attributes) error {
	g.nodes = append(g.nodes, as)
	return g.addTask(strings.Clone(id), 0)
}

// addArrow adds an arrow with all its attributes or, if its key is known, changes those that are set.
func (g *attributed) addArrow(edge int, key string, all, set attributes) error {
	place := arrowPlace{edge, key}
	if i, ok := g.keyed[place]; ok {
		g.arrows[i] = g.arrows[i].with(set...)
		return cmp.Or(datafile.CheckName(key), checkAttributes(len(g.arrows[i])))
	}
	if len(g.arrows) == datafile.MaxEdges {
		return datafile.Exceeded(datafile.MaxEdges, "edges")
	}
	if key != "" {
		g.keyed[place] = len(g.arrows)
	}
	g.arrows, g.places = append(g.arrows, all), append(g.places, place)
	return nil
}

// linkArrow is addArrow by ids.
func (g *attributed) linkArrow(parent, child, key string, as attributes) error {
	edge, err := g.link(parent, child, 0)
	if err != nil {
		return err
	}
	return g.addArrow(edge, key, as, as)
}

func checkAttributes(count int) error {
	if count > datafile.MaxAttributes {
		return datafile.Exceeded(datafile.MaxAttributes, "attributes of a node or an edge")
	}
	return nil
}

// build turns the attributes into numbers. A dummy task needs no work if others have some.
func (g *attributed) build(work, data quantity, dummies map[int]bool) ([]*graphs.Graph, error) {
	work.noun, work.chosen = "work", g.src.WorkAttribute
	data.noun, data.chosen = "data", g.src.DataAttribute
	work = work.among(g.nodes)
	for i, as := range g.nodes {
		if err := g.fillTask(&g.Tasks[i], as, work, dummies[i] && work.found); err != nil {
			return nil, fmt.Errorf("task %.80q: %w", g.Tasks[i].ID, err)
		}
	}
	if err := g.fillEdges(data.among(g.arrows)); err != nil {
		return nil, err
	}
	return g.finish()
}

func (g *attributed) fillTask(t *graphs.Task, as attributes, q quantity, dummy bool) error {
	work, err := q.amount(as, dummy, g.src, t.ID)
	if !dummy || !math.IsNaN(work) {
		t.Work = g.work(t.ID, work)
	}
	input, _ := number("input", as.get("input")) // text, such as a file's name, leaves the size unknown
	output, _ := number("output", as.get("output"))
	t.Input, t.Output = g.size(t.ID, input), g.size(t.ID, output)
	switch pin := strings.ToLower(as.get("pin")); pin {
	case "true", "false", "yes", "no", "0", "1": // Graphviz's own pin, which fixes a position
	default:
		t.Pin = graphs.Place(strings.Clone(pin))
	}
	return err
}

func (g *attributed) fillEdges(q quantity) error {
	unkeyed := make(map[int]float64) // by edge, the data of its arrows without a key
	for i, place := range g.places {
		e := &g.Edges[place.edge]
		from, to := g.Tasks[e.From].ID, g.Tasks[e.To].ID
		data, err := q.amount(g.arrows[i], false, g.src, from)
		if err != nil {
			return fmt.Errorf("edge %.80q -> %.80q: %w", from, to, err)
		} else if math.IsNaN(data) {
			continue
		}
		data = g.size(from, data)
		switch earlier, repeated := unkeyed[place.edge]; {
		case place.key != "", g.src.RepeatedEdges == "sum":
			e.Data += data
		case !repeated, g.src.RepeatedEdges == "last":
			unkeyed[place.edge] = data
		case data != earlier && g.src.RepeatedEdges == "": // daggen repeats edges as they are
			return fmt.Errorf("edge %.80q -> %.80q is given with data %v and %v; set repeated_edges to sum, first or last", from, to, earlier, data)
		}
	}
	for i, data := range unkeyed {
		g.Edges[i].Data += data
	}
	return nil
}
