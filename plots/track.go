package plots

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

// A Point is a result of a policy, or of a bound under the name "bound" or "hindsight bound".
type Point struct {
	Policy string
	X      float64
	Estimate
	Panel  string  // in [Lines], the title of its panel; all panels share their scales
	Load   float64 // in [Lines], the share of capacity, for a note above the axes; 0 or NaN gives none
	Weight float64 // in [Energy], the weight of energy

	label string
}

// A track is one policy's points.
type track struct {
	points []Point
	style  style
	joined bool
}

// marked is false for the bound, which is a line alone wherever it can be.
func (t track) marked() bool { return !isBound(t.points[0].Policy) || !t.joined || len(t.points) == 1 }

// tracks sorts the points that have values by policy, and adds the policies to the legend.
func (f *Figure) tracks(points []Point, joined bool) (tracks []track) {
	points = slices.DeleteFunc(slices.Clone(points), func(p Point) bool { return !finite(p.X) || math.IsNaN(p.Value) })
	for _, own := range groupBy(points, func(p Point) string { return p.Policy }) {
		slices.SortStableFunc(own, func(p, q Point) int {
			return cmp.Or(cmp.Compare(p.Weight, q.Weight), cmp.Compare(p.X, q.X), cmp.Compare(p.Value, q.Value))
		})
		t := track{own, f.looks.of(own[0].Policy), joined}
		f.addEntry(entry{name: f.label(own[0].Policy), style: t.style, line: joined, marker: t.marked()})
		tracks = append(tracks, t)
	}
	return tracks
}

func xsOf(points []Point) []float64 { return each(points, func(p Point) float64 { return p.X }) }

func estimatesOf(points []Point) []Estimate {
	return each(points, func(p Point) Estimate { return p.Estimate })
}

// ysOf is what of the points should be on a scale that stops at the ceiling.
func ysOf(points []Point, ceiling float64) []float64 {
	return slices.Concat(each(points, func(p Point) []float64 { return p.shown(ceiling) })...)
}

// tracks draws the first track on top.
func (a *area) tracks(tracks []track) {
	above := 0
	for _, t := range slices.Backward(tracks) {
		if t.joined {
			a.join(t.style, t.points)
		}
		for _, p := range t.points {
			if p.Value > a.y.max {
				above++
			}
		}
	}
	type outlier struct {
		Point
		style style
	}
	var outliers []outlier
	for _, t := range slices.Backward(tracks) {
		crowded := above > 8 && len(t.points) > 4
		for i, p := range t.points {
			// Where the top edge is crowded, a stretch above the scale is marked only where it is lowest.
			lower := func(q Point) bool { return q.Value > a.y.max && q.Value < p.Value }
			if !a.x.has(p.X) || crowded && slices.ContainsFunc(t.points[max(0, i-1):min(i+2, len(t.points))], lower) {
				continue
			}
			if a.y.has(p.Value) {
				a.point(t, p)
			} else {
				outliers = append(outliers, outlier{p, t.style})
			}
		}
	}
	// Arrowheads at one place stack inwards, so the farthest comes first.
	slices.SortStableFunc(outliers, func(p, q outlier) int { return cmp.Compare(a.y.beyond(q.Value), a.y.beyond(p.Value)) })
	for _, o := range outliers {
		text := number(o.Value)
		if o.label != "" {
			text = o.label + " (at " + text + ")"
		}
		a.offScale(o.style, o.X, o.Value, o.Unstable, text)
	}
}

func (a *area) join(s style, points []Point) {
	a.line(s.line(1.2), xsOf(points), each(points, func(p Point) float64 { return p.Value }))
}

func (a *area) point(t track, p Point) {
	at := func(y float64) vg.Point { return a.at(p.X, y) }
	a.estimate(t.style.colour, p.Estimate, at)
	if t.marked() {
		a.mark(t.style, at(p.Value), p.Unstable)
	}
	if p.label != "" {
		a.labels = append(a.labels, label{text: p.label, colour: t.style.colour, at: at(p.Value)})
	}
}
