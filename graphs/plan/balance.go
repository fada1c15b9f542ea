package plan

import "math"

const (
	// The first batch has 1, 2, 4, ... or 128 moves, so that grants try different sizes.
	batchScales = 8
	// Most random moves even nothing out, so a batch may try so many for each that it wants,
	triesPerMove = 30
	// but no more than so many for each task, after which few are left to find.
	triesPerTask = 2
)

// balance is the search for graphs too large to be improved one move at a
// time. It makes many moves that even out the resources' loads, which is cheap
// to tell, and only then schedules. The number of moves doubles after a gain
// and halves after a loss.
func (s *search) balance(effort int) {
	stop := s.effort + effort
	for moves := 1 << s.intN(batchScales); moves > 0 && s.mayContinue(stop); {
		s.setPlaces(s.best.Place)
		was := s.best.sequencing
		if s.evenLoads(moves) == 0 {
			return
		}
		s.scorePlacement(s.best.score, stop)
		if s.best.sequencing != was {
			moves = min(2*moves, len(s.unpinned))
		} else {
			moves /= 2
		}
	}
}

// evenLoads makes up to so many random moves that lower loadNorm, and returns how many.
func (s *search) evenLoads(moves int) int {
	made, norm := 0, s.loadNorm()
	for tries := min(triesPerMove*moves, triesPerTask*len(s.unpinned)); tries > 0 && made < moves; tries-- {
		load := s.load
		s.move(s.unpinned)
		s.undo()
		for _, v := range s.moved {
			s.addLoad(v, -1)
			s.place[v] ^= 1
			s.addLoad(v, 1)
		}
		if next := s.loadNorm(); next*tieRatio < norm {
			made, norm = made+1, next
		} else {
			s.undo()
			s.load = load
		}
	}
	return made
}

// addLoad adds sign times the durations of v and its transfers to the loads.
func (s *search) addLoad(v int32, sign float64) {
	s.load[s.place[v]] += float64(sign * s.durationOn[v][s.place[v]])
	for _, neighbours := range [2][]int32{s.pred[v], s.succ[v]} {
		for _, x := range neighbours {
			r := linkBetween[s.place[s.operations[x].from]][s.place[s.operations[x].to]]
			s.load[r] += float64(sign * s.durationOn[x][r])
		}
		s.effort += 1 + len(neighbours)/2
	}
}

// loadNorm is a smooth stand-in for the cost: the 4-norm of the loads per unit, plus the energy's share.
func (s *search) loadNorm() float64 {
	sum := 0.0
	for r, n := range s.units {
		if n > 0 {
			x := s.load[r] / float64(n)
			sum += float64(x * x * (x * x))
		}
	}
	return math.Sqrt(math.Sqrt(sum)) + s.energyCost()
}
