package env

import "math"

// Dispatcher owns the queue and the sites' calendars, and knows who must be decided
// for and who starts now. It is told the time, which must not go back, and the
// events. A driver with real users, such as the server, does this after any event:
//
//	for {
//		if b := d.Start(); b != nil {
//			// b's user has its grant
//		} else if d.Undecided() {
//			d.Book(policy.Decide(d.State()))
//		} else {
//			break
//		}
//	}
//
// [Env] makes the same calls, but returns to its caller for each decision, and without
// noise it takes grants back in bulk as they were planned. Deciding at the head is the case of
// one site and one booking at a time, which is due at once. A dispatcher is not safe for
// concurrent use.
type Dispatcher struct {
	state   State
	current Booking // what Book or Start returned last, unless that is the head's, which its site keeps
	instant bool    // current is booked and needs no pool
}

// NewDispatcher returns one with nobody waiting and full pools, at time 0. It panics in the task model.
func (sc *Scenario) NewDispatcher() *Dispatcher {
	if sc.rules.tasks {
		panic("env: " + errNoGrants.Error())
	}
	d := new(Dispatcher)
	d.state.init(sc.rules, sc.pool, sc.sites)
	return d
}

// State is the queue as a policy sees it.
func (d *Dispatcher) State() *State { return &d.state }

// Advance sets the time.
func (d *Dispatcher) Advance(now float64) { d.state.now = now }

// Arrive adds a user, whose ID must be greater than those before it.
func (d *Dispatcher) Arrive(u User) { d.arrive(&u) }

func (d *Dispatcher) arrive(u *User) {
	s := &d.state
	s.arrive(u)
	for i := 0; s.onArrival && i < len(s.sites); i++ {
		s.sites[i].catchUp(s.now)
	}
}

// Undecided reports whether the user [State.Head] must be decided for now.
func (d *Dispatcher) Undecided() bool {
	s := &d.state
	return s.undecided.len() > 0 && !d.instant && (s.onArrival || s.decided == 0)
}

// Book gives the head user the site and the grant of an option, which must be one
// that [State.Check] allows. A user whose plan under that grant uses none of it runs
// locally, if it may. The booking holds until the next call of any method.
func (d *Dispatcher) Book(o Option) *Booking { return d.book(o.Site, o.Grant) }

func (d *Dispatcher) book(site int, g Grant) *Booking {
	s, b := &d.state, &d.current
	u := s.undecided.at(0)
	if s.onArrival || site == NoSite {
		b.set(u, site, s.cut(site, g), s.now)
		if b.HoldTime == 0 && s.MayRunLocally() && u.cell(NoSite, g).Cost <= b.planned.Cost {
			site = NoSite
			b.set(u, site, Grant{}, s.now)
		}
		d.instant = site == NoSite || b.HoldTime == 0
		if !d.instant {
			b.rank = s.order.rank(u, site)
			s.facing(site).insert(b, s.now)
		}
		s.forgetPlaces()
	} else {
		at := &s.sites[0]
		b, at.due = at.waiting.only(), s.now
		b.set(u, site, s.cut(site, g), s.now)
	}
	s.undecided.drop(1)
	s.decided++
	return b
}

// Start returns a user who starts now, or nil. Its grant is then out of the pool
// until Release, unless it runs locally or, when deciding on arrival, its hold time
// is 0. The booking holds until the next call of any method.
func (d *Dispatcher) Start() *Booking {
	s := &d.state
	switch {
	case s.decided == 0:
		return nil
	case d.instant:
		d.instant = false
		return s.started(&d.current)
	case s.onArrival:
		return d.startBooked()
	}
	at := &s.sites[0]
	b := at.waiting.at(0)
	if !at.fits(b.Grant) || b.awaited || b.Start > s.now {
		return nil
	}
	at.waiting.reset()
	at.due = math.Inf(1)
	s.started(b)
	at.held.add(b.Grant, b.ID, s.now+b.HoldTime)
	return b
}

func (d *Dispatcher) startBooked() *Booking {
	s, b := &d.state, &d.current
	for i := range s.sites {
		at := &s.sites[i]
		if at.due > s.now && !at.changed {
			continue
		}
		if k := at.startable(s.now); k >= 0 {
			*b = *at.waiting.at(k)
			if b.Start != s.now {
				at.unbook()
			}
			at.held.add(b.Grant, b.ID, s.now+b.HoldTime)
			at.remove(k)
			return s.started(b)
		}
	}
	return nil
}

// NextDue is the first time after now at which a booking falls due, or +Inf. The
// driver must call Start then, whether or not anything else happens. It may pass over
// a booking that cannot start before a call of Release or Ready.
func (d *Dispatcher) NextDue() float64 {
	s, next := &d.state, math.Inf(1)
	for i := range s.sites {
		at := &s.sites[i]
		if at.changed && s.onArrival { // Start has not looked yet
			at.bookAll(s.now)
		}
		next = min(next, at.nextDue(s.now))
	}
	return next
}

// Release returns a user's grant to a site's pool, and reports whether it had one there.
func (d *Dispatcher) Release(site, user int) bool {
	return site != NoSite && d.release(site, user, math.Inf(-1))
}

// release is faster the nearer that from is below the holding's Until.
func (d *Dispatcher) release(site, user int, from float64) bool {
	s, at := &d.state, &d.state.sites[site]
	until, had := at.held.remove(user, from)
	at.changed = true
	if had && until != s.now && s.onArrival {
		at.unbook()
	}
	return had
}

// Hold takes a grant out of a site's pool without asking whether it fits. It is for
// rebuilding a dispatcher whose grants were given before, perhaps from a larger pool.
func (d *Dispatcher) Hold(site int, h Holding) {
	at := &d.state.sites[site]
	at.held.add(h.Grant, h.User, h.Until)
	at.unbook()
}

// Await keeps a booked user from starting until [Dispatcher.Ready] is called for it.
// Otherwise a user is taken to be ready as planned. It reports whether the user waits.
func (d *Dispatcher) Await(site, user int) bool {
	if site == NoSite {
		return false
	}
	at := &d.state.sites[site]
	if i := at.find(user); i >= 0 {
		at.waiting.at(i).awaited = true
		return true
	}
	b := at.overflow.user(user)
	if b != nil {
		b.awaited = true
	}
	return b != nil
}

// Ready says when a booked user is, or will be, ready for its grant, and reports
// whether the user waits.
func (d *Dispatcher) Ready(site, user int, time float64) bool {
	if site == NoSite {
		return false
	}
	s, at := &d.state, &d.state.sites[site]
	if i := at.find(user); i >= 0 {
		b := at.waiting.at(i)
		at.changed = true
		if b.Ready != time || time < s.now {
			at.unbook()
		}
		b.Ready, b.Start, b.awaited = time, max(b.Start, time), false
		if !s.onArrival {
			at.due = b.Start
		}
		return true
	}
	b := at.overflow.user(user)
	if b != nil {
		delay := b.delay
		b.Ready, b.awaited = time, false
		b.setStart(max(b.Start, time), s.missWeight)
		at.overflow.delay += b.delay - delay
	}
	return b != nil
}

// Cancel takes a user off the queue, decided for or not, and reports whether it was waiting.
func (d *Dispatcher) Cancel(user int) bool {
	s := &d.state
	if s.cancelUndecided(user) {
		return true
	}
	for i := range s.sites {
		at := &s.sites[i]
		var gone *Profile
		if k := at.find(user); k >= 0 {
			gone = at.waiting.at(k).Profile
			at.unbook()
			at.remove(k)
		} else if k := at.overflow.find(user); k >= 0 {
			gone = at.overflow.remove(k).Profile
		} else {
			continue
		}
		s.decided--
		s.leave(gone)
		return true
	}
	return false
}

// nextPlanned is, where all goes as planned, the next time at which a user may start.
func (d *Dispatcher) nextPlanned() float64 {
	s, next := &d.state, math.Inf(1)
	for i := range s.sites {
		at := s.site(i)
		due := at.due
		if due <= s.now { // somebody waits for a grant to come back
			due = min(at.held.soonest(), at.firstStartAfter(s.now))
		}
		if due < next {
			next = due
		}
	}
	return next
}

// releasePlanned returns all the grants that are planned to have ended, as if each had
// come back on time.
func (d *Dispatcher) releasePlanned() {
	s := &d.state
	for i := range s.sites {
		s.sites[i].held.removeUntil(s.now)
	}
}

// expectedDelay is what waiting is expected to add to the cost of the users who are
// decided for and have not started.
func (d *Dispatcher) expectedDelay() float64 {
	s, sum := &d.state, 0.0
	for i := range s.sites {
		at := &s.sites[i]
		at.catchUp(s.now)
		at.bookAll(s.now)
		sum += at.delay + at.overflow.delay
	}
	return sum
}

func (d *Dispatcher) reset() {
	d.state.reset()
	d.instant = false
}

// copyFrom makes d, which is of the same scenario, what other is.
func (d *Dispatcher) copyFrom(other *Dispatcher) {
	s, from := &d.state, &other.state
	s.now, s.decided, s.backlog, s.arrived, s.arrivals = from.now, from.decided, from.backlog, from.arrived, from.arrivals
	s.undecided.copyFrom(&from.undecided)
	for i := range s.sites {
		s.sites[i].copyFrom(&from.sites[i])
	}
}
