package plots

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"strings"

	"gonum.org/v1/plot"
)

// Options are the choices that figures of policies have in common. All may be left out.
type Options struct {
	Title string
	X, Y  Axis
	// Labels has the text to show in place of some policies' names. Colours and the CSV
	// still go by the names.
	Labels map[string]string
	// Agents are the names that get solid lines, and colours by their order here.
	Agents []string
	// Intervals says in the legend what the bars are, such as "95% interval over 100 episodes".
	Intervals string
	// BoundsNote says in the legend what the bounds assume, where that is not one grant per user.
	BoundsNote string
	// Note ends the legend.
	Note string
	// Reach is how many times the best value another may be, and still lie on the scale.
	// 0 suits response times.
	Reach float64
}

// An Axis overrules what a figure would choose for one of its axes.
type Axis struct {
	Label    string
	Min, Max *float64
	Log      bool
	// Ticks has texts by value. An axis of names keeps its others, and one of numbers has only these.
	Ticks map[string]string
}

// styles begins a figure's styles with those of the agents.
func (o Options) styles() styles {
	looks, others := styles{}, slices.DeleteFunc(slices.Clone(o.Agents), func(name string) bool { return name == "dqn" })
	for i, name := range others {
		looks[name] = nthStyle(i + len(o.Agents) - len(others)) // dqn always has the first
	}
	return looks
}

// label is what the figure shows for a policy.
func (f *Figure) label(policy string) string {
	if !slices.Contains(f.policies, policy) {
		f.policies = append(f.policies, policy)
	}
	return cmp.Or(f.options.Labels[policy], policy)
}

// finish adds the notes, and reports the options that could not be followed.
func (f *Figure) finish() (*Figure, error) {
	if f.err != nil {
		return nil, f.err
	}
	for _, name := range slices.Sorted(maps.Keys(f.options.Labels)) {
		if !slices.Contains(f.policies, name) {
			return nil, fmt.Errorf("there is no %q to label; the figure has %s", name, strings.Join(f.policies, ", "))
		}
	}
	if slices.Contains(f.policies, hindsightName) {
		f.addEntry(entry{name: cmp.Or(f.options.BoundsNote, "bounds assume one grant per user")})
	}
	if f.options.Note != "" {
		f.addEntry(entry{name: f.options.Note})
	}
	if f.panels == nil {
		f.panels = []panel{{empty: true}}
	}
	return f, nil
}

// choose lays the user's choices over an axis. Only the positive ones of all its values
// can set the ends of a logarithmic axis.
func (f *Figure) choose(c Axis, a axis, values []float64) axis {
	a.label = cmp.Or(c.Label, a.label)
	a = f.chooseScale(c, a, values)
	if len(c.Ticks) == 0 {
		return a
	}
	own := a.ticks
	a.ticks = nil
	if a.names {
		a.ticks = slices.Clone(own)
	}
	for _, value := range slices.Sorted(maps.Keys(c.Ticks)) {
		named := slices.IndexFunc(own, func(t plot.Tick) bool { return t.Label == value })
		switch x, err := strconv.ParseFloat(value, 64); {
		case a.names && named >= 0:
			a.ticks[named].Label = c.Ticks[value]
		case !a.names && err == nil && a.has(x):
			a.ticks = append(a.ticks, plot.Tick{Value: x, Label: c.Ticks[value]})
		case a.names || err != nil:
			f.err = cmp.Or(f.err, fmt.Errorf("the axis %q has no value %q to label", a.label, value))
		}
	}
	slices.SortStableFunc(a.ticks, func(s, t plot.Tick) int { return cmp.Compare(s.Value, t.Value) })
	return a
}

func (f *Figure) chooseScale(c Axis, a axis, values []float64) axis {
	if c.Min == nil && c.Max == nil && !c.Log {
		return a
	}
	refuse := func(format string, args ...any) axis {
		f.err = cmp.Or(f.err, fmt.Errorf("the axis %q %s", a.label, fmt.Sprintf(format, args...)))
		return a
	}
	if a.names {
		return refuse("has names, so it takes no range and no logarithmic scale")
	}
	log := c.Log || a.log && (c.Min == nil || *c.Min > 0)
	lo, hi := a.min, a.max
	if c.Log {
		values = positive(values)
		if len(values) == 0 {
			return refuse("has no value above 0 for a logarithmic scale")
		}
		lo, hi = extent(values)
		pad := min(10, max(1.02, math.Pow(hi/lo, 0.07)))
		lo, hi = lo/pad, hi*pad
	}
	lo, hi = *cmp.Or(c.Min, &lo), *cmp.Or(c.Max, &hi)
	switch {
	case log && lo < 1/huge:
		return refuse("is logarithmic, so it must begin above 0")
	case !finite(lo) || !finite(hi) || flat(lo, hi):
		return refuse("cannot run from %.4g to %.4g; give both ends, the least first", lo, hi)
	case log:
		return logAxis(a.label, 0, lo, hi)
	}
	return spanAxis(a.label, lo, hi)
}
