package plan

// exactTasks is the number of free tasks up to which every placement is tried.
const exactTasks = 10

// effort is the budget of one cell's search, in the scheduler's steps.
func (s *search) budget() int {
	n := min(800*len(s.ops), 200_000+100*len(s.ops))
	if !s.hasData() {
		n *= 8 // only one column of the table is searched
	}
	return n
}

// plan improves on the best plan by the given placement rule.
func (s *search) plan(rule string) {
	switch rule {
	case placeHEFT:
		s.heft(nil)
		s.consider()
	case placeGreedy:
		s.greedy()
		s.consider()
	case placeDevice:
		s.planOn(device)
	case placeEdge:
		s.planOn(edge)
	default:
		s.planFreely()
	}
}

func (s *search) planOn(at side) {
	s.placeAll(at)
	if s.hasData() {
		s.reorderFor(100, s.budget()/10)
	} else {
		s.reorderFor(4*len(s.tasks), s.budget())
	}
}

func (s *search) planFreely() {
	budget := s.budget()
	s.polish(2, budget/10)
	if len(s.free) > 0 {
		s.prospects(s.rest)
		s.heft(s.rest)
		s.consider()
		if len(s.free) <= exactTasks {
			s.enumerate(4_000_000)
		} else {
			s.walk(0.05, budget/2)
			s.walk(0, budget/5)
		}
	}
	s.polish(30, budget/5)
}

// polish tries other orders of the best plan's placement.
func (s *search) polish(rounds, effort int) {
	s.setPlaces(s.best.Place)
	s.reorderFor(rounds, effort)
}
