package plan

import "slices"

// insert is the list scheduler that may wait: it takes the ops by falling
// priority and gives each the earliest gap that fits. No op may have a higher
// priority than one that it waits for.
func (s *scheduler) insert(priority []float64) {
	keys := s.keys[:0]
	for _, v := range s.active {
		keys = append(keys, s.keyDown(priority[v], v))
	}
	s.sort(keys)
	s.effort += s.pass
	s.clearLines(s.opens)
	for _, k := range keys {
		v := s.opOf(k)
		r := s.res[v]
		s.take(s.earliest(v, r, later(latest(s.end, s.pred[v], s.via), s.opens[r])), r, true)
	}
}

// justify packs the latest schedule against its end, last op first, and then
// against its start again, which closes gaps (double justification: Valls,
// Ballestín and Quintanilla, 2005). What uses the grant aims to end lead early.
func (s *scheduler) justify(lead float64) {
	keys := s.keys[:0]
	for _, v := range s.active {
		keys = append(keys, s.key(s.end[v], v))
	}
	s.sort(keys)
	opens := [resources]float64{0, lead, lead, lead}
	s.effort += s.pass
	s.clearLines(opens)
	for _, k := range slices.Backward(keys) {
		v := s.opOf(k)
		r := s.res[v]
		s.take(s.earliest(v, r, later(latest(s.end, s.succ[v], s.onto), opens[r])), r, true)
	}
	s.insert(s.end) // time ran backwards, so what ended last starts first
}
