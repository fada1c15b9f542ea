package format

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/internal/datafile"
)

// stgLines gives the number and the fields of each line that has any before a #.
func stgLines(text []byte) iter.Seq2[int, []string] {
	return func(yield func(int, []string) bool) {
		number := 0
		for line := range bytes.Lines(text) {
			number++
			line, _, _ = bytes.Cut(line, []byte("#"))
			// The exit dummy may list every task, but more than two fields for each is an error anyway.
			var fields []string
			for field := range strings.FieldsSeq(string(line)) {
				fields = append(fields, field)
				if len(fields) > 2*datafile.MaxTasks+5 {
					break
				}
			}
			if fields != nil && !yield(number, fields) {
				return
			}
		}
	}
}

func isCount(field string) bool {
	n, err := strconv.Atoi(field)
	return err == nil && n >= 0
}

func isSTGHeader(fields []string) bool {
	return len(fields) <= 2 && isCount(fields[0]) && isCount(fields[len(fields)-1])
}

func isSTG(text []byte) bool {
	header := false
	for _, fields := range stgLines(text[:min(len(text), datafile.MaxLineBytes)]) {
		if header || !isSTGHeader(fields) {
			return header && len(fields) >= 3 && isCount(fields[0]) && isCount(fields[2])
		}
		header = true
	}
	return false
}

// stgTask is a row: id, processing time, the number of predecessors, and those.
type stgTask struct {
	line, id int
	work     float64
	count    int
	parents  []int
	data     []float64 // by parent, in the variant with communication costs
}

func readSTG(text []byte, src *source) ([]*graphs.Graph, error) {
	src.format, src.units = "STG", "time units of its own"
	announced, rows, err := parseSTG(text)
	if err != nil {
		return nil, err
	}
	rows, entry, err := withoutDummies(announced, rows)
	if err != nil {
		return nil, err
	}
	b := newBuilder(src)
	for _, t := range rows {
		if err := b.addTask(strconv.Itoa(t.id), t.work); err != nil {
			return nil, fmt.Errorf("line %d: %w", t.line, err)
		}
	}
	for _, t := range rows {
		t.data = append(t.data, make([]float64, len(t.parents)-len(t.data))...)
		for i, parent := range t.parents {
			if _, isTask := b.tasks[strconv.Itoa(parent)]; parent == entry && !isTask {
				continue
			}
			if _, err := b.link(strconv.Itoa(parent), strconv.Itoa(t.id), t.data[i]); err != nil {
				return nil, fmt.Errorf("line %d: %w", t.line, err)
			}
		}
	}
	return b.finish()
}

func parseSTG(text []byte) (announced int, rows []stgTask, err error) {
	announced = -1
	edges := 0
	for line, fields := range stgLines(text) {
		switch last := len(rows) - 1; {
		case announced < 0 && isSTGHeader(fields):
			announced, _ = strconv.Atoi(fields[0])
		case announced < 0 && isCount(fields[0]):
			err = errors.New("an STG file starts with its number of tasks")
		case announced < 0: // a title
		case last >= 0 && len(rows[last].parents) < rows[last].count:
			err = rows[last].addParents(fields, len(fields) == 2 && len(rows[last].data) == len(rows[last].parents))
		default:
			t := stgTask{line: line}
			err = t.parse(fields)
			rows, edges = append(rows, t), edges+min(t.count, datafile.MaxEdges+1)
		}
		switch {
		case err != nil:
		case announced > datafile.MaxTasks+2 || len(rows) > datafile.MaxTasks+2:
			err = datafile.Exceeded(datafile.MaxTasks, "tasks")
		case edges > datafile.MaxEdges:
			err = datafile.Exceeded(datafile.MaxEdges, "edges")
		}
		if err != nil {
			return 0, nil, fmt.Errorf("line %d: %w", line, err)
		}
	}
	if rows == nil {
		return 0, nil, errors.New("no STG tasks found")
	}
	if t := rows[len(rows)-1]; len(t.parents) < t.count {
		return 0, nil, fmt.Errorf("line %d: task %d announces %d predecessors, but the file ends after %d", t.line, t.id, t.count, len(t.parents))
	}
	return announced, rows, nil
}

func (t *stgTask) parse(fields []string) (err error) {
	if len(fields) < 3 || !isCount(fields[0]) || !isCount(fields[2]) {
		return fmt.Errorf("expected a task's number, time and number of predecessors, found %.60q", strings.Join(fields, " "))
	}
	t.id, _ = strconv.Atoi(fields[0])
	t.count, _ = strconv.Atoi(fields[2])
	t.work, err = number("the time", strings.Replace(fields[1], ",", ".", 1))
	listed := fields[3:]
	if err != nil || t.count == 0 && slices.Equal(listed, []string{"0"}) { // the entry dummy, which the count leaves out
		return err
	}
	return t.addParents(listed, len(listed) == 2*t.count)
}

// addParents takes predecessors, each followed by a cost if withCosts.
func (t *stgTask) addParents(fields []string, withCosts bool) error {
	for i, field := range fields {
		if withCosts && i%2 == 1 {
			cost, err := number("the communication cost", field)
			if err != nil {
				return err
			}
			t.data = append(t.data, cost)
		} else if parent, err := strconv.Atoi(field); err == nil {
			t.parents = append(t.parents, parent)
		} else {
			return fmt.Errorf("task %d has the predecessor %.40q, which is not a task's number", t.id, field)
		}
	}
	if len(t.parents) > t.count || t.data != nil && len(t.data) != len(t.parents) {
		return fmt.Errorf("task %d, from line %d, announces %d predecessors but lists another number", t.id, t.line, t.count)
	}
	return nil
}

// withoutDummies drops the entry and exit tasks, which take no time, and gives
// the entry's id. Headers count them or not, and some files leave one out.
func withoutDummies(announced int, rows []stgTask) (tasks []stgTask, entry int, err error) {
	first, last := rows[0], rows[len(rows)-1]
	hasEntry := first.work == 0 && first.count == 0
	hasExit := last.work == 0 && len(rows) > 1 && !slices.ContainsFunc(rows, func(t stgTask) bool { return slices.Contains(t.parents, last.id) })
	extra := len(rows) - announced
	switch {
	case extra < 0 || extra > 2 || extra == 0 && hasEntry && first.id == 0 && !hasExit:
		return nil, 0, fmt.Errorf("the header announces %d tasks, but there are %d rows, dummies included; is the file cut short?", announced, len(rows))
	case extra == 0:
		hasEntry, hasExit = hasEntry && hasExit, hasEntry && hasExit
	case extra == 1:
		hasEntry = hasEntry && first.id == 0
	}
	if hasExit {
		rows = rows[:len(rows)-1]
	}
	if hasEntry {
		return rows[1:], first.id, nil
	}
	return rows, 0, nil // rows may name an entry that is left out
}
