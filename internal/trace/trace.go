// Package trace reads the files of arrivals that a scenario replays, and writes
// them as CSV. Every file goes the same way:
//
//  1. Its format makes a table of it, with a row for each arrival (table.go).
//  2. The columns are found (columns.go), and their cells taken (cells.go).
//  3. Package times turns the times into seconds, and the arrivals are sorted.
//
// Where the reading is in doubt, the error names the setting that settles it.
package trace

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/allot-rl/allot/internal/datafile"
	"github.com/allot-rl/allot/internal/trace/times"
)

// Options settles what a file leaves open. Load finds whatever is "".
type Options struct {
	TimeColumn  string // a name, or a number from 1
	TimeUnit    string // of numbers: "s", "ms", "us" or "ns"
	TimeFormat  string // of dates: a strftime layout
	GraphColumn string // a name, or a number from 1
	DateOrder   string // "day-first" or "month-first"

	Library []string // the graphs that a file of its own jobs may name; nil for any
	Sites   []string // those that a column of link factors may name; nil for any
}

func (o Options) times() times.Settings {
	return times.Settings{Unit: o.TimeUnit, Format: o.TimeFormat, DateOrder: o.DateOrder}
}

// Trace is a file's arrivals, and how they were read.
type Trace struct {
	Times  []float64            // in seconds from the first, sorted, with ties in the file's order
	Graphs []string             // nil without a graph column
	Kinds  map[string][]float64 // by DeviceSpeed, LinkFactor or LinkFactorTo; 0 is an empty cell

	Format, Column string
	Unit           times.Unit
	First, Last    times.Cell
}

type warnFunc = func(format string, args ...any)

// Load reads a trace. warn may be nil.
func Load(path string, o Options, warn func(string)) (*Trace, error) {
	if err := o.times().Validate(); err != nil {
		return nil, err
	}
	text, err := datafile.Read(path)
	if err != nil {
		return nil, err
	}
	t, err := parse(filepath.Base(path), text, o, func(format string, args ...any) {
		if warn != nil {
			warn(path + ": " + fmt.Sprintf(format, args...))
		}
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

func parse(name string, text []byte, o Options, warn warnFunc) (*Trace, error) {
	file, err := readTable(name, text, o, warn)
	if err != nil {
		return nil, err
	}
	c, err := file.findColumns(o, warn)
	if err != nil {
		return nil, err
	}
	t := &Trace{Format: file.format, Column: file.name(c.time)}
	if c.date >= 0 {
		t.Column = file.name(c.date) + " + " + t.Column
	}
	cells, err := t.takeCells(file, c, warn)
	if err != nil {
		return nil, err
	}
	column := times.Column{Name: words(t.Column), Cells: cells, InSeconds: file.inSeconds, InJSON: file.format == jsonLines, Semicolons: file.semicolons}
	if t.Times, t.Unit, err = column.Seconds(o.times(), warn); err != nil {
		return nil, err
	}
	if err := t.checkOrder(c, warn); err != nil {
		return nil, err
	}
	t.sort(cells)
	t.warnIfOdd(file, warn)
	return t, nil
}

// sort puts the arrivals in order of time. Ties keep the file's order.
func (t *Trace) sort(cells []times.Cell) {
	order := make([]int, len(cells))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(t.Times[a], t.Times[b]), a-b) })
	t.First, t.Last = cells[order[0]], cells[order[len(order)-1]]
	t.Times, t.Graphs = permuted(t.Times, order), permuted(t.Graphs, order)
	for name, values := range t.Kinds {
		t.Kinds[name] = permuted(values, order)
	}
}

func permuted[T any](values []T, order []int) []T {
	out := slices.Clone(values)
	for i := range out {
		out[i] = values[order[i]]
	}
	return out
}
