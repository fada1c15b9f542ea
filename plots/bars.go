package plots

import (
	"cmp"
	"image/color"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A bar holds the part of a resource from low to high, for a time.
type bar struct {
	name       string
	fill       color.NRGBA
	start, end float64
	low, high  float64
}

// stack takes bars that lie on 0, and moves each, in the order of starts, to the lowest gap that
// takes it whole, or else to the lowest gaps. What the pool has no room for is left out.
func stack(bars []bar, pool float64) (placed []bar, top float64) {
	var held []bar // lowest first
	for _, b := range slices.SortedStableFunc(slices.Values(bars), func(a, b bar) int { return cmp.Compare(a.start, b.start) }) {
		held = slices.DeleteFunc(held, func(other bar) bool { return other.end <= b.start*(1+1e-9) })
		gaps, need := gapsBetween(held, pool), b.high
		whole := slices.IndexFunc(gaps, func(gap interval) bool { return gap.high-gap.low >= need })
		for _, gap := range gaps[max(0, whole):] {
			if part := min(need, gap.high-gap.low); part > 0 {
				b.low, b.high = gap.low, gap.low+part
				held, placed = append(held, b), append(placed, b)
				top, need = max(top, b.high), need-part
			}
		}
		slices.SortFunc(held, func(a, b bar) int { return cmp.Compare(a.low, b.low) })
	}
	return placed, top
}

func gapsBetween(held []bar, pool float64) (gaps []interval) {
	var low float64
	for _, b := range held {
		if b.low > low {
			gaps = append(gaps, interval{low, b.low})
		}
		low = b.high
	}
	return append(gaps, interval{low, pool})
}

// bars draws bars up to the ends of the x axis, each with a gap to its neighbours where
// it is large enough to spare one. The shortest is still a hairline.
func (a *area) bars(bars []bar) {
	for _, b := range bars {
		left, right := a.px(max(b.start, a.x.min)), a.px(min(b.end, a.x.max))
		low, high := min(a.py(b.low), a.py(b.high)), max(a.py(b.low), a.py(b.high))
		gapX, gapY := min(0.35, (right-left)/8), min(1.5, (high-low)/12)
		a.box(b.fill, left+gapX, min(low+gapY, high-0.7), max(right-gapX, left+0.6), high-gapY)
		if high-low < noteSize+1 {
			continue
		}
		if s := a.labelWithin(b.name, right-left-2.5); s != "" {
			a.write(s, noteSize, textOn(b.fill), vg.Point{X: (left + right) / 2, Y: (low + high) / 2}, draw.XCenter)
		}
	}
}

// labelWithin is as much of a name as fits and still says something. Of "user: task" that is the user.
func (a *area) labelWithin(name string, room vg.Length) string {
	s := a.fit(name, noteSize, room)
	if s == a.spell(name) || len([]rune(s)) > 10 {
		return s
	}
	if user, _, found := strings.Cut(name, ": "); found {
		return a.labelWithin(user, room)
	}
	return ""
}
