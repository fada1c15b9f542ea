package trace

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/allot-rl/allot/internal/nearest"
	"github.com/allot-rl/allot/internal/trace/times"
)

// columns says where in a table the arrivals are; -1 is for none.
type columns struct {
	time, graph int
	date        int // goes with a time of day
	kinds       []kindColumn

	mustBeInOrder bool // nothing else shows that the time column is one
}

// findColumns takes what a setting names, or else the format, or else the header.
func (t table) findColumns(o Options, warn warnFunc) (c columns, err error) {
	if name := cmp.Or(o.TimeColumn, t.timeColumn); name != "" {
		c.time, err = t.column("arrivals.time_column", name)
	} else {
		c.time, c.mustBeInOrder, err = t.findTime(warn)
	}
	if err != nil {
		return c, err
	}
	if notArrival.MatchString(words(t.name(c.time))) && t.form(c.time) != times.DateTime {
		warn("the column %q is read as times of arrival, not as gaps or durations", t.name(c.time))
	}
	c.graph = t.named("graph", "graph name", "graphname")
	if name := cmp.Or(o.GraphColumn, t.graphColumn); name != "" {
		if c.graph, err = t.column("arrivals.graph_column", name); err != nil {
			return c, err
		}
	}
	if c.graph == c.time {
		return c, fmt.Errorf("column %q cannot be both arrivals.time_column and arrivals.graph_column", t.name(c.time))
	}
	if c.date, err = t.findDate(c.time, o); err != nil {
		return c, err
	}
	c.kinds, err = t.findKinds(o.Sites)
	return c, err
}

// column finds the column that a setting names.
func (t table) column(setting, name string) (int, error) {
	if i := slices.Index(t.header, name); i >= 0 {
		return i, nil
	}
	if i := slices.IndexFunc(t.header, func(cell string) bool { return strings.EqualFold(cell, name) }); i >= 0 {
		return i, nil
	}
	if i := t.named(words(name)); i >= 0 && words(name) != "" {
		return i, nil
	}
	if n, err := strconv.Atoi(name); err == nil && n >= 1 && n <= t.width() {
		return n - 1, nil
	}
	if t.header == nil {
		return 0, fmt.Errorf("%s is %q, but the file has no header; give a number from 1 to %d", setting, name, t.width())
	}
	return 0, fmt.Errorf("%s: there is no column %q%s; the header is %.300q", setting, name, nearest.Hint(name, t.header), strings.Join(t.header, ", "))
}

// list names columns in a message.
func (t table) list(columns []int) string {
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

// compactClock matches a time of day without marks, such as 235958.
var compactClock = regexp.MustCompile(`^([01]\d|2[0-3])[0-5]\d[0-5]\d$`)

// findDate finds the column of days that goes with a column of times of day.
func (t table) findDate(time int, o Options) (int, error) {
	days := t.dayColumns(time)
	needsDay := t.form(time) == times.Clock
	if o.TimeFormat != "" {
		needsDay = !t.holds(time, func(cell string) bool { return times.IsWholeDate(cell, o.TimeFormat) })
	}
	switch {
	case needsDay && len(days) == 1:
		return days[0], nil
	case needsDay && len(days) > 1:
		return 0, fmt.Errorf("the day of the times in %q may be in any of the columns %s; keep one, or join day and time in one column for arrivals.time_column", t.name(time), t.list(days))
	case days != nil && o.TimeUnit+o.TimeFormat == "" && !t.inSeconds && t.holds(time, compactClock.MatchString):
		return 0, fmt.Errorf("the numbers in %q may be times of day that go with %q; if so, set arrivals.time_format, as in '%%Y%%m%%d %%H%%M%%S', and if not, arrivals.time_unit", t.name(time), t.name(days[0]))
	}
	return -1, nil
}

// dayColumns gives the columns that may hold the day of a time, by the best sign that any has.
func (t table) dayColumns(time int) []int {
	twin := strings.Replace(words(t.name(time)), "time", "date", 1) // arrival_date for arrival_time
	for _, sign := range []func(c int, name string) bool{
		func(_ int, name string) bool { return name == twin },
		func(c int, _ string) bool { return t.form(c) == times.Day },
		func(_ int, name string) bool { return name == "day" || slices.Contains(strings.Fields(name), "date") },
	} {
		if days := t.where(func(c int) bool { return c != time && sign(c, words(t.name(c))) }); days != nil {
			return days
		}
	}
	return nil
}
