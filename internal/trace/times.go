package trace

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"
)

// Lengths of time, in seconds.
const (
	day  = 86400
	year = 365 * day
)

// readTimes gives each row its seconds from the earliest, and finds their unit.
func (r *reader) readTimes() (err error) {
	r.texts, r.unit = make([]string, len(r.rows)), "date-time"
	for i, at := range r.rows {
		r.texts[i] = strings.TrimSpace(at.At(r.date) + " " + at.At(r.time))
	}
	switch {
	case r.TimeValues == gaps || r.TimeFormat == "" && isNumber(r.texts[0]):
		return r.readNumbers()
	case r.TimeFormat != "":
		return r.readFormatted()
	}
	return r.readDates()
}

// badTime is the error for the time of row i.
func (r *reader) badTime(i int, format string, args ...any) error {
	return fmt.Errorf("line %d: the time %.60q %s", r.rows[i].Line, r.texts[i], fmt.Sprintf(format, args...))
}

// form is what a cell holds. The later a form, the more surely it is a point in time.
type form int

const (
	noTime    form = iota
	number         // which may be a duration
	timeOfDay      // which may be one too
	wholeDay
	epoch // a number of the size of a time since 1970
	dateTime
)

func formOf(text string) form {
	if x, _ := strconv.ParseFloat(text, 64); epochUnit(x) != "" {
		return epoch
	} else if isNumber(text) {
		return number
	}
	s := splitStamp(text)
	for order := range dayLayouts {
		if _, ok := midnight(s.day, order); ok {
			return s.form
		}
	}
	return noTime
}

func isTime(cell string) bool { return formOf(cell) != noTime }

// isDate takes times of day and times since 1970 too.
func isDate(cell string) bool { return formOf(cell) > number }

// Duration gives seconds, and again in a unit that shows a wrong reading at a glance.
func Duration(seconds float64) string {
	text := fmt.Sprintf("%.10g s", seconds)
	for _, unit := range []struct {
		name    string
		seconds float64
	}{{"years", year}, {"days", day}, {"hours", 3600}, {"minutes", 60}} {
		if seconds >= 2*unit.seconds {
			return fmt.Sprintf("%s (%.1f %s)", text, seconds/unit.seconds, unit.name)
		}
	}
	return text
}

var (
	exampleTime = time.Date(2024, time.March, 31, 14, 5, 9, 0, time.UTC)
	weekday     = regexp.MustCompile(`%[aAuw]`)
)

// readBack writes exampleTime in a layout and reads it, which shows which parts of a time the layout holds.
func readBack(layout string) (hasYear, hasDay bool, _ error) {
	t, err := timefmt.Parse(timefmt.Format(exampleTime, layout), layout)
	return t.Year() == exampleTime.Year(), t.Day() == exampleTime.Day(), err
}

func checkFormat(layout string) error {
	switch _, hasDay, err := readBack(layout); {
	case strings.Contains(layout, "%Z"):
		return fmt.Errorf("arrivals.time_format is %q, but a zone's name does not tell its offset; write the name itself in place of %%Z", layout)
	case err != nil || layout != "" && !strings.Contains(layout, "%"):
		return fmt.Errorf("arrivals.time_format is %q, but must be a strftime layout such as '%%Y-%%m-%%d %%H:%%M:%%S'", layout)
	case weekday.MatchString(layout) && !hasDay:
		return fmt.Errorf("arrivals.time_format is %q, but a weekday does not tell how many weeks have passed; the times need their dates", layout)
	}
	return nil
}

// readFormatted reads times in the layout of arrivals.time_format. Those without a
// year are in a leap year if 29 February is among them.
func (r *reader) readFormatted() (err error) {
	r.seconds, err = r.readInYear("2001 ")
	if err != nil {
		r.seconds, err = r.readInYear("2004 ")
	}
	if hasYear, _, _ := readBack(r.TimeFormat); hasYear || err != nil {
		return err
	}
	return r.checkNoWrap("day or year")
}

// readInYear puts a year before each time, over which the time's own wins.
func (r *reader) readInYear(year string) ([]float64, error) {
	instants, layout := make([]time.Time, len(r.texts)), "%Y "+r.TimeFormat
	for i, text := range r.texts {
		t, err := timefmt.Parse(year+text, layout)
		if err != nil {
			return nil, r.badTime(i, "does not fit arrivals.time_format, which reads times like %q", timefmt.Format(exampleTime, r.TimeFormat))
		}
		// timefmt turns 30 February into a day of March, but 30 January stays.
		if inJanuary, _ := timefmt.Parse(year+text+" 1", layout+" %m"); inJanuary.Day() != t.Day() {
			return nil, r.badTime(i, "fits arrivals.time_format, but its month has no such day")
		}
		instants[i] = t
	}
	return sinceFirst(instants), nil
}

func fitsFormat(cell, layout string) bool {
	_, err := timefmt.Parse(cell, layout)
	return err == nil
}
