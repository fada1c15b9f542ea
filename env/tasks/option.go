package tasks

import (
	"cmp"
	"slices"
)

// Option is an allowed place for the current task, with estimates from planned times. They take
// it that all work placed so far comes first, whether it is ready or not.
type Option struct {
	Action int
	Run    float64 // the task's time on a core
	Wait   float64 // how much later it starts for busy cores and links

	Up, Down, Backhaul float64 // the summed times of the transfers that bring its data
	// Out is how long all its outgoing data would take to cross the link. Forced is the part that,
	// given the pins and the places so far, this choice makes unavoidable.
	Out, Forced float64
	Via         int // the action of the site whose link those times are on; for the device, the site that sends most

	Energy   float64 // the device's, for the run and the transfers that bring its data
	Finish   float64 // when it ends
	Tail     float64 // the optimistic time from then to the user's end
	Lateness float64 // how far Finish + Tail lies beyond [State.Horizon], or 0
}

// The two sides of the link.
const (
	deviceSide = iota
	siteSide
)

func sideOf(action int) int { return min(action, siteSide) }

// sortIncoming lists the task's arcs in the order in which a radio would meet them.
func (m *simulator) sortIncoming(task *op) {
	j, in := task.job, task.node().in
	m.incoming = m.incoming[:0]
	for a := in.first; a < in.end; a++ {
		m.incoming = append(m.incoming, a)
	}
	if !m.whenReady && len(m.incoming) > 1 {
		slices.SortFunc(m.incoming, func(a, b int) int { return cmp.Compare(m.sent(j, a), m.sent(j, b)) })
	}
}

// sent estimates when an arc's data is there to be sent.
func (m *simulator) sent(j *job, arc int) float64 {
	if from := j.arcs[arc].from; from != outside {
		return later(j.ops[from].end, m.now)
	}
	return m.now
}

// estimate fills in all of an option but Out and Forced. It returns the device's lane that the task would
// take, and when the radio would be free again.
func (m *simulator) estimate(o *Option, task *op, action int) (lane int, radioFree float64) {
	j, p := task.job, &m.settings.Platform
	*o = Option{Action: action, Via: action, Run: task.node().work / m.speed(&j.traits, action)}
	unhindered := later(j.user.Arrival+m.places[action].delay, m.now)
	start := unhindered
	if m.moves || !m.whenReady {
		unhindered, start, radioFree = m.gather(o, j, start)
	}
	if action == Device {
		lane, start = j.device.cores.lane(start)
		o.Energy = p.CorePower(j.deviceSpeed)*o.Run + p.ReceivePower*o.Down
	} else {
		start = later(start, m.stations[action].cores.freeAt(m.now))
		o.Energy = p.SendPower * o.Up
	}
	o.Wait, o.Finish = start-unhindered, start+o.Run
	o.Tail = j.tails.times[int(task.number)*len(m.places)+action]
	o.Lateness = positive(o.Finish + o.Tail - j.horizon)
	return lane, radioFree
}

// gather adds the transfers to an option. It estimates when the task's data has come, were all links free and as they are.
func (m *simulator) gather(o *Option, j *job, earliest float64) (unhindered, ready, radioFree float64) {
	radio, most := j.radioTo(o.Action), 0.0
	if len(radio.lanes) > 0 {
		radioFree = radio.lanes[0]
	}
	unhindered, ready = earliest, earliest
	for _, a := range m.incoming {
		from, data := j.placeOf(j.arcs[a].from), j.arcs[a].data
		sent := later(m.sent(j, a), earliest)
		start, time, latency := sent, 0.0, later(m.places[from].latency, m.places[o.Action].latency)
		switch {
		case from == o.Action:
			latency = 0
		case from != Device && o.Action != Device:
			time = data / m.backhaul
			o.Backhaul += time
		default:
			var link *resource
			time = m.linkTime(&j.traits, cmp.Or(from, o.Action), data)
			if from == Device {
				link, o.Up = &m.stations[o.Action].up, o.Up+time
			} else {
				link, o.Down = &m.stations[from].down, o.Down+time
			}
			if from != Device && time > most {
				o.Via, most = from, time
			}
			if time > 0 {
				start = later(later(sent, radioFree), m.linkFreeAt(link))
			}
			if time > 0 && m.serial {
				radioFree = start + time
			}
		}
		unhindered, ready = later(unhindered, sent+time+latency), later(ready, start+time+latency)
	}
	return unhindered, ready, radioFree
}

func (m *simulator) linkFreeAt(link *resource) float64 {
	if m.bySenders && link.senders > 0 {
		return link.freeSoon(m.now)
	}
	return link.freeAt(m.now)
}

// radioTo is the direction of the radio that brings data to a place.
func (j *job) radioTo(action int) *resource {
	if action == Device {
		return &j.device.down
	}
	return &j.device.up
}

// outgoing is all data that a task sends, and by the side that it might take, how much more must then cross the link.
func (j *job) outgoing(task *op) (all float64, forced [2]float64) {
	for _, a := range task.node().out {
		to, data := j.arcs[a].to, j.arcs[a].data
		all += data
		switch {
		case to == outside || !j.nodes[to].places.has(1):
			forced[siteSide] += data
		case !j.nodes[to].places.has(Device):
			forced[deviceSide] += data
		default: // wherever the child runs, the lesser of what it gets from the two sides must cross
			got := j.ops[to].received
			forced[deviceSide] += min(data, positive(got[siteSide]-got[deviceSide]))
			forced[siteSide] += min(data, positive(got[deviceSide]-got[siteSide]))
		}
	}
	return all, forced
}

// book makes later estimates count the task at its place.
func (m *simulator) book(task *op, action int) {
	var o Option
	j := task.job
	lane, radioFree := m.estimate(&o, task, action)
	if action == Device && m.settings.Platform.DeviceCores > 0 {
		j.device.cores.book(lane, o.Finish)
	}
	if m.serial && o.Up+o.Down > 0 {
		j.radioTo(action).book(0, radioFree)
	}
	task.end = o.Finish
	j.horizon += o.Lateness
	j.energy += o.Energy
	m.revise(j)
}

// revise brings the user's estimated cost up to date.
func (m *simulator) revise(j *job) {
	objective, response := &m.settings.Objective, j.horizon-j.user.Arrival
	cost := response + objective.EnergyWeight*j.energy
	if j.user.Profile.Late(response) {
		cost += objective.MissWeight
	}
	m.rise += cost - j.cost
	j.cost = cost
}
