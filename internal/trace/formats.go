package trace

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/allot-rl/allot/internal/alibaba"
	"github.com/allot-rl/allot/internal/datafile"
)

// readFormat tells the format by content.
func (r *reader) readFormat(text []byte, isCopy bool) (err error) {
	top := text[:min(len(text), 1<<16)]
	switch {
	case bytes.Count(text, []byte("\n")) > datafile.MaxArrivals+1:
		err = errTooMany
	case isCopy || bytes.HasPrefix(top, []byte("time,graph")): // the names of graphs may look like any format
		r.inSeconds, err = isCopy, r.readCSV(text)
	case jsonStart.Match(top):
		err = r.readJSON(text)
	case swfStart.Match(top):
		err = r.readSWF(text)
	case isParsable(top):
		err = r.readParsable(text)
	case isAligned(top):
		err = r.readAligned(text)
	default:
		err = r.readCSV(text)
	}
	if err != nil || len(r.rows) == 0 {
		return cmp.Or(err, errNoArrivals)
	}
	// What these programs wrote may have been saved in any format.
	switch id, submit := r.named("hash", "task id"), r.named("submit"); {
	case r.named("hash") >= 0 && submit >= 0, id >= 0 && r.named("realtime", "native id") >= 0:
		// Nextflow's "time" is a task's limit, and a resumed run lists a cached task again.
		r.timeColumn, r.isOneJob = "submit", always
		r.job = func(at row) string { return at.At(id) + " " + at.At(submit) }
	case r.named("pod phase") >= 0 && r.named("creation time") >= 0: // the pod lists of Alibaba's GPU trace of 2023
		r.timeColumn, r.inSeconds = "creation_time", true
	default:
		err = r.keepSlurmJobs()
	}
	return err
}

// has tells whether the header has a name in just that spelling.
func (t *table) has(name string) bool { return slices.Contains(t.header.Cells, name) }

// splitLines makes a row of each line that is not blank, unless split gives no cells for it.
func (r *reader) splitLines(text []byte, split func(line string) ([]string, error)) error {
	if err := datafile.CheckLines(text); err != nil {
		return err
	}
	number, total := 0, 0
	for line := range bytes.Lines(text) {
		number++
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		cells, err := split(strings.TrimRight(string(line), " \t\n"))
		total += len(cells)
		if total > maxCells {
			return errTooWide
		} else if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		} else if cells != nil {
			r.rows = append(r.rows, row{Line: number, Cells: cells})
		}
	}
	return nil
}

// swfFields are the columns of the Standard Workload Format, version 2.2:
// https://www.cs.huji.ac.il/labs/parallel/workload/swf.html
var swfFields = strings.Fields(`job_number submit_time wait_time run_time allocated_processors average_cpu_time used_memory
	requested_processors requested_time requested_memory status user_id group_id executable_number queue_number
	partition_number preceding_job_number think_time`)

// swfStart matches a job's line below comments, or one that has all its fields.
var swfStart = regexp.MustCompile(`^\s*((;.*\s+)+(\d+[ \t]+-?\d|$)|\d+([ \t]+-?[\d.]+){17}[ \t]*(\n|$))`)

func (r *reader) readSWF(text []byte) error {
	const number, submit, status = 0, 1, 10
	inParts := map[string]bool{} // a job that was preempted has a line for each part
	r.format, r.header.Cells, r.timeColumn, r.inSeconds = "SWF", swfFields, swfFields[submit], true
	r.isOneJob = func(job string, _ bool) bool { return inParts[job] }
	return r.splitLines(text, func(line string) ([]string, error) {
		fields := strings.Fields(line)
		switch {
		case strings.HasPrefix(fields[0], ";"):
			return nil, nil
		case len(fields) < len(swfFields):
			return nil, fmt.Errorf("a job in the Standard Workload Format has %d fields, but this one has %d", len(swfFields), len(fields))
		case strings.HasPrefix(fields[submit], "-"):
			fields[submit] = "" // unknown
		case slices.Contains([]string{"2", "3", "4"}, fields[status]):
			inParts[fields[number]] = true
		}
		return fields[:len(swfFields)], nil
	})
}

// takeAlibaba keeps the rows of tasks, whose jobs name their own graphs.
func (r *reader) takeAlibaba(l alibaba.Layout) {
	r.format, r.header, r.inSeconds = "Alibaba", row{Line: l.HeaderLine, Cells: l.Header}, true
	r.timeColumn, r.graphColumn = l.Header[l.Start], l.Header[l.Job]
	r.job, r.isOneJob = func(at row) string { return at.At(l.Job) }, always
	r.rows = slices.DeleteFunc(r.rows, func(at row) bool { return !l.IsData(at) })
	for i, at := range r.rows {
		cells := make([]string, len(l.Header))
		copy(cells, at.Cells)
		cells[l.Job], cells[l.Start] = strings.TrimSpace(cells[l.Job]), l.Seconds(cells[l.Start])
		if start, err := strconv.ParseFloat(cells[l.Start], 64); err == nil && start <= 0 {
			cells[l.Start] = "" // the task never ran
		}
		r.rows[i].Cells = cells
	}
}
