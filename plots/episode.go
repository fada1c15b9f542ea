package plots

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// A Moment is the state of the queue and the pool from its time until the next
// moment's.
type Moment struct {
	Time             float64
	Queue            int // users waiting
	Cores, Bandwidth int // in use
}

// Timeline is the data of [Episode].
type Timeline struct {
	Policy           string
	Moments          []Moment // in the order of time
	Cores, Bandwidth int      // of the whole pool
	TimeUnit         string
}

// Episode draws the queue's length and the cores and bandwidth in use over time.
func Episode(t Timeline) (*Figure, error) {
	f := newFigure("The queue and the pool over one episode", Options{}, pageWidth, 120, 1)
	f.record("time", "queue", "cores", "bandwidth")
	var times, queue, cores, bandwidth []float64
	for i, m := range t.Moments {
		if !finite(m.Time) || i > 0 && m.Time < t.Moments[i-1].Time {
			return nil, fmt.Errorf("moment %d is at time %v: times must be finite and must not fall", i, m.Time)
		}
		f.record(m.Time, m.Queue, m.Cores, m.Bandwidth)
		// Two points a moment make steps: the state before it, then its own.
		for _, state := range []Moment{t.Moments[max(0, i-1)], m} {
			times, queue = append(times, m.Time), append(queue, float64(state.Queue))
			cores, bandwidth = append(cores, float64(state.Cores)), append(bandwidth, float64(state.Bandwidth))
		}
	}
	name := cmp.Or(t.Policy, "dqn")
	look, limitStyle := f.looks.of(name), style{colour: ink, dash: dashed}
	look.dash = solid // dashes would hide the steps
	f.legend = []entry{{name: name, style: look, line: true, fill: pale(look.colour)}, {name: "the whole pool", style: limitStyle, line: true}}
	strip := func(label string, values []float64, limit float64) panel {
		return panel{
			x: linearAxis("", 0, times...), y: fromZero(label, 0.06, append(slices.Clone(values), limit)...).whole(), empty: len(times) == 0,
			draw: func(a *area) {
				a.band(pale(look.colour), times, make([]float64, len(times)), values)
				a.line(look.line(0.6), times, values)
				a.level(limitStyle, limit)
			},
		}
	}
	f.panels = []panel{
		strip("queue (users)", queue, math.NaN()),
		strip("cores in use", cores, float64(t.Cores)),
		strip("bandwidth units in use", bandwidth, float64(t.Bandwidth)),
	}
	f.panels[2].x.label = timed("time", t.TimeUnit)
	return f.finish()
}
