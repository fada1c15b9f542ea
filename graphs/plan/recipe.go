package plan

import "slices"

// A recipe is a plan without its times: the places, and each unit's order. It
// serves any grant with as many cores, and more bandwidth makes nothing later.
// Recipes are shared and never changed. Fields are exported for the disk cache.
type recipe struct {
	Place []side
	Order []int32 // the ops that happen, each after all that it waits for
	Unit  []int32 // of each entry of Order
}

// record returns the recipe of the latest schedule.
func (s *scheduler) record() *recipe {
	// Sorting by midpoints keeps an op that takes no time ahead of one that starts with it.
	keys := s.keys[:0]
	for _, v := range s.active {
		keys = append(keys, s.key(s.start[v]+s.end[v], v))
	}
	s.sort(keys)
	r := &recipe{Place: slices.Clone(s.place), Order: make([]int32, len(keys)), Unit: make([]int32, len(keys))}
	for i, k := range keys {
		v := s.opOf(k)
		r.Order[i], r.Unit[i] = v, s.unit[v]
	}
	return r
}

func (s *scheduler) sort(keys []uint64) {
	if len(keys) > 48 {
		slices.Sort(keys)
	} else { // few keys, and nearly in order
		for i, k := range keys {
			for ; i > 0 && keys[i-1] > k; i-- {
				keys[i] = keys[i-1]
			}
			keys[i] = k
		}
	}
	s.keys = keys
	s.effort += len(keys)
}

func (s *scheduler) setPlaces(place []side) {
	copy(s.place, place)
	s.assign()
}

// replay starts every op of r as early as its order allows.
func (s *scheduler) replay(r *recipe) {
	s.setPlaces(r.Place)
	s.clearLines(s.opens)
	for i, v := range r.Order {
		res := s.res[v]
		t := later(latest(s.end, s.pred[v], s.via), s.opens[res])
		if s.units[res] > 0 {
			line := &s.lines[res][r.Unit[i]]
			t = later(t, line.free)
			line.free = t + s.dur[v]
			line.busy += s.dur[v]
		}
		s.start[v], s.end[v], s.unit[v] = t, t+s.dur[v], r.Unit[i]
	}
	s.effort += s.pass
}

// slack replays r and returns how much later each op could end, in r's order,
// without a longer run. The slice is valid until the next call of bound.
func (s *scheduler) slack(r *recipe) []float64 {
	s.replay(r)
	run, _ := s.times()
	s.clearLines([resources]float64{})
	slack := s.head
	for _, v := range slices.Backward(r.Order) {
		after := latest(s.tail, s.succ[v], s.onto)
		if res := s.res[v]; s.units[res] > 0 {
			line := &s.lines[res][s.unit[v]]
			after = later(after, line.free)
			line.free = after + s.dur[v]
		}
		s.tail[v] = after + s.dur[v]
		slack[v] = run - s.end[v] - after
	}
	return slack
}
