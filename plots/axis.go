package plots

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
)

// An axis maps values to the range from 0 to 1.
type axis struct {
	label    string
	min, max float64
	log      bool
	ticks    []plot.Tick
	names    bool // the ticks name categories, and have no grid lines
}

// huge is the greatest magnitude that sets an axis's range; sums of such values
// stay finite. Anything beyond is drawn as off the scale.
const huge = 1e300

func finite(v float64) bool { return math.Abs(v) <= huge }

func (a axis) share(v float64) float64 {
	lo, hi := a.min, a.max
	if a.log {
		v, lo, hi = math.Log(max(v, 0)), math.Log(lo), math.Log(hi)
	}
	// Rasterizers overflow on points that lie very far outside.
	return max(-100, min(100, (v-lo)/(hi-lo)))
}

// has reports whether v lies on the axis.
func (a axis) has(v float64) bool { return math.Abs(a.share(v)-0.5) <= 0.5+1e-9 }

// beyond is how far v is off the axis.
func (a axis) beyond(v float64) float64 { return max(0, v-a.max, a.min-v) }

// extent is the least and greatest finite value, or 0 and 1 without any.
func extent(values []float64) (lo, hi float64) {
	values = upTo(huge, values)
	if len(values) == 0 {
		return 0, 1
	}
	return slices.Min(values), slices.Max(values)
}

// flat reports whether lo and hi are too close to put ticks between.
func flat(lo, hi float64) bool {
	return hi-lo <= max(1e-9*math.Abs(hi), 1/huge)
}

// spanAxis is linear, with just these ends.
func spanAxis(label string, lo, hi float64) axis {
	return axis{label: label, min: lo, max: hi, ticks: roundTicks(lo, hi, 0)}
}

// linearAxis covers the values, with a margin that is a share of their range.
func linearAxis(label string, margin float64, values ...float64) axis {
	lo, hi := extent(values)
	pad := (hi - lo) * margin
	if flat(lo, hi) {
		pad = math.Abs(hi) / 10
		if pad < 1/huge {
			pad = 1
		}
	}
	if lo >= 0 { // no negative ticks for what cannot be negative
		return spanAxis(label, max(lo-pad, -margin*(hi+pad)), hi+pad)
	}
	return spanAxis(label, lo-pad, hi+pad)
}

// fromZero is a linear axis that starts at 0, with the margin at its end only.
func fromZero(label string, margin float64, values ...float64) axis {
	_, hi := extent(values)
	if hi < 1/huge {
		hi = 1
	}
	return spanAxis(label, 0, hi*(1+margin))
}

// whole keeps a linear axis's ticks to whole numbers.
func (a axis) whole() axis {
	a.ticks = roundTicks(a.min, a.max, 1)
	return a
}

// roundTicks puts up to eight ticks at multiples of 1, 2 or 5 times a power of ten.
//
// gonum's DefaultTicks rounds its labels too far where a range is narrow, as that of good
// policies is: from 17.96 to 18.15 all three read 18. Of 10,000 random ranges that are 1% to
// 1000% of their low end wide, 6% got a label that is off by over a twentieth of the axis.
// Its positions alone would not do either: it aims at three, which cannot be changed.
func roundTicks(lo, hi, leastStep float64) []plot.Tick {
	rough := max((hi-lo)/7.5, leastStep)
	power := math.Pow10(int(math.Floor(math.Log10(rough))))
	step := power
	for _, m := range []float64{2, 5, 10} {
		if step < rough {
			step = m * power
		}
	}
	size := max(math.Abs(lo), math.Abs(hi))
	unit, suffix := 1.0, ""
	switch {
	case size >= 1e6 && step >= 1e5:
		unit, suffix = 1e6, "M"
	case size >= 1e4 && step >= 1e3:
		unit, suffix = 1e3, "k"
	}
	decimals := max(0, -int(math.Floor(math.Log10(step/unit)+1e-9)))
	var ticks []plot.Tick
	for i := math.Ceil(lo/step - 1e-9); i <= hi/step+1e-9; i++ {
		v := i * step
		label := strconv.FormatFloat(v/unit, 'f', decimals, 64) + suffix
		if i == 0 {
			v, label = 0, "0" // not −0
		} else if size >= 1e10 || size < 1e-4 {
			label = strconv.FormatFloat(v, 'g', 11, 64)
		}
		ticks = append(ticks, plot.Tick{Value: v, Label: withMinus(label)})
	}
	return ticks
}

// logAxis covers values that are all positive. gonum's LogTicks labels only powers of ten,
// which leaves 61% of the axes that span a factor of 2 to 200 with fewer than two labels.
func logAxis(label string, margin float64, values ...float64) axis {
	lo, hi := extent(values)
	decades := math.Log10(hi) - math.Log10(lo)
	pad := min(10, math.Pow(10, decades*margin))
	a := axis{label: label, min: lo / pad, max: hi * pad, log: true}
	multiples := []float64{1}
	if decades < 3 {
		multiples = []float64{1, 2, 5}
	}
	every := int(decades/8) + 1
	for e := int(math.Floor(math.Log10(a.min))); math.Pow10(e) <= a.max; e++ {
		for _, m := range multiples {
			if v := m * math.Pow10(e); e%every == 0 && v >= a.min && v <= a.max {
				a.ticks = append(a.ticks, plot.Tick{Value: v, Label: number(v)})
			}
		}
	}
	if len(a.ticks) < 3 {
		a.ticks = roundTicks(a.min, a.max, 0)
	}
	return a
}

// wideAxis is logarithmic if the values are positive and span more than the ratio.
func wideAxis(label string, margin, ratio float64, values ...float64) axis {
	if lo, hi := extent(values); lo > 1/huge && hi > ratio*lo {
		return logAxis(label, margin, values...)
	}
	return linearAxis(label, margin, values...)
}

// nameAxis has the ith name at the value i.
func nameAxis(label string, names []string) axis {
	a := axis{label: label, min: -0.5, max: float64(max(1, len(names))) - 0.5, names: true}
	for i, name := range names {
		a.ticks = append(a.ticks, plot.Tick{Value: float64(i), Label: name})
	}
	return a
}

// downwards turns an axis so that its first value is at the top.
func (a axis) downwards() axis {
	a.min, a.max = a.max, a.min
	return a
}
