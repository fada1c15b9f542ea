// Package outcomes reads the log of the jobs that allot serve has ended, and tells how far
// their real times were from the planned ones.
package outcomes

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/allot-rl/allot/internal/datafile"
)

// Header is the log's first line. The last two columns follow from the others, but a
// spreadsheet that saves the log cuts the decimals off Unix times.
const Header = "submitted_at,graph,id,state,site,cores,bandwidth,planned_start,start,planned_end,end,hold_time,held_for,start_delay"

// row is what a summary needs of a job. A time that it lacks is NaN.
type row struct {
	graph, state, site       string
	holdTime, heldFor, delay float64
}

// states are the ways in which a job ends.
var states = []string{released, "local", "cancelled", expired}

const released, expired = "released", "expired"

// columns are where a log has the fields of a row.
type columns struct{ graph, state, site, holdTime, heldFor, delay int }

// columnsOf reports whether the row is a header.
func columnsOf(header datafile.Row) (c columns, ok bool) {
	find := func(name string) int {
		return slices.IndexFunc(header.Cells, func(cell string) bool {
			return strings.EqualFold(strings.ReplaceAll(strings.TrimSpace(cell), " ", "_"), name)
		})
	}
	c = columns{find("graph"), find("state"), find("site"), find("hold_time"), find("held_for"), find("start_delay")}
	return c, min(c.state, c.site, c.holdTime, c.heldFor, c.delay) >= 0
}

// readText also takes a log in which a power cut has left zeros, as the server does.
func readText(path string) ([]byte, error) {
	text, err := datafile.Read(path)
	if errors.Is(err, datafile.ErrNotText) {
		if raw, _ := os.ReadFile(path); bytes.HasPrefix(raw, []byte(Header)) {
			return bytes.ReplaceAll(raw, []byte{0}, nil), nil
		}
	}
	return text, err
}

func read(path string, warn func(string)) ([]row, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	if len(text) == 0 { // the server writes the header with the first job that ends
		return nil, nil
	}
	table := datafile.NewTable(text)
	var rows []row
	var at *columns
	for r, err := range table.Rows() {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		// A job's row may start with a spreadsheet's #N/A.
		if strings.HasPrefix(r.At(0), "#") && (at == nil || !slices.Contains(states, r.At(at.state))) {
			continue
		}
		// Logs that were joined have a header each.
		if c, ok := columnsOf(r); ok {
			at = &c
		} else if at == nil {
			continue
		} else if len(r.Cells) <= max(at.graph, at.state, at.site, at.holdTime, at.heldFor, at.delay) {
			warn(fmt.Sprintf("%s: line %d is cut short, and is left out", path, r.Line))
		} else if job, err := at.read(r, table.Separator); err != nil {
			return nil, fmt.Errorf("%s: line %d: %w", path, r.Line, err)
		} else {
			rows = append(rows, job)
		}
	}
	if at == nil {
		return nil, fmt.Errorf("%s is not a log of allot serve --log-outcomes: no line names the columns state, site, hold_time, held_for and start_delay", path)
	}
	return rows, nil
}

func (c *columns) read(r datafile.Row, separator rune) (job row, err error) {
	number := func(name string, column int, least float64) float64 {
		text := strings.TrimSpace(r.At(column))
		if text == "" {
			return math.NaN()
		}
		plain := text
		if separator != ',' { // the log has no marks of thousands
			plain = strings.Replace(text, ",", ".", 1)
		}
		x, parseErr := strconv.ParseFloat(plain, 64)
		if parseErr != nil || !(x >= least) || math.IsInf(x, 0) {
			err = cmp.Or(err, fmt.Errorf("%s is %.40q, which is not a plain number of seconds", name, text))
		}
		return x
	}
	job = row{
		state: strings.ToLower(strings.TrimSpace(r.At(c.state))), site: datafile.FromCell(r.At(c.site)),
		holdTime: number("hold_time", c.holdTime, 0), heldFor: number("held_for", c.heldFor, 0), delay: number("start_delay", c.delay, math.Inf(-1)),
	}
	if c.graph >= 0 {
		job.graph = datafile.FromCell(r.At(c.graph))
	}
	switch {
	case !slices.Contains(states, job.state):
		return job, fmt.Errorf("the state is %.40q, but a job ends as one of %q", r.At(c.state), states)
	case job.state == released && math.IsNaN(job.holdTime+job.heldFor):
		return job, errors.New("the job is released, but lacks its hold_time or held_for")
	}
	return job, err
}
