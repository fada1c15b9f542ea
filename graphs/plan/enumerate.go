package plan

import "math"

// An enumeration is a branch and bound over placements. It places the tasks in
// their order, and leaves a branch once its bound cannot improve on the best plan.
type enumeration struct {
	*search
	stop   int
	finish []float64 // earliest end of each task placed so far
}

// A branch is what the tasks placed so far settle.
type branch struct {
	run, lastUse, longest float64            // bounds on run time, last use of the grant, busiest edge core
	load                  [resources]float64 // work given to each resource
	busy                  [resources]float64 // the least time before each resource's first op
	after                 [resources]float64 // and after its last
}

// enumerate tries every placement that could improve on the best plan, and
// tells whether it got through them within the effort.
func (s *search) enumerate(effort int) bool {
	e := enumeration{search: s, stop: s.effort + effort, finish: make([]float64, s.user+1)}
	var root branch
	for r := range resources {
		root.busy[r], root.after[r] = math.Inf(1), math.Inf(1)
	}
	e.descend(0, &root)
	return s.effort < e.stop
}

func (e *enumeration) descend(depth int, parent *branch) {
	if depth == len(e.tasks) {
		e.assign()
		if bound := e.bound(); e.improves(bound) {
			if bound = e.tighten(bound); e.improves(bound) {
				e.examine(bound)
			}
		}
		return
	}
	v := e.tasks[depth]
	first := e.best.Place[v]
	for _, at := range [2]side{first, 1 - first} {
		if !e.before(e.stop) {
			return
		}
		b := *parent
		if e.improves(e.extend(&b, v, at)) {
			e.descend(depth+1, &b)
		}
		if e.ops[v].pinned {
			return
		}
	}
}

// examine gives a placement the more orders, the nearer it comes to the best plan.
func (e *enumeration) examine(bound score) {
	c := e.reorder(bound, 0, 2, e.stop)
	within, rounds := nearly, 6
	if len(e.free) <= exactTasks {
		within, rounds = 1.2, 10 // so few tasks that one tie in the order can make this much
	}
	if e.improves(bound) && c.cost <= e.best.cost*within {
		e.reorder(bound, 2, rounds, e.stop)
	}
}

// extend places v, and returns a bound on every placement that goes on from there.
func (e *enumeration) extend(b *branch, v int32, at side) score {
	e.place[v] = at
	dur, rest := e.span[v][at], e.rest[v][at]
	start := e.opens[at]
	for _, x := range e.pred[v] {
		from := e.ops[x].from
		t := e.finish[from]
		if x != from && e.place[from] != at {
			t = b.add(carrier[1-at][at], later(t, e.delay), e.span[x][uplink], dur+rest)
		}
		start = later(start, t)
	}
	end := b.add(at, start, dur, rest)
	e.finish[v] = end
	b.run = later(b.run, end+rest)
	if at == edge {
		b.longest = later(b.longest, dur)
		if x := v + 1; x < e.user && e.ops[x].to == e.user {
			b.add(downlink, end, e.span[x][downlink], 0)
		}
	}
	e.effort += 3 + len(e.pred[v])/2

	energy := 0.0
	for r, n := range e.units {
		energy += float64(e.power[r] * b.load[r])
		if n > 0 && b.load[r] > 0 {
			until := b.busy[r] + b.load[r]/float64(n)
			b.run = later(b.run, until+b.after[r])
			if resource(r) != deviceCore {
				b.lastUse = later(b.lastUse, until)
			}
		}
	}
	hold := b.lastUse
	switch {
	case e.hold == holdRun:
		hold = b.run
	case e.hold == holdCompute && hold > 0:
		hold = e.delay + later(b.longest, b.load[edgeCore]/float64(e.units[edgeCore]))
	}
	return score{b.run + float64(e.weight*energy), hold}
}

// add counts an op that cannot start before start and is followed by after. It returns its earliest end.
func (b *branch) add(r resource, start, dur, after float64) float64 {
	b.load[r] += dur
	b.busy[r], b.after[r] = min(b.busy[r], start), min(b.after[r], after)
	if r != deviceCore {
		b.lastUse = later(b.lastUse, start+dur)
	}
	return start + dur
}
