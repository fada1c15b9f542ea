package env

import "slices"

// User is one arrival.
type User struct {
	ID      int // in an episode, its number in the order of arrival
	Arrival float64
	Profile *Profile
	Kind    *Kind // nil where all users are of one kind

	noise  float64 // the simulator's factor on its times, which no policy sees
	device int     // its lasting device's number + 1, or 0
}

// Device is the number of the user's lasting device, from 0, if users.devices gives it one.
func (u User) Device() (number int, lasting bool) { return u.device - 1, u.device > 0 }

// history is how many arrival times a state remembers; a power of two.
const history = 256

// State is what a policy sees: the queue and the pools, now. It changes as the
// queue does, so copy what you keep.
type State struct {
	rules
	pool      Pool // of all sites together
	now       float64
	sites     []site
	undecided line[User]
	decided   int     // the users who have an option and have not started
	backlog   float64 // the summed demand of both
	arrived   int
	arrivals  [history]float64 // a ring, by the count of arrivals

	options []Option // scratch space
	priced  []priced
	waiting []User
}

func (s *State) init(r rules, pool Pool, sites []Site) {
	const room = 64 // spares most episodes any further allocation
	s.rules, s.pool, s.sites = r, pool, make([]site, len(sites))
	s.undecided.buf = make([]User, 0, room)
	for i, at := range sites {
		s.sites[i].size, s.sites[i].rules = Grant{at.Cores, at.Bandwidth}, &s.rules
		s.sites[i].waiting.buf = make([]Booking, 0, 1)
		s.sites[i].overflow.index = map[int]int{}
	}
	s.reset()
}

func (s *State) reset() {
	s.now, s.decided, s.backlog, s.arrived = 0, 0, 0, 0
	s.undecided.reset()
	for i := range s.sites {
		s.sites[i].reset()
	}
}

// Now is the time.
func (s *State) Now() float64 { return s.now }

// Head is the user to decide for: the first in the queue or, when deciding on
// arrival, the one who has just come. There is one whenever a policy is asked.
func (s *State) Head() User { return *s.undecided.at(0) }

// Queued is the number of users who have arrived and not started, the head included.
func (s *State) Queued() int { return s.undecided.len() + s.decided }

// Behind is the number of users who wait besides the head.
func (s *State) Behind() int { return max(s.Queued()-1, 0) }

// Waiting lists the queue: the head, the others who are not decided for, and then
// each site's booked users. Do not change it.
func (s *State) Waiting() []User {
	if s.decided == 0 {
		return s.undecided.items()
	}
	s.waiting = append(s.waiting[:0], s.undecided.items()...)
	for i := range s.sites {
		at := &s.sites[i]
		for _, b := range at.waiting.items() {
			s.waiting = append(s.waiting, b.User)
		}
		for _, entry := range at.overflow.order {
			s.waiting = append(s.waiting, at.overflow.users[entry.Value].User)
		}
	}
	return s.waiting
}

// Arrived is the number of users who have arrived so far.
func (s *State) Arrived() int { return s.arrived }

// Free is what all sites together have left. A grant that is due at this very instant
// counts as back, so that the order of simultaneous releases changes nothing.
func (s *State) Free() (free Grant) {
	for i := range s.sites {
		free = free.plus(s.sites[i].freeAt(s.now))
	}
	return free
}

// site returns a site whose bookings are up to date.
func (s *State) site(i int) *site {
	at := &s.sites[i]
	if s.onArrival {
		at.bookAll(s.now)
	}
	return at
}

// facing returns a site that knows the head user's place in its order.
func (s *State) facing(i int) *site {
	at := &s.sites[i]
	if at.place < 0 {
		at.findPlace(s.order.rank(s.undecided.at(0), i), s.now)
	}
	return at
}

// forgetPlaces is for when another user has become the head.
func (s *State) forgetPlaces() {
	for i := range s.sites {
		s.sites[i].place = -1
	}
}

func (s *State) arrive(u *User) {
	s.undecided.push(*u)
	s.backlog += u.Profile.demand
	s.arrivals[uint(s.arrived)%history] = u.Arrival
	s.arrived++
}

// started takes a user who was decided for off the queue.
func (s *State) started(b *Booking) *Booking {
	b.Start = s.now
	s.decided--
	s.leave(b.Profile)
	return b
}

// leave notes that a user with that graph is no longer counted in Queued.
func (s *State) leave(p *Profile) {
	s.backlog -= p.demand
	if s.Queued() == 0 {
		s.backlog = 0 // drops the rounding errors
	}
}

func (s *State) cancelUndecided(user int) bool {
	i := slices.IndexFunc(s.undecided.items(), func(u User) bool { return u.ID == user })
	if i < 0 {
		return false
	}
	gone := s.undecided.items()[i].Profile
	s.undecided.remove(i)
	s.leave(gone)
	s.forgetPlaces()
	return true
}

// span is how long the last n arrivals took to come, up to now. Those from
// before the first are taken to have come one every gap.
func (s *State) span(n int, gap float64) float64 {
	if s.arrived == 0 {
		return float64(n) * gap
	}
	first := s.arrived - 1 - n
	return s.now - s.arrivals[max(first, 0)%history] + float64(max(-first, 0))*gap
}
