package env

import "math"

// site is one pool with the users who wait for it. When deciding at the head that is
// at most one, and only the ledger, waiting and due are in use.
//
// On arrival, a user's start follows from the grants that are out and the users before
// it. So starts are worked out in order, and only when somebody needs them: after
// something unplanned it is often enough to know that no waiting user could start.
type site struct {
	ledger
	rules    *rules
	waiting  line[Booking] // in the order of service, up to queue.depth
	overflow overflow      // those after them

	// The first so many of waiting are booked, which is to say that their starts hold.
	booked   int
	due      float64 // the least of those starts
	promised Grant   // the sum of their grants
	delay    float64 // and of their delays
	// Whether, since the last look, one of the others may have become able to start.
	changed bool

	// The calendar has the grants that are out and the booked users. It is made when
	// needed, and then kept up until something unplanned happens or it goes unread.
	calendar    calendar
	hasCalendar bool
	unread      int // bookings since it was last needed

	// What the user to be decided for faces: its place in waiting, or -1 if that is not
	// known, and the calendar of all before that place, if there are users after it.
	place     int
	before    calendar
	hasBefore bool
}

// maxUnread spares a large pool with room for all the upkeep of a long calendar.
const maxUnread = 64

func (at *site) reset() {
	at.held.reset()
	at.waiting.reset()
	at.overflow.reset()
	at.unbook()
}

// copyFrom makes at, which is of the same scenario, what other is.
func (at *site) copyFrom(other *site) {
	at.held.copyFrom(&other.held)
	at.waiting.copyFrom(&other.waiting)
	at.overflow.copyFrom(&other.overflow)
	at.unbook()
}

// unbook is for when something unplanned has happened: all will be booked again.
func (at *site) unbook() {
	at.booked, at.due, at.promised, at.delay = 0, math.Inf(1), Grant{}, 0
	at.changed, at.hasCalendar, at.place = true, false, -1
}

// catchUp lets a booking that is overdue count as starting now.
func (at *site) catchUp(now float64) {
	if at.due < now {
		at.unbook()
	}
}

func (at *site) bookAll(now float64) {
	for at.booked < at.waiting.len() {
		at.bookNext(now)
	}
}

func (at *site) bookNext(now float64) {
	b := at.waiting.at(at.booked)
	start := at.inTurn(at.booked, max(b.Ready, now))
	at.unread++
	if at.unread > maxUnread {
		at.hasCalendar = false
	}
	if !at.hasRoomForAll(b.Grant) {
		var first int
		start, first = at.read(now).earliest(start, b.Grant, b.HoldTime)
		at.calendar.take(first, start, b.Grant, b.HoldTime)
	} else if at.hasCalendar {
		at.calendar.take(at.calendar.at(start), start, b.Grant, b.HoldTime)
	}
	b.setStart(start, at.rules.missWeight)
	at.count(b)
}

// count notes that b, which is the next of waiting, is booked.
func (at *site) count(b *Booking) {
	at.booked++
	at.due, at.promised, at.delay = min(at.due, b.Start), at.promised.plus(b.Grant), at.delay+b.delay
}

// inTurn delays a start at a place in waiting until that of the user before it, if
// the order says so.
func (at *site) inTurn(place int, start float64) float64 {
	if at.rules.order.inTurn && place > 0 {
		return max(start, at.waiting.at(place-1).Start)
	}
	return start
}

// hasRoomForAll reports whether g and all the booked grants are free at once. Then g
// fits at any time, and no calendar is needed to say so.
func (at *site) hasRoomForAll(g Grant) bool { return at.fits(at.promised.plus(g)) }

// read returns the calendar.
func (at *site) read(now float64) *calendar {
	if at.hasCalendar {
		at.calendar.forget(now)
	} else {
		at.calendar.rebuild(now, &at.ledger, at.waiting.items()[:at.booked])
	}
	at.hasCalendar, at.unread = true, 0
	return &at.calendar
}

// findPlace works out where a newcomer of that rank would wait.
func (at *site) findPlace(rank, now float64) {
	at.bookAll(now)
	waiting := at.waiting.items()
	place := len(waiting)
	for place > 0 && waiting[place-1].rank > rank {
		place--
	}
	at.place, at.hasBefore = place, false
}

// earliestStart is the start that the newcomer would get.
func (at *site) earliestStart(now, ready float64, g Grant, hold float64) float64 {
	if at.place >= at.rules.depth {
		// After the last booking, and after the pool has worked off the overflow.
		return max(ready, at.waiting.at(at.place-1).Start+at.overflow.use.drainTime(at.size))
	}
	start := at.inTurn(at.place, ready)
	switch {
	case at.hasRoomForAll(g):
	case at.place == at.waiting.len():
		start, _ = at.read(now).earliest(start, g, hold)
	default:
		if !at.hasBefore {
			at.before.rebuild(now, &at.ledger, at.waiting.items()[:at.place])
			at.hasBefore = true
		}
		start, _ = at.before.earliest(start, g, hold)
	}
	return start
}

// insert gives the newcomer its place, and sets its start.
func (at *site) insert(b *Booking, now float64) {
	place, depth := at.place, at.rules.depth
	if place >= depth {
		b.setStart(at.earliestStart(now, b.Ready, b.Grant, b.HoldTime), at.rules.missWeight)
		at.overflow.add(b)
		at.place = -1
		return
	}
	if place < at.waiting.len() { // those after it will be booked again
		at.unbook()
		for i := range place {
			at.count(at.waiting.at(i))
		}
		at.calendar, at.before, at.hasCalendar = at.before, at.calendar, at.hasBefore
	}
	if at.waiting.len() == depth {
		at.overflow.add(at.waiting.at(depth - 1))
		at.waiting.cut(depth - 1)
	}
	at.waiting.insert(place, *b)
	at.bookNext(now)
	b.Start, at.place = at.waiting.at(place).Start, -1
}

// startable is the index of the first user whose booking is due, who is ready and
// whose grant is really free, or -1.
func (at *site) startable(now float64) int {
	waiting := at.waiting.items()
	if at.rules.order.inTurn {
		waiting = waiting[:min(len(waiting), 1)]
	}
	i := 0
	if at.due > now {
		i = at.booked
	}
	for ; i < len(waiting); i++ {
		b := &waiting[i]
		if i < at.booked && b.Start > now || b.awaited || !at.fits(b.Grant) {
			continue
		}
		for at.booked <= i {
			at.bookNext(now)
		}
		if b.Start <= now {
			return i
		}
	}
	at.changed = false
	return -1
}

// remove takes out waiting user i, and lets the first of the overflow move up. Unless
// that user starts as it was booked, unbook must come first.
func (at *site) remove(i int) {
	if b := at.waiting.at(i); i < at.booked {
		at.booked, at.promised, at.delay = at.booked-1, at.promised.minus(b.Grant), at.delay-b.delay
	}
	at.waiting.remove(i)
	at.due, at.changed, at.place = at.firstStartAfter(math.Inf(-1)), true, -1
	if at.booked == 0 {
		at.delay = 0 // drops the rounding errors
	}
	if at.overflow.len() > 0 {
		at.waiting.push(*at.overflow.remove(0))
	}
}

// nextDue is the first time after now at which a booking falls due.
func (at *site) nextDue(now float64) float64 {
	if at.due > now {
		return at.due
	}
	return at.firstStartAfter(now)
}

func (at *site) firstStartAfter(t float64) float64 {
	first, booked := math.Inf(1), at.waiting.items()[:at.booked]
	for i := range booked {
		if start := booked[i].Start; start > t && start < first {
			first = start
		}
	}
	return first
}

// find is a user's index in waiting, or -1.
func (at *site) find(user int) int {
	waiting := at.waiting.items()
	for i := range waiting {
		if waiting[i].ID == user {
			return i
		}
	}
	return -1
}
