package env

import "slices"

// Queue is the queue and the pool as a state machine that is told the time,
// which must not go back. The simulator and the server both drive it. It is not
// safe for concurrent use.
type Queue struct{ state State }

// NewQueue returns an empty queue with a full pool, at time 0.
func NewQueue(pool Pool) *Queue {
	q := &Queue{State{pool: pool}}
	q.state.waiting.buf, q.state.held.buf = make([]User, 0, 64), make([]Holding, 0, 64)
	q.reset()
	return q
}

func (q *Queue) reset() {
	s := &q.state
	s.now, s.backlog, s.arrived = 0, 0, 0
	s.free = Grant{s.pool.Cores, s.pool.Bandwidth}
	s.waiting.reset()
	s.held.reset()
}

// State is the queue as a policy sees it.
func (q *Queue) State() *State { return &q.state }

// Advance sets the time.
func (q *Queue) Advance(now float64) { q.state.now = now }

// Arrive puts a user at the end of the queue.
func (q *Queue) Arrive(u User) {
	s := &q.state
	s.waiting.push(u)
	s.backlog += u.Profile.demand
	s.arrivals[uint(s.arrived)%history] = u.Arrival
	s.arrived++
}

// Fits reports whether g is free.
func (q *Queue) Fits(g Grant) bool {
	return g.Cores <= q.state.free.Cores && g.Bandwidth <= q.state.free.Bandwidth
}

// Start takes the head user off the queue and lends it g, which must fit, for a
// planned time of hold. It stays out until Release.
func (q *Queue) Start(g Grant, hold float64) {
	if !q.Fits(g) {
		panic("env: Start with a grant that is not free")
	}
	q.Hold(Holding{g, q.state.Head().ID, q.state.now + hold})
	q.leave(0)
}

// Hold takes a grant out of the pool without asking whether it fits. It is for
// rebuilding a queue whose grants were given before, perhaps from a larger pool.
func (q *Queue) Hold(h Holding) {
	s := &q.state
	s.free.Cores -= h.Cores
	s.free.Bandwidth -= h.Bandwidth
	insert(&s.held, h)
}

// Release returns a user's grant to the pool, and reports whether it had one.
func (q *Queue) Release(user int) bool {
	s := &q.state
	for i, h := range s.held.items() {
		if h.User == user {
			s.free.Cores += h.Cores
			s.free.Bandwidth += h.Bandwidth
			s.held.remove(i)
			return true
		}
	}
	return false
}

// Cancel takes a user off the queue, and reports whether it was waiting.
func (q *Queue) Cancel(user int) bool {
	i := slices.IndexFunc(q.state.Waiting(), func(u User) bool { return u.ID == user })
	if i >= 0 {
		q.leave(i)
	}
	return i >= 0
}

func (q *Queue) leave(i int) {
	s := &q.state
	s.backlog -= s.Waiting()[i].Profile.demand
	s.waiting.remove(i)
	if s.waiting.len() == 0 {
		s.backlog = 0 // drops the rounding errors
	}
}

// insert keeps l sorted by Until, and equal times in the order of insertion.
func insert(l *line[Holding], h Holding) {
	l.push(h)
	items := l.items()
	i := len(items) - 1
	for ; i > 0 && items[i-1].Until > h.Until; i-- {
		items[i] = items[i-1]
	}
	items[i] = h
}
