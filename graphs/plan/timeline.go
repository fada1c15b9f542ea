package plan

import (
	"math"
	"slices"
)

// A timeline tells when one unit of a resource is idle.
type timeline struct {
	gaps   []gap   // in order, all before free
	widest float64 // no gap is wider
	free   float64 // idle from here on
	busy   float64 // total time booked
}

type gap struct{ from, to float64 }

// firstGap is the first gap that lasts until t, or len(l.gaps).
func (l *timeline) firstGap(t float64) int {
	lo, hi := 0, len(l.gaps)
	for lo < hi {
		if mid := (lo + hi) / 2; l.gaps[mid].to*tie < t {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo
}

// find returns the earliest start from ready on of something that takes dur,
// and since when the unit is then idle.
func (l *timeline) find(ready, dur float64) (start, idleSince float64) {
	if ready < l.free && dur <= l.widest {
		for _, g := range l.gaps[l.firstGap(ready+dur):] {
			if t := later(ready, g.from); t+dur <= g.to*tie {
				return t, g.from
			}
		}
	}
	return later(ready, l.free), l.free
}

// book takes a time that find has offered. Without keepGap, the idle time
// before it is given up.
func (l *timeline) book(start, dur float64, keepGap bool) {
	end := start + dur
	l.busy += dur
	if start >= l.free {
		if keepGap && start > l.free*tie {
			l.gaps = append(l.gaps, gap{l.free, start})
			l.widest = later(l.widest, float64(start*tie)-l.free)
		}
		l.free = end
		return
	}
	i := l.firstGap(end)
	g := l.gaps[i]
	switch before, after := start > g.from*tie, g.to > end*tie; {
	case before && after:
		l.gaps[i].to = start
		l.gaps = slices.Insert(l.gaps, i+1, gap{end, g.to})
	case before:
		l.gaps[i].to = start
	case after:
		l.gaps[i].from = end
	default:
		l.gaps = slices.Delete(l.gaps, i, i+1)
	}
}

// A slot is a time on a unit that an op could have.
type slot struct {
	op    int32
	unit  int32
	start float64
}

// earliest finds the first slot for v on r. Among equals it takes the unit that
// wastes least idle time, or the least busy one where that sets the hold time.
func (s *scheduler) earliest(v int32, r resource, ready float64) slot {
	lines := s.lines[r]
	if len(lines) == 0 {
		return slot{v, 0, ready}
	}
	spread := r == edgeCore && s.hold == holdCompute
	best, merit := slot{v, 0, math.Inf(1)}, 0.0
	for u := range lines {
		t, m := lines[u].find(ready, s.span[v][r])
		if spread {
			m = -lines[u].busy
		}
		if t*tie < best.start || t <= best.start*tie && m > merit {
			best, merit = slot{v, int32(u), t}, m
		}
	}
	s.effort += 1 + len(lines)/2
	return best
}

// take books a slot on r.
func (s *scheduler) take(at slot, r resource, keepGap bool) {
	v, dur := at.op, s.span[at.op][r]
	s.start[v], s.end[v], s.unit[v] = at.start, at.start+dur, at.unit
	if s.units[r] > 0 {
		s.lines[r][at.unit].book(at.start, dur, keepGap)
	}
}
