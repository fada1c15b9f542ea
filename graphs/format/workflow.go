package format

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/internal/datafile"
)

// workflow builds a graph whose data are files, as in WfFormat and DAX.
type workflow struct {
	*builder
	reads, writes fileUses
	parents       [][]int // as listed
	searched      int     // tasks looked at in search of writers
}

// use is a task's reading or writing of a file.
type use struct {
	task int
	file string
}

// fileUses holds each use once, at the size first given, or NaN.
type fileUses struct {
	list  []use
	size  map[use]float64
	tasks map[string][]int // by file
}

func (f *fileUses) add(u use, size float64) {
	if f.size == nil {
		f.size, f.tasks = make(map[use]float64), make(map[string][]int)
	}
	if !f.has(u) {
		f.list, f.size[u], f.tasks[u.file] = append(f.list, u), size, append(f.tasks[u.file], u.task)
	}
}

func (f *fileUses) has(u use) bool {
	_, ok := f.size[u]
	return ok
}

// fileUse is a use as a job's entry states it.
type fileUse struct{ name, link, size string }

func (w *workflow) addJob(id, runtime string, files []fileUse) error {
	work, err := given("the run time", runtime)
	if err != nil {
		return fmt.Errorf("task %.80q: %w", id, err)
	}
	if err := w.addTask(id, work); err != nil {
		return err
	}
	for _, f := range files {
		size, err := given("the size", f.size)
		if err := cmp.Or(err, datafile.CheckName(f.name), w.addUse(use{w.tasks[id], f.name}, f.link, size)); err != nil {
			return fmt.Errorf("task %.80q, file %.80q: %w", id, f.name, err)
		}
	}
	return nil
}

func (w *workflow) addUse(u use, link string, size float64) error {
	switch strings.ToLower(strings.TrimSpace(link)) {
	case "input":
		w.reads.add(u, size)
	case "output":
		w.writes.add(u, size)
	case "inout":
		w.reads.add(u, size)
		w.writes.add(u, size)
	case "none", "checkpoint": // these carry nothing between tasks
	default:
		return fmt.Errorf("link is %.40q, but must be input, output or inout", link)
	}
	return nil
}

// finish turns files into edges, inputs and outputs.
func (w *workflow) finish() ([]*graphs.Graph, error) {
	w.parents = make([][]int, len(w.Tasks))
	for _, e := range w.Edges {
		w.parents[e.To] = append(w.parents[e.To], e.From)
	}
	listed := len(w.Edges)
	if err := w.placeFiles(); err != nil {
		return nil, err
	}
	if _, err := w.Order(); err != nil && len(w.Edges) > listed {
		return nil, fmt.Errorf("when each reader of a file follows its writer, %w; set listed_edges=true to take only the listed dependencies", err)
	}
	if len(w.Edges) > listed {
		w.src.note("workflows with dependencies that are not listed but taken from their files")
	}
	w.noteSilentParents()
	return w.builder.finish()
}

// placeFiles adds each file to the edges that carry it, or to a task's input or output.
func (w *workflow) placeFiles() error {
	sent, firstEdited := make(map[use]bool), make(map[string]bool)
	senders := make([][]int, len(w.reads.list))
	for i, read := range w.reads.list {
		senders[i] = w.senders(read)
		if w.searched > datafile.MaxEdges {
			return fmt.Errorf("finding the writers of files takes %w; set listed_edges=true", datafile.Exceeded(datafile.MaxEdges, "edges"))
		}
	}
	for i, read := range w.reads.list {
		if len(senders[i]) == 0 {
			w.Tasks[read.task].Input += w.size(read.file, w.reads.size[read])
			if firstEdited[read.file] && !w.src.ListedEdges {
				w.src.doubt("files that tasks edit in no stated order", read.file, "list the dependencies, or set listed_edges=true if there are none")
			}
			firstEdited[read.file] = w.writes.has(read)
		}
		for _, sender := range senders[i] {
			write := use{sender, read.file}
			edge, err := w.addEdge(sender, read.task, 0)
			if err != nil {
				return err
			}
			size := w.writes.size[write]
			if math.IsNaN(size) {
				size = w.reads.size[read]
			}
			w.Edges[edge].Data += w.size(read.file, size)
			sent[write] = true
		}
	}
	for _, write := range w.writes.list {
		edited := w.reads.has(write) && !sent[write]
		if edited {
			w.src.note("files edited in place, whose last state counts as output")
		}
		if edited || w.reads.tasks[write.file] == nil || w.src.ListedEdges && !sent[write] {
			w.Tasks[write.task].Output += w.size(write.file, w.writes.size[write])
		}
	}
	return nil
}

// senders are the tasks from which a file comes to its reader: the parents that write
// it, or else the nearest ancestors that do, or else all its writers. Tasks that edit it
// in place do not wait for each other unless they are told to.
func (w *workflow) senders(read use) []int {
	writers, candidates := w.writes.tasks[read.file], w.parents[read.task]
	if len(writers) < len(candidates) { // either list holds all parents that write it
		candidates = writers
	}
	found := slices.DeleteFunc(slices.Clone(candidates), func(task int) bool {
		_, listed := w.edges[[2]int{task, read.task}]
		return !listed || !w.writes.has(use{task, read.file})
	})
	if len(found) > 0 || w.src.ListedEdges {
		return found
	}
	seen := make(map[int]bool)
	for queue := []int{read.task}; len(writers) > 1 && len(queue) > 0; queue = queue[1:] {
		for _, task := range w.parents[queue[0]] {
			if !seen[task] && w.writes.has(use{task, read.file}) {
				found = append(found, task)
			} else if !seen[task] {
				queue = append(queue, task)
			}
			seen[task], w.searched = true, w.searched+1
		}
	}
	if len(found) > 0 {
		return found
	}
	w.searched += len(writers)
	return slices.DeleteFunc(slices.Clone(writers), func(task int) bool { return w.writes.has(read) && w.reads.has(use{task, read.file}) })
}

func (w *workflow) noteSilentParents() {
	done := make([]bool, len(w.Tasks))
	for _, write := range w.writes.list {
		done[write.task] = true
	}
	for _, e := range w.Edges {
		if !done[e.From] {
			w.src.note("tasks with children but no output files, whose edges carry no data")
		}
		done[e.From] = true
	}
}
