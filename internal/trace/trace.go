// Package trace reads and writes the CSV files of arrival times that a scenario replays.
package trace

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/allot-rl/allot/internal/limit"
	"github.com/allot-rl/allot/internal/textfile"
)

// Options settles what a file leaves open. Read finds whatever is "".
type Options struct {
	TimeColumn  string // a name, or a number from 1
	GraphColumn string // the same
	DateOrder   string // "day-first" or "month-first"
}

const (
	dayFirst   = "day-first"
	monthFirst = "month-first"
)

// Read gives a trace's times in seconds from the first, sorted, with ties in the
// file's order. graphNames is nil without a graph column. warn may be nil.
func Read(path string, o Options, warn func(string)) (times []float64, graphNames []string, err error) {
	if o.DateOrder != "" && o.DateOrder != dayFirst && o.DateOrder != monthFirst {
		return nil, nil, fmt.Errorf("arrivals.date_order is %q, but must be %s or %s", o.DateOrder, dayFirst, monthFirst)
	}
	text, err := textfile.Read(path)
	if err != nil {
		return nil, nil, err
	}
	times, graphNames, err = parse(text, o, func(format string, args ...any) {
		if warn != nil {
			warn(path + ": " + fmt.Sprintf(format, args...))
		}
	})
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	return times, graphNames, nil
}

type warnFunc func(format string, args ...any)

// cell is a time as the file has it.
type cell struct {
	line int
	text string
}

func parse(text []byte, o Options, warn warnFunc) (times []float64, graphNames []string, err error) {
	if bytes.Count(text, []byte("\n")) > limit.Arrivals+1 {
		return nil, nil, limit.Exceeded(limit.Arrivals, "rows in a trace")
	}
	l, err := findLayout(text, o, warn)
	if err != nil {
		return nil, nil, err
	}
	cells, graphNames, err := l.columns(warn)
	if err != nil {
		return nil, nil, err
	}
	if isNumber(cells[0].text) {
		times, err = numberSeconds(cells, l.header.At(l.time), l.table.Separator, warn)
	} else {
		times, err = dateSeconds(cells, o.DateOrder, warn)
	}
	if err != nil {
		return nil, nil, err
	}
	times, graphNames = sorted(times, graphNames, warn)
	return times, graphNames, nil
}

// columns gives the cells of the time column, at least one, and of the graph column.
func (l layout) columns(warn warnFunc) (cells []cell, graphNames []string, err error) {
	untimed, firstUntimed := 0, 0
	for row, err := range l.table.Rows() {
		if err != nil {
			return nil, nil, err
		}
		text := strings.TrimSpace(row.At(l.time))
		remark := l.graph != 0 && (strings.HasPrefix(row.At(0), "#") && !isTime(text) || isTotal(row.At(0)))
		switch {
		case row.Line < l.firstLine || slices.Equal(row.Cells, l.header.Cells):
			continue
		case remark || text == "":
			untimed++
			firstUntimed = cmp.Or(firstUntimed, row.Line)
			continue
		case l.header.Cells != nil && filled(row.Cells[min(len(row.Cells), len(l.header.Cells)):]) > 0:
			return nil, nil, fmt.Errorf("line %d has more cells than the header; quote those that hold a %q", row.Line, l.table.Separator)
		case l.date >= 0:
			text = row.At(l.date) + " " + text
		}
		cells = append(cells, cell{row.Line, strings.Clone(text)})
		if l.graph >= 0 {
			if row.At(l.graph) == "" {
				return nil, nil, fmt.Errorf("line %d: the graph column is empty", row.Line)
			}
			graphNames = append(graphNames, strings.Clone(textfile.FromCell(row.At(l.graph))))
		}
	}
	if untimed > 0 {
		warn("comments, totals and rows without a time skipped: %d (the first is line %d)", untimed, firstUntimed)
	}
	if cells == nil {
		return nil, nil, errNoArrivals
	}
	return cells, graphNames, nil
}

// isTotal tells the label of a spreadsheet's last row, whose sum of times is no arrival.
func isTotal(label string) bool {
	label = strings.TrimRight(label, ": ")
	return strings.EqualFold(label, "total") || strings.EqualFold(label, "grand total") || strings.EqualFold(label, "sum")
}

var errNoArrivals = errors.New("no arrivals found: a trace is a CSV file with a column of numbers or date-times")

func sorted(times []float64, graphNames []string, warn warnFunc) ([]float64, []string) {
	early := 0
	order := make([]int, len(times))
	for i := range times {
		if order[i] = i; i > 0 && times[i] < times[i-1] {
			early++
		}
	}
	if early == 0 {
		return times, graphNames
	}
	warn("rows out of order, now sorted by time: %d", early)
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(times[a], times[b]), a-b) })
	return permuted(times, order), permuted(graphNames, order)
}

func permuted[T any](values []T, order []int) []T {
	if values == nil {
		return nil
	}
	out := make([]T, len(values))
	for i, from := range order {
		out[i] = values[from]
	}
	return out
}

// Write writes a trace under the header time, or time,graph if graphNames is not
// nil. What Read gave, it gives again exactly.
func Write(w io.Writer, times []float64, graphNames []string) error {
	out := []byte("time\n")
	if graphNames != nil {
		if len(graphNames) != len(times) {
			return fmt.Errorf("the trace has %d times but %d graphs", len(times), len(graphNames))
		}
		out = []byte("time,graph\n")
	}
	for i, t := range times {
		if math.IsNaN(t) || math.IsInf(t, 0) {
			return fmt.Errorf("arrival %d is at time %v", i, t)
		}
		out = strconv.AppendFloat(out, t, 'f', -1, 64)
		if graphNames != nil {
			name := textfile.Cell(graphNames[i])
			if name == "" || strings.ContainsAny(name, "\r\x00") {
				return fmt.Errorf("arrival %d: the graph name %q cannot stand in a trace", i, graphNames[i])
			}
			// Unlike encoding/csv this quotes a trailing space too, which Read would trim.
			if strings.ContainsAny(name, ",;|\t\n\"") || name != strings.TrimSpace(name) {
				name = `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
			}
			out = append(append(out, ','), name...)
		}
		out = append(out, '\n')
	}
	_, err := w.Write(out)
	return err
}
