package plots

import (
	"fmt"
	"math"
	"slices"
)

// A Sample is the response times of one policy's users, in any order.
type Sample struct {
	Policy string
	Times  []float64
}

// Responses is the data of [Distribution].
type Responses struct {
	Samples  []Sample
	TimeUnit string
	Options  Options // Y does not count
}

// The percentiles that are drawn, in millionths so that ranks are exact.
const million = 1_000_000

var percentiles = func() []int {
	var all []int
	for p := 0; p < 900_000; p += 5000 {
		all = append(all, p)
	}
	// Then 45 steps for each further nine: 90% to 99%, to 99.9%, to 99.99%.
	for tail := 100_000; tail > 100; tail /= 10 {
		for rest := tail; rest > tail/10; rest -= tail / 50 {
			all = append(all, million-rest)
		}
	}
	return append(all, million-100, million)
}()

// quantiles is a sample's nearest-rank percentiles.
type quantiles struct {
	name          string
	style         style
	times         []float64
	below, beyond []float64 // shares of users, in per cent
}

func newQuantiles(times []float64) quantiles {
	sorted := slices.DeleteFunc(slices.Clone(times), math.IsNaN)
	slices.Sort(sorted)
	var q quantiles
	if len(sorted) == 0 {
		return q
	}
	for _, p := range percentiles {
		rank := max(1, (int64(p)*int64(len(sorted))+million-1)/million)
		q.times = append(q.times, sorted[rank-1])
		q.below, q.beyond = append(q.below, float64(p)/1e4), append(q.beyond, float64(million-p)/1e4)
	}
	return q
}

func (q quantiles) at(percent float64) float64 { return q.times[slices.Index(q.below, percent)] }

// Distribution draws the share of users served within each response time, and
// beside it the slow tail on a logarithmic scale. The figure keeps, and the CSV
// holds, about 300 nearest-rank percentiles of each sample.
func Distribution(r Responses) (*Figure, error) {
	f := newFigure("Distribution of response times", r.Options, pageWidth, 220, 2)
	f.record("policy", "percentile", "response")
	var all []quantiles
	most := 0
	for _, s := range r.Samples {
		q := newQuantiles(s.Times)
		if len(q.times) == 0 {
			continue
		}
		q.name, q.style = f.label(s.Policy), f.looks.of(s.Policy)
		for i, t := range q.times {
			f.record(s.Policy, q.below[i], t)
		}
		all, most = append(all, q), max(most, len(s.Times))
		f.legend = append(f.legend, entry{name: q.name, style: q.style, line: true})
	}

	// The tail stops at a power of ten that still has ten users beyond it.
	nines := max(1, min(4, int(math.Log10(float64(max(1, most)))+1e-9)-1))
	last := []float64{90, 99, 99.9, 99.99}[nines-1]
	tailAxis := logAxis("share of users slower (%)", 0, math.Pow10(2-nines), 100)

	medians := each(all, func(q quantiles) float64 { return q.at(50) })
	ceiling := contenders(3, medians)
	view := func(title string, percent float64, y axis, shares func(quantiles) []float64) panel {
		var ends, shown []float64
		for _, q := range all {
			if q.at(50) <= ceiling {
				ends, shown = append(ends, q.at(percent)), append(shown, q.at(0.5), q.at(50))
			}
		}
		shown = append(shown, upTo(contenders(4, ends), ends)...)
		label := timed("response time", r.TimeUnit)
		p := panel{title: title, x: fromZero(label, 0.05, shown...), y: y, empty: len(all) == 0}
		// Libraries of graphs of very different sizes need a logarithmic scale.
		if len(all) > 0 && p.x.max > 20*slices.Min(medians) {
			p.x = wideAxis(label, 0.03, 20, shown...)
		}
		p.x = f.choose(r.Options.X, p.x, append(shown, ends...))
		for _, q := range all {
			if q.at(percent) > p.x.max {
				p.notes = append(p.notes, "→ "+q.name+" p"+fmt.Sprint(percent)+" = "+number(q.at(percent))+" ")
			}
		}
		p.draw = func(a *area) {
			for _, q := range slices.Backward(all) { // the first on top
				a.line(q.style.line(1.2), q.times, shares(q))
			}
		}
		return p
	}
	f.panels = []panel{
		view("All users", 99, fromZero("users done by then (%)", 0.01, 100), func(q quantiles) []float64 { return q.below }),
		view("The slowest", last, tailAxis, func(q quantiles) []float64 { return q.beyond }),
	}
	return f.finish()
}
