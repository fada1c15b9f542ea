package trace

import (
	"fmt"
	"math"
	"regexp"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// doubtGaps looks for gaps between arrivals where times should be.
func (r *reader) doubtGaps() error {
	if r.TimeValues+r.TimeFormat != "" || r.timeColumn != "" || r.date >= 0 || r.form(r.time) > timeOfDay {
		return nil
	}
	first, _ := r.parseNumber(r.texts[0])
	var sign string
	switch {
	case gapName.MatchString(words(r.name(r.time))):
		sign = "is named like"
	case isScattered(r.seconds):
		sign = "goes up and down without a trend, like"
	case len(r.rows) > 1 && first > 0 && slices.Max(r.seconds) == 0:
		sign = "holds one number throughout, like even"
	default:
		return nil
	}
	return fmt.Errorf("the column %q %s gaps between arrivals; set arrivals.time_values to gaps or times, or choose another arrivals.time_column", r.name(r.time), sign)
}

// isScattered tells values that often rise and often fall, and hardly follow the row's
// number. By chance alone, the correlation of n values strays by about 1/√n.
func isScattered(values []float64) bool {
	rows, rises, falls := make([]float64, len(values)), 0, 0
	for i := 1; i < len(values); i++ {
		rows[i] = float64(i)
		if values[i] > values[i-1] {
			rises++
		} else if values[i] < values[i-1] {
			falls++
		}
	}
	often := min(rises, falls) > max(1, (rises+falls)/4)
	return often && math.Abs(stat.Correlation(rows, values, nil)) < 0.5+1/math.Sqrt(float64(len(values)))
}

var (
	eventName  = regexp.MustCompile(`^event( type| name)?$`)
	firstEvent = regexp.MustCompile(`(?i)^(\w+[ _.])?(submi|arriv|enqueu|queued|pending|creat|receiv|start|begin)[a-z]*$`)
	lastEvent  = regexp.MustCompile(`(?i)^(\w+[ _.])?(end|ended|done|(finish|complet|succe|depart|delet)[a-z]*)$`)
)

// findJobs finds the columns of events, and that of ids. Beside events, a name serves as an id.
func (r *reader) findJobs() {
	owner := r.named("job", "task", "job name", "pod", "name")
	r.events = r.where(func(c int) bool {
		name := words(r.name(c))
		isOutcome := name == "status" && owner < 0 && r.named("id") >= 0 // as in a table of jobs, of which some are pending and some done
		saysSo := eventName.MatchString(name) || !isOutcome && r.holds(c, firstEvent.MatchString) && r.holds(c, lastEvent.MatchString)
		return r.isFree(c) && r.varies(c) && (saysSo || r.opensJobs(c))
	})
	id := r.named("job id", "jobid", "job number", "request id", "req id", "task id")
	if id < 0 && r.events != nil {
		id = owner
	}
	r.hasJobIDs = id >= 0 || r.job != nil
	if !r.hasJobIDs {
		id = r.named("id") // which may only number the rows
	}
	if r.job == nil && id >= 0 && id != r.graph && id != r.time {
		r.job = func(at row) string { return at.At(id) }
	}
}

// opensJobs tells a column of text whose first word marks the first row of each value in another column, and no later row.
func (r *reader) opensJobs(event int) bool {
	const mostColumns, mostRows = 100, 10_000 // bound the search
	rows := r.rows[:min(len(r.rows), mostRows)]
	isID := func(id int) bool {
		seen := map[string]bool{}
		for _, at := range rows {
			if seen[at.At(id)] == (at.At(event) == rows[0].At(event)) {
				return false
			}
			seen[at.At(id)] = true
		}
		jobs := len(seen)
		return id != r.time && len(rows) > jobs+2 && len(rows) <= jobs*jobs // jobs outnumber the events of one
	}
	return r.width() <= mostColumns && r.form(event) == noTime && r.where(isID) != nil
}

// doubtEvents looks for several rows of one job: by the ids that repeated shows, or without ids by a column of events.
func (r *reader) doubtEvents(repeated string) error {
	sign, example := repeated, "event=submit"
	if r.events != nil {
		example = r.name(r.events[0]) + "=" + r.rows[0].At(r.events[0])
	}
	if r.events != nil && r.Rows == "" && !r.hasJobIDs {
		sign = "the rows seem to be events, of which a job may have several"
	}
	if sign == "" {
		return nil
	}
	return fmt.Errorf("%s; set arrivals.rows to a condition that the arrivals meet, such as %.100q, "+
		"to first for each job's earliest row, or to all if every row is an arrival", sign, example)
}

// doubtCounts looks for a number of arrivals in each row: by its name, or beside times that tick like a clock.
func (r *reader) doubtCounts(all []arrival) error {
	if r.CountColumn != "" || r.hasJobIDs || r.timeColumn != "" {
		return nil
	}
	step, even := all[min(1, len(all)-1)].time, 0
	for i := 1; i < len(all); i++ {
		if math.Abs(all[i].time-all[i-1].time-step) < 1e-6*step {
			even++
		}
	}
	ticks := 10*even >= 9*(len(all)-1) && (len(all) >= sampleRows || len(all) >= 5 && step >= 60) // an empty interval may have no row
	found := r.where(func(c int) bool {
		name := words(r.name(c))
		isOne := !slices.ContainsFunc(r.rows, func(at row) bool { return at.At(c) != "1" })
		return c != r.time && c != r.date && r.isFree(c) && r.form(c) == number && (countName.MatchString(name) && !isOne || ticks && name != "id" && r.varies(c))
	})
	if found == nil {
		return nil
	}
	return fmt.Errorf("each row may count the arrivals of an interval, in %s; set arrivals.count_column to that column, or to %s if every row is one arrival", r.list(found), noColumn)
}

// doubtPlaceholder looks for a time such as 0 or 1970-01-01 that stands for a missing one.
func (r *reader) doubtPlaceholder(all []arrival) error {
	for i := 1; i < len(all); i++ {
		if all[i].time-all[i-1].time < 10*year {
			continue
		}
		column, odd := r.time, all[i-1].row
		if i > len(all)/2 {
			odd = all[i].row
		}
		if r.date >= 0 {
			column = r.date
		}
		return r.badTime(odd, "is over ten years from the next; if it stands for a missing time, set arrivals.rows to %q, and if not, check arrivals.time_unit",
			r.name(column)+"!="+r.rows[odd].At(column))
	}
	return nil
}
