package plan

import "math"

// balance is the local search for graphs too large to be improved one move at a
// time. It makes many moves that even out the resources' loads, which is cheap
// to tell, and only then schedules. The number of moves doubles after a gain
// and halves after a loss.
func (s *search) balance(effort int) {
	stop := s.effort + effort
	for moves := 1 << s.pick(8); moves > 0 && s.before(stop); {
		s.setPlaces(s.best.Place)
		was := s.best.recipe
		if s.relieve(moves) == 0 {
			return
		}
		s.judge(s.best.score, stop)
		if s.best.recipe != was {
			moves = min(2*moves, len(s.free))
		} else {
			moves /= 2
		}
	}
}

// relieve makes up to so many random moves that lower the strain, and returns how many.
func (s *search) relieve(moves int) int {
	made, strain := 0, s.strain()
	for tries := min(30*moves, 2*len(s.free)); tries > 0 && made < moves; tries-- {
		load := s.load
		s.move(s.free)
		s.undo()
		for _, v := range s.moved {
			s.addLoad(v, -1)
			s.place[v] ^= 1
			s.addLoad(v, 1)
		}
		if next := s.strain(); next*tie < strain {
			made, strain = made+1, next
		} else {
			s.undo()
			s.load = load
		}
	}
	return made
}

// addLoad adds sign times the durations of v and its transfers to the loads.
func (s *search) addLoad(v int32, sign float64) {
	s.load[s.place[v]] += float64(sign * s.span[v][s.place[v]])
	for _, neighbours := range [2][]int32{s.pred[v], s.succ[v]} {
		for _, x := range neighbours {
			r := carrier[s.place[s.ops[x].from]][s.place[s.ops[x].to]]
			s.load[r] += float64(sign * s.span[x][r])
		}
		s.effort += 1 + len(neighbours)/2
	}
}

// strain is a smooth stand-in for the cost: the 4-norm of the loads per unit, plus the energy's share.
func (s *search) strain() float64 {
	sum := 0.0
	for r, n := range s.units {
		if n > 0 {
			x := s.load[r] / float64(n)
			sum += float64(x * x * (x * x))
		}
	}
	return math.Sqrt(math.Sqrt(sum)) + s.energyCost()
}
