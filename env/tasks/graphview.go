package tasks

import (
	"slices"
	"strings"

	"github.com/allot-rl/allot/env"
)

// GraphView shows a state to a graph network, in arrays that have one shape for all users of a
// scenario. Rows of zeros pad the tasks, and there is always one. Edges that pad lead from
// the last row to itself, so they change no real task's messages.
type GraphView struct{ tasks, edges, actions int }

// NewGraphView makes room for the library's largest graph.
func NewGraphView(sc *env.Scenario) GraphView {
	v := GraphView{edges: 1, actions: len(sc.Sites()) + 1}
	for _, g := range sc.Library() {
		v.tasks, v.edges = max(v.tasks, len(g.Tasks)+1), max(v.edges, len(g.Edges))
	}
	return v
}

// Array describes a part of an observation.
type Array struct {
	Name    string   `json:"name"`
	Shape   []int    `json:"shape"`
	Columns []string `json:"columns"` // none for an array of indexes
	Low     int      `json:"low"`
	High    int      `json:"high"`
}

// Arrays lists what Observe writes, in that order.
func (v GraphView) Arrays() []Array {
	features := func(name, columns string, rows ...int) Array {
		names := strings.Fields(columns)
		return Array{name, append(rows, len(names)), names, -8, 8}
	}
	return []Array{
		features("user", "elapsed horizon deadline bound placed users"),
		features("tasks", "present current work input output pinned_to_device pinned_to_edge on_device at_site finish tail", v.tasks),
		features("edges", "present data", v.edges),
		features("options", "allowed run_time wait up down backhaul out forced energy finish tail lateness", v.actions),
		features("sites", "device speed latency cores free_cores running queued committed up_backlog down_backlog", v.actions),
		{"edge_index", []int{2, v.edges}, nil, 0, v.tasks - 1},
		{"order", []int{v.tasks}, nil, 0, v.tasks - 1},
		{"places", []int{v.tasks}, nil, unplaced, v.actions - 1},
		{"task", []int{1}, nil, 0, v.tasks - 1},
	}
}

// Observe writes the arrays one after another into x, which must be just as long as they are.
// After the last step all numbers are 0.
func (v GraphView) Observe(s *State, x []float32) {
	clear(x)
	if s.task == nil {
		return
	}
	w := viewWriter{GraphView: v, s: s, j: s.task.job, x: x, perTime: 4 / s.Unit(), link: s.m.linkTime(&s.task.job.traits, 1, 1)}
	for site := 2; site < v.actions; site++ {
		w.link = min(w.link, s.m.linkTime(&w.j.traits, site, 1))
	}
	w.link = later(w.link, 1/s.m.backhaul)
	w.user()
	w.graph()
	w.options()
	w.sites()
	w.indexes()
}

type viewWriter struct {
	GraphView
	s       *State
	j       *job
	x       []float32 // what is left to write
	perTime float64
	link    float64 // the time of a unit of data on the user's best link
}

// row writes the next numbers, or leaves them 0 if they are not present.
func (w *viewWriter) row(present bool, values ...float32) {
	if present {
		copy(w.x, values)
	}
	w.x = w.x[len(values):]
}

func (w *viewWriter) time(t float64) float32 { return squash(t * w.perTime) }

func bit(b bool) float32 {
	if b {
		return 1
	}
	return 0
}

func (w *viewWriter) user() {
	m, j, left := w.s.m, w.j, float32(8)
	if deadline := j.user.Profile.Deadline; deadline > 0 {
		left = w.time(j.user.Arrival + deadline - m.now)
	}
	w.row(true, w.time(m.now-j.user.Arrival), w.time(j.horizon-m.now), left,
		squash(j.tails.bound/m.scale.Time), float32(j.placed)/float32(len(j.nodes)), squash(float64(m.users)/8))
}

func (w *viewWriter) graph() {
	m, j, g, before := w.s.m, w.j, w.j.user.Profile.Graph, len(w.x)
	for i, v := range j.nodeOf {
		t, node, task := &g.Tasks[i], &j.nodes[v], &j.ops[v]
		finish, tails := 0.0, j.tails.times[v*w.actions:][node.places.first:node.places.end]
		if task.place != unplaced {
			finish = positive(task.end - m.now)
		}
		w.row(true, 1, bit(task == w.s.task), w.time(t.Work/m.settings.Platform.EdgeSpeed), w.time(t.Input*w.link), w.time(t.Output*w.link),
			bit(!node.places.has(1)), bit(!node.places.has(Device)), bit(task.place == Device), bit(task.place > Device),
			w.time(finish), w.time(slices.Min(tails)))
	}
	columns := (before - len(w.x)) / len(j.nodes)
	w.x = w.x[columns*(w.tasks-len(j.nodes)):]
	for _, e := range g.Edges {
		w.row(true, 1, w.time(e.Data*w.link))
	}
	w.x = w.x[2*(w.edges-len(g.Edges)):]
}

func (w *viewWriter) options() {
	options, p := w.s.Options(), &w.s.m.settings.Platform
	power := later(max(p.ComputePower, p.SendPower, p.ReceivePower), 1e-300)
	for action := range w.actions {
		o, allowed := &options[0], w.s.Allows(action)
		if allowed {
			o = &options[action-o.Action]
		}
		w.row(allowed, 1, w.time(o.Run), w.time(o.Wait), w.time(o.Up), w.time(o.Down), w.time(o.Backhaul), w.time(o.Out), w.time(o.Forced),
			w.time(o.Energy/power), w.time(o.Finish-w.s.m.now), w.time(o.Tail), w.time(o.Lateness))
	}
}

func (w *viewWriter) sites() {
	m := w.s.m
	for action, at := range m.places {
		cores := w.s.Cores(action)
		up, down := w.s.Links(action)
		w.row(true, bit(action == Device), squash(m.speed(&w.j.traits, action)/m.settings.Platform.EdgeSpeed), w.time(at.latency),
			squash(float64(cores.Size)/8), float32(cores.Free)/float32(cores.Size),
			w.time(cores.Running), w.time(cores.Queued), w.time(cores.Committed), w.time(up.Backlog()), w.time(down.Backlog()))
	}
}

func (w *viewWriter) indexes() {
	j, x := w.j, w.x
	from, to, order, places := x[:w.edges], x[w.edges:][:w.edges], x[2*w.edges:][:w.tasks], x[2*w.edges+w.tasks:][:w.tasks]
	for i := range from {
		from[i], to[i] = float32(w.tasks-1), float32(w.tasks-1)
	}
	for i, e := range j.user.Profile.Graph.Edges {
		from[i], to[i] = float32(e.From), float32(e.To)
	}
	for i := range order {
		order[i], places[i] = float32(i), unplaced
	}
	for i, v := range j.nodeOf {
		order[v], places[i] = float32(i), float32(j.ops[v].place)
	}
	x[len(x)-1] = float32(w.s.Task())
}
