package tasks

import (
	"math"
	"slices"
)

// The sizes of the two parts of an observation. Checkpoints mean nothing without the numbers
// as this file writes them.
const (
	TaskInputs   = 34
	OptionInputs = 30
)

// Observe writes the task's numbers, and then those of each action's option, with zeros for a place
// that is not allowed. After the last step all are 0. They suit any graph and any units, and lie from -8 to 8.
func (s *State) Observe(x []float32) {
	clear(x[:TaskInputs+s.Actions()*OptionInputs])
	if s.task == nil {
		return
	}
	s.ObserveTask(x)
	options := s.Options()
	for i := range options {
		s.ObserveOption(&options[i], x[TaskInputs+options[i].Action*OptionInputs:])
	}
}

// squash is nearly log₂(1 + x), with the sign of x, up to 8. It reads that off the bits of a float.
func squash(x float64) float32 {
	const one, sign = 127 << 23, 1 << 31
	size := math.Float32bits(1+float32(math.Abs(x))) &^ sign
	log := float32(min(size-one, 8<<23)) / (1 << 23)
	return math.Float32frombits(math.Float32bits(log) | math.Float32bits(float32(x))&sign)
}

// Unit is the time that the user's other times are measured against: its bound, unless that is 0.
func (s *State) Unit() float64 {
	return later(s.task.job.tails.bound, 1e-6*s.m.scale.Time)
}

// ObserveTask describes the task, its user and the traffic in the first TaskInputs numbers of dst.
func (s *State) ObserveTask(dst []float32) {
	m, j, node, x := s.m, s.task.job, s.task.node(), (*[TaskInputs]float32)(dst)
	per, objective := 1/s.Unit(), &m.settings.Objective
	perWork, perData := per/j.deviceSpeed, per*m.linkTime(&j.traits, 1, 1)
	if !m.sameLinks || len(m.places) > 2 {
		perData = per * m.linkTime(&j.traits, s.bestSite().Action, 1)
	}
	response, left := j.horizon-j.user.Arrival, &j.unplaced

	// The user.
	x[0], x[1] = float32(j.placed)/float32(len(j.nodes)), squash(float64(len(j.nodes)-j.placed))/4
	x[2], x[3] = squash((j.horizon-m.now)*per), squash(4*(response*per-1))
	x[4], x[5] = squash(left.work*perWork), squash(left.pinnedWork*perWork)
	x[6], x[7] = squash(2*left.from[deviceSide]*perData), squash(2*left.from[siteSide]*perData)
	x[8], x[9] = squash(2*left.home*perData), squash(s.Unit()/m.scale.Time)/2
	x[10], x[11], x[12] = 0, 0, squash(objective.EnergyWeight*m.settings.Platform.ComputePower)
	if deadline := j.user.Profile.Deadline; deadline > 0 && objective.MissWeight > 0 {
		x[10], x[11] = squash(8*(deadline-response)*per)/2, squash(objective.MissWeight*per)/6
	}

	// Its device.
	first, last := j.device.cores.laneRange(m.now)
	_, up := j.device.up.laneRange(m.now)
	_, down := j.device.down.laneRange(m.now)
	x[13], x[14], x[15], x[16] = squash(2*first*per), squash(2*last*per), squash(2*up*per), squash(2*down*per)
	x[17] = squash(s.load(&j.device.cores).Backlog() * per)

	// The task, and what follows it.
	got := s.task.received
	in := got[deviceSide] + got[siteSide] + node.input
	x[18], x[19], x[20] = squash(4*node.work*perWork), squash(8*in*perData), squash(8*node.sends*perData)
	x[21] = share(got[deviceSide]+node.input, in)
	x[22] = share(node.work*perWork, node.work*perWork+(in+node.sends)*perData)
	x[23], x[24] = squash(float64(node.parents))/2, squash(float64(len(node.out)))/2
	x[25], x[26] = squash(4*node.next.work*perWork), squash(8*node.next.data*perData)
	x[27], x[28] = squash(4*node.later.work*perWork), squash(8*node.later.data*perData)
	x[29] = squash(j.deviceSpeed / m.meanSpeed * 4)

	// The traffic.
	x[30], x[31] = s.rate(16), s.rate(128)
	x[32] = squash(float64(m.users) * m.scale.Gap / m.scale.Time / 4)
	x[33] = 0
	if m.settings.Users.Devices > 0 {
		x[33] = squash(4 * m.scale.Time / m.scale.Gap / float64(m.settings.Users.Devices))
	}
}

// rate is that of the latest n arrivals, as a share of capacity.
func (s *State) rate(n int) float32 {
	n = min(n, s.arrived-1)
	if n < 4 {
		return 1
	}
	return 2*squash(float64(n)*s.m.scale.Gap/later(s.m.now-s.Arrival(n), 1e-9*s.m.scale.Gap)) - 1
}

func share(part, whole float64) float32 {
	if !(whole > 0) || math.IsInf(whole, 1) {
		return 0
	}
	return float32(part / whole)
}

// bestSite is the option at a site from which the user could end soonest.
func (s *State) bestSite() *Option {
	if s.best == nil {
		options := s.Options()
		s.best = &options[len(options)-1]
		for i := range options {
			if o := &options[i]; o.Action != Device && o.Finish+o.Tail < s.best.Finish+s.best.Tail {
				s.best = o
			}
		}
		s.countIdle()
	}
	return s.best
}

// countIdle gives each site the share of the cores that are idle, among those at least as fast as its own.
func (s *State) countIdle() {
	m, idle, all := s.m, 0, 0
	for i, site := range m.bySpeed {
		cores := &m.stations[site].cores
		idle, all = idle+max(cores.size-cores.placed, 0), all+cores.size
		if i+1 < len(m.bySpeed) && m.places[m.bySpeed[i+1]].speed == m.places[site].speed {
			continue
		}
		for _, alike := range slices.Backward(m.bySpeed[:i+1]) {
			if m.places[alike].speed != m.places[site].speed {
				break
			}
			s.idle[alike] = float32(idle) / float32(all)
		}
	}
}

// ObserveOption describes one of [State.Options] in the first OptionInputs numbers of dst. For the
// device, the site that it describes is that of Via.
func (s *State) ObserveOption(o *Option, dst []float32) {
	m, j, x, best := s.m, s.task.job, (*[OptionInputs]float32)(dst), s.bestSite()
	per, site := 1/s.Unit(), o.Via
	if site == Device {
		site = best.Action
	}

	// Its estimates.
	x[0] = float32(sideOf(o.Action))
	x[1], x[2], x[3], x[4], x[5] = squash(4*o.Run*per), squash(4*o.Wait*per), squash(8*o.Up*per), squash(8*o.Down*per), squash(8*o.Backhaul*per)
	x[6], x[7], x[8], x[9] = squash(8*o.Out*per), squash(8*o.Forced*per), squash(2*(o.Finish-m.now)*per), squash(2*o.Tail*per)
	x[10] = squash(8*(j.horizon-o.Finish-o.Tail)*per) / 2
	other := best
	if o.Action != Device {
		other = &s.options[0]
	}
	x[11], x[12] = squash(8*(o.Finish+o.Tail-other.Finish-other.Tail)*per)/2, squash(8*(o.Finish+o.Tail-best.Finish-best.Tail)*per)/2
	x[13] = 0
	if deadline := j.user.Profile.Deadline; deadline > 0 && m.settings.Objective.MissWeight > 0 {
		x[13] = squash(8*(j.user.Arrival+deadline-o.Finish-o.Tail)*per) / 2
	}

	// The site.
	at, perTime := &m.stations[site], 1/m.scale.Time
	for i, r := range [...]*resource{&at.cores, &at.up, &at.down} {
		perSize := perTime / float64(r.size)
		x[14+2*i], x[15+2*i] = squash(2*r.backlog(m.now)*perSize), squash(8*positive(r.queued)*perSize)
	}
	x[20], x[21] = float32(at.cores.free)/float32(at.cores.size), float32(at.up.free)/float32(at.up.size)
	x[22], x[23] = s.idle[site], squash(m.places[site].speed/m.meanSpeed)
	x[24] = squash(at.up.backlog(m.now) / float64(at.up.size) * per * 2)

	// Where the data comes from that the task and its children get.
	perData := per * m.linkTime(&j.traits, site, 1)
	here, elsewhere, across := j.siblings(s.task, o.Action)
	x[25], x[26], x[27] = squash(8*here*perData), squash(8*elsewhere*perData), squash(8*across*perData)
	x[28] = squash(8 * j.saved(s.task, o.Action) * perData)
	x[29] = squash(4 * perData / per * j.data / later(j.work, 1e-300) * j.deviceSpeed)
}

// siblings is the data that a task's children get from tasks that are placed: at this place, at
// another on its side of the link, and across the link.
func (j *job) siblings(task *op, action int) (here, elsewhere, across float64) {
	side := sideOf(action)
	for _, a := range task.node().out {
		to := j.arcs[a].to
		if to == outside || j.nodes[to].places.len() == 1 {
			continue
		}
		child := &j.ops[to]
		got := child.received
		got[deviceSide] += j.nodes[to].input
		across += got[1-side]
		if action == Device || action == int(child.lead) {
			here += got[side]
		} else {
			elsewhere += got[side]
		}
	}
	return here, elsewhere, across
}

// saved is the task's incoming data that is at a place already.
func (j *job) saved(task *op, action int) (data float64) {
	in := task.node().in
	for _, a := range j.arcs[in.first:in.end] {
		if j.placeOf(a.from) == action {
			data += a.data
		}
	}
	return data
}
