package format

import (
	"strings"

	"github.com/allot-rl/allot/graphs"
)

// workflow builds a graph whose data are files, as in WfFormat and DAX.
type workflow struct {
	*builder
	reads, writes  fileUses
	sized, unsized int // uses of a file with and without a size
}

// use is a task's reading or writing of a file.
type use struct {
	task int
	file string
}

// fileUses holds each use once, at the size first given.
type fileUses struct {
	list  []use
	size  map[use]float64
	tasks map[string][]int // by file
}

func newWorkflow(src *source) *workflow { return &workflow{builder: newBuilder(src)} }

func (f *fileUses) add(u use, size float64) {
	if f.size == nil {
		f.size, f.tasks = make(map[use]float64), make(map[string][]int)
	}
	if _, ok := f.size[u]; !ok {
		f.list, f.size[u], f.tasks[u.file] = append(f.list, u), size, append(f.tasks[u.file], u.task)
	}
}

// addUse records a use by its link attribute.
func (w *workflow) addUse(u use, link string, size float64, sized bool) {
	switch link = strings.ToLower(strings.TrimSpace(link)); link {
	case "input", "output", "inout":
	case "none", "checkpoint": // these carry nothing between tasks
		return
	default:
		w.src.note("uses of a file that are neither input nor output, left out")
		return
	}
	if sized {
		w.sized++
	} else {
		w.unsized++
	}
	size = w.size(size)
	if link != "output" {
		w.reads.add(u, size)
	}
	if link != "input" {
		w.writes.add(u, size)
	}
}

// finish turns files into edge data, inputs and outputs. It adds no edge.
func (w *workflow) finish() ([]*graphs.Graph, error) {
	parents := make([][]int, len(w.Tasks))
	for _, e := range w.Edges {
		parents[e.To] = append(parents[e.To], e.From)
	}
	for _, u := range w.reads.list {
		senders := w.writes.tasks[u.file]
		if senders == nil {
			w.Tasks[u.task].Input += w.reads.size[u]
		}
		// Either list holds all parents that write the file; the shorter one saves time.
		if len(parents[u.task]) < len(senders) {
			senders = parents[u.task]
		}
		for _, sender := range senders {
			if e, ok := w.edges[[2]int{sender, u.task}]; ok {
				w.Edges[e].Data += w.writes.size[use{sender, u.file}]
			}
		}
	}
	for _, u := range w.writes.list {
		if w.reads.tasks[u.file] == nil {
			w.Tasks[u.task].Output += w.writes.size[u]
		}
	}

	if len(w.Edges) == 0 && len(w.Tasks) > 1 {
		w.src.note(noteNoEdges)
	}
	if w.sized == 0 {
		w.src.note("workflows that list no file sizes, so their data is 0")
	} else {
		for range w.unsized {
			w.src.note("uses of a file without a size, set to 0")
		}
	}
	return w.builder.finish()
}
