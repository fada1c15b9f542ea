package plan

import "slices"

// rank sets each op's priority to the longest path from its start to the end,
// with every duration stretched at random by up to noise. What uses the grant
// is due lead before the end.
func (s *search) rank(noise, lead float64) {
	due := [resources]float64{0, lead, lead, lead}
	for _, v := range slices.Backward(s.active) {
		dur := s.dur[v]
		if noise > 0 {
			dur += float64(dur * noise * s.uniform())
		}
		s.priority[v] = later(latest(s.priority, s.succ[v], s.onto), due[s.res[v]]) + dur
	}
	s.effort += s.pass
}

// reorder tries orders of the current placement, whose bound is given, from round
// first up to rounds, and returns the best score that it met. Rounds 0 and 1 are
// the two plain list schedulers, and the rest add noise. It ends early at stop,
// or once the bound rules out any gain.
func (s *search) reorder(bound score, first, rounds, stop int) score {
	var best score
	note := func() score {
		c := s.consider()
		if best == (score{}) || c.beats(best) {
			best = c
		}
		return c
	}
	for round := first; round == first || round < rounds && s.improves(bound) && s.before(stop); round++ {
		lead := 0.0
		if s.hold == holdLastUse && best != (score{}) && best.cost <= s.best.cost*tie && (round%3 == 2 || bound.cost*tie >= s.best.cost) {
			// The cost is matched, so aim for a hold time between the bound and the best.
			aim := bound.hold + float64(s.uniform()*(s.best.hold-bound.hold))
			lead = max(0, s.best.cost-s.energyCost()-aim)
		}
		noise := 0.0
		if round > 1 {
			noise = noises[s.pick(len(noises))]
		}
		s.rank(noise, lead)
		if round%2 == 0 {
			s.dispatch(s.priority)
		} else {
			s.insert(s.priority)
		}
		for c := note(); s.improves(bound) && s.before(stop); {
			s.justify(lead)
			next := note()
			if !next.beats(c) {
				break
			}
			c = next
		}
	}
	return best
}

var noises = [...]float64{0.1, 0.5, 2, 8}

// reorderFor spends up to so much effort on the order of the current placement.
func (s *search) reorderFor(first, rounds, effort int) {
	stop := s.effort + effort
	if bound := s.tighten(s.bound()); s.improves(bound) {
		s.reorder(bound, first, rounds, stop)
	}
}
