package trace

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	plainNumber = regexp.MustCompile(`^[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?$`)
	// groupedBy matches numbers with marks between thousands, by their decimal mark.
	groupedBy = map[string]*regexp.Regexp{
		".": regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([,'’ \x{a0}\x{202f}]\d{3})+(\.\d*)?$`),
		",": regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([.'’ \x{a0}\x{202f}]\d{3})+(,\d*)?$`),
	}
	ungroup = map[string]*strings.Replacer{
		".": strings.NewReplacer(",", "", "'", "", "’", "", " ", "", "\u00a0", "", "\u202f", ""),
		",": strings.NewReplacer(".", "", "'", "", "’", "", " ", "", "\u00a0", "", "\u202f", "", ",", "."),
	}
)

func isNumber(text string) bool {
	text = strings.TrimSpace(text)
	return plainNumber.MatchString(text) || groupedBy["."].MatchString(text) || groupedBy[","].MatchString(text)
}

// fits tells whether text is a number with the given decimal mark.
func fits(text, mark string) bool {
	other := "."
	if mark == "." {
		other = ","
	}
	return !strings.Contains(text, other) && plainNumber.MatchString(text) || groupedBy[mark].MatchString(text)
}

// decimalMark finds the mark that suits the whole column.
func decimalMark(cells []cell, separator rune, warn warnFunc) (string, error) {
	misfit := func(mark string) int {
		return slices.IndexFunc(cells, func(c cell) bool { return !fits(c.text, mark) })
	}
	point, comma := misfit("."), misfit(",")
	switch {
	case point >= 0 && comma >= 0:
		c := cells[max(point, comma)]
		return "", fmt.Errorf("line %d: the time %.60q is not a number like those above it", c.line, c.text)
	case point >= 0:
		return ",", nil
	case comma >= 0:
		return ".", nil
	}
	// Every mark stands before exactly three digits.
	i := slices.IndexFunc(cells, func(c cell) bool { return strings.Contains(c.text, ",") })
	switch {
	case i < 0:
		return ".", nil
	case separator != ';':
		return "", fmt.Errorf("line %d: the comma in %q may mark decimals or thousands; save the times with a decimal point and no other mark", cells[i].line, cells[i].text)
	}
	warn("took the comma in %q for a decimal mark", cells[i].text)
	return ",", nil
}

// numberSeconds reads a column of numbers.
func numberSeconds(cells []cell, column string, separator rune, warn warnFunc) ([]float64, error) {
	mark, err := decimalMark(cells, separator, warn)
	if err != nil {
		return nil, err
	}
	values, instants := make([]float64, len(cells)), make([]instant, len(cells))
	for i, c := range cells {
		text := ungroup[mark].Replace(c.text)
		// Two times within this bound differ by an int64.
		if values[i], err = strconv.ParseFloat(text, 64); err != nil || math.Abs(values[i]) > 4e18 {
			return nil, fmt.Errorf("line %d: the time %.60q is too large", c.line, c.text)
		}
		if strings.ContainsAny(text, "eE") {
			text = strconv.FormatFloat(values[i], 'f', -1, 64)
		}
		whole, fraction, _ := strings.Cut(strings.TrimLeft(text, "+-"), ".")
		instants[i].whole, _ = strconv.ParseInt(whole, 10, 64)
		instants[i].fraction = fractionOf(fraction)
		if text[0] == '-' {
			instants[i] = instant{}.minus(instants[i])
		}
	}
	first := slices.Min(values)
	exponent := unitExponent(column, first, warn)
	// A spreadsheet counts days from 1900: these are the years 2000 to 2050.
	if exponent == 0 && first > 36526 && slices.Max(values) < 54789 {
		warn("took the times for seconds; if they are a spreadsheet's day numbers, save them as date-times")
	}
	if first == 0 && exponent == 0 {
		return values, nil // exact at any scale
	}
	return sinceFirst(instants, exponent), nil
}

var smallUnits = []struct {
	name     string
	exponent int
	pattern  *regexp.Regexp
}{
	{"milliseconds", -3, regexp.MustCompile(`\b(ms|msecs?|millis|milliseconds?)\b`)},
	{"microseconds", -6, regexp.MustCompile(`\b(us|usecs?|micros|microseconds?)\b|[µμ]s`)},
	{"nanoseconds", -9, regexp.MustCompile(`\b(ns|nsecs?|nanos|nanoseconds?)\b`)},
}

// unitExponent gives the column's unit as a power of ten of seconds: from its
// name, or else from a first time that is a date only in a smaller unit.
func unitExponent(column string, first float64, warn warnFunc) int {
	for _, unit := range smallUnits {
		if unit.pattern.MatchString(words(column)) {
			return unit.exponent
		}
	}
	for _, unit := range smallUnits {
		// From 1995 to 2096.
		if seconds := first * math.Pow10(unit.exponent); seconds > 8e8 && seconds < 4e9 {
			warn("took the times for %s since 1970", unit.name)
			return unit.exponent
		}
	}
	return 0
}
