package format

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/internal/limit"
	"github.com/allot-rl/allot/internal/textfile"
)

// alibabaColumns says where the four columns that matter are, and on which line the rows begin.
type alibabaColumns struct{ task, job, start, end, firstLine int }

var (
	// alibabaTask matches J4_2_3: task 4, after tasks 2 and 3.
	alibabaTask = regexp.MustCompile(`^[A-Za-z]+(\d+)(?:_|$)`)
	// thousands matches whole seconds as a spreadsheet groups them.
	thousands  = regexp.MustCompile(`^[1-9]\d{0,2}([.,' \x{a0}\x{202f}]\d{3})+$`)
	notDigit   = regexp.MustCompile(`\D`)
	headerGaps = strings.NewReplacer("_", "", " ", "", "-", "", "#", "")
)

func isAlibaba(text []byte) bool {
	_, ok := findAlibabaColumns(textfile.NewTable(text))
	return ok
}

func findAlibabaColumns(table textfile.Table) (alibabaColumns, bool) {
	for _, row := range table.Head() {
		column := func(name string) int {
			return slices.IndexFunc(row.Cells, func(cell string) bool { return strings.EqualFold(headerGaps.Replace(cell), name) })
		}
		c := alibabaColumns{column("taskname"), column("jobname"), column("starttime"), column("endtime"), row.Line + 1}
		// batch_instance.csv has these columns too, but a row for each instance.
		if min(c.task, c.job, c.start, c.end) >= 0 {
			return c, column("instancename") < 0
		}
		// Without a header: task_name, instance_num, job_name, task_type, status, start_time, end_time, plan_cpu, plan_mem.
		if len(row.Cells) >= 7 && strings.HasPrefix(strings.ToLower(row.At(2)), "j_") && !strings.HasPrefix(row.At(0), "ins_") {
			return alibabaColumns{0, 2, 5, 6, row.Line}, true
		}
	}
	return alibabaColumns{}, false
}

// readAlibaba makes a graph of each job in rows of the 2018 trace's batch_task.csv.
func readAlibaba(text []byte, src *source) ([]*graphs.Graph, error) {
	src.format, src.units = "Alibaba", secondsAndBytes
	jobs, err := alibabaJobs(textfile.NewTable(text), src)
	if err != nil {
		return nil, err
	}
	var library []*graphs.Graph
	var cycle error
	for _, job := range jobs {
		b, err := linkAlibabaJob(job, src)
		if err != nil {
			return nil, fmt.Errorf("job %.80q: %w", job.Name, err)
		}
		// The trace cuts names at 50 characters, which can turn parent 101 into parent 1.
		if _, err := b.Order(); err != nil {
			src.notes.add("jobs skipped for a cycle", fmt.Sprintf("%.80q in %s", job.Name, src.path))
			cycle = cmp.Or(cycle, fmt.Errorf("job %.80q: %w", job.Name, err))
			continue
		}
		found, err := b.finish()
		if err != nil {
			return nil, fmt.Errorf("job %.80q: %w", job.Name, err)
		}
		library = append(library, found...)
	}
	if library == nil {
		return nil, cmp.Or(cycle, errors.New("there are no rows below the header"))
	}
	return library, nil
}

// alibabaJobs gives the jobs with their tasks alone, in order of first mention.
func alibabaJobs(table textfile.Table, src *source) ([]*graphs.Graph, error) {
	c, _ := findAlibabaColumns(table)
	var jobs []*graphs.Graph
	byName := make(map[string]*graphs.Graph)
	rows := 0
	for row, err := range table.Rows() {
		if err != nil {
			return nil, err
		}
		name, task := strings.TrimSpace(row.At(c.job)), strings.TrimSpace(row.At(c.task))
		if row.Line < c.firstLine || strings.HasPrefix(row.At(0), "#") && !strings.HasPrefix(name, "j_") || strings.EqualFold(headerGaps.Replace(name), "jobname") {
			continue
		}
		if name == "" || task == "" || len(row.Cells) <= max(c.start, c.end) {
			return nil, fmt.Errorf("line %d: the row lacks its task_name, job_name, start_time or end_time", row.Line)
		}
		start, startErr := alibabaTime("start_time", row.At(c.start), table.Separator)
		end, endErr := alibabaTime("end_time", row.At(c.end), table.Separator)
		if err := cmp.Or(startErr, endErr); err != nil {
			return nil, fmt.Errorf("line %d: %w", row.Line, err)
		}
		if start == 0 || end < start {
			src.note("tasks without a start or with an end before it, set to 0 work")
			end = start
		}
		job := byName[name]
		if job == nil {
			job = &graphs.Graph{Name: strings.Clone(name)}
			jobs, byName[job.Name] = append(jobs, job), job
		}
		job.Tasks = append(job.Tasks, graphs.Task{ID: strings.Clone(task), Work: end - start})
		switch rows++; {
		case len(jobs) > limit.Graphs:
			return nil, fmt.Errorf("line %d: %w; keep only the rows above", row.Line, limit.Exceeded(limit.Graphs, "graphs"))
		case len(job.Tasks) > limit.Tasks:
			return nil, fmt.Errorf("line %d: %w", row.Line, limit.Exceeded(limit.Tasks, "tasks"))
		case rows > limit.LibraryParts:
			return nil, errLibraryTooLarge
		}
	}
	return jobs, nil
}

func alibabaTime(name, cell string, separator rune) (float64, error) {
	cell = strings.TrimSpace(cell)
	if thousands.MatchString(cell) && (separator == ';' || !strings.Contains(cell, ".")) {
		return number(name, notDigit.ReplaceAllString(cell, ""))
	}
	return number(name, strings.Replace(cell, ",", ".", 1))
}

// linkAlibabaJob adds the edges that the tasks' names spell.
func linkAlibabaJob(job *graphs.Graph, src *source) (*builder, error) {
	b := newBuilder(src)
	b.Name = job.Name
	numbered := make(map[string]int)
	var tokens []string // by task: what follows its number
	for _, t := range job.Tasks {
		if _, ok := b.tasks[t.ID]; ok {
			src.note("repeated rows of a task, of which the first counts")
			continue
		}
		task, err := b.addTask(t.ID, t.Work)
		if err != nil {
			return nil, err
		}
		tokens = append(tokens, "")
		if m := alibabaTask.FindStringSubmatch(t.ID); m != nil {
			tokens[task] = t.ID[len(m[0]):]
			if _, ok := numbered[strings.TrimLeft(m[1], "0")]; ok {
				src.note("tasks whose number is taken, so that others depend on the first alone")
			} else {
				numbered[strings.TrimLeft(m[1], "0")] = task
			}
		}
	}
	for task, list := range tokens {
		for token := range strings.SplitSeq(list, "_") {
			if token == "" || notDigit.MatchString(token) {
				continue
			}
			parent, ok := numbered[strings.TrimLeft(token, "0")]
			if !ok {
				src.notes.add("dependencies on a task that has no row, dropped", fmt.Sprintf("parent %.20s of %.80q in job %.80q of %s", token, b.Tasks[task].ID, job.Name, src.path))
			} else if _, err := b.addEdge(parent, task, 0); err != nil {
				return nil, err
			}
		}
	}
	return b, nil
}
