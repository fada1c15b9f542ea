package plots

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot"
)

// A PriceBin is what a core and a unit of bandwidth cost, in time per time held, from From to
// Until after now, at one site in one kind of situation. The last bin's Until may be +Inf.
type PriceBin struct {
	Site, Curve string
	From, Until float64
	Core, Unit  float64
}

// Prices draws the prices of a core and of a unit against future time, with a row for each site.
// A curve's bins come in the order of time. They are drawn equally wide, since the nearest are
// the shortest.
func Prices(bins []PriceBin, timeUnit string) (*Figure, error) {
	f := newFigure("Prices against future time", Options{}, pageWidth, 150, 2)
	f.record("site", "curve", "from", "until", "core_price", "bandwidth_price")
	var edges []float64
	for _, b := range bins {
		if !finite(b.From) || !(b.Until > b.From) {
			return nil, fmt.Errorf("curve %q cannot have a bin from %v to %v", b.Curve, b.From, b.Until)
		}
		f.record(b.Site, b.Curve, b.From, b.Until, b.Core, b.Unit)
		edges = append(edges, b.From, b.Until)
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)
	x := axis{label: timed("time from now, bin by bin", timeUnit), max: float64(len(edges) - 1)}
	for i, edge := range edges {
		x.ticks = append(x.ticks, plot.Tick{Value: float64(i), Label: number(edge)})
	}
	sites := groupBy(bins, func(b PriceBin) string { return b.Site })
	for _, own := range sites {
		at, curves := atSite(own[0].Site, len(sites)), groupBy(own, func(b PriceBin) string { return b.Curve })
		f.panels = append(f.panels,
			f.pricePanel("Price of a core"+at, x, edges, curves, func(b PriceBin) float64 { return b.Core }),
			f.pricePanel("Price of a unit"+at, x, edges, curves, func(b PriceBin) float64 { return b.Unit }))
	}
	return f.finish()
}

// atSite names a site where there are several.
func atSite(name string, sites int) string {
	if sites == 1 {
		return ""
	}
	return " at " + name
}

func (f *Figure) pricePanel(title string, x axis, edges []float64, curves [][]PriceBin, price func(PriceBin) float64) panel {
	looks := []style{{colour: sky, dash: shortDashed}, {colour: blue, dash: dashed}, {colour: vermilion}}
	times, prices := make([][]float64, len(curves)), make([][]float64, len(curves))
	for i, bins := range curves {
		if i == len(looks) {
			looks = append(looks, nthStyle(i))
		}
		f.addEntry(entry{name: bins[0].Curve, style: looks[i], line: true})
		for _, b := range bins {
			times[i] = append(times[i], float64(slices.Index(edges, b.From)), float64(slices.Index(edges, b.Until)))
			prices[i] = append(prices[i], price(b), price(b))
		}
	}
	return panel{title: title, x: x, y: linearAxis("time per time held", 0.06, append(slices.Concat(prices...), 0)...), draw: func(a *area) {
		for i := range times {
			a.line(looks[i].line(1.2), times[i], prices[i])
		}
	}}
}
