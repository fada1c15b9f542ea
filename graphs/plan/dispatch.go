package plan

// dispatch is the list scheduler that never waits: whenever a unit is idle, it
// starts the ready op of the highest priority.
func (s *scheduler) dispatch(priority []float64) {
	s.clearLines(s.opens)
	s.running = s.running[:0]
	for _, v := range s.active {
		waits := s.pred[v]
		s.waiting[v] = int32(len(waits))
		if len(waits) > 0 && s.via[waits[0]] == s.user {
			s.waiting[v]-- // an input, which comes first, that stays on the device
		}
		if s.waiting[v] == 0 {
			s.release(v, 0, priority)
		}
	}
	var idle [resources]int
	idle[deviceCore] = s.units[deviceCore]
	opened := false
	for now := 0.0; ; {
		if !opened && now >= s.delay {
			opened = true
			copy(idle[edgeCore:], s.units[edgeCore:])
		}
		for r := range resources {
			for ; idle[r] > 0 && len(s.ready[r]) > 0; idle[r]-- {
				s.begin(s.opOf(s.ready[r].pop()), now)
			}
		}
		if !opened && (len(s.running) == 0 || s.end[s.opOf(s.running[0])] > s.delay*tie) {
			now = s.delay
			continue
		}
		if len(s.running) == 0 {
			break
		}
		// All that ends at one time ends before anything is chosen.
		for limit := s.end[s.opOf(s.running[0])] * tie; len(s.running) > 0 && s.end[s.opOf(s.running[0])] <= limit; {
			v := s.opOf(s.running.pop())
			now = later(now, s.end[v])
			idle[s.res[v]]++
			for _, w := range s.succ[v] {
				if w = s.onto[w]; w != s.user {
					if s.waiting[w]--; s.waiting[w] == 0 {
						s.release(w, now, priority)
					}
				}
			}
		}
	}
	s.effort += 2*s.pass + 2*len(s.active)
}

// release queues v, which waits for nothing more, or starts it if its resource is unlimited.
func (s *scheduler) release(v int32, now float64, priority []float64) {
	r := s.res[v]
	if s.units[r] > 0 {
		s.ready[r].push(s.keyDown(priority[v], v))
		return
	}
	s.run(v, 0, later(now, s.opens[r]))
}

// begin starts v on the idle unit that has worked least, which keeps the busiest one's total low.
func (s *scheduler) begin(v int32, now float64) {
	lines := s.lines[s.res[v]]
	best := 0
	for u := 1; u < len(lines); u++ {
		if lines[best].free > now || lines[u].free <= now && lines[u].busy < lines[best].busy {
			best = u
		}
	}
	s.run(v, best, now)
	lines[best].free = s.end[v]
	lines[best].busy += s.dur[v]
}

func (s *scheduler) run(v int32, unit int, start float64) {
	s.start[v], s.end[v], s.unit[v] = start, start+s.dur[v], int32(unit)
	s.running.push(s.key(s.end[v], v))
}
