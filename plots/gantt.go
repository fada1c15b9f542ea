package plots

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
)

// An Operation is a task or a transfer.
type Operation struct {
	Name       string // a task's id, or "a→b" for a transfer
	Lane       string
	Transfer   bool
	Core       int // of a task, from 0
	Start, End float64
	Critical   bool // on the critical path
	Shade      int  // from 1, it takes one of a few colours in turn, which tell users apart
}

// A Lane is the cores of one place, or one direction of a link.
type Lane struct {
	Name    string
	Cores   int  // that have a row even if they stay idle
	Stacked bool // its tasks take rows as they need them, as transfers do
}

// Plan is the data of [Gantt].
type Plan struct {
	Title      string
	Lanes      []Lane // from the top
	Operations []Operation
	HoldTime   float64 // NaN where nothing is granted
	LeadTime   float64 // when the hold begins
	TimeUnit   string
	// From and Until, if they differ, are the stretch that is shown of a longer schedule.
	From, Until float64
}

// Heights in points, in which the y axis counts from the top.
const (
	tallestRow  = 18
	tallestLane = 220 // rows shrink beyond it
	laneGap     = 6
)

const mostIdleRows = 16

var (
	taskColour     = rgb(0xa6d3f0)
	transferColour = rgb(0xbcbcbc)
	criticalColour = rgb(0xb84a00)
	heldColour     = rgb(0xbfe6da)
	shades         = []color.NRGBA{rgb(0xa6d3f0), rgb(0xf2b866), rgb(0x7fcfb4), rgb(0xe3aecb), rgb(0xe8e07a), rgb(0x4f8fc0), rgb(0xd9825b), rgb(0xbcbcbc)}
)

// Gantt draws operations against time, with a row for each core of each lane, the critical
// path in a dark colour, and the hold time. Transfers that overlap get rows of their own.
// A name is shown where it fits.
func Gantt(p Plan) (*Figure, error) {
	f := newFigure(cmp.Or(p.Title, "Plan"), Options{Title: p.Title}, pageWidth, 0, 1)
	f.record("name", "resource", "core", "start", "end", "critical")
	f.legend = []entry{{name: "task", fill: taskColour}, {name: "transfer", fill: transferColour}}
	var runTime float64
	for _, op := range p.Operations {
		if !(op.Start >= 0 && op.End >= op.Start && finite(op.End)) || !slices.ContainsFunc(p.Lanes, func(l Lane) bool { return l.Name == op.Lane }) {
			return nil, fmt.Errorf("operation %q cannot run from %v to %v in the lane %q", op.Name, op.Start, op.End, op.Lane)
		}
		var core any = op.Core
		if op.Transfer {
			core = ""
		}
		f.record(op.Name, op.Lane, core, op.Start, op.End, op.Critical)
		runTime = max(runTime, op.End)
		if op.Critical {
			f.addEntry(entry{name: "on the critical path", fill: criticalColour})
		}
	}
	held, released := style{colour: darker(green), dash: shortDashed}, p.LeadTime+p.HoldTime
	x := fromZero(timed("time", p.TimeUnit), 0.015, runTime, released)
	if p.Until > p.From {
		x, runTime, f.legend = spanAxis(timed("time", p.TimeUnit), p.From, p.Until), math.NaN(), nil
	} else {
		f.addEntry(entry{name: "run time " + digits(runTime, 4), style: style{colour: ink}, line: true})
	}

	var c chart
	if finite(released) {
		f.record("grant", "hold", "", p.LeadTime, released)
		f.addEntry(entry{name: "held for " + digits(p.HoldTime, 4) + ", until " + digits(released, 4), style: held, line: true, fill: heldColour})
		c.addRows([]bar{{"held", heldColour, p.LeadTime, released, 0, 1}}, 1, "grant")
	}
	for _, lane := range p.Lanes {
		c.addLane(lane, p.Operations)
	}
	y := axis{names: true, ticks: c.ticks, max: max(c.bottom-laneGap/2, tallestRow)}
	f.height = vg.Length(y.max) + 48
	f.panels = []panel{{x: x, y: y.downwards(), draw: func(a *area) {
		a.upright(style{colour: ink}, runTime)
		a.upright(held, released)
		for _, rule := range c.rules {
			a.StrokeLine2(stroke(rgb(0xbbbbbb), 0.5), a.Min.X, a.py(rule), a.Max.X, a.py(rule))
		}
		for _, critical := range []bool{false, true} { // the critical path on top
			a.bars(slices.DeleteFunc(slices.Clone(c.bars), func(b bar) bool { return (b.fill == criticalColour) != critical }))
		}
	}}}
	return f.finish()
}

// A chart is lanes, one below the other.
type chart struct {
	bars   []bar
	ticks  []plot.Tick
	rules  []float64 // between lanes
	bottom float64
}

func (c *chart) addLane(lane Lane, all []Operation) {
	operations := slices.DeleteFunc(slices.Clone(all), func(op Operation) bool { return op.Lane != lane.Name })
	if slices.ContainsFunc(operations, func(op Operation) bool { return op.Transfer || lane.Stacked }) {
		bars, rows := stack(each(operations, func(op Operation) bar { return op.bar(0) }), math.Inf(1))
		c.addRows(bars, rows, lane.Name)
		return
	}
	cores := each(operations, func(op Operation) int { return op.Core })
	for core := range min(lane.Cores, mostIdleRows) {
		cores = append(cores, core)
	}
	cores = slices.Compact(slices.Sorted(slices.Values(cores)))
	names := each(cores, func(core int) string { return fmt.Sprintf("%s core %d", lane.Name, core) })
	if len(cores) == 0 {
		names = []string{lane.Name}
	} else if len(cores)*tickSize >= tallestLane {
		names = []string{fmt.Sprintf("%d %s cores", len(cores), lane.Name)}
	}
	bars := each(operations, func(op Operation) bar { return op.bar(float64(slices.Index(cores, op.Core))) })
	c.addRows(bars, float64(max(1, len(cores))), names...)
}

func (op Operation) bar(row float64) bar {
	b := bar{op.Name, taskColour, op.Start, op.End, row, row + 1}
	switch {
	case op.Critical:
		b.fill = criticalColour
	case op.Shade > 0:
		b.fill = shades[op.Shade%len(shades)]
	case op.Transfer:
		b.fill = transferColour
	}
	return b
}

// addRows adds a lane whose bars lie in rows. The names are spread evenly over its height.
func (c *chart) addRows(bars []bar, rows float64, names ...string) {
	top, height := c.bottom, min(tallestRow*rows, tallestLane)
	for _, b := range bars {
		b.low, b.high = top+height*b.low/rows, top+height*b.high/rows
		c.bars = append(c.bars, b)
	}
	for i, name := range names {
		c.ticks = append(c.ticks, plot.Tick{Value: top + height*(float64(i)+0.5)/float64(len(names)), Label: name})
	}
	if top > 0 {
		c.rules = append(c.rules, top-laneGap/2)
	}
	c.bottom = top + height + laneGap
}
