package plan

import (
	"context"
	"math"
	"math/rand/v2"
)

// A choice is the best plan found so far for one grant.
type choice struct {
	*recipe
	score
	// floor is the least cost seen here or under a smaller grant. Ties are judged
	// against it, so that a chain of them cannot creep upwards.
	floor float64
}

// A search looks for plans of a normalized network, one grant at a time. No
// result depends on what it was used for before.
type search struct {
	*scheduler
	best     choice
	source   rand.PCG
	rest     [][2]float64 // see prospects
	seen     map[uint64]score
	moved    []int32
	critical []int32
}

func newSearch(ctx context.Context, n *network) *search {
	return &search{scheduler: newScheduler(ctx, n), rest: make([][2]float64, n.user+1), seen: map[uint64]score{}}
}

// restart forgets the best plan, and seeds the random numbers from the grant.
func (s *search) restart(cores, bandwidth int) {
	inf := math.Inf(1)
	s.best = choice{score: score{inf, inf}, floor: inf}
	s.source.Seed(uint64(cores), uint64(bandwidth))
}

// uniform is a random number in [0, 1).
func (s *search) uniform() float64 { return float64(float64(s.source.Uint64()>>11) / (1 << 53)) }

// pick is a random number from 0 to n-1.
func (s *search) pick(n int) int { return int(s.source.Uint64() >> 32 * uint64(n) >> 32) }

// before tells whether work may go on, given the effort at which it must stop.
func (s *search) before(stop int) bool { return s.effort < stop && s.ctx.Err() == nil }

// improves tells whether a plan of that score would replace the best.
func (s *search) improves(c score) bool {
	limit := min(s.best.floor, c.cost) * tie
	return s.best.recipe == nil || c.cost <= limit && (s.best.cost > limit || c.hold*tie < s.best.hold)
}

// offer times r under the current grant and keeps it if it is the best so far.
func (s *search) offer(r *recipe) {
	s.replay(r)
	if c := s.score(); s.improves(c) {
		s.best = choice{r, c, min(s.best.floor, c.cost)}
	}
}

// consider offers the latest schedule and returns its score.
func (s *search) consider() score {
	c := s.score()
	if s.improves(c) {
		s.offer(s.record())
	}
	return c
}
