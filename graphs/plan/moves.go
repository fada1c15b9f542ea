package plan

const (
	// A cluster's size is drawn at one of so many scales, each twice the last, so
	// that most clusters are small and a few have up to 17 tasks.
	clusterScales = 4
	// A cluster leaves out one neighbour in so many, so that its shape varies.
	skipOneIn = 4
)

// move changes the place of one or two clusters of tasks, the first around one of seeds.
func (s *search) move(seeds []int32) {
	s.moved = s.moved[:0]
	s.flipCluster(seeds[s.intN(len(seeds))])
	if s.coinFlip() {
		s.flipCluster(s.unpinned[s.intN(len(s.unpinned))])
	}
}

// flipCluster moves v to the other place, and half the time some of the tasks
// that it is connected to in its own place, since a task seldom pays to move
// away from its data alone.
func (s *search) flipCluster(v int32) {
	from, first := s.place[v], len(s.moved)
	s.flip(v)
	if s.coinFlip() {
		return
	}
	size := 2 + s.intN(2<<s.intN(clusterScales))
	for i := first; i < len(s.moved); i++ {
		u := s.moved[i]
		for _, neighbours := range [2][]int32{s.pred[u], s.succ[u]} {
			for _, x := range neighbours {
				w := s.taskAcross(x, u)
				if w != s.terminal && s.place[w] == from && !s.operations[w].pinned && s.intN(skipOneIn) > 0 {
					s.flip(w)
					if len(s.moved)-first == size {
						return
					}
				}
			}
		}
	}
}

// taskAcross is the task that x, a neighbour of task v, is or connects v to.
func (s *search) taskAcross(x, v int32) int32 {
	if o := &s.operations[x]; o.from != v {
		return o.from
	}
	return s.operations[x].to
}

func (s *search) flip(v int32) {
	s.place[v] ^= 1
	s.moved = append(s.moved, v)
}

func (s *search) undo() {
	for _, v := range s.moved {
		s.place[v] ^= 1
	}
}
