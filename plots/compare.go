package plots

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// An Estimate is a value and its confidence interval. There is no interval
// unless Low is less than High.
type Estimate struct {
	Value, Low, High float64
}

func (e Estimate) hasInterval() bool { return e.Low < e.High }

// ends is the interval, or two NaNs.
func (e Estimate) ends() (low, high float64) {
	if !e.hasInterval() {
		return math.NaN(), math.NaN()
	}
	return e.Low, e.High
}

// shown is what of e should be on a scale that stops at the ceiling.
func (e Estimate) shown(ceiling float64) []float64 {
	if !finite(e.Value) || e.Value > ceiling {
		return nil
	}
	low, high := e.ends()
	// A wide interval from few episodes must not stretch the scale either.
	slack := math.Abs(e.Value) / 2
	return []float64{e.Value, max(low, e.Value-slack), min(high, e.Value+slack)}
}

// A Score is one policy's result.
type Score struct {
	Policy string
	Estimate
	Unstable bool // as in a [Point]
	Seeds    Seeds
}

// Comparison is the data of [Compare].
type Comparison struct {
	Scores    []Score
	Bound     float64 // 0 or NaN if there is none
	Quantity  string  // "" says "mean response"
	TimeUnit  string  // or whatever unit the quantity has
	Hindsight float64 // the bound for the very users that were scored; 0 or NaN if there is none
	Panel     string  // its title among others, in [CompareAll]
	Load      float64 // the share of capacity, for a note above the axes; 0 or NaN gives none
	Options   Options
}

// Compare draws policies side by side, best first, each with its interval and
// its value, and the bounds as lines.
func Compare(c Comparison) (*Figure, error) { return CompareAll([]Comparison{c}) }

// CompareAll draws comparisons one above the other, each on a scale of its own. The
// options are those of the first.
func CompareAll(all []Comparison) (*Figure, error) {
	if len(all) == 0 {
		all = []Comparison{{}}
	}
	f := comparisons(all, plainWidth, Estimate.text)
	f.narrow = comparisons(all, columnWidth, func(e Estimate) string { return Estimate{Value: e.Value}.text() })
	return f.finish()
}

func (c Comparison) quantity() string { return cmp.Or(c.Quantity, "mean response") }

func (c Comparison) bounds() []Level {
	return slices.DeleteFunc([]Level{{boundName, c.Bound}, {hindsightName, c.Hindsight}}, func(l Level) bool { return l.Value <= 0 || !finite(l.Value) })
}

func comparisons(all []Comparison, across vg.Length, text func(Estimate) string) *Figure {
	f := &Figure{about: "Policies by " + all[0].quantity(), width: across, across: []int{1}, options: all[0].Options}
	record := func(panel string, cells ...any) {
		if len(all) > 1 {
			cells = append(cells, panel)
		}
		f.record(cells...)
	}
	record("panel", "policy", "value", "low", "high", "unstable")
	var results []result
	looks := f.options.styles()
	for _, c := range all {
		for _, s := range c.Scores {
			low, high := s.ends()
			record(c.Panel, s.Policy, s.Value, low, high, s.Unstable)
			results = append(results, result{s.Estimate, s.Seeds})
		}
		for _, l := range c.bounds() {
			record(c.Panel, l.Name, l.Value, "", "", "")
			results = append(results, result{})
			name := f.label(l.Name)
			if len(all) == 1 {
				name += " " + number(l.Value)
			}
			f.addEntry(entry{name: name, style: looks.of(l.Name), line: true})
		}
		p := f.comparePanel(c, looks, text)
		f.panels, f.height = append(f.panels, p), max(f.height, 42+p.headHeight(typesetter{}, across)+17*vg.Length(max(2, len(c.Scores))))
	}
	f.explainBars(results)
	return f
}

func (f *Figure) comparePanel(c Comparison, looks styles, text func(Estimate) string) panel {
	// Sorting the negatives downwards puts NaN last.
	scores := slices.SortedStableFunc(slices.Values(c.Scores), func(a, b Score) int { return cmp.Compare(-b.Value, -a.Value) })
	p, bounds := panel{title: c.Panel, empty: len(scores) == 0}, c.bounds()
	if c.Load > 0 {
		p.notes = []string{"load " + number(c.Load)}
	}
	var values, shown []float64
	var names []string
	var lines []style
	for _, s := range scores {
		values, names, lines = append(values, s.Value), append(names, f.label(s.Policy)), append(lines, looks.of(s.Policy))
		if p.right = max(p.right, width(text(s.overEpisodes()), tickSize)+8); s.Unstable {
			f.addEntry(hollowEntry("unstable"))
		}
	}
	ceiling := contenders(cmp.Or(f.options.Reach, 2), values)
	for _, s := range scores {
		shown = append(shown, result{s.Estimate, s.Seeds}.shown(ceiling)...)
	}
	for _, l := range bounds {
		shown = append(shown, l.Value)
	}
	p.x = f.choose(f.options.X, linearAxis(timed(c.quantity(), c.TimeUnit), 0.1, shown...), append(shown, values...))
	p.y = f.choose(f.options.Y, nameAxis("", names).downwards(), nil)
	p.draw = func(a *area) {
		for _, l := range bounds {
			if a.x.has(l.Value) {
				a.StrokeLine2(policyStyles[l.Name].line(1), a.px(l.Value), a.Min.Y, a.px(l.Value), a.Max.Y)
			}
		}
		for i, s := range scores {
			s.draw(a, float64(i), lines[i], text(s.overEpisodes()))
		}
	}
	return p
}

// overEpisodes has the interval that is printed: that of the thin bar, which all policies have.
func (s Score) overEpisodes() Estimate {
	thin, _ := s.Seeds.bars(s.Estimate)
	return thin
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
		a.intervals(look.colour, result{s.Estimate, s.Seeds}, row, false)
		a.mark(look, a.at(s.Value, row), s.Unstable)
	}
}

// text has four significant digits, since good policies differ in the third.
func (e Estimate) text() string {
	if math.IsNaN(e.Value) {
		return "no value"
	}
	if !e.hasInterval() {
		return digits(e.Value, 4)
	}
	return digits(e.Value, 4) + "  [" + digits(e.Low, 4) + ", " + digits(e.High, 4) + "]"
}
