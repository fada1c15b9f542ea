package settings

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// A dimension is what a unit measures, in the words of an error.
type dimension string

const (
	plain     dimension = "" // of a number without a unit
	duration  dimension = "a time"
	power     dimension = "a power"
	decibels  dimension = "a ratio"
	perTime   dimension = "a rate of arrivals"
	cycles    dimension = "an amount of work"
	cycleRate dimension = "a processor's speed"
	byteCount dimension = "an amount of data"
	byteRate  dimension = "a data rate"
)

// quantities are the values of the tag unit. Work may be counted in cycles or in bytes.
var quantities = map[string]struct {
	takes    []dimension
	examples string
}{
	"time":  {[]dimension{duration}, "100ms, 2s or 5min"},
	"power": {[]dimension{power}, "2.3W, 100mW or 23dBm"},
	"ratio": {[]dimension{decibels}, "10dB"},
	"rate":  {[]dimension{perTime}, "5/s or 300/min"},
	"work":  {[]dimension{cycles, byteCount}, "100Mcycles or 2GFLOP"},
	"speed": {[]dimension{cycleRate, byteRate}, "1GHz, 5GFLOPS or 10MB/s"},
	"data":  {[]dimension{byteCount}, "50kB, 1MiB or 2Mbit"},
	"link":  {[]dimension{byteRate}, "12.5MB/s, 1MiB/s or 100Mbit/s"},
}

// A unit converts to seconds, watts, cycles or bytes.
type unit struct {
	dimension
	convert func(float64) float64
}

// units has all but those of data, in lower case.
var units = func() map[string]unit {
	all := map[string]unit{}
	add := func(d dimension, convert func(float64) float64, names ...string) {
		for _, name := range names {
			all[name] = unit{d, convert}
		}
	}
	add(duration, shifted(0), "s", "sec", "second", "seconds")
	add(duration, func(x float64) float64 { return x * 60 }, "min")
	add(duration, func(x float64) float64 { return x * 3600 }, "h")
	add(perTime, shifted(0), "/s", "/sec")
	add(perTime, func(x float64) float64 { return x / 60 }, "/min")
	add(perTime, func(x float64) float64 { return x / 3600 }, "/h")
	add(power, shifted(0), "w", "watt", "watts")
	add(power, fromDecibels(0), "dbw")
	add(power, fromDecibels(30), "dbm")
	add(cycles, shifted(6), "mi") // million instructions
	add(cycleRate, shifted(6), "mips")
	add(decibels, shifted(0), "db")
	for prefix, exponent := range map[string]int{"m": -3, "u": -6, "µ": -6, "μ": -6, "n": -9} { // the micro sign, and mu
		add(duration, shifted(exponent), prefix+"s")
		add(power, shifted(exponent), prefix+"w")
	}
	for i, prefix := range []string{"", "k", "m", "g", "t"} {
		add(cycles, shifted(3*i), prefix+"cycle", prefix+"cycles", prefix+"flop")
		add(cycleRate, shifted(3*i), prefix+"hz", prefix+"cycles/s", prefix+"flops", prefix+"flop/s")
	}
	return all
}()

// shifted moves the decimal point, so that 2.3GHz is exactly what 2.3e9 is.
func shifted(exponent int) func(float64) float64 {
	return func(x float64) float64 {
		x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'f', -1, 64)+"e"+strconv.Itoa(exponent), 64) // out of range, it is infinite
		return x
	}
}

// fromDecibels rounds to 12 digits, so that every processor gives the same fingerprint.
func fromDecibels(ofOneWatt float64) func(float64) float64 {
	return func(x float64) float64 {
		watts, _ := strconv.ParseFloat(strconv.FormatFloat(math.Pow(10, (x-ofOneWatt)/10), 'e', 11, 64), 64)
		return watts
	}
}

var (
	withUnit = regexp.MustCompile(`^(.*?[\d.])[\s\p{Zs}]*([\pL/]+)$`)
	// A unit of data is bytes or bits, perhaps with a prefix and "a second".
	ofData = regexp.MustCompile(`^((?i:[kmgt]i?)?)((?i:bytes?|bits?|b))((?i:/s|/sec|ps)?)$`)
)

// findUnit returns the zero unit for a name that is none, and errors that read on from the text.
func findUnit(name string) (unit, error) {
	parts := ofData.FindStringSubmatch(name)
	if name == "MW" {
		return unit{}, errors.New("which is megawatts; milliwatts are mW")
	} else if parts == nil {
		return units[strings.ToLower(name)], nil
	}
	prefix, word, perSecond := parts[1], parts[2], parts[3]
	// Whoever writes m, g or t in lower case may have done the same to a B. Sizes have kb for both.
	if word == "b" && (perSecond == "" || strings.IndexAny(prefix, "mgt") == 0 && perSecond != "ps") {
		prefix = strings.NewReplacer("m", "M", "g", "G", "t", "T").Replace(prefix)
		return unit{}, fmt.Errorf("which could be bytes or bits; write %[1]sB%[2]s or %[1]sbit%[2]s", prefix, perSecond)
	}
	factor, d := 1.0, byteRate
	if prefix != "" {
		base := 1000.0
		if len(prefix) == 2 {
			base = 1024
		}
		factor = math.Pow(base, float64(1+strings.Index("kmgt", strings.ToLower(prefix[:1]))))
	}
	if word == "b" || strings.HasPrefix(strings.ToLower(word), "bit") {
		factor /= 8
	}
	if perSecond == "" {
		d = byteCount
	}
	return unit{d, func(x float64) float64 { return x * factor }}, nil
}

// dimensionOf is that of the unit which a text ends in.
func dimensionOf(text string) dimension {
	parts := withUnit.FindStringSubmatch(text)
	if parts == nil {
		return plain
	}
	u, _ := findUnit(parts[2])
	return u.dimension
}

// HasUnit reports whether a value is a number with a unit.
func HasUnit(text string) bool { return dimensionOf(text) != plain }

// quantity reads a plain number as it is, and converts one with a unit that suits the field.
func (f field) quantity(text string) (float64, error) {
	q, takesUnits := quantities[f.Tag.Get("unit")]
	x, err := number(text)
	if !takesUnits || err == nil || eitherComma.MatchString(text) {
		return x, err
	}
	var u unit
	parts := withUnit.FindStringSubmatch(text)
	if parts != nil {
		u, err = findUnit(parts[2])
		if err != nil {
			return 0, fmt.Errorf("is %s, %w", text, err)
		}
	}
	switch {
	case u.dimension == plain:
		return 0, fmt.Errorf("must be a number, or one with a unit such as %s, not %q", q.examples, text)
	case !slices.Contains(q.takes, u.dimension):
		return 0, fmt.Errorf("is %s, which is %s, but must be %s such as %s", text, u.dimension, q.takes[0], q.examples)
	}
	x, err = number(parts[1])
	x = u.convert(x)
	if err == nil && math.IsInf(x, 0) {
		return 0, fmt.Errorf("must be a finite number, not %q", text)
	}
	return x, err
}

// TakesUnits reports whether a setting does.
func TakesUnits(key string) bool {
	f, _ := new(Settings).field(key)
	return f.Has("unit")
}

// CheckSharedUnit refuses [1, 2GHz], whose 1 would be one cycle a second. Data rates are
// let through, as stored sweeps may have such lists.
func CheckSharedUnit(texts []string) error {
	bare := slices.IndexFunc(texts, func(text string) bool {
		x, err := number(text)
		return err == nil && x != 0
	})
	other := slices.IndexFunc(texts, func(text string) bool { return HasUnit(text) && dimensionOf(text) != byteRate })
	if bare < 0 || other < 0 {
		return nil
	}
	return fmt.Errorf("has %s without a unit beside %s; give each number its unit", texts[bare], texts[other])
}

// noteWorkUnit records what a value that has been set counts work in.
func (s *Settings) noteWorkUnit(f field, value *yaml.Node) {
	if tag := f.Tag.Get("unit"); tag != "work" && tag != "speed" && f.Key != "sites" {
		return
	}
	byKey := map[string]string{} // copies of the settings keep their own
	maps.Copy(byKey, s.workUnits)
	delete(byKey, f.Key)
	var visit func(*yaml.Node)
	visit = func(node *yaml.Node) {
		switch dimensionOf(strings.TrimSpace(node.Value)) {
		case cycles, cycleRate:
			byKey[f.Key] = "cycles"
		case byteCount, byteRate:
			byKey[f.Key] = "bytes"
		default:
		}
		for _, inner := range node.Content {
			visit(resolve(inner))
		}
	}
	visit(value)
	if len(byKey) == 0 {
		byKey = nil
	}
	s.workUnits, s.Env.Reading.Cycles = byKey, keyCounting(byKey, "cycles") != ""
}

func keyCounting(byKey map[string]string, unit string) string {
	for _, key := range keys {
		if byKey[key] == unit {
			return key
		}
	}
	return ""
}

func (s Settings) checkWorkUnits() error {
	inCycles, inBytes := keyCounting(s.workUnits, "cycles"), keyCounting(s.workUnits, "bytes")
	if inCycles == "" || inBytes == "" {
		return nil
	}
	return fmt.Errorf("%s counts work in cycles, but %s in bytes; give both in one of the two", inCycles, inBytes)
}
