package plan

import (
	"cmp"
	"math"
	"slices"
)

// A foresight makes heft look past the task at hand.
type foresight struct {
	rest [][2]float64 // what must follow a task; see prospects
	toll float64      // on each unit of a transfer's time, for the transfers that it holds up
}

// heft is Heterogeneous Earliest Finish Time (Topcuoglu, Hariri and Wu, 2002):
// tasks by falling upward rank, each into the gap where it finishes first.
// It is the published rule if f is nil.
func (s *scheduler) heft(f *foresight) {
	rank := s.priority
	for v, o := range slices.Backward(s.ops) {
		rank[v] = 0
		for _, w := range s.succ[v] {
			rank[v] = later(rank[v], rank[w])
		}
		switch {
		case o.task < 0:
			rank[v] += s.span[v][uplink]
		case o.pinned:
			rank[v] += o.time[o.pin]
		default:
			rank[v] += float64((o.time[device] + o.time[edge]) / 2)
		}
	}
	keys := s.keys[:0]
	for _, v := range s.tasks {
		keys = append(keys, s.keyDown(rank[v], v))
	}
	s.sort(keys)
	s.clearLines(s.opens)
	for _, k := range keys {
		s.placeTask(s.opOf(k), true, f)
	}
	s.assign()
}

// greedy takes the tasks in the graph's topological order, and appends each to
// the core where it finishes first.
func (s *scheduler) greedy() {
	s.clearLines(s.opens)
	for _, v := range s.tasks {
		s.placeTask(v, false, nil)
	}
	s.assign()
}

// placeTask books v and its transfers on the better side, the device if they tie.
func (s *scheduler) placeTask(v int32, keepGaps bool, f *foresight) {
	cost := [2]float64{math.Inf(1), math.Inf(1)}
	at := s.ops[v].pin
	if s.ops[v].pinned {
		s.tryTask(v, at, f)
	} else {
		cost[device], cost[edge] = s.tryTask(v, device, f), s.tryTask(v, edge, f)
		if cost[edge]*tie < cost[device] {
			at = edge
		}
	}
	s.place[v] = at
	for _, booking := range s.slots[at] {
		r := at
		if o := &s.ops[booking.op]; o.task < 0 {
			r = carrier[s.place[o.from]][s.place[o.to]]
			// Booking the transfer before it may have closed the gap's last sliver.
			booking = s.earliest(booking.op, r, booking.start)
		}
		s.take(booking, r, keepGaps)
	}
}

// tryTask leaves in s.slots[at] what v would book on that side: the transfers
// to it, itself, and its output. It returns when the last of them ends, plus
// their weighted energy.
func (s *scheduler) tryTask(v int32, at side, f *foresight) float64 {
	link := carrier[1-at][at]
	slots := s.slots[at][:0]
	ready := s.opens[at]
	for _, x := range s.pred[v] {
		from := s.ops[x].from
		ready = later(ready, s.end[from])
		if x != from && s.place[from] != at {
			slots = append(slots, slot{op: x, start: later(s.end[from], s.delay)})
		}
	}
	if len(slots) > 1 {
		slices.SortFunc(slots, func(a, b slot) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.op, b.op)) })
	}
	energy, linkFree := float64(s.power[at]*s.span[v][at]), 0.0
	for i, x := range slots {
		slots[i] = s.earliest(x.op, link, later(x.start, linkFree))
		arrival := slots[i].start + s.span[x.op][link]
		if s.serial {
			linkFree = arrival
		}
		ready = later(ready, arrival)
		energy += float64(s.power[link] * s.span[x.op][link])
	}
	task := s.earliest(v, at, ready)
	slots = append(slots, task)
	end := task.start + s.span[v][at]
	finish := end
	if x := v + 1; at == edge && x < s.user && s.ops[x].to == s.user {
		output := s.earliest(x, downlink, end)
		slots = append(slots, output)
		finish = output.start + s.span[x][downlink]
		energy += float64(s.power[downlink] * s.span[x][downlink])
	}
	if f != nil {
		finish = later(finish, end+f.rest[v][at])
		for _, x := range slots {
			if x.op != v {
				finish += float64(f.toll * s.span[x.op][link])
			}
		}
	}
	s.slots[at] = slots
	return finish + float64(s.weight*energy)
}
