package tasks

import (
	"slices"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/internal/minheap"
)

// outside is the far end of an input or an output, which is on the device.
const outside = -1

// shape is a graph laid out for the simulator. Its nodes are in the sequence of tasks.sequence,
// and its arcs in that of their receivers, so that a lower number comes first within a user.
type shape struct {
	nodes      []node
	arcs       []arc
	nodeOf     []int               // by the task's index in the graph
	work       float64             // the sum of the tasks' summands
	data       float64             // of all arcs
	whole      remainder           // before any task is placed
	dataPrices [dataPrices]float64 // see balance.go
	outputs    int
	tails      map[float64]tails // by device speed, where all users have the same links
}

// node is a task.
type node struct {
	index   int // in the graph
	work    float64
	places  span  // the allowed actions
	in      span  // of arcs: its input, and the edges from its parents
	out     []int // of arcs: its output, and the edges to its children
	parents int

	upload       float64 // what it gets from the device in any case
	input, sends float64 // its input's data, and that of all its outgoing arcs
	home         float64 // the part of that which goes to the device in any case
	next, later  burden  // its children with all that they send, and its descendants with what they send home
}

// burden is work and data that follow a task. A child is shared among its parents by the data that they send it.
type burden struct{ work, data float64 }

// remainder describes a user's tasks that have no place yet.
type remainder struct {
	lesser           [dataPrices]float64 // the sum of their [node.lesser], at each of the shape's prices
	work, pinnedWork float64             // of those that may leave the device, and of the others
	from             [2]float64          // the data that those get from the tasks that have one, by their side
	home             float64             // and that they send to the device in any case
}

// span is the numbers from first up to, but without, end.
type span struct{ first, end int }

func (s span) len() int       { return s.end - s.first }
func (s span) has(i int) bool { return i >= s.first && i < s.end }

// arc is an edge, an input or an output.
type arc struct {
	from, to int // nodes, or outside
	data     float64
}

func allowedPlaces(pin graphs.Place, sites int) span {
	switch pin {
	case graphs.OnDevice:
		return span{Device, 1}
	case graphs.OnEdge:
		return span{1, 1 + sites}
	default:
		return span{Device, 1 + sites}
	}
}

// HasChoice reports whether any task that a user may bring has more than one allowed place.
// If none has, all policies are the same, and an episode has no steps.
func HasChoice(sc *env.Scenario) bool {
	var drawn []*graphs.Graph
	for i, weight := range sc.Weights() {
		if weight > 0 {
			drawn = append(drawn, sc.Profiles()[i].Graph)
		}
	}
	return AnyChoice(sc.Settings(), drawn)
}

// AnyChoice is [HasChoice] for a library that is in no scenario yet.
func AnyChoice(s env.Settings, library []*graphs.Graph) bool {
	sites := len(s.SiteNames())
	hasChoice := func(t graphs.Task) bool { return allowedPlaces(s.Pin(t), sites).len() > 1 }
	return slices.ContainsFunc(library, func(g *graphs.Graph) bool { return slices.ContainsFunc(g.Tasks, hasChoice) })
}

func (w *world) newShape(g *graphs.Graph) *shape {
	s := &shape{nodeOf: make([]int, len(g.Tasks)), tails: map[float64]tails{}}
	into, outOf := make([][]graphs.Edge, len(g.Tasks)), make([][]graphs.Edge, len(g.Tasks))
	for _, e := range g.Edges {
		outOf[e.From] = append(outOf[e.From], e)
	}
	for v, index := range sequence(g, outOf, w.ranks(g, outOf)) {
		t := g.Tasks[index]
		s.nodeOf[index] = v
		s.work += w.summand(t.Work)
		s.nodes = append(s.nodes, node{index: index, work: t.Work, places: allowedPlaces(w.settings.Pin(t), len(w.places)-1), parents: len(into[index])})
		first := len(s.arcs)
		if t.Input > 0 {
			s.connect(outside, v, t.Input)
		}
		for _, e := range into[index] {
			s.connect(s.nodeOf[e.From], v, e.Data)
		}
		s.nodes[v].in = span{first, len(s.arcs)}
		if t.Output > 0 {
			s.connect(v, outside, t.Output)
			s.outputs++
		}
		for _, e := range outOf[index] {
			into[e.To] = append(into[e.To], e)
		}
	}
	s.lookAhead()
	s.findDataPrices()
	return s
}

// lookAhead fills in what observations say of the tasks that follow each one.
func (s *shape) lookAhead() {
	stays := func(v int) bool { return v == outside || !s.nodes[v].places.has(1) }
	gets := make([]float64, len(s.nodes))
	for _, a := range s.arcs {
		s.data += a.data
		if a.to != outside {
			gets[a.to] += a.data
		}
		if a.to != outside && stays(a.from) {
			s.nodes[a.to].upload += a.data
		}
		if a.from == outside {
			s.nodes[a.to].input = a.data
		}
	}
	for v := len(s.nodes) - 1; v >= 0; v-- {
		n := &s.nodes[v]
		for _, i := range n.out {
			a := s.arcs[i]
			n.sends += a.data
			if stays(a.to) {
				n.home += a.data
				continue
			}
			child := &s.nodes[a.to]
			part := 1 / float64(child.parents)
			if gets[a.to] > 0 {
				part = a.data / gets[a.to]
			}
			n.next = burden{n.next.work + part*child.work, n.next.data + part*child.sends}
			n.later = burden{n.later.work + part*(child.work+child.later.work), n.later.data + part*(child.home+child.later.data)}
		}
		if stays(v) {
			s.whole.pinnedWork += n.work
			continue
		}
		s.whole.work += n.work
		s.whole.from[deviceSide] += n.input
		s.whole.home += n.home
	}
}

func (s *shape) connect(from, to int, data float64) {
	if from != outside {
		s.nodes[from].out = append(s.nodes[from].out, len(s.arcs))
	}
	s.arcs = append(s.arcs, arc{from, to, data})
}

// ranks are HEFT's upward ranks (Topcuoglu, Hariri and Wu 2002), or all 0 for the file's sequence.
func (w *world) ranks(g *graphs.Graph, outOf [][]graphs.Edge) []float64 {
	ranks := make([]float64, len(g.Tasks))
	if w.settings.Tasks.Sequence == "file" {
		return ranks
	}
	link := float64(w.settings.Pool.MaxBandwidth) * speedOf(w.settings.Platform.LinkSpeed)
	order, _ := g.Order() // a scenario's graphs are valid
	for _, index := range slices.Backward(order) {
		after := g.Tasks[index].Output / link
		for _, e := range outOf[index] {
			after = max(after, e.Data/link+ranks[e.To])
		}
		ranks[index] = g.Tasks[index].Work/w.settings.Platform.EdgeSpeed + after
	}
	return ranks
}

// sequence lists the tasks by falling rank, and then as the file does, but parents first.
func sequence(g *graphs.Graph, outOf [][]graphs.Edge, ranks []float64) (order []int) {
	parents := make([]int, len(g.Tasks)) // not yet listed
	for _, e := range g.Edges {
		parents[e.To]++
	}
	var free minheap.Heap[int]
	for index, n := range parents {
		if n == 0 {
			free.Push(-ranks[index], index, index)
		}
	}
	for len(free) > 0 {
		index := free.Remove(0)
		order = append(order, index)
		for _, e := range outOf[index] {
			parents[e.To]--
			if parents[e.To] == 0 {
				free.Push(-ranks[e.To], e.To, e.To)
			}
		}
	}
	return order
}
