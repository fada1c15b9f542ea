package graphs

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// Generate makes the default library: n small random applications. Each has 5
// to 20 inner tasks with up to 10 edges among them, between an entry and an
// exit task that are pinned to the device. Work and data lie between 0 and 1.2.
//
// Graph i depends on seed and i alone, and is the same on every machine.
func Generate(n int, seed uint64) []*Graph {
	var library []*Graph
	for i := range n {
		d := newDraft("random", i, seed)
		d.fill(DefaultShape("random"))
		library = append(library, &d.Graph)
	}
	return library
}

// draft is a graph that is being generated.
type draft struct {
	Graph
	rng        *rand.Rand
	work, data Range
}

func newDraft(kind string, i int, seed uint64) *draft {
	return &draft{Graph: Graph{Name: fmt.Sprintf("%s-%02d", kind, i)}, rng: rand.New(rand.NewPCG(seed, uint64(i)))}
}

// size draws evenly from low to high.
func (d *draft) size(low, high int) int {
	if high <= low {
		return low
	}
	return low + d.rng.IntN(high-low+1)
}

// amount draws evenly from a range, or without one from the normal distribution of mean 0.6
// and deviation 0.6, cut to 0..1.2. It thins uniform draws by the density: the last digits of
// rand.NormFloat64 differ between processors, and these do not.
func (d *draft) amount(r Range) float64 {
	if r != (Range{}) {
		return r.Low + float64(d.rng.Float64()*(r.High-r.Low))
	}
	for {
		u := d.rng.Float64()
		z := float64(2*u) - 1
		if d.rng.Float64() < math.Exp(-z*z/2) {
			return float64(1.2 * u)
		}
	}
}

// task adds a task that needs the given parents, and returns its index.
func (d *draft) task(id string, parents ...int) int {
	index := len(d.Tasks)
	d.Tasks = append(d.Tasks, Task{ID: id, Work: d.amount(d.work)})
	for _, parent := range parents {
		d.Edges = append(d.Edges, Edge{parent, index, d.amount(d.data)})
	}
	return index
}

func (d *draft) random(n int) {
	parents := make([][]int, n+1) // by task index; the entry is 0
	for range max(10, n/2) {
		a, b := 1+d.rng.IntN(n), 1+d.rng.IntN(n)
		if from, to := min(a, b), max(a, b); from != to && !slices.Contains(parents[to], from) {
			parents[to] = append(parents[to], from)
		}
	}
	entry := d.entry()
	for i, label := range d.rng.Perm(n) {
		if parents[i+1] == nil {
			parents[i+1] = []int{entry}
		}
		d.task(fmt.Sprintf("t%d", label), parents[i+1]...)
	}
}

// entry adds the task with which every generated application starts on the device.
func (d *draft) entry() int {
	index := d.task("entry")
	d.Tasks[index].Pin = OnDevice
	return index
}

// exit adds the task that gathers all sinks' results on the device.
func (d *draft) exit() {
	var sinks []int
	for task, children := range d.children() {
		if children == nil {
			sinks = append(sinks, task)
		}
	}
	index := d.task("exit", sinks...)
	d.Tasks[index].Pin = OnDevice
}
