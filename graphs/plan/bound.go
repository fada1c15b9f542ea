package plan

import (
	"math"
	"slices"
)

// bound returns a score that no order of the placement can beat. It leaves in
// head each op's earliest end, and in tail the longest path from its start to
// the end of the run, both as if no op had to wait for a unit.
func (s *scheduler) bound() score {
	inf := math.Inf(1)
	first := [resources]float64{inf, inf, inf, inf} // least time before a resource's first op
	last := first                                   // and after its last
	var ends [resources]float64
	longest := 0.0 // edge task
	for _, v := range s.active {
		r := s.res[v]
		t := later(latest(s.head, s.pred[v], s.via), s.opens[r])
		s.head[v] = t + s.dur[v]
		first[r], ends[r] = min(first[r], t), later(ends[r], s.head[v])
		if r == edgeCore {
			longest = later(longest, s.dur[v])
		}
	}
	for _, v := range slices.Backward(s.active) {
		t := latest(s.tail, s.succ[v], s.onto)
		s.tail[v] = t + s.dur[v]
		last[s.res[v]] = min(last[s.res[v]], t)
	}
	s.effort += 2 * s.pass

	run := 0.0
	for r, n := range s.units {
		if n > 0 && first[r] < inf {
			busyUntil := first[r] + s.load[r]/float64(n)
			ends[r] = later(ends[r], busyUntil)
			run = later(run, busyUntil+last[r])
		}
		run = later(run, ends[r])
	}
	hold := max(ends[edgeCore], ends[uplink], ends[downlink])
	switch {
	case s.hold == holdRun:
		hold = run
	case s.hold == holdCompute && hold > 0:
		hold = s.delay + max(longest, s.load[edgeCore]/float64(s.units[edgeCore]))
	}
	return score{run + s.energyCost(), hold}
}

// tighten raises what bound has just returned, on resources with few ops: any
// set of them needs its least head, its load and its least tail, in a row.
func (s *scheduler) tighten(b score) score {
	const few = 32
	type job struct{ before, dur, after float64 }
	var store [few]job
	run := 0.0
	for r, n := range s.units {
		if n == 0 || s.load[r] == 0 {
			continue
		}
		jobs, share := store[:0], 1/float64(n)
		for _, v := range s.active {
			if s.res[v] != resource(r) {
				continue
			}
			if len(jobs) == few {
				break
			}
			j := job{s.head[v] - s.dur[v], float64(s.dur[v] * share), s.tail[v] - s.dur[v]}
			i := len(jobs)
			for jobs = jobs[:i+1]; i > 0 && jobs[i-1].after < j.after; i-- {
				jobs[i] = jobs[i-1]
			}
			jobs[i] = j
		}
		if len(jobs) <= n {
			continue
		}
		for _, first := range jobs {
			t := first.before
			for _, j := range jobs {
				if j.before >= first.before {
					t += j.dur
					run = later(run, t+j.after)
				}
			}
			if s.hold == holdLastUse && resource(r) != deviceCore {
				b.hold = later(b.hold, t)
			}
		}
		s.effort += len(jobs) * len(jobs) / 4
	}
	if s.hold == holdRun {
		b.hold = later(b.hold, run)
	}
	b.cost = later(b.cost, run+s.energyCost())
	return b
}

// prospects fills rest with, for each task and side, the least time from the
// task's end to the end of the run, were units unlimited and every later task
// free to be on both sides at once.
func (s *scheduler) prospects(rest [][2]float64) {
	rest[s.user] = [2]float64{}
	for _, v := range slices.Backward(s.tasks) {
		var worst [2]float64
		for _, x := range s.succ[v] {
			w, move := s.ops[x].to, s.span[x][uplink]
			on := [2]float64{s.span[w][device] + rest[w][device], s.span[w][edge] + rest[w][edge]}
			if w == s.user {
				on[edge] = math.Inf(1)
			} else if o := &s.ops[w]; o.pinned {
				on[1-o.pin] = math.Inf(1)
			}
			worst[device] = later(worst[device], min(on[device], move+on[edge]))
			worst[edge] = later(worst[edge], min(on[edge], move+on[device]))
		}
		rest[v] = worst
	}
}
