package plan

import (
	"math"
	"slices"
	"sort"
)

// A timeline tells when one unit of a resource is idle.
type timeline struct {
	gaps     []gap   // in order, all before idleFrom
	widest   float64 // no gap is wider
	idleFrom float64 // and for ever after
	busy     float64 // total time booked
}

type gap struct{ from, to float64 }

// firstGap is the first gap that lasts until t, or len(l.gaps).
func (l *timeline) firstGap(t float64) int {
	return sort.Search(len(l.gaps), func(i int) bool { return l.gaps[i].to*tieRatio >= t })
}

// find returns the earliest start from ready on of something that takes dur,
// and since when the unit is then idle.
func (l *timeline) find(ready, duration float64) (start, idleSince float64) {
	if ready < l.idleFrom && duration <= l.widest {
		for _, g := range l.gaps[l.firstGap(ready+duration):] {
			if t := later(ready, g.from); t+duration <= g.to*tieRatio {
				return t, g.from
			}
		}
	}
	return later(ready, l.idleFrom), l.idleFrom
}

// book takes a time that find has offered. Without keepGap, the idle time
// before it is given up.
func (l *timeline) book(start, duration float64, keepGap bool) {
	end := start + duration
	l.busy += duration
	if start >= l.idleFrom {
		if keepGap && start > l.idleFrom*tieRatio {
			l.gaps = append(l.gaps, gap{l.idleFrom, start})
			l.widest = later(l.widest, float64(start*tieRatio)-l.idleFrom)
		}
		l.idleFrom = end
		return
	}
	i := l.firstGap(end)
	g := l.gaps[i]
	switch before, after := start > g.from*tieRatio, g.to > end*tieRatio; {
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

// A slot is a time on a unit that an operation could have.
type slot struct {
	operation int32
	unit      int32
	start     float64
}

// earliestSlot finds the first slot for v on r. Among equals it takes the unit that
// wastes least idle time, or the least busy one where that sets the hold time.
func (s *scheduler) earliestSlot(v int32, r resource, ready float64) slot {
	timelines := s.timelines[r]
	if len(timelines) == 0 {
		return slot{v, 0, ready}
	}
	spread := r == edgeCore && s.holdRule == holdCompute
	best, merit := slot{v, 0, math.Inf(1)}, 0.0
	for u := range timelines {
		t, m := timelines[u].find(ready, s.durationOn[v][r])
		if spread {
			m = -timelines[u].busy
		}
		if t*tieRatio < best.start || t <= best.start*tieRatio && m > merit {
			best, merit = slot{v, int32(u), t}, m
		}
	}
	s.effort += 1 + len(timelines)/2
	return best
}

// bookSlot books a slot on r.
func (s *scheduler) bookSlot(at slot, r resource, keepGap bool) {
	v, duration := at.operation, s.durationOn[at.operation][r]
	s.start[v], s.end[v], s.unit[v] = at.start, at.start+duration, at.unit
	if s.units[r] > 0 {
		s.timelines[r][at.unit].book(at.start, duration, keepGap)
	}
}
