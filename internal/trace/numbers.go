package trace

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	// numberWith matches a number by its decimal mark, with or without marks between thousands.
	numberWith = map[string]*regexp.Regexp{
		".": regexp.MustCompile(`^[-+]?((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|[1-9]\d{0,2}([,'’ \x{a0}\x{202f}]\d{3})+(\.\d*)?)$`),
		",": regexp.MustCompile(`^[-+]?((\d+,?\d*|,\d+)([eE][-+]?\d+)?|[1-9]\d{0,2}([.'’ \x{a0}\x{202f}]\d{3})+(,\d*)?)$`),
	}
	ungroup = map[string]*strings.Replacer{
		".": strings.NewReplacer(",", "", "'", "", "’", "", " ", "", "\u00a0", "", "\u202f", ""),
		",": strings.NewReplacer(".", "", "'", "", "’", "", " ", "", "\u00a0", "", "\u202f", "", ",", "."),
	}
)

func isNumber(text string) bool {
	text = strings.TrimSpace(text)
	return numberWith["."].MatchString(text) || numberWith[","].MatchString(text)
}

// decimalMark finds the mark that suits all texts, or gives "" and the index of one that leaves it open.
func (t *table) decimalMark(texts ...string) (mark string, odd int) {
	find := func(test func(string) bool) int { return slices.IndexFunc(texts, test) }
	notPoint := find(func(s string) bool { return !numberWith["."].MatchString(s) })
	notComma := find(func(s string) bool { return !numberWith[","].MatchString(s) })
	comma := find(func(s string) bool { return strings.Contains(s, ",") })
	point := find(func(s string) bool { return strings.Contains(s, ".") })
	// Where both marks fit, each stands before exactly three digits.
	switch {
	case notPoint >= 0 && notComma >= 0:
		return "", max(notPoint, notComma)
	case notComma >= 0:
		return ".", -1
	case notPoint >= 0 || comma >= 0 && t.decimalComma:
		return ",", -1
	case comma >= 0 || point >= 0 && t.decimalComma && find(func(s string) bool { return !strings.Contains(s, ".") }) >= 0:
		return "", max(comma, point)
	}
	return ".", -1
}

// parseNumber reads one cell by the rules for a column.
func (t *table) parseNumber(cell string) (x float64, ok bool) {
	mark, _ := t.decimalMark(strings.TrimSpace(cell))
	if mark == "" {
		return 0, false
	}
	x, err := strconv.ParseFloat(ungroup[mark].Replace(cell), 64)
	return x, err == nil
}

func (r *reader) readNumbers() (err error) {
	mark, odd := r.decimalMark(r.texts...)
	if mark == "" {
		return r.badTime(odd, "is no number, or its mark may stand for decimals or thousands; save the times with a decimal point and no other mark")
	}
	texts, values, sum := make([]string, len(r.texts)), make([]float64, len(r.texts)), 0.0
	for i, text := range r.texts {
		texts[i] = ungroup[mark].Replace(text)
		values[i], err = strconv.ParseFloat(texts[i], 64)
		switch {
		case err != nil || math.Abs(values[i]) > 4e18 || len(text) > 400:
			return r.badTime(i, "is too large")
		case r.TimeValues == gaps && values[i] < 0:
			return r.badTime(i, "is below 0, and so no gap between arrivals")
		case r.TimeValues == gaps: // no arrival comes before the first gap
			sum += values[i] * float64(min(i, 1))
			values[i], texts[i] = sum, plain(sum)
		case strings.ContainsAny(text, "eE"):
			texts[i] = plain(values[i])
		}
	}
	r.seconds, r.unit = values, cmp.Or(r.TimeUnit, unitInName(r.name(r.time)))
	if r.unit == "" {
		r.unit, r.timeDoubt = r.unitBySize(values)
	}
	if slices.Min(values) != 0 || cmp.Or(r.unit, "s") != "s" {
		r.seconds = exactSeconds(texts, secondsIn[cmp.Or(r.unit, "s")])
	}
	return nil
}

// exactSeconds takes the least number off each before it rounds, as a float64 holds
// a present-day time since 1970 to only 0.2 µs.
func exactSeconds(numbers []string, unit *big.Rat) []float64 {
	var least, x big.Rat
	for i, text := range numbers {
		x.SetString(text)
		if i == 0 || x.Cmp(&least) < 0 {
			least.Set(&x)
		}
	}
	seconds := make([]float64, len(numbers))
	for i, text := range numbers {
		x.SetString(text)
		seconds[i], _ = x.Mul(x.Sub(&x, &least), unit).Float64()
	}
	return seconds
}

func plain(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// integer reads digits that a pattern has matched; none are 0.
func integer(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

var secondsIn = map[string]*big.Rat{
	"ns": big.NewRat(1, 1e9), "us": big.NewRat(1, 1e6), "ms": big.NewRat(1, 1e3), "s": big.NewRat(1, 1),
	"min": big.NewRat(60, 1), "h": big.NewRat(3600, 1), "d": big.NewRat(day, 1),
}

// spelledUnit matches a unit in a name. Its groups are named as arrivals.time_unit has them.
var spelledUnit = regexp.MustCompile(`(?P<ms>\b(?:\w*time|\w*stamp)?ms\b|\b(?:msecs?|milli\w*)\b)|(?P<us>\b(?:us|usecs?|micro(?:s|sec\w*)?)\b|[µμ]s)|` +
	`(?P<ns>\b(?:ns|nsecs?|nano\w*)\b)|(?P<s>\b(?:s|secs?|seconds)\b)`)

// unitInName gives the unit that a column's name states, or "".
func unitInName(name string) string {
	if m := spelledUnit.FindStringSubmatch(words(name)); m != nil {
		return spelledUnit.SubexpNames()[1+slices.Index(m[1:], m[0])]
	}
	return ""
}

// epochUnit gives the unit in which a number is a likely time since 1970, or "".
// For seconds that is 1995 to 2096. For the others it is only 2015 to 2040, since
// the microseconds of a trace's first weeks pass for milliseconds since 1970.
func epochUnit(x float64) string {
	if x > 8e8 && x < 4e9 {
		return "s"
	}
	for _, unit := range []string{"ms", "us", "ns"} {
		x /= 1000
		if x > 1.42e9 && x < 2.21e9 {
			return unit
		}
	}
	return ""
}

var (
	compactDay = regexp.MustCompile(`^(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])((\d\d){0,2}$|\d{6})`) // from 20240311 to 20240311235950.5
	rounded    = regexp.MustCompile(`^\d([.,]\d{1,5})?E\+\d\d$`)                                            // as a spreadsheet shows 1.71020E+12
	largeUnit  = regexp.MustCompile(`\b(mins?|minute|h|hr|hour|day)$|\b(minutes|hrs|hours|days)\b`)
)

// unitBySize gives the unit of times since 1970. Others get "", which is read as seconds, and any doubt of that.
func (r *reader) unitBySize(values []float64) (unit string, doubt error) {
	low, high := slices.Min(values), slices.Max(values)
	span, gap, unit := high-low, (high-low)/float64(len(values)), epochUnit(high)
	whole := !slices.ContainsFunc(values, func(x float64) bool { return x != math.Trunc(x) })
	allMatch := func(pattern *regexp.Regexp) bool {
		return !slices.ContainsFunc(r.texts, func(text string) bool { return !pattern.MatchString(text) })
	}
	besideSmallUnit := slices.ContainsFunc(r.header.Cells, func(name string) bool { return cmp.Or(unitInName(name), "s") != "s" })
	var reason string
	switch {
	case r.inSeconds && low < 8e11: // no format in seconds starts later
		return "s", nil
	case allMatch(compactDay):
		reason = "they may be dates without marks, which need arrivals.time_format, as in %Y%m%d%H%M%S"
	case unit != "" && allMatch(rounded):
		reason = "a spreadsheet seems to have rounded them to a few digits, so take them from the original file"
	case unit != "" && !slices.ContainsFunc(values, func(x float64) bool { return x > 0 && epochUnit(x) != unit }):
		return unit, nil
	case span == 0:
		return "s", nil // as good as any
	case largeUnit.MatchString(words(r.name(r.time))):
		reason = "their name speaks of a unit above seconds"
	case low > 36526 && high < 54789: // the years 2000 to 2050
		reason = "they may be a spreadsheet's day numbers"
	case high > 3*year, whole && (r.format == jsonLines || span >= 1000), gap > 100, gap > 1 && besideSmallUnit:
		reason = fmt.Sprintf("as seconds they span %s, and as milliseconds %s", Duration(span), Duration(span/1000))
	default:
		return "", nil
	}
	return "", fmt.Errorf("the times from %s to %s are in doubt: %s; set arrivals.time_unit to their unit: s, ms, us, ns, min, h or d", plain(low), plain(high), reason)
}
