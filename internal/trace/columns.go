package trace

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/allot-rl/allot/internal/datafile"
)

// findColumns takes what a setting names, or else the format, or else the header.
func (r *reader) findColumns() error {
	var failed error
	find := func(setting, name string, otherwise int) int {
		if name == "" {
			return otherwise
		}
		c, err := r.column("arrivals."+setting, name)
		failed = cmp.Or(failed, err)
		return c
	}
	r.graph = find("graph_column", cmp.Or(r.GraphColumn, r.graphColumn), r.named("graph", "graph name", "graphname"))
	r.time = find("time_column", cmp.Or(r.TimeColumn, r.timeColumn), -1)
	if r.CountColumn != "" && r.CountColumn != noColumn {
		r.count, r.size = find("count_column", r.CountColumn, -1), r.countIn
	}
	if r.time < 0 && failed == nil {
		r.time, failed = r.findTime()
	}
	r.findJobs()
	switch stray := datafile.CheckName(r.name(r.time)); {
	case failed != nil:
		return failed
	case r.time == r.graph || r.time == r.count:
		return fmt.Errorf("the column %q cannot hold the times and also the graphs or counts; set arrivals.time_column to another", r.name(r.time))
	case r.job == nil && r.keeps(firstRow):
		return errors.New("arrivals.rows is first, but no column such as job_id tells the jobs apart; give a condition, as in event=submit")
	case stray != nil: // it may have been a unit
		return fmt.Errorf("line %d: %w", r.header.Line, stray)
	}
	return nil
}

// isFree tells a column that holds no graphs, counts or kinds.
func (r *reader) isFree(c int) bool { return c != r.graph && c != r.count && kindName(r.name(c)) == "" }

// findDate finds the column of days that goes with a column of times of day.
func (r *reader) findDate() error {
	twin := r.named(strings.Replace(words(r.name(r.time)), "time", "date", 1)) // arrival_date for arrival_time
	days := r.where(func(c int) bool {
		return c != r.time && r.isFree(c) && (r.form(c) == wholeDay || dayName.MatchString(words(r.name(c))))
	})
	if slices.Contains(days, twin) {
		days = []int{twin}
	}
	needsDay := r.form(r.time) == timeOfDay
	if _, hasDay, _ := readBack(r.TimeFormat); r.TimeFormat != "" {
		needsDay = !hasDay || !r.holds(r.time, func(cell string) bool { return fitsFormat(cell, r.TimeFormat) })
	}
	switch {
	case needsDay && len(days) == 1:
		r.date = days[0]
	case needsDay && len(days) > 1:
		return fmt.Errorf("the day of the times in %q may be in any of the columns %s; keep one, or join day and time in one column for arrivals.time_column", r.name(r.time), r.list(days))
	case days != nil && r.TimeUnit+r.TimeFormat == "" && !r.inSeconds && r.form(r.time) == number:
		return fmt.Errorf("the numbers in %q may be times of day that go with %q; if so, set arrivals.time_format, as in '%%Y%%m%%d %%H%%M%%S', and if not, arrivals.time_unit", r.name(r.time), r.name(days[0]))
	}
	return nil
}

// These match a column's name, as words spells it.
var (
	arrivalName = regexp.MustCompile(`\barriv`)
	plainName   = regexp.MustCompile(`\b(arriv|submi|subtime|creat|receiv)|^(t|ts|times?|time ?stamps?|date ?time)( (s|ms|us|µs|ns|\w*sec(ond)?s?|millis|utc))?$`)
	timeName    = regexp.MustCompile(plainName.String() + `|time|date|stamp|\b(start|begin|when\b|seconds\b|epoch\b)`)
	startName   = regexp.MustCompile(`\b(start|begin)`)
	dayName     = regexp.MustCompile(`^day$|\bdate\b`)

	gapName   = regexp.MustCompile(`\b(inter|inter ?arriv\w*|intervals?|iat|dt|gaps?|delta|diff\w*|between|since (last|prev\w*))\b`)
	countName = regexp.MustCompile(`^((n|num|number of|count|total) )?(n|counts?|cnt|rate|volume|traffic|[qr]ps|reqs|requests|arrivals|invocations|calls|hits|jobs|queries|events)( per \w+)?$|` +
		`^(req|request|arrival|invocation|call|job|query|event)s? (count|cnt|rate)$`)
	// notArrival matches ends, durations, gaps and counts.
	notArrival = regexp.MustCompile(gapName.String() + `|` + countName.String() + `|\b(end(ed|time|date)?|finish\w*|complet\w*|delet\w*|` +
		`durations?|dur|elapsed\w*|taken|exec\w*|run\w*|wait\w*|delay|response|latency|service|processing|startup|` +
		`timeout|(time)?limit|(real|wall|cpu|think|life) ?time\w*|rate|count|id|index|by|zone)\b`)
)

// rank is how much speaks for a column as that of the arrivals: first its name, then
// that it holds points in time, then the word arrival. It is 0 if nothing does.
func (r *reader) rank(c, others int) int {
	name, held := words(r.name(c)), r.form(c)
	rank := 1
	switch {
	case !r.isFree(c):
		return 0
	case r.TimeValues == gaps && gapName.MatchString(name):
		return 100
	case notArrival.MatchString(name) && (name != "arrivals" || others > 0):
		return 0
	case plainName.MatchString(name) && held != noTime:
		rank = 30
	case plainName.MatchString(name), held == dateTime, timeName.MatchString(name) && held != noTime && held != wholeDay:
		rank = 20
	case held == wholeDay && timeName.MatchString(name):
	case held == noTime || r.header.Cells != nil && others > 0:
		return 0
	}
	if held >= epoch {
		rank += 2
	}
	if arrivalName.MatchString(name) && held != wholeDay {
		rank++
	}
	return rank
}

func (r *reader) findTime() (int, error) {
	others, best := len(r.where(r.isFree))-1, 1
	for c := range r.width() {
		best = max(best, r.rank(c, others))
	}
	found := r.where(func(c int) bool { return r.rank(c, others) == best })
	possible := r.where(func(c int) bool { return r.isFree(c) && r.form(c) != noTime })
	switch {
	case len(found) > 1:
		return 0, fmt.Errorf("the arrival time may be in any of the columns %s; set arrivals.time_column to one", r.list(found))
	case found != nil && startName.MatchString(words(r.name(found[0]))):
		return 0, fmt.Errorf("the column %q says when a job started, which may be long after it arrived; if that will do, set arrivals.time_column to it", r.name(found[0]))
	case found != nil:
		return found[0], nil
	case possible != nil:
		return 0, fmt.Errorf("no column is plainly the time of arrival; if one of %s is, set arrivals.time_column to it, "+
			"and if it holds gaps between arrivals, arrivals.time_values to gaps", r.list(possible))
	}
	return 0, fmt.Errorf("%w; for dates in another layout, set arrivals.time_column and arrivals.time_format", errNoArrivals)
}
