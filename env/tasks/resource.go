package tasks

import (
	"math"

	"github.com/allot-rl/allot/internal/minheap"
)

// resource is the cores of a place, or one direction of a site's link or of a device's radio.
// Work is in planned time on one core or unit.
type resource struct {
	size, free int
	width      int // the most that one op takes
	queue      minheap.Heap[*op]
	touched    bool // listed among those that may start something

	placed            int     // ops that will use it, or do
	committed, queued float64 // their work: not yet ready, and waiting
	ends              float64 // the sum of the planned ends of the cores or units in use

	used, since float64 // the integral of what was in use, until since

	freed handover // if accounts are kept

	senders int       // of a link: the serial radios that have transfers placed on it
	via     *resource // of such a radio: that link, or the first of several

	// On a device, when each core, or the radio, is estimated to be done with the ops placed
	// so far. With so few servers and ops, their mean backlog would be a poor estimate.
	lanes []float64
}

// station is what a place has.
type station struct{ cores, up, down resource }

func (s *station) reset(cores, units, width int) {
	s.cores.reset(cores, 1)
	s.up.reset(units, width)
	s.down.reset(units, width)
}

func (r *resource) reset(size, width int) {
	*r = resource{size: size, free: size, width: width, queue: r.queue[:0], lanes: r.lanes[:0]}
}

func (r *resource) join(rank float64, o *op) { r.queue.Push(rank, o.id(), o) }

func (r *resource) commit(work float64) {
	r.placed++
	r.committed += work
}

// use takes so many cores or units until their planned end, or gives them back if negative.
func (r *resource) use(now float64, units int, end float64) {
	r.used, r.since = r.usedUntil(now), now
	r.free -= units
	r.ends += float64(units) * end
}

func (r *resource) usedUntil(now float64) float64 {
	return r.used + float64(r.size-r.free)*(now-r.since)
}

// leave notes that an op is done with the resource.
func (r *resource) leave() {
	r.placed--
	if r.placed > 0 {
		return
	}
	r.committed, r.queued, r.ends, r.lanes = 0, 0, 0, r.lanes[:0] // drops the errors of rounding and of estimates
	if r.via != nil {
		r.via.senders--
		r.via = nil
	}
}

func (r *resource) running(now float64) float64 {
	return positive(r.ends - float64(r.size-r.free)*now)
}

func (r *resource) backlog(now float64) float64 { return r.running(now) + r.queued + r.committed }

// freeAt estimates when a site can start one more op: at once if all that is placed there
// fits side by side, and otherwise when that work is done.
func (r *resource) freeAt(now float64) float64 {
	if r.placed*r.width < r.size {
		return now
	}
	return now + r.backlog(now)/float64(r.size)
}

// freeSoon is freeAt for a link whose senders offer one transfer at a time. They cannot fill it
// unless they are many, and then one more gets its turn when the surplus of them is done.
func (r *resource) freeSoon(now float64) float64 {
	if r.free > 0 {
		return now
	}
	surplus := 1 - float64(r.size-r.width)/float64(r.senders*r.width)
	return now + positive(surplus)*(r.running(now)+r.queued)/float64(r.size)
}

// lane gives the lane of a device that is best for an op, and when it can start there. Of the
// lanes that are free in time it is the last to become so, which leaves the others to earlier ops.
func (r *resource) lane(ready float64) (lane int, start float64) {
	lane, start = len(r.lanes), math.Inf(1)
	if len(r.lanes) < r.size {
		start = ready
	}
	latest := math.Inf(-1)
	for i, free := range r.lanes {
		switch {
		case free <= ready && free > latest:
			lane, start, latest = i, ready, free
		case free > ready && free < start:
			lane, start = i, free
		}
	}
	return lane, start
}

// laneRange is how long it is until the first and the last lane are free.
func (r *resource) laneRange(now float64) (first, last float64) {
	first = math.Inf(1)
	for _, free := range r.lanes {
		first, last = min(first, free-now), later(last, free-now)
	}
	if len(r.lanes) < r.size {
		return 0, last
	}
	return positive(first), last
}

func (r *resource) book(lane int, until float64) {
	if lane == len(r.lanes) {
		r.lanes = append(r.lanes, 0)
	}
	r.lanes[lane] = until
}

// levelLanes spreads the backlog evenly over them, so that one user's estimates do not build on another's.
func (r *resource) levelLanes(now float64) {
	r.lanes = r.lanes[:min(len(r.lanes), r.placed)]
	for i := range r.lanes {
		r.lanes[i] = now + r.backlog(now)/float64(len(r.lanes))
	}
}

// later and positive are max without its costly care for NaN and -0.
func later(a, b float64) float64 {
	if a > b {
		return a
	}
	return b
}

func positive(x float64) float64 { return later(x, 0) }
