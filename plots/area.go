package plots

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// An area is the inside of a panel's axes while it is being drawn.
type area struct {
	draw.Canvas
	typesetter
	x, y   axis
	labels []label
	inked  []vg.Point // along lines and at markers, for labels to avoid
}

func (a *area) px(x float64) vg.Length { return a.X(a.x.share(x)) }
func (a *area) py(y float64) vg.Length { return a.Y(a.y.share(y)) }

func (a *area) at(x, y float64) vg.Point { return vg.Point{X: a.px(x), Y: a.py(y)} }

// within moves p to the nearest point inside the axes.
func (a *area) within(p vg.Point) vg.Point {
	return vg.Point{X: max(a.Min.X, min(a.Max.X, p.X)), Y: max(a.Min.Y, min(a.Max.Y, p.Y))}
}

// write draws spelled text with the middle of its digits at p's height.
func (a *area) write(s string, size vg.Length, c color.NRGBA, p vg.Point, align text.XAlignment) {
	a.SetColor(c)
	a.FillString(*faceOf(size), p.Add(vg.Point{X: vg.Length(align) * width(s, size), Y: -0.35 * size}), s)
}

func (a *area) box(c color.NRGBA, x0, y0, x1, y1 vg.Length) {
	a.FillPolygon(c, []vg.Point{{X: x0, Y: y0}, {X: x1, Y: y0}, {X: x1, Y: y1}, {X: x0, Y: y1}})
}

func (a *area) outline(s draw.LineStyle, corners []vg.Point) {
	a.StrokeLines(s, append(slices.Clone(corners), corners[0], corners[1]))
}

const markerRadius = 2.6

func (a *area) mark(s style, p vg.Point, hollow bool) {
	a.shape(s.colour, s.marker.outline(p, markerRadius), hollow)
}

func (a *area) shape(c color.NRGBA, corners []vg.Point, hollow bool) {
	a.inked = append(a.inked, corners...)
	if hollow {
		a.FillPolygon(white, corners)
		a.outline(stroke(c, 0.9), corners)
		return
	}
	a.FillPolygon(c, corners)
}

// arrowhead has its tip at p, and points along the unit vector (dx, dy).
func (a *area) arrowhead(c color.NRGBA, p vg.Point, dx, dy vg.Length, hollow bool) {
	back := func(along, across vg.Length) vg.Point {
		return vg.Point{X: p.X - along*dx + across*dy, Y: p.Y - along*dy + across*dx}
	}
	a.shape(c, []vg.Point{p, back(8, 3), back(5.5, 0), back(8, -3)}, hollow)
}

// offScale marks a point above or below the axes at their edge, with the text.
func (a *area) offScale(s style, x, y float64, hollow bool, text string) {
	edge, up := a.within(a.at(x, y)), vg.Length(math.Copysign(1, y-a.y.max))
	// Arrowheads at one place stand behind each other, so that all show.
	for slices.ContainsFunc(a.labels, func(l label) bool { return l.arrow && distance(l.at, edge.Sub(vg.Point{Y: 4 * up})) < 5 }) {
		edge.Y -= 9 * up
		if !a.ContainsY(edge.Y) {
			return
		}
	}
	a.arrowhead(s.colour, edge, 0, up, hollow)
	a.labels = append(a.labels, label{text: text, colour: s.colour, at: edge.Sub(vg.Point{Y: 4 * up}), arrow: true})
}

func distance(p, q vg.Point) vg.Length {
	return vg.Length(math.Hypot(float64(p.X-q.X), float64(p.Y-q.Y)))
}

// line joins the points that have values, clipped to the axes.
func (a *area) line(s draw.LineStyle, xs, ys []float64) {
	var points []vg.Point
	for i, x := range xs {
		if finite(x) && !math.IsNaN(ys[i]) {
			points = append(points, a.at(x, ys[i]))
		}
	}
	// Slack keeps rounding from cutting a line that runs along an edge.
	frame := draw.Crop(a.Canvas, -0.01, 0.01, -0.01, 0.01)
	for _, part := range frame.ClipLinesXY(thin(points)) {
		a.StrokeLines(s, part)
		for i := 1; i < len(part); i++ {
			length := distance(part[i-1], part[i])
			for d := vg.Length(0); d < length; d += 3 {
				a.inked = append(a.inked, part[i-1].Add(part[i].Sub(part[i-1]).Scale(d/length)))
			}
		}
	}
}

// thin keeps the first, lowest, highest and last of the points in each half
// point of width. The line looks the same, and its size has a limit.
func thin(points []vg.Point) []vg.Point {
	var kept []vg.Point
	for len(points) > 0 {
		n, low, high := 1, 0, 0
		for ; n < len(points) && math.Abs(float64(points[n].X-points[0].X)) < 0.5; n++ {
			if points[n].Y < points[low].Y {
				low = n
			}
			if points[n].Y > points[high].Y {
				high = n
			}
		}
		for _, i := range []int{0, min(low, high), max(low, high), n - 1} {
			kept = append(kept, points[i])
		}
		points = points[n:]
	}
	return slices.Compact(kept)
}

// band fills between two lines.
func (a *area) band(c color.NRGBA, xs, lows, highs []float64) {
	var lower, upper []vg.Point
	for i, x := range xs {
		if finite(x) && !math.IsNaN(lows[i]) && !math.IsNaN(highs[i]) {
			lower, upper = append(lower, a.at(x, lows[i])), append(upper, a.at(x, highs[i]))
		}
	}
	slices.Reverse(upper)
	if len(lower) > 1 {
		a.FillPolygon(c, a.ClipPolygonXY(append(thin(lower), thin(upper)...)))
	}
}

// level draws a horizontal line, if it is on the scale.
func (a *area) level(s style, y float64) {
	a.line(s.line(1), []float64{a.x.min, a.x.max}, []float64{y, y})
}

// upright draws a vertical line, if it is on the scale.
func (a *area) upright(s style, x float64) {
	a.line(s.line(1), []float64{x, x}, []float64{a.y.min, a.y.max})
}
