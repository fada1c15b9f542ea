package env

import (
	"fmt"
	"math"
	"math/rand/v2"
	"sort"
)

// ArrivalProcess is an arrival process of one's own. It is called once for each
// episode, from several goroutines, and returns a function that gives the gaps
// between arrivals, whose mean should be 1/rate. To be repeatable it must take
// all its randomness from rng.
type ArrivalProcess func(rng *rand.Rand, rate float64) (gap func() float64)

// The bursty process alternates between two multiples of the rate.
const (
	burstHigh, burstLow = 1.6, 0.4
	burstLength         = 90 // mean length of a phase, in mean gaps
)

// Source draws the users of an episode, the same ones for every model. Only a simulator needs it.
type Source struct {
	sc            *Scenario
	times, graphs stream
	noise, kinds  stream  // only where the scenario has them
	devices       stream  // likewise
	kindOf        []*Kind // by lasting device, once it has had a user
	replays       bool    // a trace
	arena         kindArena
	rate          float64
	users         int // of the episode
	next          User

	own      func() float64
	bursty   bool
	high     bool
	phaseEnd float64
	window   window
}

// NewSource returns one that waits for Reset.
func (sc *Scenario) NewSource() *Source {
	s := &Source{sc: sc, times: newStream(), graphs: newStream()}
	if sc.noisy {
		s.noise = newStream()
	}
	if sc.kinds.count() > 1 {
		s.kinds = newStream()
	}
	if n := sc.settings.Users.Devices; n > 0 {
		s.devices, s.kindOf = newStream(), make([]*Kind, n)
	}
	return s
}

// Reset starts the episode that seed names, and returns how many users it admits, its warm-up included.
func (s *Source) Reset(seed Seed) (users int) {
	s.times.source.Seed(seed.key(arrivalStream))
	s.graphs.source.Seed(seed.key(graphStream))
	if s.sc.noisy {
		s.noise.source.Seed(seed.key(noiseStream))
	}
	if s.kinds.source != nil {
		s.kinds.source.Seed(seed.key(kindStream))
		s.arena.reset()
	}
	if s.kindOf != nil {
		s.devices.source.Seed(seed.key(deviceStream))
		clear(s.kindOf)
	}
	// A trace that is scored whole leaves the other phases Poisson arrivals at its mean rate.
	s.replays = s.sc.trace != nil && (seed.Phase == Testing || s.sc.trace.Split > 0)
	s.users = s.sc.length(seed.Phase)
	settings := &s.sc.settings.Arrivals
	s.rate = settings.Rate.at(s.times.Float64())
	s.next = User{ID: -1, noise: 1}
	s.bursty = settings.Process == "bursty"
	switch {
	case s.sc.options.Arrivals != nil:
		s.own = s.sc.options.Arrivals(s.times.Rand, s.rate)
	case s.replays:
		s.window = s.sc.trace.window(seed, s.times.Rand, s.users, s.sc.replayRate(s.rate))
	case s.bursty:
		s.high, s.phaseEnd = s.times.IntN(2) == 0, s.phaseLength()
	}
	s.advance()
	return s.users
}

// Next returns the next user.
func (s *Source) Next() User {
	u := s.next
	s.advance()
	return u
}

// Noise draws a factor of runtime_noise.
func (s *Source) Noise() float64 {
	sigma := s.sc.settings.RuntimeNoise
	if sigma == 0 {
		return 1
	}
	return math.Exp(sigma*s.noise.NormFloat64() - sigma*sigma/2)
}

// Forget lets a later user have the memory of this one's Kind.
func (s *Source) Forget(u User) {
	if u.Kind != nil && s.kindOf == nil {
		s.arena.free = append(s.arena.free, u.Kind)
	}
}

// advance draws the user after s.next.
func (s *Source) advance() {
	u := &s.next
	u.ID++
	u.Profile = s.drawGraph()
	u.noise = s.Noise()
	if s.kindOf == nil {
		u.Kind = s.drawKind()
	} else {
		device := s.devices.IntN(len(s.kindOf))
		if s.kindOf[device] == nil {
			s.kindOf[device] = s.drawKind()
		}
		u.device, u.Kind = device+1, s.kindOf[device]
	}
	switch {
	case s.own != nil:
		gap := s.own()
		if !(gap >= 0) || math.IsInf(gap, 1) {
			panic(fmt.Sprintf("env: the arrival process gave a gap of %v", gap))
		}
		u.Arrival += gap
	case s.replays:
		s.replay(u)
	case s.bursty:
		u.Arrival = s.burstyAfter(u.Arrival)
	default:
		u.Arrival += s.times.ExpFloat64() / s.rate
	}
}

// replay puts what the user's row names in place of what was drawn. The draws are
// made all the same, so that one row's cells change no other user.
func (s *Source) replay(u *User) {
	t := s.sc.trace
	arrival, row := s.window.user(u.ID)
	u.Arrival = arrival
	if t.graphs != nil {
		u.Profile = s.sc.profiles[t.graphs[row]]
	}
	if t.Kinds != nil {
		for site := range u.Kind.tables {
			u.Kind.tables[site] = s.sc.kinds.nearest(u.table(site), t.deviceSpeed(row), t.linkFactor(row, site))
		}
	}
}

func (s *Source) burstyAfter(t float64) float64 {
	for {
		factor := burstLow
		if s.high {
			factor = burstHigh
		}
		if next := t + s.times.ExpFloat64()/(factor*s.rate); next < s.phaseEnd {
			return next
		}
		// Gaps have no memory, so the next phase draws afresh.
		t, s.high = s.phaseEnd, !s.high
		s.phaseEnd += s.phaseLength()
	}
}

func (s *Source) phaseLength() float64 { return s.times.ExpFloat64() * burstLength / s.rate }

func (s *Source) drawKind() *Kind {
	if s.kinds.source == nil {
		return nil
	}
	kind := s.arena.new(len(s.sc.sites))
	s.sc.kinds.draw(s.kinds.Rand, kind)
	return kind
}

func (s *Source) drawGraph() *Profile {
	sc := s.sc
	if sc.cumulative == nil {
		return sc.profiles[s.graphs.IntN(len(sc.profiles))]
	}
	// From (0, total], so that a graph of weight 0 is never drawn.
	u := (1 - s.graphs.Float64()) * sc.cumulative[len(sc.cumulative)-1]
	return sc.profiles[sort.SearchFloat64s(sc.cumulative, u)]
}
