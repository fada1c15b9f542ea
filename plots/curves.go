package plots

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// A Level is a horizontal line: a baseline's value or the bound's.
type Level struct {
	Name  string
	Value float64
}

// A Validation is one row of a training's log, with NaN where there is no value.
type Validation struct {
	Step, Response, Wait, Return, Loss, Exploration float64
}

// A Run is the record of one training.
type Run struct {
	// Runs of one non-empty Group are drawn as their mean, with a band from the
	// least to the greatest. Their steps may differ: each run is interpolated
	// between its own rows, and counts only from its first to its last.
	Name, Group string
	Log         []Validation
}

// Training is the data of [Curves].
type Training struct {
	Runs           []Run
	Response, Wait []Level
	ByCost         bool // Response, here and in the runs, holds the mean cost
	TimeUnit       string
	AllOnScale     bool // the scale reaches where each line settles, unless that is ten times the best
	// Panels chooses among [CurvePanels], and gives their order; none means all.
	Panels  []string
	Options Options // Y is that of the first panel
}

// The columns of a Validation.
const (
	responseColumn = iota
	waitColumn
	returnColumn
	lossColumn
)

// CurvePanels names the panels of [Curves].
func CurvePanels() []string { return []string{"response", "wait", "return", "loss", "exploration"} }

func (v Validation) columns() []float64 {
	return []float64{v.Response, v.Wait, v.Return, v.Loss, v.Exploration}
}

// Curves draws training against steps: mean response and mean wait on
// validation, with the levels as lines, then episode return, loss and
// exploration.
func Curves(t Training) (*Figure, error) {
	f := newFigure("Training curves", t.Options, pageWidth, 190, 1)
	steps := t.record(f)
	curves := make([][]curve, len(CurvePanels()))
	for i, runs := range groupBy(t.Runs, Run.line) {
		e := entry{name: f.label(cmp.Or(runs[0].Group, runs[0].Name, "dqn")), style: nthStyle(i), line: true}
		f.looks[e.name] = e.style // so that no level takes its colour
		e.marker = len(t.Runs) > len(runs)
		if len(runs) > 1 {
			e.name += fmt.Sprintf(" (mean and range of %d)", len(runs))
			e.fill = pale(e.style.colour)
		}
		f.legend = append(f.legend, e)
		for column := range curves {
			c := meanCurve(runs, column)
			c.style, c.marked, c.phase = e.style, e.marker, math.Mod(0.5+0.38*float64(i), 1)
			curves[column] = append(curves[column], c)
		}
	}
	if len(t.Panels) == 0 {
		t.Panels = CurvePanels()
	}
	x := f.choose(t.Options.X, linearAxis("training steps", 0.03, append(steps, 0, 1)...).whole(), steps)
	y := t.Options.Y
	for i, name := range t.Panels {
		column := slices.Index(CurvePanels(), name)
		if column < 0 || slices.Contains(t.Panels[:i], name) {
			return nil, fmt.Errorf("the panel %q is unknown or named twice; there are %s", name, strings.Join(CurvePanels(), ", "))
		}
		p := t.panel(f, column, curves[column], y)
		p.x, y = x, Axis{}
		f.panels = append(f.panels, p)
	}
	f.arrangeCurves()
	return f.finish()
}

// line is the same for the runs that are drawn as one.
func (r Run) line() [2]string { return [2]string{r.Group, cmp.Or(r.Group, r.Name)} }

func (f *Figure) arrangeCurves() {
	f.narrow = f.stacked(130)
	for i := range f.narrow.panels { // half a column has no room for more
		p := &f.narrow.panels[i]
		if len(f.panels) > 2 {
			p.title = strings.TrimSuffix(p.title, " on validation")
		}
		if i > 0 || f.options.Y.Label == "" {
			p.y.label = strings.TrimSuffix(p.y.label, timed("", ""))
		}
	}
	// By the number of panels: how many lie in each row, in full width and in a column.
	rows := [][2][]int{1: {{1}, {1}}, 2: {{2}, {1}}, 3: {{3}, {1, 2}}, 4: {{2}, {2}}, 5: {{2, 3}, {1, 2}}}[len(f.panels)]
	f.across, f.narrow.across = rows[0], rows[1]
	if len(f.panels) == 1 {
		f.width, f.height, f.narrow.height = plainWidth, 230, 170
	}
}

func (t Training) panel(f *Figure, column int, curves []curve, choice Axis) panel {
	var title string
	var y axis
	var levels []Level
	values := curveValues(curves)
	switch column {
	case responseColumn:
		title, levels = "Response on validation", t.Response
		if t.ByCost {
			title = "Cost on validation"
		}
		y = t.levelAxis(timed("mean "+t.objective(), t.TimeUnit), curves, levels, 2, 1.25)
	case waitColumn: // waits of good policies differ by far greater ratios than their responses
		title, levels = "Wait on validation", t.Wait
		y = t.levelAxis(timed("mean wait", t.TimeUnit), curves, levels, 15, 2)
	case returnColumn:
		title, y = "Episode return", returnAxis(curves)
	case lossColumn:
		title, y = "Loss", wideAxis("loss", 0.05, 20, values...)
	default:
		title, y = "Exploration", fromZero("ε or temperature", 0.05, values...)
	}
	for _, l := range levels {
		values = append(values, l.Value)
	}
	p := f.curvePanel(f.choose(choice, y, values), curves, slices.Clone(levels))
	p.title, p.empty = title, len(values) == 0
	return p
}

func (t Training) objective() string {
	if t.ByCost {
		return "cost"
	}
	return "response"
}

// record writes the CSV, in which levels are rows without a step.
func (t Training) record(f *Figure) (steps []float64) {
	f.record("name", "group", "step", t.objective(), "wait", "return", "loss", "exploration")
	for _, r := range t.Runs {
		for _, v := range r.Log {
			f.record(r.Name, r.Group, v.Step, v.Response, v.Wait, v.Return, v.Loss, v.Exploration)
			steps = append(steps, v.Step)
		}
	}
	for _, l := range t.Response {
		f.record(l.Name, "", "", l.Value)
	}
	for _, l := range t.Wait {
		f.record(l.Name, "", "", "", l.Value)
	}
	return steps
}

// levelAxis is for curves among levels. It reaches to headroom times the worst
// contender, where a contender is within ratio of the best.
func (t Training) levelAxis(label string, curves []curve, levels []Level, ratio, headroom float64) axis {
	var typical, settled []float64
	values := curveValues(curves)
	for _, c := range curves {
		typical = append(typical, c.typical())
		if len(c.mean) > 2 && finite(c.typical()) {
			settled = append(settled, c.typical())
		}
	}
	for _, l := range levels {
		values = append(values, l.Value)
		if !isBound(l.Name) { // under load it is far below every policy
			typical = append(typical, l.Value)
		}
	}
	reach := contenders(ratio, typical)
	if len(settled) > 0 {
		reach = max(reach, slices.Min(settled)) // the best run shows, however bad it is
	}
	if t.AllOnScale && len(positive(settled)) > 0 {
		reach = max(reach, contenders(10, settled))
	}
	return linearAxis(label, 0.08, upTo(headroom*reach, values)...)
}

// returnAxis leaves out the returns of overloaded episodes, if returns are
// costs. Where they are positive, none can lie far below the rest.
func returnAxis(curves []curve) axis {
	floor := -1.5 * contenders(2, each(curves, func(c curve) float64 { return -c.typical() }))
	return linearAxis("sum of rewards", 0.08, slices.DeleteFunc(curveValues(curves), func(v float64) bool { return v < floor })...)
}

// curvePanel draws curves among levels, which it adds to the legend. What lies off
// the scale is named above the axes, where it covers no line.
func (f *Figure) curvePanel(y axis, curves []curve, levels []Level) panel {
	p := panel{y: y}
	values := curveValues(curves)
	if len(values) > 0 && slices.Max(values) > y.max {
		p.notes = append(p.notes, "↑ up to "+number(slices.Max(values))+" ")
	}
	if len(values) > 0 && slices.Min(values) < y.min {
		p.notes = append(p.notes, "↓ down to "+number(slices.Min(values))+" ")
	}
	looks := each(levels, func(l Level) style { return f.looks.of(l.Name) })
	for i, l := range levels {
		name := f.label(l.Name)
		switch {
		case l.Value > y.max:
			p.notes = append(p.notes, "↑ "+name+" "+number(l.Value)+" ")
		case l.Value < y.min:
			p.notes = append(p.notes, "↓ "+name+" "+number(l.Value)+" ")
		case finite(l.Value):
			f.addEntry(entry{name: name, style: looks[i], line: true})
		}
	}
	p.draw = func(a *area) {
		for i, l := range levels {
			a.level(looks[i], l.Value)
		}
		for _, c := range curves {
			if c.banded {
				a.band(pale(c.style.colour), c.steps, c.low, c.high)
			}
		}
		for _, c := range curves {
			c.draw(a)
		}
	}
	return p
}
