package env

// User is one arrival.
type User struct {
	ID      int
	Arrival float64
	Profile *Profile
}

// Holding is a grant that is out of the pool.
type Holding struct {
	Grant
	User  int     // the user's ID
	Until float64 // when its plan gives it back; the truth may differ
}

// history is how many arrival times a state remembers; a power of two.
const history = 256

// State is what a policy sees: the queue and the pool, now. It changes as the
// queue does, so copy what you keep.
type State struct {
	pool     Pool
	now      float64
	free     Grant
	waiting  line[User]
	held     line[Holding] // by Until
	backlog  float64       // the waiting users' summed demand
	arrived  int
	arrivals [history]float64 // a ring, by the count of arrivals
}

// Now is the time.
func (s *State) Now() float64 { return s.now }

// Head is the user to decide for. There is one whenever a policy is asked.
func (s *State) Head() User { return s.waiting.items()[0] }

// Waiting lists the queue, head first. Do not change it.
func (s *State) Waiting() []User { return s.waiting.items() }

// Behind is the number of users behind the head.
func (s *State) Behind() int { return max(s.waiting.len()-1, 0) }

// Holdings lists the grants that are out, soonest back first. Do not change it.
func (s *State) Holdings() []Holding { return s.held.items() }

// Free is what the pool has left. A grant that is due at this very instant
// counts as back, so that the order of simultaneous releases changes nothing.
func (s *State) Free() Grant {
	free := s.free
	for _, h := range s.held.items() {
		if h.Until > s.now {
			break
		}
		if h.Until == s.now {
			free.Cores += h.Cores
			free.Bandwidth += h.Bandwidth
		}
	}
	return Grant{max(free.Cores, 0), max(free.Bandwidth, 0)}
}

// Waits sets cores[i] to the time until i+1 cores are free, by the plans of the
// grants that are out, and bandwidth[i] likewise. The wait for a grant is the
// greater of its two. An overdue grant counts as ending now.
func (s *State) Waits(cores, bandwidth []float64) {
	have := s.free
	c, b := min(max(have.Cores, 0), len(cores)), min(max(have.Bandwidth, 0), len(bandwidth))
	clear(cores[:c])
	clear(bandwidth[:b])
	for _, h := range s.held.items() {
		if c == len(cores) && b == len(bandwidth) {
			return
		}
		wait := max(h.Until-s.now, 0)
		for have.Cores += h.Cores; c < min(have.Cores, len(cores)); c++ {
			cores[c] = wait
		}
		for have.Bandwidth += h.Bandwidth; b < min(have.Bandwidth, len(bandwidth)); b++ {
			bandwidth[b] = wait
		}
	}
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
