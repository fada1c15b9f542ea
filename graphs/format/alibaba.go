package format

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/internal/alibaba"
	"github.com/allot-rl/allot/internal/datafile"
)

type alibabaJob struct {
	name string
	rows []alibabaRow
}

type alibabaRow struct {
	task       string
	start, end float64 // in seconds; the start is when the task was registered
}

var (
	// alibabaTask matches J4_2_3: task 4, after tasks 2 and 3.
	alibabaTask = regexp.MustCompile(`^[A-Za-z]+(\d+)(?:_|$)`)
	oneInstance = regexp.MustCompile(`^(1([.,]0*)?)?$`)
	oneCore     = regexp.MustCompile(`^(100([.,]0*)?)?$`)
)

func isAlibaba(text []byte) bool {
	layout, ok := alibaba.Find(datafile.NewTable(text))
	return ok && !layout.PerInstance
}

// readAlibaba makes a graph of each job in rows of the 2018 trace's batch_task.csv.
func readAlibaba(text []byte, src *source) ([]*graphs.Graph, error) {
	src.format, src.units = "Alibaba", secondsAndBytes
	jobs, err := alibabaJobs(datafile.NewTable(text), src)
	if err != nil {
		return nil, err
	}
	var library []*graphs.Graph
	var damage error
	for _, job := range jobs {
		found, err := job.graph(src)
		if err != nil {
			src.notes.add("jobs skipped for a cycle or for a missing or repeated task", fmt.Sprintf("%.80q in %s", job.name, src.path))
			damage = cmp.Or(damage, fmt.Errorf("job %.80q: %w", job.name, err))
		}
		library = append(library, found...)
	}
	if library == nil {
		return nil, cmp.Or(damage, errors.New("there are no rows below the header"))
	}
	return library, nil
}

// alibabaJobs groups the rows by job, in order of first mention.
func alibabaJobs(table datafile.Table, src *source) ([]*alibabaJob, error) {
	c, _ := alibaba.Find(table)
	var jobs []*alibabaJob
	byName := make(map[string]*alibabaJob)
	rows := 0
	for row, err := range table.Rows() {
		if err != nil {
			return nil, err
		}
		name, task := strings.TrimSpace(row.At(c.Job)), strings.TrimSpace(row.At(c.Task))
		if !c.IsData(row) {
			continue
		}
		if name == "" || task == "" || len(row.Cells) <= max(c.Start, c.End) {
			return nil, fmt.Errorf("line %d: the row lacks its task_name, job_name, start_time or end_time", row.Line)
		}
		start, startErr := number("start_time", c.Seconds(row.At(c.Start)))
		end, endErr := number("end_time", c.Seconds(row.At(c.End)))
		if err := cmp.Or(startErr, endErr); err != nil {
			return nil, fmt.Errorf("line %d: %w", row.Line, err)
		}
		if start == 0 || end < start {
			src.note("tasks without a start or with an end before it, set to 0 work")
		}
		if !oneInstance.MatchString(row.At(c.Instances)) || !oneCore.MatchString(row.At(c.CPU)) {
			src.note("tasks whose instance_num is not 1 or whose plan_cpu is not 100, which is not counted: each runs once, on one core")
		}
		job := byName[name]
		if job == nil {
			job = &alibabaJob{name: strings.Clone(name)}
			jobs, byName[job.name] = append(jobs, job), job
		}
		job.rows = append(job.rows, alibabaRow{strings.Clone(task), start, end})
		rows++
		switch {
		case len(jobs) > datafile.MaxGraphs:
			return nil, fmt.Errorf("line %d: %w; keep only the rows above", row.Line, datafile.Exceeded(datafile.MaxGraphs, "graphs"))
		case len(job.rows) > datafile.MaxTasks:
			return nil, fmt.Errorf("line %d: %w", row.Line, datafile.Exceeded(datafile.MaxTasks, "tasks"))
		case rows > datafile.MaxLibraryParts:
			return nil, errLibraryTooLarge
		}
	}
	return jobs, nil
}

// graph makes a job's tasks, and the edges that their names spell. The trace cuts names
// at 50 characters, which can turn parent 101 into parent 1 and so close a cycle.
func (job *alibabaJob) graph(src *source) ([]*graphs.Graph, error) {
	b := newBuilder(src)
	b.Name = job.name
	numbered := make(map[string]int)
	var rows []alibabaRow // by task
	for _, row := range job.rows {
		if task, ok := b.tasks[row.task]; ok && rows[task] == row {
			continue
		}
		if err := b.addTask(row.task, 0); err != nil {
			return nil, err
		}
		rows = append(rows, row)
		if m := alibabaTask.FindStringSubmatch(row.task); m != nil {
			number := strings.TrimLeft(m[1], "0")
			if _, ok := numbered[number]; ok {
				return nil, fmt.Errorf("two tasks have the number %.20s", m[1])
			}
			numbered[number] = b.tasks[row.task]
		}
	}
	for task, row := range rows {
		own := alibabaTask.FindString(row.task)
		for token := range strings.SplitSeq(row.task[len(own):], "_") {
			if own == "" || !isCount(token) {
				continue
			}
			parent, ok := numbered[strings.TrimLeft(token, "0")]
			if !ok {
				return nil, fmt.Errorf("parent %.20s of task %.80q has no row", token, b.Tasks[task].ID)
			}
			if _, err := b.addEdge(parent, task, 0); err != nil {
				return nil, err
			}
		}
	}
	setAlibabaWork(&b.Graph, rows)
	return b.finish()
}

// setAlibabaWork counts each task's time from when it could run. A task is often
// registered together with its parents, so end − start would hold their time too.
func setAlibabaWork(g *graphs.Graph, rows []alibabaRow) {
	parentsEnd := make([]float64, len(rows))
	for _, e := range g.Edges {
		parentsEnd[e.To] = max(parentsEnd[e.To], rows[e.From].end)
	}
	for i, row := range rows {
		if row.start != 0 {
			g.Tasks[i].Work = max(row.end-max(row.start, parentsEnd[i]), 0)
		}
	}
}
