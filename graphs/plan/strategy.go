package plan

// Every placement of up to exactTasks free tasks is tried or ruled out;
// exactEffort only guards against a few free tasks among very many pinned ones.
// Up to boundedTasks, bounds often rule out enough to do the same within the budget.
const (
	exactTasks   = 10
	exactEffort  = 4_000_000
	boundedTasks = 24
)

// budget is the scale of the effort for one cell. It allows some hundred
// schedules of a small graph, and only a few of a very large one.
func (s *search) budget() int {
	n := min(500*len(s.ops), 240_000+160*len(s.tasks))
	if !s.hasData() {
		return 8 * n // only one column of the table is searched
	}
	// The more cores, the less one more changes, and the better the inherited plans are.
	return n * 4 / (2 + min(s.units[edgeCore], 10))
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
		s.reorderFor(0, 30, s.budget()/6)
	} else {
		s.reorderFor(0, 4*len(s.tasks), s.budget())
	}
}

func (s *search) planFreely() {
	budget := s.budget()
	s.polish(0, 2, budget/10)
	inherited := s.best.recipe
	if len(s.free) > 0 && s.ctx.Err() == nil {
		s.choosePlaces(budget)
	}
	if s.best.recipe == inherited {
		s.polish(2, 16, budget/4) // it has had the plain orders
	} else {
		s.polish(0, 16, budget/4)
	}
}

func (s *search) choosePlaces(budget int) {
	s.prospects(s.rest)
	s.lookAhead(0)
	if s.serial && s.hasData() {
		s.lookAhead(float64(int(1)<<s.pick(8)) / 4)
	}
	if len(s.free) <= exactTasks {
		s.enumerate(exactEffort)
		return
	}
	s.balance(budget / 4)
	if len(s.free) <= boundedTasks && s.enumerate(budget/2) {
		return
	}
	s.walk(min(0.05, 1/float64(len(s.free))), budget/2)
	s.walk(0, budget/5)
}

// lookAhead tries the placement of heft with foresight, in its own order and in another.
func (s *search) lookAhead(toll float64) {
	s.heft(&foresight{s.rest, toll})
	s.consider()
	s.judge(s.best.score, 0)
}

// polish tries other orders of the best plan's placement.
func (s *search) polish(first, rounds, effort int) {
	s.setPlaces(s.best.Place)
	s.reorderFor(first, rounds, effort)
}
