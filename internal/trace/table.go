package trace

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/allot-rl/allot/internal/datafile"
	"github.com/allot-rl/allot/internal/nearest"
)

const (
	sampleRows = 50 // show what a column holds
	maxCells   = 100_000_000
)

var (
	errNoArrivals = errors.New("no arrivals found: a trace is CSV or JSON Lines with a column of numbers or date-times, an SWF log, a Batsim workload, or the output of sacct")
	errTooMany    = datafile.Exceeded(datafile.MaxArrivals, "rows or arrivals in a trace")
	errTooWide    = datafile.Exceeded(maxCells, "cells in a trace")
)

type row = datafile.Row

// table is a file of any format, as rows of cells.
type table struct {
	format       string
	header       row // without cells if there is none
	rows         []row
	decimalComma bool // semicolons stand between the cells

	// What the format lays down, if anything.
	timeColumn, graphColumn string
	inSeconds               bool
	job                     func(row) string                     // a row's job, or ""
	isOneJob                func(job string, sameTime bool) bool // whether two rows of a job are one arrival
	size                    func(row) (int, error)               // how many arrivals a row stands for
}

func always(string, bool) bool { return true }

func (t *table) sample() []row { return t.rows[:min(len(t.rows), sampleRows)] }

// holds tells whether a cell of a column passes a test. It tries the first rows, and ever fewer of those below.
func (t *table) holds(column int, test func(cell string) bool) bool {
	for i := 0; i < len(t.rows); i += 1 + i/sampleRows {
		if test(t.rows[i].At(column)) {
			return true
		}
	}
	return false
}

func (t *table) varies(column int) bool {
	return t.holds(column, func(cell string) bool { return cell != t.rows[0].At(column) })
}

// form is the surest form of time among a column's first cells.
func (t *table) form(column int) (surest form) {
	for _, r := range t.sample() {
		surest = max(surest, formOf(r.At(column)))
	}
	return surest
}

func (t *table) width() int { return max(len(t.header.Cells), len(t.rows[len(t.rows)/2].Cells)) }

// where gives the columns that pass a test.
func (t *table) where(test func(column int) bool) (columns []int) {
	for c := range t.width() {
		if test(c) {
			columns = append(columns, c)
		}
	}
	return columns
}

// name is a column's name, or else its number.
func (t *table) name(column int) string {
	return fmt.Sprintf("%.200s", cmp.Or(t.header.At(column), strconv.Itoa(column+1)))
}

// named finds the column of the first name that any has, as words spells it or in any letter case, or gives -1.
func (t *table) named(names ...string) int {
	for _, name := range names {
		if i := slices.IndexFunc(t.header.Cells, func(cell string) bool { return words(cell) == name || strings.EqualFold(cell, name) }); i >= 0 {
			return i
		}
	}
	return -1
}

// column finds the column that a setting names.
func (t *table) column(setting, name string) (int, error) {
	if i := slices.Index(t.header.Cells, name); i >= 0 {
		return i, nil
	}
	if i := t.named(name, words(name)); i >= 0 && words(name) != "" {
		return i, nil
	}
	if n, err := strconv.Atoi(name); err == nil && n >= 1 && n <= t.width() {
		return n - 1, nil
	}
	if t.header.Cells == nil {
		return 0, fmt.Errorf("%s names the column %q, but the file has no header; give a number from 1 to %d", setting, name, t.width())
	}
	return 0, fmt.Errorf("%s: there is no column %q%s; the header is %.300q", setting, name, nearest.Hint(name, t.header.Cells), strings.Join(t.header.Cells, ", "))
}

// list names columns in a message.
func (t *table) list(columns []int) string {
	var names []string
	for _, c := range columns[:min(len(columns), 12)] {
		names = append(names, strconv.Quote(t.name(c)))
	}
	return strings.Join(names, ", ")
}

var (
	camelHump = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	nonWord   = regexp.MustCompile(`[^\pL\pN]+`)
)

// words spells ArrivalTime, arrival_time and "Arrival (time)" alike.
func words(name string) string {
	name = camelHump.ReplaceAllString(name[:min(len(name), 200)], "$1 $2")
	return strings.TrimSpace(nonWord.ReplaceAllString(strings.ToLower(name), " "))
}

func isComment(line string) bool { return strings.HasPrefix(line, "#") }
