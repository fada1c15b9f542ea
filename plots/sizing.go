package plots

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// A Pool is one size of pool, tried with one policy.
type Pool struct {
	Policy           string
	Cores, Bandwidth int
	Cost             float64
	Response         Estimate
	Unstable         bool
	Chosen           bool
}

// Search is the data of [Sizing].
type Search struct {
	Pools    []Pool
	Target   float64 // 0 or NaN if there is none
	Quantity string  // "" says "p95 response"
	CostUnit string  // "" says "per hour"
	TimeUnit string
}

// Sizing draws response against cost for the pools that were tried, with the
// target as a line and a ring around each chosen pool. A line joins, for each
// policy, the pools that no cheaper one beats.
func Sizing(s Search) (*Figure, error) {
	quantity := cmp.Or(s.Quantity, "p95 response")
	f := &Figure{about: quantity + " against the pool's cost", width: plainWidth, height: 260, across: []int{1}}
	f.record("policy", "cores", "bandwidth", "cost", "response", "low", "high", "unstable", "chosen", "target")
	target := math.NaN()
	if s.Target > 0 && finite(s.Target) {
		target = s.Target
	}
	var tracks []track
	var chosen []Pool
	var responses []float64
	looks, also := styles{}, []float64{target}
	for _, p := range s.Pools {
		low, high := p.Response.ends()
		f.record(p.Policy, p.Cores, p.Bandwidth, p.Cost, p.Response.Value, low, high, p.Unstable, p.Chosen, target)
		trackOf(&tracks, looks, p.Policy).add(spot{x: p.Cost, y: result{Estimate: p.Response}, hollow: p.Unstable})
		responses = append(responses, p.Response.Value)
		if p.Chosen && finite(p.Cost) && finite(p.Response.Value) {
			chosen, also = append(chosen, p), append(also, p.Response.Value)
		}
	}
	for i := range tracks {
		tracks[i].sort()
	}
	_, reach := extent(append(also, contenders(1, responses)))
	p := f.trackPanel(tracks, timed(quantity, s.TimeUnit), 2*reach, "unstable", also...)
	p.x = linearAxis("cost of the pool ("+cmp.Or(s.CostUnit, "per hour")+")", 0.08, trackXs(tracks)...)
	targetStyle := style{colour: ink, dash: dashed}
	if finite(target) {
		f.legend = append(f.legend, entry{name: "target " + number(target), style: targetStyle, line: true})
	}
	drawTracks := p.draw
	p.draw = func(a *area) {
		a.level(targetStyle, target)
		for _, t := range tracks {
			frontier(t).drawLine(a)
		}
		for _, c := range chosen { // before the other labels, to have the first choice of place
			at := a.at(c.Cost, c.Response.Value)
			a.outline(stroke(ink, 1), circle.outline(at, 6.5))
			text := fmt.Sprintf("chosen: %d cores", c.Cores)
			if c.Bandwidth > 0 {
				text += fmt.Sprintf(", %d units", c.Bandwidth)
			}
			a.labels = append(a.labels, label{text: text, colour: ink, at: at, clear: 4})
		}
		drawTracks(a)
	}
	f.panels = []panel{p}
	return f, nil
}

// frontier is the stable spots of t that are better than every cheaper one.
func frontier(t track) track {
	spots := slices.SortedStableFunc(slices.Values(t.spots), func(a, b spot) int {
		return cmp.Or(cmp.Compare(a.x, b.x), cmp.Compare(a.y.Value, b.y.Value))
	})
	t.spots, t.joined = nil, true
	best := math.Inf(1)
	for _, s := range spots {
		if !s.hollow && s.y.Value < best {
			t.spots, best = append(t.spots, s), s.y.Value
		}
	}
	return t
}
