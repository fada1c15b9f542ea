package env

import "math"

// SiteState is what a policy sees of one site. It changes as the queue does.
type SiteState struct {
	s  *State
	at *site
}

// current is the site with all its users booked.
func (v SiteState) current() *site {
	if v.s.onArrival {
		v.at.bookAll(v.s.now)
	}
	return v.at
}

// Sites is the number of sites.
func (s *State) Sites() int { return len(s.sites) }

// Site describes site i, from 0.
func (s *State) Site(i int) SiteState { return SiteState{s, &s.sites[i]} }

// Size is the site's whole pool.
func (v SiteState) Size() Grant { return v.at.size }

// Free is [State.Free] for this site.
func (v SiteState) Free() Grant { return v.at.freeAt(v.s.now) }

// Holdings lists the grants that are out, soonest back first. Do not change it.
func (v SiteState) Holdings() []Holding { return v.at.held.list() }

// Waits sets cores[i] to the time until i+1 cores are free, by the plans of the
// grants that are out, and bandwidth[i] likewise. The wait for a grant is the
// greater of its two. An overdue grant counts as ending now.
func (v SiteState) Waits(cores, bandwidth []float64) { v.at.waits(v.s.now, cores, bandwidth) }

// Bookings lists the waiting users within queue.depth, in the order of service. Do
// not change it.
func (v SiteState) Bookings() []Booking { return v.current().waiting.items() }

// Queued is the number of users who have chosen this site and not started.
func (v SiteState) Queued() int { return v.at.waiting.len() + v.at.overflow.len() }

// Use is cores and units of bandwidth, each times the time for which they are held.
type Use struct{ Cores, Bandwidth float64 }

func (u Use) plus(g Grant, time float64) Use {
	return Use{u.Cores + time*float64(g.Cores), u.Bandwidth + time*float64(g.Bandwidth)}
}

func (u *Use) add(g Grant, time float64) { *u = u.plus(g, time) }

// drainTime is the least time in which a pool can give so much.
func (u Use) drainTime(pool Grant) float64 {
	return max(u.Cores/float64(pool.Cores), u.Bandwidth/float64(pool.Bandwidth))
}

// Booked sets into[i] to what the grants that are out and the bookings take of the
// site in bin i of future time. That bin ends ends[i] from now, and begins where
// the one before it ends, or now. The ends must rise. If the last is +Inf, its bin
// also has the users past queue.depth.
func (v SiteState) Booked(ends []float64, into []Use) {
	if !v.s.onArrival {
		v.at.hasCalendar = false // nothing keeps it up at the head
	}
	v.current().read(v.s.now).booked(v.s.now, v.at.size, ends, into)
	if last := len(ends) - 1; last >= 0 && math.IsInf(ends[last], 1) {
		into[last].Cores += v.at.overflow.use.Cores
		into[last].Bandwidth += v.at.overflow.use.Bandwidth
	}
}
