package plots

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A label is a few words beside a point.
type label struct {
	text   string
	colour color.NRGBA
	at     vg.Point
	arrow  bool      // the point is an arrowhead
	clear  vg.Length // extra distance from the point
}

// placeLabels puts each label on the side of its point where it covers the
// least ink. A label that would leave the axes or lie on an earlier one on
// every side is left out.
func (a *area) placeLabels() {
	var placed []vg.Rectangle
	for _, l := range a.labels {
		s := a.fit(l.text, noteSize, nameRoom)
		half := vg.Point{X: width(s, noteSize)/2 + 0.5, Y: noteSize/2 + 0.3}
		var best vg.Rectangle
		least := math.MaxInt
		for _, side := range []vg.Point{{X: 1}, {X: -1}, {X: 1, Y: 1}, {Y: 1}, {Y: -1}, {X: -1, Y: -1}, {X: 1, Y: -1}, {X: -1, Y: 1}} {
			gap := vg.Length(5)
			if side.X != 0 && side.Y != 0 {
				gap = 3.5
			}
			gap += l.clear
			centre := l.at.Add(vg.Point{X: side.X * (half.X + gap), Y: side.Y * (half.Y + gap)})
			r := vg.Rectangle{Min: centre.Sub(half), Max: centre.Add(half)}
			if cost := a.covered(r, placed); cost < least {
				best, least = r, cost
			}
		}
		if least == math.MaxInt || s == "" {
			continue
		}
		placed = append(placed, best)
		if least > 0 {
			a.box(color.NRGBA{255, 255, 255, 215}, best.Min.X, best.Min.Y, best.Max.X, best.Max.Y)
		}
		a.write(s, noteSize, darker(l.colour), best.Min.Add(half), draw.XCenter)
	}
}

// covered counts the ink under r; it is math.MaxInt where no label may go.
func (a *area) covered(r vg.Rectangle, placed []vg.Rectangle) int {
	if !a.Contains(r.Min) || !a.Contains(r.Max) {
		return math.MaxInt
	}
	for _, other := range placed {
		if r.Min.X < other.Max.X && other.Min.X < r.Max.X && r.Min.Y < other.Max.Y && other.Min.Y < r.Max.Y {
			return math.MaxInt
		}
	}
	n := 0
	for _, p := range a.inked {
		if p.X >= r.Min.X && p.X <= r.Max.X && p.Y >= r.Min.Y && p.Y <= r.Max.Y {
			n++
		}
	}
	return n
}

// darker makes a line's colour fit for small text on white.
func darker(c color.NRGBA) color.NRGBA {
	return color.NRGBA{c.R - c.R/5, c.G - c.G/5, c.B - c.B/5, 255}
}
