package plots

import (
	"cmp"
	"fmt"
	"math"
)

// A Pool is one size of pool, tried with one policy. Its X is its cost.
type Pool struct {
	Point
	Cores, Bandwidth int
	Chosen           bool
}

// Search is the data of [Sizing].
type Search struct {
	Pools              []Pool
	Target             float64 // 0 or NaN if there is none
	Quantity, CostUnit string
}

// Sizing draws response against cost for the pools that were tried, with the
// target as a line and a ring around each chosen pool. A line joins, for each
// policy, the pools that no cheaper one beats.
func Sizing(s Search) (*Figure, error) {
	f := newFigure(s.Quantity+" against the pool's cost", Options{}, plainWidth, 260, 1)
	f.record("policy", "cores", "bandwidth", "cost", "response", "low", "high", "unstable", "chosen", "target")
	target := cmp.Or(s.Target, math.NaN())
	var points []Point
	var chosen []Pool
	shown := []float64{target}
	for _, p := range s.Pools {
		f.record(p.Policy, p.Cores, p.Bandwidth, p.X, p.cells(), p.Chosen, target)
		points = append(points, p.Point)
		if p.Chosen && finite(p.X) && finite(p.Value) {
			chosen, shown = append(chosen, p), append(shown, p.Value)
		}
	}
	best := contenders(1, each(points, func(p Point) float64 { return p.Value }))
	_, reach := extent(append(shown, best))
	tracks, targetStyle := f.tracks(points, false), style{colour: ink, dash: dashed}
	f.explain(estimatesOf(points))
	if finite(target) {
		f.addEntry(entry{name: "target " + number(target), style: targetStyle, line: true})
	}
	f.panels = []panel{{
		x:     linearAxis("cost of the pool ("+s.CostUnit+")", 0.08, xsOf(points)...),
		y:     linearAxis(timed(s.Quantity, ""), 0.1, append(shown, ysOf(points, 2*reach)...)...),
		empty: tracks == nil,
		draw: func(a *area) {
			a.level(targetStyle, target)
			for _, t := range tracks {
				a.join(t.style, frontier(t.points))
			}
			for _, c := range chosen { // before the other labels, to have the first choice of place
				c.ring(a)
			}
			a.tracks(tracks)
		},
	}}
	return f.finish()
}

func (p Pool) ring(a *area) {
	at := a.at(p.X, p.Value)
	a.outline(stroke(ink, 1), circle.outline(at, 6.5))
	text := fmt.Sprintf("chosen: %d cores", p.Cores)
	if p.Bandwidth > 0 {
		text += fmt.Sprintf(", %d units", p.Bandwidth)
	}
	a.labels = append(a.labels, label{text: text, colour: ink, at: at, clear: 4})
}

// frontier is the stable points that are better than every cheaper one. They come by cost.
func frontier(points []Point) (kept []Point) {
	best := math.Inf(1)
	for _, p := range points {
		if !p.Unstable && p.Value < best {
			kept, best = append(kept, p), p.Value
		}
	}
	return kept
}
