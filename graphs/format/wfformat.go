package format

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/internal/datafile"
)

// wfTask has the keys of a task in any version of WfFormat.
type wfTask struct {
	Name, ID                  datafile.Scalar
	Runtime, RuntimeInSeconds datafile.Scalar
	Parents, Children         []datafile.Scalar
	Files                     []wfFile          // up to 1.4
	InputFiles, OutputFiles   []datafile.Scalar // from 1.5
}

type wfFile struct {
	Name, ID, Link    datafile.Scalar
	Size, SizeInBytes datafile.Scalar // both are bytes in real files, whatever the schema says
}

type wfWorkflow struct {
	Jobs, Tasks   []wfTask // up to 1.2, and up to 1.4
	Specification *struct {
		Tasks []wfTask
		Files []wfFile
	}
	Execution struct{ Tasks []wfTask }
}

func readWfFormat(text []byte, src *source) ([]*graphs.Graph, error) {
	src.format, src.units = "WfFormat", secondsAndBytes
	var head struct{ SchemaVersion datafile.Scalar } // on its own, as a newer workflow may not fit
	var doc struct{ Workflow wfWorkflow }
	err := cmp.Or(datafile.DecodeJSON(text, &head), datafile.DecodeJSON(text, &doc))
	if major, _, _ := strings.Cut(string(head.SchemaVersion), "."); major > "1" && isCount(major) {
		return nil, fmt.Errorf("WfFormat schema %.20s is newer than version 1, which allot reads", head.SchemaVersion)
	} else if err != nil {
		return nil, err
	}
	tasks, err := doc.Workflow.joined()
	if err != nil {
		return nil, err
	}
	w := workflow{builder: newBuilder(src)}
	for _, t := range tasks {
		var files []fileUse
		for _, f := range t.Files {
			files = append(files, fileUse{string(cmp.Or(f.Name, f.ID)), string(f.Link), string(cmp.Or(f.SizeInBytes, f.Size))})
		}
		if err := w.addJob(string(t.ID), string(cmp.Or(t.RuntimeInSeconds, t.Runtime)), files); err != nil {
			return nil, err
		}
	}
	for _, t := range tasks {
		for _, parent := range t.Parents {
			if _, err := w.link(string(parent), string(t.ID), 0); err != nil {
				return nil, err
			}
		}
		for _, child := range t.Children {
			if _, err := w.link(string(t.ID), string(child), 0); err != nil {
				return nil, err
			}
		}
	}
	return w.finish()
}

// joined gives the tasks with their ids, run times and files in place, which from 1.5 on stand apart.
func (wf *wfWorkflow) joined() ([]wfTask, error) {
	if wf.Specification == nil {
		return keyByName(slices.Concat(wf.Jobs, wf.Tasks)), nil
	}
	sizes := make(map[datafile.Scalar]datafile.Scalar)
	for _, f := range wf.Specification.Files {
		sizes[f.ID] = f.SizeInBytes
	}
	runtimes := make(map[datafile.Scalar]datafile.Scalar)
	for _, t := range wf.Execution.Tasks {
		if earlier, ok := runtimes[t.ID]; ok && earlier != t.RuntimeInSeconds {
			return nil, fmt.Errorf("task %.80q has two run times in the execution", t.ID)
		}
		runtimes[t.ID] = t.RuntimeInSeconds
	}
	tasks := wf.Specification.Tasks
	for i := range tasks {
		t := &tasks[i]
		t.ID = cmp.Or(t.ID, t.Name)
		t.RuntimeInSeconds = cmp.Or(runtimes[t.ID], t.RuntimeInSeconds)
		for _, id := range t.InputFiles {
			t.Files = append(t.Files, wfFile{Name: id, Link: "input", Size: sizes[id]})
		}
		for _, id := range t.OutputFiles {
			t.Files = append(t.Files, wfFile{Name: id, Link: "output", Size: sizes[id]})
		}
	}
	return tasks, nil
}

// keyByName makes the name each task's id, as the schemas up to 1.4 have it. Ids
// stay only where the names cannot serve: they repeat, or parents are given by id.
func keyByName(tasks []wfTask) []wfTask {
	names, ids := make(map[datafile.Scalar]bool), make(map[datafile.Scalar]bool)
	for _, t := range tasks {
		names[t.Name], ids[t.ID] = true, true
	}
	byID := len(names) < len(tasks) || slices.ContainsFunc(tasks, func(t wfTask) bool {
		return slices.ContainsFunc(slices.Concat(t.Parents, t.Children), func(key datafile.Scalar) bool { return ids[key] && !names[key] })
	})
	for i, t := range tasks {
		if t.ID == "" || t.Name != "" && !byID {
			tasks[i].ID = t.Name
		}
	}
	return tasks
}
