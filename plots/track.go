package plots

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

// A track is one policy's markers, with their intervals and labels.
type track struct {
	name   string
	style  style
	spots  []spot
	joined bool
	swept  bool // its x was chosen and not measured, so a marker may stand a little beside it
}

type spot struct {
	x      float64
	y      result
	hollow bool
	label  string
	aside  vg.Length // how far to the right of x the marker and its bars are drawn
}

func (t *track) add(s spot) {
	if finite(s.x) && !math.IsNaN(s.y.Value) {
		t.spots = append(t.spots, s)
	}
}

func (t *track) sort() {
	slices.SortStableFunc(t.spots, func(a, b spot) int { return cmp.Compare(a.x, b.x) })
}

// marked is false for the bound, which is a line alone wherever it can be.
func (t track) marked() bool { return !isBound(t.name) || !t.joined || len(t.spots) == 1 }

func trackXs(tracks []track) []float64 {
	var xs []float64
	for _, t := range tracks {
		for _, s := range t.spots {
			xs = append(xs, s.x)
		}
	}
	return xs
}

func trackYs(tracks []track, ceiling float64) (ys []float64) {
	for _, t := range tracks {
		for _, s := range t.spots {
			ys = append(ys, s.y.shown(ceiling)...)
		}
	}
	return ys
}

// trackPanel makes a panel, all but its x axis, and adds the tracks to the
// legend. The y axis covers the values up to the ceiling, and those in also.
func (f *Figure) trackPanel(tracks []track, yLabel string, ceiling float64, hollowMeans string, also ...float64) panel {
	shown, anyHollow := append(trackYs(tracks, ceiling), also...), false
	for _, t := range tracks {
		if len(t.spots) > 0 {
			f.addEntry(entry{name: f.label(t.name), style: t.style, line: t.joined, marker: t.marked()})
		}
		for _, s := range t.spots {
			anyHollow = anyHollow || s.hollow
		}
	}
	if anyHollow {
		f.addEntry(hollowEntry(hollowMeans))
	}
	return panel{y: linearAxis(yLabel, 0.1, shown...), empty: len(trackXs(tracks)) == 0, draw: func(a *area) {
		tracks := spreadOut(a, tracks)
		for _, t := range slices.Backward(tracks) { // the first on top
			t.drawLine(a)
		}
		above := 0
		for _, t := range tracks {
			for i := range t.spots {
				if t.above(a, i) {
					above++
				}
			}
		}
		var outliers []outlier
		for _, t := range slices.Backward(tracks) {
			outliers = append(outliers, t.drawSpots(a, above > 8 && len(t.spots) > 4)...)
		}
		// Arrowheads at one place stack inwards, so the farthest comes first.
		slices.SortStableFunc(outliers, func(p, q outlier) int { return cmp.Compare(q.beyond, p.beyond) })
		for _, o := range outliers {
			a.offScale(o.style, o.x, o.y.Value, o.hollow, o.label)
		}
	}}
}

// spreadOut puts markers that would hide each other side by side.
func spreadOut(a *area, tracks []track) []track {
	const widest = 30
	tracks = slices.Clone(tracks)
	var heaps [][]*spot
	for i, t := range tracks {
		if !t.swept || !t.marked() {
			continue
		}
		tracks[i].spots = slices.Clone(t.spots)
		for k := range t.spots {
			s := &tracks[i].spots[k]
			h := slices.IndexFunc(heaps, func(heap []*spot) bool {
				return heap[0].x == s.x && math.Abs(float64(a.py(heap[0].y.Value)-a.py(s.y.Value))) < markerRadius
			})
			if h < 0 {
				h, heaps = len(heaps), append(heaps, nil)
			}
			heaps[h] = append(heaps[h], s)
		}
	}
	for _, heap := range heaps {
		n, x := vg.Length(len(heap)), a.px(heap[0].x)
		step := min(2.5*markerRadius, widest/n)
		first := max(-(n-1)/2*step, min(0, a.Min.X+markerRadius-x)) // all stay between the axis's ends
		first = min(first, max(0, a.Max.X-markerRadius-x)-(n-1)*step)
		for i, s := range heap {
			s.aside = first + vg.Length(i)*step
		}
	}
	return tracks
}

func (t track) drawLine(a *area) {
	var xs, ys []float64
	for _, s := range t.spots {
		xs, ys = append(xs, s.x), append(ys, s.y.Value)
	}
	if t.joined {
		a.line(t.style.line(1.2), xs, ys)
	}
}

// above reports whether there is an ith spot above the scale.
func (t track) above(a *area, i int) bool {
	return i >= 0 && i < len(t.spots) && t.spots[i].y.Value > a.y.max
}

// An outlier is a spot that is off the scale, so far beyond it.
type outlier struct {
	spot
	style  style
	beyond float64
}

// drawSpots draws the markers, and returns the spots that need an arrowhead. If the
// top edge is crowded, a stretch of spots above the scale has one only where it is lowest.
func (t track) drawSpots(a *area, crowded bool) (outliers []outlier) {
	for i, s := range t.spots {
		if !a.x.has(s.x) {
			continue
		}
		text := number(s.y.Value)
		if s.label != "" {
			text = s.label + " (at " + text + ")"
		}
		lower := func(j int) bool { return t.above(a, j) && t.spots[j].y.Value < s.y.Value }
		if crowded && (lower(i-1) || lower(i+1)) {
			continue
		}
		if p := a.at(s.x, s.y.Value); !a.onScale(p) {
			s.label = text
			outliers = append(outliers, outlier{s, t.style, max(s.y.Value-a.y.max, a.y.min-s.y.Value)})
			continue
		}
		a.Push()
		a.Translate(vg.Point{X: s.aside})
		a.intervals(t.style.colour, s.y, s.x, true)
		if t.marked() {
			a.mark(t.style, a.at(s.x, s.y.Value), s.hollow)
		}
		a.Pop()
		if s.label != "" {
			a.labels = append(a.labels, label{text: s.label, colour: t.style.colour, at: a.at(s.x, s.y.Value)})
		}
	}
	return outliers
}

// trackOf finds the policy's track, or starts it.
func trackOf(tracks *[]track, looks styles, policy string) *track {
	i := slices.IndexFunc(*tracks, func(t track) bool { return t.name == policy })
	if i < 0 {
		i, *tracks = len(*tracks), append(*tracks, track{name: policy, style: looks.of(policy)})
	}
	return &(*tracks)[i]
}
