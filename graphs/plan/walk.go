package plan

import "hash/fnv"

// A placement that comes within nearly of the best cost is tried in more orders,
// if the graph has at most orderedTasks tasks.
const (
	nearly       = 1.03
	orderedTasks = 64
)

// walk is a local search over placements from the best plan's. It takes a move
// that costs up to a random fraction of heat more, and heat falls to nothing.
func (s *search) walk(heat float64, effort int) {
	stop := s.effort + effort
	var current score
	clear(s.seen)
	hash := fnv.New64a()
	var studied *recipe
	for s.before(stop) {
		if studied != s.best.recipe {
			studied, current = s.best.recipe, s.best.score
			s.findCritical()
		}
		if len(s.critical) > 0 && s.pick(2) == 0 {
			s.move(s.critical)
		} else {
			s.move(s.free)
		}
		left := float64(stop-s.effort) / float64(effort)
		limit := current
		if heat > 0 {
			limit.cost += float64(current.cost * heat * left * s.uniform())
		}
		hash.Reset()
		_, _ = hash.Write(s.place) // never fails
		c, ok := s.seen[hash.Sum64()]
		if !ok {
			c = s.judge(limit, stop)
			s.seen[hash.Sum64()] = c
		}
		s.effort += 8 + len(s.ops)/8
		if limit.beats(c) {
			s.undo()
		} else {
			current = c
		}
	}
}

// findCritical returns to the best plan, and lists the free tasks that have a
// part in its critical path or in its last use of the grant.
func (s *search) findCritical() {
	slack := s.slack(s.best.recipe)
	s.critical = s.critical[:0]
	for _, x := range s.active {
		lastUse := s.hold == holdLastUse && s.res[x] != deviceCore && s.end[x]*tie >= s.best.hold
		if !lastUse && slack[x] > 1e-9*s.best.cost {
			continue
		}
		for _, v := range [2]int32{s.ops[x].from, s.ops[x].to} {
			if v != s.user && !s.ops[v].pinned {
				s.critical = append(s.critical, v)
			}
		}
	}
}

// judge scores the current placement, or returns its bound if limit beats that.
func (s *search) judge(limit score, stop int) score {
	s.assign()
	bound := s.bound()
	if limit.beats(bound) {
		return bound
	}
	s.dispatch(s.tail)
	c := s.consider()
	if s.improves(bound) && c.cost <= s.best.cost*nearly && len(s.tasks) <= orderedTasks {
		if bound = s.tighten(bound); s.improves(bound) {
			c = s.reorder(bound, 0, 2, stop)
		}
	}
	return c
}

// move changes the side of one or two clusters of tasks, the first around one of seeds.
func (s *search) move(seeds []int32) {
	s.moved = s.moved[:0]
	s.flipCluster(seeds[s.pick(len(seeds))])
	if s.pick(2) == 0 {
		s.flipCluster(s.free[s.pick(len(s.free))])
	}
}

// flipCluster moves v to the other side, and half the time some of the tasks
// that it is connected to on its own side, since a task seldom pays to move
// away from its data alone.
func (s *search) flipCluster(v int32) {
	from, first := s.place[v], len(s.moved)
	s.flip(v)
	if s.pick(2) == 0 {
		return
	}
	size := 2 + s.pick(2<<s.pick(4))
	for i := first; i < len(s.moved); i++ {
		u := s.moved[i]
		for _, neighbours := range [2][]int32{s.pred[u], s.succ[u]} {
			for _, x := range neighbours {
				w := s.across(x, u)
				if w != s.user && s.place[w] == from && !s.ops[w].pinned && s.pick(4) > 0 {
					if s.flip(w); len(s.moved)-first == size {
						return
					}
				}
			}
		}
	}
}

// across is the task that x, a neighbour of task v, is or connects v to.
func (s *search) across(x, v int32) int32 {
	if o := &s.ops[x]; o.from != v {
		return o.from
	}
	return s.ops[x].to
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
