package trace

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The orders of a date's parts. No setting chooses yearFirst, which is only tried
// to see whether a date with a two-digit year is in doubt.
const (
	dayFirst   = "day-first"
	monthFirst = "month-first"
	yearFirst  = "year-first"
)

var (
	// stampParts splits a cell into day, hour, minute, second, fraction, half of the day and zone.
	stampParts = regexp.MustCompile(`^(|.*?[^\d:]|\S+\d{4}:)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?\s*([AP]M)?\s*(Z|UTC|GMT|(?:UTC|GMT)?[-+]\d\d?(?::?\d\d)?(?: [A-Z]+)?)?$`)
	// basicClock is the time of ISO 8601's form without colons.
	basicClock = regexp.MustCompile(`^(\d{8}T\d\d)(\d\d)(\d\d)`)
	zoneOffset = regexp.MustCompile(`([-+])(\d\d?)(?::?(\d\d))?(?: |$)`)
	dayGaps    = strings.NewReplacer("-", " ", "/", " ", ".", " ", ",", " ")

	// The layouts of a day, after its marks have become single spaces.
	plainDays = []string{
		"2006 1 2", "20060102", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2 Jan 06", "2006 Jan 2",
		"Mon 2 Jan 2006", "Mon Jan 2 2006", "Monday 2 January 2006", "Monday January 2 2006",
	}
	dayLayouts = map[string][]string{
		dayFirst:   slices.Concat(plainDays, []string{"2 1 2006", "2 1 06"}),
		monthFirst: slices.Concat(plainDays, []string{"1 2 2006", "1 2 06"}),
		yearFirst:  {"06 1 2", "06 Jan 2"},
	}
)

// stamp is a cell that may hold a day, a time of day, or both.
type stamp struct {
	form    form // if the day is one
	day     string
	clock   time.Duration // since midnight, UTC
	hasZone bool
}

func splitStamp(text string) stamp {
	if len(text) > 80 || !strings.ContainsAny(text, "0123456789") {
		return stamp{}
	}
	text = strings.ToUpper(strings.Join(strings.Fields(strings.Trim(text, "[] ")), " "))
	text = basicClock.ReplaceAllString(text, "$1:$2:$3")
	m := stampParts.FindStringSubmatch(text)
	if m == nil {
		return stamp{form: wholeDay, day: text}
	}
	hour, minute, second := integer(m[2]), integer(m[3]), integer(m[4])
	if hour > 24 || minute > 59 || second > 60 || m[6] != "" && hour > 12 {
		return stamp{}
	}
	if m[6] != "" {
		hour = hour%12 + 12*strings.Count(m[6], "P")
	}
	if z := zoneOffset.FindStringSubmatch(m[7]); z != nil {
		minute -= integer(z[1]+"1") * (60*integer(z[2]) + integer(z[3]))
	}
	clock := time.Duration(3600*hour+60*minute+second)*time.Second + time.Duration(integer((m[5] + "000000000")[:9]))
	if day := strings.TrimRight(m[1], " T,:_"); day != "" {
		return stamp{dateTime, day, clock, m[7] != ""}
	}
	return stamp{timeOfDay, "", clock, m[7] != ""}
}

// midnight is the start of a day. Times without one share a day.
func midnight(day, order string) (time.Time, bool) {
	spaced := strings.Join(strings.Fields(dayGaps.Replace(day)), " ")
	for _, layout := range dayLayouts[order] {
		if t, err := time.Parse(layout, spaced); err == nil {
			return t, true
		}
	}
	return time.Time{}, day == ""
}

// readDates reads date-times in the usual layouts. It refuses to choose between
// orders of day and month that fit every row but give different gaps.
func (r *reader) readDates() error {
	const unfit = "does not fit: times are all numbers, or all date-times such as 2024-03-31 14:05:09, with day and month in one order; " +
		"arrivals.date_order and arrivals.time_format give another layout, and arrivals.time_column another column"
	stamps := make([]stamp, len(r.texts))
	for i, text := range r.texts {
		stamps[i] = splitStamp(text)
		if s, first := stamps[i], stamps[0]; s.form == noTime || (s.day == "") != (first.day == "") {
			return r.badTime(i, unfit)
		} else if s.form == first.form && s.hasZone != first.hasZone {
			return r.badTime(i, "and that on line %d may be hours apart, as only one has a zone; give every time its zone, or none", r.rows[0].Line)
		}
	}
	if r.TimeValues == "" && !slices.ContainsFunc(stamps, func(s stamp) bool { return s.form != wholeDay }) {
		r.timeDoubt = r.badTime(0, "has no time of day; choose another arrivals.time_column, or set arrivals.time_values=times if that is right")
	}
	byDay, dayMisfit := readDays(stamps, cmp.Or(r.DateOrder, dayFirst))
	byMonth, monthMisfit := readDays(stamps, cmp.Or(r.DateOrder, monthFirst))
	byYear, _ := readDays(stamps, cmp.Or(r.DateOrder, yearFirst))
	r.seconds = byDay
	if byDay == nil {
		r.seconds = byMonth
	}
	switch {
	case byMonth != nil && !slices.Equal(r.seconds, byMonth):
		return r.badTime(0, "may have the day or the month first, and no row settles it; set arrivals.date_order to %s or %s", dayFirst, monthFirst)
	case byYear != nil && (r.seconds == nil || slices.Max(byYear) < slices.Max(r.seconds)): // read from the wrong end, the next day is the next year
		return r.badTime(0, "may have the year first; if so, set arrivals.time_format, as in '%%y/%%m/%%d %%H:%%M:%%S', and if not, arrivals.date_order")
	case r.seconds == nil:
		return r.badTime(max(dayMisfit, monthMisfit), unfit)
	case stamps[0].day == "":
		return r.checkNoWrap("day")
	}
	return nil
}

// readDays reads the stamps with their days in one order. At a day that does not
// fit, it gives no times and that stamp's index.
func readDays(stamps []stamp, order string) (seconds []float64, misfit int) {
	instants := make([]time.Time, len(stamps))
	day, start, ok := "", time.Time{}, true
	for i, s := range stamps {
		if s.day != day {
			day = s.day
			start, ok = midnight(day, order)
		}
		if !ok {
			return nil, i
		}
		instants[i] = start.Add(s.clock)
	}
	return sinceFirst(instants), -1
}

// sinceFirst gives each instant's seconds from the earliest, rounded once.
func sinceFirst(instants []time.Time) []float64 {
	first, seconds := slices.MinFunc(instants, time.Time.Compare), make([]float64, len(instants))
	for i, t := range instants {
		seconds[i], _ = strconv.ParseFloat(strconv.FormatInt(int64(t.Sub(first)), 10)+"e-9", 64)
	}
	return seconds
}

// checkNoWrap refuses times without a day or a year that pass into the next one, which sorting would put first.
func (r *reader) checkNoWrap(missing string) error {
	for i := 1; i < len(r.seconds); i++ {
		if r.seconds[i] < r.seconds[i-1]-day/2 {
			return r.badTime(i, "is far before the time above it, and no %s says whether a new one has begun; add it to the times, or choose another arrivals.time_column", missing)
		}
	}
	return nil
}
