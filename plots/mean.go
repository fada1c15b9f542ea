package plots

import (
	"cmp"
	"math"
	"slices"
)

// A curve is one column of a group of runs: their mean and range at each step.
type curve struct {
	steps, mean, low, high []float64
	style                  style
	banded, marked         bool
	phase                  float64 // from 0 to 1; staggers the markers of curves that coincide
}

// logged is the rows of a run that have a value in the column, in the order of steps.
func logged(r Run, column int) []Validation {
	rows := slices.DeleteFunc(slices.Clone(r.Log), func(v Validation) bool { return !finite(v.Step) || math.IsNaN(v.columns()[column]) })
	slices.SortStableFunc(rows, func(a, b Validation) int { return cmp.Compare(a.Step, b.Step) })
	return rows
}

// interpolate is linear between rows, and NaN before the first and after the last.
func interpolate(rows []Validation, column int, step float64) float64 {
	i, found := slices.BinarySearchFunc(rows, step, func(v Validation, step float64) int { return cmp.Compare(v.Step, step) })
	switch {
	case found:
		return rows[i].columns()[column]
	case i == 0 || i == len(rows):
		return math.NaN()
	}
	share := (step - rows[i-1].Step) / (rows[i].Step - rows[i-1].Step)
	return (1-share)*rows[i-1].columns()[column] + share*rows[i].columns()[column]
}

func meanCurve(runs []Run, column int) curve {
	all := each(runs, func(r Run) []Validation { return logged(r, column) })
	steps := each(slices.Concat(all...), func(v Validation) float64 { return v.Step })
	slices.Sort(steps)
	c := curve{banded: len(runs) > 1}
	for _, step := range slices.Compact(steps) {
		total, n, low, high := 0.0, 0.0, math.Inf(1), math.Inf(-1)
		for _, rows := range all {
			if v := interpolate(rows, column, step); !math.IsNaN(v) {
				total, n, low, high = total+v, n+1, min(low, v), max(high, v)
			}
		}
		if mean := total / n; !math.IsNaN(mean) {
			c.steps, c.mean = append(c.steps, step), append(c.mean, mean)
			c.low, c.high = append(c.low, low), append(c.high, high)
		}
	}
	return c
}

// typical is where the curve lies once training has got going.
func (c curve) typical() float64 { return median(c.mean[len(c.mean)/2:]) }

func curveValues(curves []curve) []float64 {
	var values []float64
	for _, c := range curves {
		values = slices.Concat(values, c.mean, c.low, c.high)
	}
	return values
}

func (c curve) draw(a *area) {
	a.line(c.style.line(1.3), c.steps, c.mean)
	// Of the points off the scale, the farthest in each fifth of the curve is marked.
	fifth := max(1, (len(c.mean)+4)/5)
	for start := 0; start < len(c.mean); start += fifth {
		part := c.mean[start:min(start+fifth, len(c.mean))]
		worst := slices.MaxFunc(part, func(u, v float64) int { return cmp.Compare(a.y.beyond(u), a.y.beyond(v)) })
		if step := c.steps[start+slices.Index(part, worst)]; a.x.has(step) && !a.y.has(worst) {
			a.offScale(c.style, step, worst, false, "")
		}
		i := start + int(c.phase*float64(len(part)))
		if (c.marked || len(c.mean) <= 2) && a.x.has(c.steps[i]) && a.y.has(c.mean[i]) {
			a.mark(c.style, a.at(c.steps[i], c.mean[i]), false)
		}
	}
}
