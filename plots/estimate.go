package plots

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

// An Estimate is a value and its confidence interval. There is no interval
// unless Low is less than High.
type Estimate struct {
	Value, Low, High float64
	Unstable         bool // the queue grows without end, so the value depends on the episode's length
	// With several Seeds, the value is the mean of so many trainings, and Low and High are over
	// them. They leave out the luck of the users, so they are drawn as a broad, pale bar. The thin
	// bar, which a policy that was not trained has too, is then the interval over the episodes.
	Seeds                     int
	EpisodesLow, EpisodesHigh float64
}

// An interval has two NaNs where there is none.
type interval struct{ low, high float64 }

var noInterval = interval{math.NaN(), math.NaN()}

func between(low, high float64) interval {
	if low < high {
		return interval{low, high}
	}
	return noInterval
}

func (i interval) exists() bool { return i.low < i.high }

func (e Estimate) bars() (thin, broad interval) {
	if e.Seeds < 2 {
		return between(e.Low, e.High), noInterval
	}
	return between(e.EpisodesLow, e.EpisodesHigh), between(e.Low, e.High)
}

// shown is what of e should be on a scale that stops at the ceiling.
func (e Estimate) shown(ceiling float64) []float64 {
	if !finite(e.Value) || e.Value > ceiling {
		return nil
	}
	// A wide interval from few episodes must not stretch the scale either.
	least, most := e.Value-math.Abs(e.Value)/2, e.Value+math.Abs(e.Value)/2
	thin, broad := e.bars()
	return []float64{e.Value, max(thin.low, least), min(thin.high, most), max(broad.low, least), min(broad.high, most)}
}

// cells are the CSV's value, low, high and unstable.
func (e Estimate) cells() []any {
	i := between(e.Low, e.High)
	return []any{e.Value, i.low, i.high, e.Unstable}
}

var seedColumns = []any{"seeds", "episodes_low", "episodes_high"}

func (e Estimate) seedCells() []any {
	if e.Seeds < 2 {
		return []any{"", "", ""}
	}
	thin, _ := e.bars()
	return []any{e.Seeds, thin.low, thin.high}
}

// explain adds to the legend what the hollow markers and the bars of the estimates mean.
func (f *Figure) explain(estimates []Estimate) {
	if slices.ContainsFunc(estimates, func(e Estimate) bool { return e.Unstable }) {
		f.addEntry(entry{name: "hollow: unstable", style: style{colour: grey}, marker: true, hollow: true})
	}
	var counts []int
	for _, e := range estimates {
		thin, broad := e.bars()
		if thin.exists() && f.options.Intervals != "" {
			f.addEntry(entry{name: f.options.Intervals, bar: thinBar})
		}
		if broad.exists() {
			counts = append(counts, e.Seeds)
		}
	}
	if counts == nil {
		return
	}
	seeds := fmt.Sprint(slices.Min(counts))
	if slices.Max(counts) > slices.Min(counts) {
		seeds += fmt.Sprint(" to ", slices.Max(counts))
	}
	f.addEntry(entry{name: "95% interval over " + seeds + " seeds", bar: broadBar})
}

// A barStyle is how an interval looks.
type barStyle struct {
	width, caps vg.Length
	opacity     uint8
}

var thinBar, broadBar = barStyle{0.8, 5, 255}, barStyle{8, 0, 85}

// estimate draws the bars of e, where at gives the place of a value.
func (a *area) estimate(c color.NRGBA, e Estimate, at func(float64) vg.Point) {
	thin, broad := e.bars()
	if broad.exists() {
		a.errorBar(broadBar, c, at(broad.low), at(broad.high))
	}
	if thin.exists() {
		a.errorBar(thinBar, c, at(thin.low), at(thin.high))
	}
}

// errorBar draws a level or an upright bar. An end beyond the axes has no cap.
func (a *area) errorBar(b barStyle, c color.NRGBA, from, to vg.Point) {
	c.A = b.opacity
	line, half := stroke(c, b.width), vg.Point{X: b.caps / 2}
	if from.Y == to.Y && from.X != to.X {
		half = vg.Point{Y: b.caps / 2}
	}
	a.StrokeLines(line, []vg.Point{a.within(from), a.within(to)})
	for _, end := range []vg.Point{from, to} {
		if b.caps > 0 && a.Contains(end) {
			a.StrokeLines(line, []vg.Point{end.Sub(half), end.Add(half)})
			a.inked = append(a.inked, end)
		}
	}
}
