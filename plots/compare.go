package plots

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Score is one policy's result.
type Score struct {
	Policy string
	Estimate
}

// Comparison is the data of [Compare].
type Comparison struct {
	Scores    []Score
	Bound     float64 // 0 or NaN if there is none
	Quantity  string  // "" says "mean response"
	TimeUnit  string  // or whatever unit the quantity has
	Hindsight float64 // the bound for the very users that were scored; 0 or NaN if there is none
	Panel     string  // its title among others
	Load      float64 // the share of capacity, for a note above the axes; 0 or NaN gives none
	Options   Options
}

// Compare draws policies side by side, best first, each with its interval and its value,
// and the bounds as lines. Further comparisons lie below the first, whose options hold for
// all, each on a scale of its own.
func Compare(first Comparison, more ...Comparison) (*Figure, error) {
	f := newFigure("Policies by "+first.quantity(), first.Options, plainWidth, 0, 1)
	f.narrow = f.stacked(0)
	f.record("policy", "value", "low", "high", "unstable", "panel", seedColumns)
	var estimates []Estimate
	for _, c := range append([]Comparison{first}, more...) {
		for _, s := range c.Scores {
			f.record(s.Policy, s.cells(), c.Panel, s.seedCells())
			estimates = append(estimates, s.Estimate)
		}
		for _, l := range c.bounds() {
			f.record(l.Name, l.Value, "", "", "", c.Panel)
			name := f.label(l.Name)
			if len(more) == 0 {
				name += " " + number(l.Value)
			}
			f.addEntry(entry{name: name, style: policyStyles[l.Name], line: true})
		}
		f.addComparison(&f.layout, c, Estimate.textWithInterval)
		f.addComparison(&f.narrow, c, Estimate.text)
	}
	f.explain(estimates)
	f.dropIfEmpty("panel")
	f.dropIfEmpty(seedColumns...)
	return f.finish()
}

func (c Comparison) quantity() string { return cmp.Or(c.Quantity, "mean response") }

func (c Comparison) bounds() []Level {
	return slices.DeleteFunc([]Level{{boundName, c.Bound}, {hindsightName, c.Hindsight}}, func(l Level) bool { return l.Value <= 0 || !finite(l.Value) })
}

// addComparison adds a panel to one of the figure's layouts, with the text beside each row.
func (f *Figure) addComparison(to *layout, c Comparison, text func(Estimate) string) {
	// Sorting the negatives downwards puts NaN last.
	scores := slices.SortedStableFunc(slices.Values(c.Scores), func(a, b Score) int { return cmp.Compare(-b.Value, -a.Value) })
	p, bounds := panel{title: c.Panel, empty: len(scores) == 0}, c.bounds()
	if c.Load > 0 {
		p.notes = []string{"load " + number(c.Load)}
	}
	var values, shown []float64
	var names []string
	var looks []style
	for _, s := range scores {
		values, names, looks = append(values, s.Value), append(names, f.label(s.Policy)), append(looks, f.looks.of(s.Policy))
		p.right = max(p.right, width(text(s.Estimate), tickSize)+8)
	}
	ceiling := contenders(cmp.Or(f.options.Reach, 2), values)
	for _, s := range scores {
		shown = append(shown, s.shown(ceiling)...)
	}
	for _, l := range bounds {
		shown = append(shown, l.Value)
	}
	p.x = f.choose(f.options.X, linearAxis(timed(c.quantity(), c.TimeUnit), 0.1, shown...), append(shown, values...))
	p.y = f.choose(f.options.Y, nameAxis("", names).downwards(), nil)
	p.draw = func(a *area) {
		for _, l := range bounds {
			a.upright(policyStyles[l.Name], l.Value)
		}
		for i, s := range scores {
			s.draw(a, float64(i), looks[i], text(s.Estimate))
		}
	}
	to.panels = append(to.panels, p)
	to.height = max(to.height, 42+p.headHeight(typesetter{}, to.width)+17*vg.Length(max(2, len(scores))))
}

func (s Score) draw(a *area, row float64, look style, text string) {
	y := a.py(row)
	a.write(text, tickSize, ink, vg.Point{X: a.Max.X + 6, Y: y}, draw.XLeft)
	switch {
	case s.Value > a.x.max:
		a.arrowhead(look.colour, vg.Point{X: a.Max.X, Y: y}, 1, 0, s.Unstable)
		note := "off the scale"
		if s.Unstable {
			note = "unstable, " + note
		}
		a.write(note, noteSize, grey, vg.Point{X: a.Max.X - 11, Y: y}, draw.XRight)
	case s.Value < a.x.min:
		a.arrowhead(look.colour, vg.Point{X: a.Min.X, Y: y}, -1, 0, s.Unstable)
	case finite(s.Value):
		a.estimate(look.colour, s.Estimate, func(x float64) vg.Point { return a.at(x, row) })
		a.mark(look, a.at(s.Value, row), s.Unstable)
	}
}

// text has four significant digits, since good policies differ in the third.
func (e Estimate) text() string {
	if math.IsNaN(e.Value) {
		return "no value"
	}
	return digits(e.Value, 4)
}

// textWithInterval gives the thin bar, which all policies have.
func (e Estimate) textWithInterval() string {
	thin, _ := e.bars()
	if !thin.exists() {
		return e.text()
	}
	return e.text() + "  [" + digits(thin.low, 4) + ", " + digits(thin.high, 4) + "]"
}
