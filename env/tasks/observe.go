package tasks

import (
	"math"
	"slices"
)

// The sizes of the two parts of an observation. Checkpoints mean nothing without the numbers
// as this file writes them.
const (
	TaskInputs   = 35
	OptionInputs = 33
)

// The last so many of the task's numbers, and the first so many of an option's, say how crowded the place is.
const (
	TaskCrowding   = 6
	OptionCrowding = 15
)

// Among an option's numbers, these are the logarithms of the backlogs of its link.
const (
	UplinkBacklog   = 5
	DownlinkBacklog = 7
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

// Unit is the time that the user's other times are measured against: the greater of its bound and
// what its device needs by [State.Balance]. It is above 0.
func (s *State) Unit() float64 {
	j := s.task.job
	if j.unit == 0 {
		j.unit = max(j.tails.bound, s.m.balance(j, &j.whole.lesser, 0, 0), 1e-6*s.m.scale.Time)
	}
	return j.unit
}

// ObserveTask describes the task, its user and the traffic in the first TaskInputs numbers of dst.
func (s *State) ObserveTask(dst []float32) {
	m, j, node, x := s.m, s.task.job, s.task.node(), (*[TaskInputs]float32)(dst)
	per, objective := 1/s.Unit(), &m.settings.Objective
	perWork, perData := per/j.deviceSpeed, per*m.linkTime(&j.traits, s.bestSite().Action, 1)
	response, left := j.horizon-j.user.Arrival, &j.unplaced

	// The task, and what follows it.
	got := s.task.received
	in := got[deviceSide] + got[siteSide] + node.input
	x[0], x[1], x[2] = squash(4*node.work*perWork), squash(8*in*perData), squash(8*node.sends*perData)
	x[3] = share(got[deviceSide]+node.input, in)
	x[4] = share(node.work*perWork, node.work*perWork+(in+node.sends)*perData)
	x[5], x[6] = squash(float64(node.parents))/2, squash(float64(len(node.out)))/2
	x[7], x[8] = squash(4*node.next.work*perWork), squash(8*node.next.data*perData)
	x[9], x[10] = squash(4*node.later.work*perWork), squash(8*node.later.data*perData)

	// Its user.
	x[11], x[12] = float32(j.placed)/float32(len(j.nodes)), squash(float64(len(j.nodes)-j.placed))/4
	x[13], x[14] = squash((j.horizon-m.now)*per), squash(4*(response*per-1))
	x[15], x[16] = squash(left.work*perWork), squash(left.pinnedWork*perWork)
	x[17], x[18] = squash(2*left.from[deviceSide]*perData), squash(2*left.from[siteSide]*perData)
	x[19], x[20] = squash(2*left.home*perData), squash(8*(s.Balance(nil)-j.horizon)*per)/2
	x[21], x[22], x[23] = 0, 0, squash(objective.EnergyWeight*m.settings.Platform.ComputePower)
	if deadline := j.user.Profile.Deadline; deadline > 0 && objective.MissWeight > 0 {
		x[21], x[22] = squash(8*(deadline-response)*per)/2, squash(objective.MissWeight*per)/6
	}

	// Its device.
	first, last := j.device.cores.laneRange(m.now)
	_, up := j.device.up.laneRange(m.now)
	_, down := j.device.down.laneRange(m.now)
	x[24], x[25], x[26], x[27] = squash(2*first*per), squash(2*last*per), squash(2*up*per), squash(2*down*per)
	x[28] = squash(j.deviceSpeed / m.meanSpeed * 4)

	// The crowding: its size among the users, its device's backlog, and the traffic.
	x[29], x[30] = squash(s.Unit()/m.scale.Time)/2, squash(s.load(&j.device.cores).Backlog()*per)
	x[31], x[32] = s.rate(16), s.rate(128)
	x[33], x[34] = squash(float64(m.users)*m.scale.Gap/m.scale.Time/4), 0
	if m.settings.Users.Devices > 0 {
		x[34] = squash(4 * m.scale.Time / m.scale.Gap / float64(m.settings.Users.Devices))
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

	// The crowding: when the task would be there, and the site's load.
	x[0], x[1], x[2] = float32(sideOf(o.Action)), squash(4*o.Run*per), squash(2*(o.Finish-m.now)*per)
	at, perTime := &m.stations[site], 1/m.scale.Time
	for i, r := range [...]*resource{&at.cores, &at.up, &at.down} {
		perSize := perTime / float64(r.size)
		x[3+2*i], x[4+2*i] = squash(2*r.backlog(m.now)*perSize), squash(8*positive(r.queued)*perSize)
	}
	x[9], x[10] = float32(at.cores.free)/float32(at.cores.size), float32(at.up.free)/float32(at.up.size)
	x[11], x[12] = s.idle[site], squash(m.places[site].speed/m.meanSpeed)
	perSender := float64(at.up.width) / float64(at.up.size)
	x[13], x[14] = squash(float64(at.up.senders)*perSender), squash(float64(at.down.senders)*perSender)

	// Its other estimates.
	x[15], x[16], x[17], x[18] = squash(4*o.Wait*per), squash(8*o.Up*per), squash(8*o.Down*per), squash(8*o.Backhaul*per)
	x[19], x[20], x[21] = squash(8*o.Out*per), squash(8*o.Forced*per), squash(2*o.Tail*per)
	end, other := o.Finish+o.Tail, best
	if o.Action != Device {
		other = &s.options[0]
	}
	x[22], x[23], x[24] = squash(8*(j.horizon-end)*per)/2, squash(8*(end-other.Finish-other.Tail)*per)/2, squash(8*(end-best.Finish-best.Tail)*per)/2
	x[25], x[26] = squash(8*(s.Balance(o)-s.Balance(nil))/(o.Run+o.Up+1e-300))/2, 0
	if deadline := j.user.Profile.Deadline; deadline > 0 && m.settings.Objective.MissWeight > 0 {
		x[26] = squash(8*(j.user.Arrival+deadline-end)*per) / 2
	}

	// Where the data comes from that the task and its children get, and what the whole graph moves.
	perData := per * m.linkTime(&j.traits, site, 1)
	here, elsewhere, across := j.siblings(s.task, o.Action)
	x[27], x[28], x[29] = squash(8*here*perData), squash(8*elsewhere*perData), squash(8*across*perData)
	x[30] = squash(8 * j.saved(s.task, o.Action) * perData)
	x[31], x[32] = squash(4*j.data*perData)/2, squash(4*(j.unplaced.home+j.unplaced.from[deviceSide])*perData)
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
