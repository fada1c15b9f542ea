// Package graphs holds the applications that users bring: directed acyclic
// graphs of tasks, and generators of them. A library is a slice of graphs.
package graphs

// Place is where a task runs.
type Place string

// The places. A task that is pinned Anywhere is placed by the planner.
const (
	Anywhere Place = ""
	OnDevice Place = "device"
	OnEdge   Place = "edge"
)

// Task is a piece of work that runs unbroken on one core.
type Task struct {
	ID     string
	Work   float64 // takes Work / speed
	Pin    Place
	Input  float64 // data that starts on the user's device
	Output float64 // data that must end on the user's device
}

// Edge says that task To needs Data from task From. Both index Graph.Tasks.
type Edge struct {
	From, To int
	Data     float64
}

// Graph is one application. It may have any number of roots and sinks.
type Graph struct {
	Name     string
	Tasks    []Task
	Edges    []Edge
	Weight   float64 // how often users draw it, against the library's others; 0 counts as 1
	Deadline float64 // the longest response that is in time; 0 for none of its own
}

// TotalWork is the sum of all tasks' work.
func (g *Graph) TotalWork() float64 {
	sum := 0.0
	for _, t := range g.Tasks {
		sum += t.Work
	}
	return sum
}

// TotalEdgeData is the sum of all edges' data, without inputs and outputs.
func (g *Graph) TotalEdgeData() float64 {
	sum := 0.0
	for _, e := range g.Edges {
		sum += e.Data
	}
	return sum
}
