package trace

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/allot-rl/allot/internal/nearest"
	"github.com/allot-rl/allot/internal/textfile"
)

// layout says where in a file the arrivals are.
type layout struct {
	table             textfile.Table
	header            textfile.Row   // without cells if there is none
	sample            []textfile.Row // the first rows of data
	firstLine         int
	time, date, graph int // columns; -1 for none. date goes with a time of day.
}

func findLayout(text []byte, o Options, warn warnFunc) (l layout, err error) {
	l.table = textfile.NewTable(text)
	titles := l.findHeader(o)
	// One column of decimal commas looks like two columns under a header of one.
	if l.table.Separator == ',' && len(l.header.Cells) == 1 &&
		!slices.ContainsFunc(l.sample, func(r textfile.Row) bool { return !isTime(strings.Join(r.Cells, ",")) }) {
		l.table.Separator = ';'
		titles = l.findHeader(o)
	}
	if len(l.sample) == 0 {
		return l, errNoArrivals
	}
	if titles > 0 {
		warn("rows above the header passed over: %d", titles)
	}
	if o.TimeColumn != "" {
		l.time, err = l.column("arrivals.time_column", o.TimeColumn)
	} else {
		l.time, err = l.findTime(warn)
	}
	if err != nil {
		return l, err
	}
	l.date = -1
	if l.holds(l.time, isClock) {
		if dates := l.columnsHolding(isDay); len(dates) > 0 {
			l.date = dates[0]
		}
	}
	l.graph = slices.IndexFunc(l.header.Cells, func(name string) bool {
		return slices.Contains([]string{"graph", "graph name", "graphname"}, words(name))
	})
	if o.GraphColumn != "" {
		l.graph, err = l.column("arrivals.graph_column", o.GraphColumn)
	}
	if err == nil && l.graph == l.time {
		err = fmt.Errorf("column %s cannot be both arrivals.time_column and arrivals.graph_column", l.name(l.time))
	}
	return l, err
}

// findHeader finds the header among the rows above the data, and gives the number of titles above it.
func (l *layout) findHeader(o Options) (titles int) {
	head := l.table.Head()
	// The data have begun for certain where a column holds times in two rows running.
	data := 0
	for data < len(head)-1 && !sharesTime(head[data], head[data+1]) {
		data++
	}
	header, best := -1, 0
	for i, row := range head[:data] {
		named := slices.ContainsFunc(row.Cells, func(name string) bool {
			return timeRank(name) > 0 || o.TimeColumn != "" && strings.EqualFold(name, o.TimeColumn)
		})
		if !named && slices.ContainsFunc(row.Cells, isTime) {
			continue
		}
		// The fullest row wins, then one that names a time, then the lower one.
		score := 2 * min(filled(row.Cells), len(head[data].Cells))
		if named {
			score++
		}
		if score >= best && !slices.ContainsFunc(row.Cells, isDate) {
			header, best = i, score
		}
		if slices.ContainsFunc(head[i+1].Cells, isNumber) && filled(head[i+1].Cells) >= filled(head[data].Cells) && header == i {
			break
		}
	}
	l.header, l.sample, l.firstLine = textfile.Row{}, head[header+1:], 0
	if header >= 0 {
		l.header, l.firstLine = head[header], head[header].Line+1
	}
	return max(header, 0)
}

func sharesTime(a, b textfile.Row) bool {
	for i, text := range a.Cells {
		if isTime(text) && isTime(b.At(i)) {
			return true
		}
	}
	return false
}

func filled(cells []string) int {
	n := 0
	for _, text := range cells {
		if text != "" {
			n++
		}
	}
	return n
}

// column finds the column that a setting names.
func (l layout) column(setting, name string) (int, error) {
	for _, same := range []func(string) bool{
		func(cell string) bool { return cell == name },
		func(cell string) bool { return strings.EqualFold(strings.TrimSpace(cell), name) },
		func(cell string) bool { return words(cell) == words(name) && words(name) != "" },
	} {
		if i := slices.IndexFunc(l.header.Cells, same); i >= 0 {
			return i, nil
		}
	}
	if n, err := strconv.Atoi(name); err == nil && n >= 1 && n <= l.width() {
		return n - 1, nil
	}
	if l.header.Cells == nil {
		return 0, fmt.Errorf("%s is %q, but the file has no header; give a number from 1 to %d", setting, name, l.width())
	}
	return 0, fmt.Errorf("%s: there is no column %q%s; the header is %.300q", setting, name, nearest.Hint(name, l.header.Cells), strings.Join(l.header.Cells, ", "))
}

func (l layout) width() int { return max(len(l.header.Cells), len(l.sample[0].Cells)) }

func (l layout) name(column int) string {
	if name := l.header.At(column); name != "" {
		return fmt.Sprintf("%.60q", name)
	}
	return strconv.Itoa(column + 1)
}

func (l layout) names(columns []int) string {
	var names []string
	for _, c := range columns[:min(len(columns), 12)] {
		names = append(names, l.name(c))
	}
	return strings.Join(names, ", ")
}

// holds tells whether any of a column's first cells is of a kind.
func (l layout) holds(column int, kind func(string) bool) bool {
	return slices.ContainsFunc(l.sample, func(r textfile.Row) bool { return kind(r.At(column)) })
}

func (l layout) columnsHolding(kind func(string) bool) []int {
	var columns []int
	for c := range l.width() {
		if l.holds(c, kind) {
			columns = append(columns, c)
		}
	}
	return columns
}

// findTime takes the column that is best named for arrivals, or else the only one that can hold them.
func (l layout) findTime(warn warnFunc) (int, error) {
	possible := l.columnsHolding(isTime)
	var best, named []int
	bestRank := 0
	for _, c := range possible {
		rank := 2 * timeRank(l.header.At(c))
		if l.holds(c, isDate) {
			rank += 3 // above a number with a name one step better
		}
		if l.holds(c, isDay) {
			rank -= 3
		}
		if rank > 0 {
			named = append(named, c)
		}
		if rank > bestRank {
			best, bestRank = nil, rank
		}
		if rank == bestRank {
			best = append(best, c)
		}
	}
	// A column that is plainly named for it but holds something else deserves its own error.
	if plain := slices.IndexFunc(l.header.Cells, func(name string) bool { return timeRank(name) >= 4 }); plain >= 0 && bestRank == 0 {
		return plain, nil
	}
	switch {
	case len(best) == 0:
		return 0, errNoArrivals
	case len(best) > 1:
		return 0, fmt.Errorf("the arrival time may be in any of the columns %s; set arrivals.time_column to one", l.names(best))
	case timeRank(l.header.At(best[0])) < 4 && (len(named) > 1 || bestRank <= 2 && l.width() > 1):
		warn("took column %s for the arrival time; arrivals.time_column chooses another", l.name(best[0]))
	}
	return best[0], nil
}

var (
	camelHump = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	nonWord   = regexp.MustCompile(`[^\pL\pN]+`)
)

// words spells ArrivalTime, arrival_time and "Arrival (time)" alike.
func words(name string) string {
	name = camelHump.ReplaceAllString(name, "$1 $2")
	return strings.TrimSpace(nonWord.ReplaceAllString(strings.ToLower(name), " "))
}

var (
	notArrival = regexp.MustCompile(`\b(inter\w*|gaps?|delta|durations?|exec\w*|run\w*|wait\w*|response|latency|service|end\w*|finish\w*|delet\w*|rate|count|id|by|timeout|zone)\b`)
	// timeNames are from the weakest sign of an arrival time to the strongest.
	timeNames = []*regexp.Regexp{
		regexp.MustCompile(`time|date|stamp|\b(when|seconds|epoch)\b`),
		regexp.MustCompile(`\b(start|begin)`),
		regexp.MustCompile(`\b(submi|creat|receiv)`),
		regexp.MustCompile(`^(t|ts|times?|time ?stamps?|date ?time)( (s|secs?|seconds|ms|us|µs|ns|\w+seconds|utc))?$`),
		regexp.MustCompile(`\barriv`),
	}
)

// timeRank says how strongly a column's name speaks of arrival times, from 0 to 5.
func timeRank(name string) int {
	name = words(name[:min(len(name), 200)])
	if notArrival.MatchString(name) {
		return 0
	}
	for i, pattern := range slices.Backward(timeNames) {
		if pattern.MatchString(name) {
			return i + 1
		}
	}
	return 0
}

func isTime(text string) bool { return isNumber(text) || isDate(text) }
