// Package trace reads the files of arrivals that a scenario replays, and writes
// them as CSV. Every file goes the same way:
//
//  1. Its format makes a table of it (formats.go), of which the rows that count are kept (rows.go).
//  2. The columns are found (columns.go), and the times become seconds (times.go).
//  3. The rows are sorted and become arrivals: one for each job, or as many as they count (arrivals.go).
//
// Where the reading is in doubt, the error names the setting that settles it (doubt.go).
// A file is in doubt if:
//
//   - an id of a job comes twice, or without ids a column holds events (arrivals.rows);
//   - over ten years lie between neighbouring times, as when 0 stands for a missing one (arrivals.rows);
//   - sacct's JobID is missing or cut short, so that steps cannot be told from jobs (arrivals.rows);
//   - the times are named as gaps, are all one number above 0, or have no trend (arrivals.time_values);
//   - a column is named as a count, or varies beside evenly spaced times (arrivals.count_column);
//   - two columns are equally likely to hold the times (arrivals.time_column);
//   - numbers may be milliseconds, minutes, hours or a spreadsheet's days (arrivals.time_unit);
//   - numbers all look like dates, as 20240311235958 does (arrivals.time_format);
//   - both orders of day and month fit, and give different gaps (arrivals.date_order).
//
// A cell is empty if it holds -, Unknown, None, N/A, NA, NaN, NaT or NULL.
package trace

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/allot-rl/allot/internal/check"
	"github.com/allot-rl/allot/internal/datafile"
)

// Options settles what a file leaves open. The strings are the settings of the same
// names under arrivals, and a column is a name or a number from 1.
type Options struct {
	TimeColumn, GraphColumn, CountColumn        string
	TimeUnit, TimeFormat, TimeValues, DateOrder string
	Rows                                        string

	Library []string // the graphs that a file of its own jobs may name; nil for any
	Sites   []string // those that a column of link factors may name; nil for any
}

// The words that settings may hold.
const (
	gaps     = "gaps"  // time_values: each number is the time since the row above
	noColumn = "none"  // count_column: every row is one arrival
	allRows  = "all"   // rows
	firstRow = "first" // rows: of each job
)

// Validate names the first setting that is impossible with any file.
func (o Options) Validate() error {
	return cmp.Or(checkFormat(o.TimeFormat),
		check.OneOf("arrivals.time_unit", cmp.Or(o.TimeUnit, "s"), slices.Sorted(maps.Keys(secondsIn))...),
		check.OneOf("arrivals.time_values", cmp.Or(o.TimeValues, gaps), "times", gaps),
		check.OneOf("arrivals.date_order", cmp.Or(o.DateOrder, dayFirst), dayFirst, monthFirst))
}

// Trace is a file's arrivals, and how they were read.
type Trace struct {
	Times  []float64            // in seconds from the first, sorted, with ties in the file's order
	Graphs []string             // nil without a graph column
	Kinds  map[string][]float64 // by DeviceSpeed, LinkFactor or LinkFactorTo; 0 is an empty cell

	Format, Column string
	Unit           string // a value of arrivals.time_unit, or "date-time"
	UnitAssumed    bool   // nothing told it, so it is seconds
	First, Last    string // as the file has them
}

// UnitText adds a remark to a unit that was only assumed.
func (t *Trace) UnitText() string {
	if t.UnitAssumed {
		return t.Unit + " (assumed; arrivals.time_unit sets it)"
	}
	return t.Unit
}

// Span is the time from the first arrival to the last, in seconds.
func (t *Trace) Span() float64 { return t.Times[len(t.Times)-1] }

// Summary gives the column, the unit, the span and any columns of kinds in one line.
func (t *Trace) Summary() string {
	text := fmt.Sprintf("column %q, unit %s, span %s", t.Column, t.UnitText(), Duration(t.Span()))
	if t.Kinds != nil {
		text += "; kinds of user from " + strings.Join(slices.Sorted(maps.Keys(t.Kinds)), ", ")
	}
	return text
}

type warnFunc = func(format string, args ...any)

// Load reads a trace. warn may be nil.
func Load(path string, o Options, warn func(string)) (*Trace, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	text, err := datafile.Read(path)
	if err != nil {
		return nil, err
	}
	t, err := parse(isCopy(path, text), text, o, func(format string, args ...any) {
		if warn != nil {
			warn(path + ": " + fmt.Sprintf(format, args...))
		}
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

// reader is a table with the settings for it, and what they come to.
type reader struct {
	table
	Options
	warn warnFunc

	time, date, graph, count int   // columns, or -1; a date goes with a time of day
	events                   []int // columns that say what happened to a job
	hasJobIDs                bool

	texts     []string  // each row's time
	seconds   []float64 // from the earliest
	unit      string    // "" if seconds are assumed
	timeDoubt error
}

func parse(isCopy bool, text []byte, o Options, warn warnFunc) (*Trace, error) {
	r := reader{Options: o, warn: warn, date: -1, count: -1}
	read := func() error { return r.readFormat(text, isCopy) }
	for _, step := range []func() error{read, r.chooseRows, r.findColumns, r.findDate, r.skipRemarks, r.readTimes} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	jobs, repeated := r.oncePerJob()
	doubt := cmp.Or(r.doubtGaps(), r.doubtEvents(repeated), r.doubtCounts(jobs), r.timeDoubt, r.doubtPlaceholder(jobs))
	if doubt != nil && (!isCopy || !slices.IsSorted(r.seconds)) { // a run must always open
		return nil, doubt
	}
	return r.trace(jobs)
}
