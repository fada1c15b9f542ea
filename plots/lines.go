package plots

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// Sweep is the data of [Lines] and [Energy].
type Sweep struct {
	Points []Point
	XLabel string // with its unit, such as "load (share of capacity)"
	// Categories name the values of a setting that is not a number. Each X is
	// then an index into them, and points are not joined.
	Categories []string
	Quantity   string // "" says "mean response"
	TimeUnit   string // or whatever unit the quantity has
	// AllOnScale widens the scale until it has a point of every line that is stable anywhere.
	AllOnScale bool
	Options    Options
}

func (s Sweep) quantity() string { return cmp.Or(s.Quantity, "mean response") }

// Lines draws response against load or any other quantity: a line with
// intervals for each policy, with hollow markers where it is unstable. Positive
// X values that span more than a factor of 25 get a logarithmic axis.
func Lines(s Sweep) (*Figure, error) {
	f := newFigure(s.quantity()+" against "+s.XLabel, s.Options, plainWidth, 250, 1)
	f.record("policy", cmp.Or(s.XLabel, "x"), "value", "low", "high", "unstable", "panel", seedColumns, "load")
	for _, p := range slices.Concat(s.lines()...) {
		var x any = p.X
		if len(s.Categories) > 0 {
			if p.X != math.Trunc(p.X) || p.X < 0 || p.X >= float64(len(s.Categories)) {
				return nil, fmt.Errorf("policy %q has a point at %v, which is no index into the %d categories", p.Policy, p.X, len(s.Categories))
			}
			x = s.Categories[int(p.X)]
		}
		f.record(p.Policy, x, p.cells(), p.Panel, p.seedCells(), cmp.Or(p.Load, math.NaN()))
	}
	f.dropIfEmpty(seedColumns...)
	f.dropIfEmpty("load")

	panels := groupBy(s.Points, func(p Point) string { return p.Panel })
	x := f.choose(s.Options.X, s.xAxis(), xsOf(s.Points))
	y := s.yAxis(f, s.ceiling(panels))
	for _, points := range panels {
		f.panels = append(f.panels, s.panel(f, points, x, y))
	}
	f.explain(estimatesOf(s.Points))
	if len(panels) > 1 {
		f.width, f.height, f.across = pageWidth, 200, []int{2}
	} else {
		f.narrow = f.stacked(190)
	}
	return f.finish()
}

// lines has the points of each policy in each panel.
func (s Sweep) lines() [][]Point {
	return groupBy(s.Points, func(p Point) [2]string { return [2]string{p.Policy, p.Panel} })
}

func (s Sweep) panel(f *Figure, points []Point, x, y axis) panel {
	tracks := f.tracks(points, !x.names)
	if x.names { // a category's policies stand side by side
		for i, t := range tracks {
			for k := range t.points {
				t.points[k].X += 0.6 * ((float64(i)+0.5)/float64(len(tracks)) - 0.5)
			}
		}
	}
	p := panel{title: points[0].Panel, x: x, y: y, empty: tracks == nil, draw: func(a *area) { a.tracks(tracks) }}
	if width(typesetter{}.spell(p.title), titleSize) > columnWidth-noteIndent {
		p.title, p.notes = "", strings.Fields(p.title) // cut short, two titles might read the same
	}
	p.notes = append(p.notes, loadNote(points)...)
	return p
}

// loadNote gives the words that tell a panel's loads.
func loadNote(points []Point) []string {
	loads := map[float64]string{}
	for _, p := range points {
		if p.Load > 0 {
			loads[p.X] = number(p.Load)
		}
	}
	texts := each(slices.Sorted(maps.Keys(loads)), func(x float64) string { return loads[x] })
	switch len(slices.Compact(slices.Clone(texts))) {
	case 0:
		return nil
	case 1:
		return []string{"load " + texts[0]}
	}
	return strings.Fields("load from left to right: " + strings.Join(texts, ", "))
}

func (s Sweep) xAxis() axis {
	if len(s.Categories) > 0 {
		return nameAxis(s.XLabel, s.Categories)
	}
	xs := xsOf(s.Points)
	x := wideAxis(s.XLabel, 0.05, 25, xs...)
	if !x.log && allWhole(xs) {
		return x.whole()
	}
	return x
}

func (s Sweep) yAxis(f *Figure, ceiling float64) axis {
	y := linearAxis(timed(s.quantity(), s.TimeUnit), 0.1, ysOf(s.Points, ceiling)...)
	return f.choose(s.Options.Y, y, ysOf(s.Points, huge))
}

// ceiling is the highest that any panel asks for.
func (s Sweep) ceiling(panels [][]Point) float64 {
	var ceiling float64
	for _, points := range panels {
		ceiling = max(ceiling, s.aboveBest(points, func(p Point) float64 { return p.X }))
	}
	if ceiling == 0 || !s.AllOnScale {
		return cmp.Or(ceiling, huge)
	}
	for _, line := range s.lines() {
		stable := slices.DeleteFunc(line, func(p Point) bool { return p.Unstable || !finite(p.Value) })
		values := each(stable, func(p Point) float64 { return p.Value })
		if len(values) > 0 && slices.Min(values) > ceiling {
			ceiling = 1.6 * slices.Min(values)
		}
	}
	return ceiling
}

// aboveBest follows the best stable policy across the swept values, and leaves room for those
// up to Reach times worse than it is at its worst. Without a Reach that is 1.6 times, and where
// even the best is overloaded does not count. It is 0 if no policy is stable.
func (s Sweep) aboveBest(points []Point, swept func(Point) float64) float64 {
	best := map[float64]float64{}
	for _, p := range points {
		if !isBound(p.Policy) && !p.Unstable && p.Value > 0 && finite(p.Value) {
			best[swept(p)] = min(p.Value, cmp.Or(best[swept(p)], huge))
		}
	}
	values := slices.Collect(maps.Values(best))
	switch {
	case values == nil:
		return 0
	case s.Options.Reach > 0:
		return s.Options.Reach * slices.Max(values)
	}
	return 1.6 * slices.Max(upTo(4*median(values), values))
}

// Energy draws response against the device's energy, which is each point's X. A policy's
// points are joined in the order of their weights, and labelled with them.
func Energy(s Sweep) (*Figure, error) {
	f := newFigure(s.quantity()+" against energy", s.Options, plainWidth, 260, 1)
	f.record("policy", "weight", "energy", "response", "low", "high", "unstable", seedColumns)
	points := slices.Clone(s.Points)
	for i, p := range points {
		f.record(p.Policy, p.Weight, p.X, p.cells(), p.seedCells())
		points[i].label = number(p.Weight)
	}
	f.dropIfEmpty(seedColumns...)
	tracks := f.tracks(points, true)
	ceiling := s.aboveBest(points, func(p Point) float64 { return p.Weight })
	f.panels = []panel{{
		notes: []string{"Beside each point: the weight of energy"},
		x:     f.choose(s.Options.X, linearAxis(s.XLabel, 0.08, xsOf(points)...), xsOf(points)),
		y:     s.yAxis(f, cmp.Or(ceiling, huge)),
		empty: tracks == nil,
		draw:  func(a *area) { a.tracks(tracks) },
	}}
	f.explain(estimatesOf(points))
	return f.finish()
}
