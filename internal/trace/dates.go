package trace

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	// dateTime splits a cell into day, hour, minute, second, fraction, half of the day and zone.
	dateTime = regexp.MustCompile(`^(|.*?[^\d:]|\S+\d{4}:)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?\s*([AP]M)?\s*(Z|UTC|GMT|(?:UTC|GMT)?[-+]\d\d?(?::?\d\d)?(?: [A-Z]+)?)?$`)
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
	}
)

// stamp is a cell that holds a day, a time of day, or both.
type stamp struct {
	day      string
	clock    instant // since midnight, UTC
	hasClock bool
	hasZone  bool
}

func splitStamp(text string) (s stamp, ok bool) {
	if len(text) > 80 || !strings.ContainsAny(text, "0123456789") {
		return s, false
	}
	text = strings.ToUpper(strings.Join(strings.Fields(strings.Trim(text, "[] ")), " "))
	if len(text) > 8 && text[8] == 'T' {
		text = basicClock.ReplaceAllString(text, "$1:$2:$3")
	}
	m := dateTime.FindStringSubmatch(text)
	if m == nil {
		return stamp{day: text}, true
	}
	hour, minute, second := integer(m[2]), integer(m[3]), integer(m[4])
	if hour > 24 || minute > 59 || second > 60 || m[6] != "" && hour > 12 {
		return s, false
	}
	if m[6] != "" {
		if hour %= 12; m[6] == "PM" {
			hour += 12
		}
	}
	if z := zoneOffset.FindStringSubmatch(m[7]); z != nil {
		minute -= integer(z[1]+"1") * (60*integer(z[2]) + integer(z[3]))
	}
	clock := instant{3600*hour + 60*minute + second, fractionOf(m[5])}
	return stamp{strings.TrimRight(m[1], " T,:_"), clock, true, m[7] != ""}, true
}

// integer reads digits that a pattern has matched; none are 0.
func integer(digits string) int64 {
	n, _ := strconv.ParseInt(digits, 10, 64)
	return n
}

// midnight gives a day's start in seconds since 1970.
func midnight(day, order string) (int64, bool) {
	day = strings.Join(strings.Fields(dayGaps.Replace(day)), " ")
	for _, layout := range dayLayouts[order] {
		if t, err := time.Parse(layout, day); err == nil {
			return t.Unix(), true
		}
	}
	return 0, false
}

func isDate(text string) bool {
	s, ok := splitStamp(text)
	if !ok || isNumber(text) {
		return false
	}
	_, dayFirstOK := midnight(s.day, dayFirst)
	_, monthFirstOK := midnight(s.day, monthFirst)
	return s.day == "" || dayFirstOK || monthFirstOK
}

// isClock tells a time of day without a day.
func isClock(text string) bool {
	s, ok := splitStamp(text)
	return ok && s.hasClock && s.day == ""
}

// isDay tells a day without a time.
func isDay(text string) bool {
	s, _ := splitStamp(text)
	return !s.hasClock && isDate(text)
}

// dateSeconds reads a column of date-times. Without an order it tries both, and
// refuses to choose if both work and the gaps between arrivals differ.
func dateSeconds(cells []cell, order string, warn warnFunc) ([]float64, error) {
	stamps := make([]stamp, len(cells))
	zoned := 0
	for i, c := range cells {
		s, ok := splitStamp(c.text)
		if stamps[i] = s; !ok || (s.day == "") != (stamps[0].day == "") {
			return nil, notDate(c, i)
		}
		if s.hasZone {
			zoned++
		}
	}
	if zoned > 0 && zoned < len(cells) {
		warn("times without a zone taken as UTC, while others have one: %d", len(cells)-zoned)
	}
	instants, read := inOrder(stamps, cmp.Or(order, dayFirst))
	if order == "" {
		other, otherRead := inOrder(stamps, monthFirst)
		if read == len(cells) && otherRead == len(cells) {
			for i, c := range cells {
				if instants[i].minus(instants[0]) != other[i].minus(other[0]) {
					if instants[i] == other[i] { // as 02.02.2024 reads the same either way, the first row does not
						c = cells[0]
					}
					return nil, fmt.Errorf("line %d: %q may have the day or the month first, and no row settles it; set arrivals.date_order to %s or %s", c.line, c.text, dayFirst, monthFirst)
				}
			}
		}
		if otherRead > read {
			instants, read = other, otherRead
		}
	}
	switch {
	case read == len(cells):
		return sinceFirst(instants, 0), nil
	case !isDate(cells[read].text):
		return nil, notDate(cells[read], read)
	case order != "":
		return nil, fmt.Errorf("line %d: %q is not %s, as arrivals.date_order has it", cells[read].line, cells[read].text, order)
	}
	return nil, fmt.Errorf("line %d: %q has day and month in another order than the rows above it", cells[read].line, cells[read].text)
}

func notDate(c cell, row int) error {
	if row == 0 {
		return fmt.Errorf("line %d: the time %.60q is neither a number nor a date-time such as 2024-03-31 14:05:09; arrivals.time_column chooses the column", c.line, c.text)
	}
	return fmt.Errorf("line %d: the time %.60q is not a date-time like those above it", c.line, c.text)
}

// inOrder reads the stamps with day and month in one order, and says how many it could.
func inOrder(stamps []stamp, order string) (instants []instant, read int) {
	instants = make([]instant, len(stamps))
	day, start := "", int64(0)
	for i, s := range stamps {
		if s.day != day {
			var ok bool
			if start, ok = midnight(s.day, order); !ok {
				return nil, i
			}
			day = s.day
		}
		instants[i] = instant{start + s.clock.whole, s.clock.fraction}
	}
	return instants, len(stamps)
}
