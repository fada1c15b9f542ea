package format

import (
	"fmt"
	"math"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/internal/datafile"
)

// builder puts a graph together from tasks and edges that are named by id.
type builder struct {
	graphs.Graph
	src   *source
	tasks map[string]int // index by id
	edges map[[2]int]int // index by ends
}

func newBuilder(src *source) *builder {
	return &builder{src: src, tasks: make(map[string]int), edges: make(map[[2]int]int)}
}

// addTask takes NaN for work that is not given.
func (b *builder) addTask(id string, work float64) error {
	switch _, taken := b.tasks[id]; {
	case taken:
		return fmt.Errorf("two tasks have the id %.80q", id)
	case id == "":
		return fmt.Errorf("task %d has no id or name", len(b.Tasks)+1)
	case len(b.Tasks) == datafile.MaxTasks:
		return datafile.Exceeded(datafile.MaxTasks, "tasks")
	}
	b.tasks[id] = len(b.Tasks)
	b.Tasks = append(b.Tasks, graphs.Task{ID: id, Work: b.work(id, work)})
	return nil
}

// addEdge adds an edge unless it is there already, and gives its index.
func (b *builder) addEdge(from, to int, data float64) (int, error) {
	if edge, ok := b.edges[[2]int{from, to}]; ok {
		return edge, nil
	}
	if len(b.Edges) == datafile.MaxEdges {
		return 0, datafile.Exceeded(datafile.MaxEdges, "edges")
	}
	b.edges[[2]int{from, to}] = len(b.Edges)
	b.Edges = append(b.Edges, graphs.Edge{From: from, To: to, Data: b.size(b.Tasks[from].ID, data)})
	return len(b.Edges) - 1, nil
}

// link is addEdge by ids.
func (b *builder) link(parent, child string, data float64) (int, error) {
	from, ok := b.tasks[parent]
	if !ok {
		return 0, fmt.Errorf("task %.80q has the unknown parent %.80q", child, parent)
	}
	to, ok := b.tasks[child]
	if !ok {
		return 0, fmt.Errorf("task %.80q has the unknown child %.80q", parent, child)
	}
	return b.addEdge(from, to, data)
}

func (b *builder) work(task string, x float64) float64 {
	return b.known(x, b.src.MissingWork, task, "tasks whose work is missing or negative",
		"set missing_work to their work or, if an attribute holds it, work_attribute to its name")
}

func (b *builder) size(owner string, x float64) float64 {
	return b.known(x, b.src.MissingData, owner, "sizes that are missing, negative or no number", "set missing_data to the size that they stand for")
}

// known gives x, or what stands for it if it is NaN or negative.
func (b *builder) known(x float64, standIn *float64, owner, what, advice string) float64 {
	switch {
	case x >= 0:
		return x
	case x < 0 && b.src.format == "DAX": // Pegasus's generator draws from normal distributions
		b.src.note("negative run times and sizes set to 0")
	case standIn != nil:
		return *standIn
	default:
		b.src.doubt(what, owner, advice)
	}
	return 0
}

// finish gives the graph, as a library of one, if it is valid.
func (b *builder) finish() ([]*graphs.Graph, error) {
	g := b.Graph // a copy, which lets the maps go
	if err := g.Validate(); err != nil {
		return nil, err
	}
	return []*graphs.Graph{&g}, nil
}

// number reads a finite number, or 0 from "". Other text gives NaN, and an error that calls it by name.
func number(name, text string) (float64, error) { return datafile.Scalar(text).Float(name) }

// given is number, but gives NaN for "".
func given(name, text string) (float64, error) {
	if text == "" {
		return math.NaN(), nil
	}
	return number(name, text)
}
