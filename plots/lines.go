package plots

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// A Point is a result at one value of the swept quantity.
type Point struct {
	X float64
	Estimate
	Unstable bool // the queue grows without end, so the value depends on the episode's length
	Seeds    Seeds
	Load     float64 // the share of capacity there, for a note above the axes; 0 or NaN gives none
}

// A Series is the points of one policy, or of a bound under the name "bound" or
// "hindsight bound".
type Series struct {
	Policy string
	Points []Point
	Panel  string // the title of the panel that it is drawn in; all panels share their scales
}

// Sweep is the data of [Lines].
type Sweep struct {
	Series []Series
	XLabel string // with its unit, such as "load (share of capacity)"
	// Categories name the values of a setting that is not a number. Each X is
	// then an index into them, and points are not joined.
	Categories []string
	Quantity   string // "" says "mean response"
	TimeUnit   string // or whatever unit the quantity has
	// AllOnScale widens the scale until it has a point of every series that is stable anywhere.
	AllOnScale bool
	Options    Options
}

// Lines draws response against load or any other quantity: a line with
// intervals for each policy, with hollow markers where it is unstable. Positive
// X values that span more than a factor of 25 get a logarithmic axis.
func Lines(s Sweep) (*Figure, error) {
	quantity := cmp.Or(s.Quantity, "mean response")
	f := &Figure{about: quantity + " against " + s.XLabel, width: plainWidth, height: 250, across: []int{1}, options: s.Options}
	results, err := s.record(f)
	if err != nil {
		return nil, err
	}
	looks, ceiling := s.Options.styles(), 0.0
	var panels [][]track
	var titles []string
	for _, series := range s.Series {
		if !slices.Contains(titles, series.Panel) {
			titles = append(titles, series.Panel)
			own := slices.DeleteFunc(slices.Clone(s.Series), func(other Series) bool { return other.Panel != series.Panel })
			panels = append(panels, s.tracks(own, looks))
			if c := sweepCeiling(own, s.Options.Reach); c < huge {
				ceiling = max(ceiling, c)
			}
		}
	}
	if len(panels) == 0 {
		panels, titles = [][]track{nil}, []string{""}
	} else if len(panels) > 1 {
		f.width, f.height, f.across = pageWidth, 200, []int{2}
	}
	ceiling = cmp.Or(ceiling, huge)
	if s.AllOnScale {
		ceiling = reachAll(s.Series, ceiling)
	}
	all := slices.Concat(panels...)
	for i, tracks := range panels {
		p := f.trackPanel(tracks, timed(quantity, s.TimeUnit), ceiling, "unstable", trackYs(all, ceiling)...)
		p.title, p.x, p.y = titles[i], f.choose(s.Options.X, s.axis(trackXs(all)), trackXs(all)), f.choose(s.Options.Y, p.y, trackYs(all, huge))
		if width(typesetter{}.spell(p.title), titleSize) > columnWidth-noteIndent {
			p.title, p.notes = "", strings.Fields(p.title) // cut short, two titles might read the same
		}
		p.notes = append(p.notes, s.loadNote(titles[i])...)
		f.panels = append(f.panels, p)
	}
	f.explainBars(results)
	s.recordLoads(f)
	if len(panels) == 1 {
		f.narrow = f.Narrow()
		f.narrow.height = 190
	}
	return f.finish()
}

// record checks the points and writes the CSV.
func (s Sweep) record(f *Figure) (results []result, _ error) {
	f.record("policy", cmp.Or(s.XLabel, "x"), "value", "low", "high", "unstable", "panel")
	for _, series := range s.Series {
		for _, p := range series.Points {
			var x any = p.X
			if len(s.Categories) > 0 {
				if p.X != math.Trunc(p.X) || p.X < 0 || p.X >= float64(len(s.Categories)) {
					return nil, fmt.Errorf("policy %q has a point at %v, which is no index into the %d categories", series.Policy, p.X, len(s.Categories))
				}
				x = s.Categories[int(p.X)]
			}
			low, high := p.ends()
			f.record(series.Policy, x, p.Value, low, high, p.Unstable, series.Panel)
			results = append(results, result{p.Estimate, p.Seeds})
		}
	}
	return results, nil
}

// loadNote gives the words that tell a panel's loads.
func (s Sweep) loadNote(panel string) []string {
	loads := map[float64]string{}
	for _, series := range s.Series {
		for _, p := range series.Points {
			if series.Panel == panel && p.Load > 0 {
				loads[p.X] = number(p.Load)
			}
		}
	}
	var texts []string
	for _, x := range slices.Sorted(maps.Keys(loads)) {
		texts = append(texts, loads[x])
	}
	switch len(slices.Compact(slices.Clone(texts))) {
	case 0:
		return nil
	case 1:
		return []string{"load " + texts[0]}
	}
	return strings.Fields("load from left to right: " + strings.Join(texts, ", "))
}

// recordLoads ends the CSV with a column of loads, if any point has one.
func (s Sweep) recordLoads(f *Figure) {
	var loads []float64
	for _, series := range s.Series {
		for _, p := range series.Points {
			loads = append(loads, cmp.Or(p.Load, math.NaN()))
		}
	}
	if !slices.ContainsFunc(loads, finite) {
		return
	}
	f.rows[0] = append(f.rows[0], "load")
	for i, load := range loads {
		f.rows[i+1] = append(f.rows[i+1], csvRow(load)...)
	}
}

// tracks are the series of one panel.
func (s Sweep) tracks(own []Series, looks styles) (tracks []track) {
	for i, series := range own {
		t := track{name: series.Policy, style: looks.of(series.Policy), joined: len(s.Categories) == 0, swept: true}
		for _, p := range series.Points {
			if len(s.Categories) > 0 {
				p.X += 0.6 * ((float64(i)+0.5)/float64(len(own)) - 0.5) // side by side
			}
			t.add(spot{x: p.X, y: result{p.Estimate, p.Seeds}, hollow: p.Unstable})
		}
		t.sort()
		tracks = append(tracks, t)
	}
	return tracks
}

func (s Sweep) axis(xs []float64) axis {
	if len(s.Categories) > 0 {
		return nameAxis(s.XLabel, s.Categories)
	}
	x := wideAxis(s.XLabel, 0.05, 25, xs...)
	if x.scale == nil && !slices.ContainsFunc(xs, func(x float64) bool { return x != math.Trunc(x) }) {
		return x.whole()
	}
	return x
}

// sweepCeiling follows the best stable policy across the sweep, and leaves room
// for those up to reach times worse than it is at its worst. Without a reach that is
// 1.6 times, and where even the best is overloaded does not count.
func sweepCeiling(all []Series, reach float64) float64 {
	best := map[float64]float64{}
	for _, s := range all {
		for _, p := range s.Points {
			if !isBound(s.Policy) && !p.Unstable && p.Value > 0 && finite(p.Value) {
				best[p.X] = min(p.Value, cmp.Or(best[p.X], huge))
			}
		}
	}
	if len(best) == 0 {
		return huge
	}
	values := slices.Collect(maps.Values(best))
	if reach > 0 {
		return reach * slices.Max(values)
	}
	return 1.6 * slices.Max(upTo(4*median(values), values))
}

// reachAll raises the ceiling over the lower stable points of each series that lies above it.
func reachAll(all []Series, ceiling float64) float64 {
	for _, s := range all {
		least := math.Inf(1)
		for _, p := range s.Points {
			if !p.Unstable && finite(p.Value) {
				least = min(least, p.Value)
			}
		}
		if finite(least) && least > ceiling {
			ceiling = 1.6 * least
		}
	}
	return ceiling
}
