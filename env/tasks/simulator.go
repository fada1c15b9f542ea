package tasks

import (
	"cmp"
	"math"
	"slices"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/minheap"
)

// simulator moves the tasks and the data of the users that it is given. At each instant it takes
// all ends, then the placing of the tasks that are due, and only then the starts, so that all
// that is ready at that instant competes for what is free.
type simulator struct {
	*world
	roster
	now      float64
	stations []station // by action; the device's is unused
	rank     func(*op) float64
	events   minheap.Heap[*op]

	due      []*op       // tasks to be placed now
	current  int         // of due
	incoming []int       // the current task's arcs, by when they are estimated to be sent
	released []*op       // ready at this instant, and in no queue yet
	radios   []*resource // that may offer a transfer
	servers  []*resource // that may start an op

	tasksAt []int         // by action: the tasks placed there, of users after the warm-up
	taken   usage         // by those users
	rise    float64       // of the summed estimated cost, since it was last read
	ended   []env.Outcome // since they were last read
	log     func(Record)  // or nil

	bySenders bool // see State.CountSenders

	auditing bool
	accounts []Account // of ended
	chains   int
}

// orders has, for each queue.order, the rank of an op that has just become ready. The lowest
// comes first, and among equals the earlier user and then the sequence.
var orders = map[string]func(*op) float64{
	"fcfs":     func(*op) float64 { return 0 },
	"backfill": func(*op) float64 { return 0 },
	"ready":    func(o *op) float64 { return o.ready },
	"smallest": func(o *op) float64 { return o.job.workLeft },
	"deadline": func(o *op) float64 { return o.job.user.Arrival + cmp.Or(o.job.user.Profile.Deadline, math.Inf(1)) },
}

func newSimulator(w *world) *simulator {
	m := &simulator{world: w, rank: orders[cmp.Or(w.settings.Queue.Order, "fcfs")]}
	m.stations, m.tasksAt, m.devices = make([]station, len(w.places)), make([]int, len(w.places)), make([]*station, w.settings.Users.Devices)
	return m
}

func (m *simulator) reset() {
	if m.users > 0 { // the last episode was left unfinished
		clear(m.devices)
		for _, j := range m.jobs {
			if j.present {
				m.recycle(j)
			}
		}
	}
	for action, at := range m.places {
		m.stations[action].reset(at.cores, at.units, at.width)
	}
	m.events, m.due, m.released, m.radios, m.servers = m.events[:0], m.due[:0], m.released[:0], m.radios[:0], m.servers[:0]
	m.now, m.current, m.taken, m.rise, m.ended = 0, 0, usage{}, 0, m.ended[:0]
	m.accounts, m.chains, m.bySenders = m.accounts[:0], 0, false
	clear(m.tasksAt)
}

// admit lets a job arrive. The simulator must have run until then.
func (m *simulator) admit(j *job) {
	m.now = j.user.Arrival
	m.findDevice(j)
	j.horizon = m.now + j.tails.bound
	m.revise(j)
	for v := range j.nodes {
		if !m.whenReady || j.ops[v].parents == 0 {
			m.due = append(m.due, &j.ops[v])
		}
	}
}

// run goes on until a task with a choice is due, and reports that, or until nothing is left to happen by that time.
func (m *simulator) run(until float64) (deciding bool) {
	for {
		for m.current < len(m.due) {
			task := m.due[m.current]
			m.sortIncoming(task)
			if task.node().places.len() > 1 {
				return true
			}
			m.place(task.node().places.first)
		}
		m.due, m.current = m.due[:0], 0
		m.dispatch()
		if len(m.events) == 0 || m.events[0].Key > until {
			return false
		}
		m.now = m.events[0].Key
		for len(m.events) > 0 && !(m.events[0].Key > m.now) { // times that overflow to NaN must pass too
			m.happen(m.events.Remove(0))
		}
		slices.SortFunc(m.due, func(a, b *op) int { return cmp.Compare(a.id(), b.id()) })
	}
}

// place puts the current task there.
func (m *simulator) place(action int) {
	task := m.due[m.current]
	j, node := task.job, task.node()
	m.book(task, action)
	m.current++
	if j.user.ID >= m.settings.Episode.Warmup {
		m.tasksAt[action]++
	}
	task.place, task.on, task.work = int32(action), &m.stationOf(j, action).cores, node.work/m.speed(&j.traits, action)
	task.on.commit(task.work)
	j.notePlace(task)
	if len(node.out) > 0 && j.arcs[node.out[0]].to == outside {
		m.route(j, node.out[0])
	}
	waited := task.waited
	for a := node.in.first; a < node.in.end; a++ {
		m.route(j, a)
		if m.whenReady || j.arcs[a].from == outside {
			m.send(j, a, waited)
		}
	}
	m.supply(task, waited)
}

func (m *simulator) stationOf(j *job, action int) *station {
	if action == Device {
		return j.device
	}
	return &m.stations[action]
}

// route makes an arc a transfer if the places of its ends differ.
func (m *simulator) route(j *job, arc int) {
	a := &j.arcs[arc]
	from, to := j.placeOf(a.from), j.placeOf(a.to)
	if from == to {
		return
	}
	o, site := j.transfer(arc), cmp.Or(to, from)
	*o = op{job: j, number: int32(len(j.nodes) + arc), place: int32(site), noise: 1}
	if from != Device && to != Device {
		o.work = a.data / m.backhaul
		return
	}
	o.work = a.data / m.link(&j.traits, site)
	if o.work == 0 {
		return
	}
	o.on = &m.stations[site].up
	if to == Device {
		o.on = &m.stations[site].down
	}
	o.on.commit(o.work)
	if radio := m.radioOf(o); radio != nil {
		if radio.via == nil {
			radio.via = o.on
			o.on.senders++
		}
		radio.commit(o.work / float64(o.on.width))
	}
}

func (m *simulator) isUpload(o *op) bool { return o.on == &m.stations[o.place].up }

// radioOf is what an op with a resource must hold besides, or nil.
func (m *simulator) radioOf(o *op) *resource {
	switch {
	case !m.serial || o.isTask:
		return nil
	case m.isUpload(o):
		return &o.job.device.up
	}
	return &o.job.device.down
}

// send releases an arc's data.
func (m *simulator) send(j *job, arc int, waited float64) {
	if a := &j.arcs[arc]; j.placeOf(a.from) == j.placeOf(a.to) {
		m.deliver(j, a, waited)
		return
	}
	o := j.transfer(arc)
	o.waited = waited
	m.release(o)
}

// deliver notes that an arc's data has come.
func (m *simulator) deliver(j *job, a *arc, waited float64) {
	if a.to == outside {
		m.close(j, waited)
	} else {
		m.supply(&j.ops[a.to], waited)
	}
}

// supply meets one of a task's needs.
func (m *simulator) supply(task *op, waited float64) {
	task.needs--
	if task.needs == 0 {
		task.waited = waited
		m.release(task)
	}
}

// release makes an op ready, as soon as the start-up delay allows.
func (m *simulator) release(o *op) {
	o.ready = later(o.job.user.Arrival+m.places[o.place].delay, m.now)
	if m.auditing {
		o.job.stories[o.number].cause = o.job.last
	}
	switch {
	case o.ready > m.now:
		m.schedule(o, delayed, o.ready)
	case o.on != nil:
		m.released = append(m.released, o)
	default: // between two sites, or without taking time
		if m.log != nil && o.work > 0 {
			m.record(o, m.now+o.work)
		}
		m.travel(o, m.now+o.work)
	}
}

// travel adds the latency to a transfer that ends then.
func (m *simulator) travel(o *op, end float64) {
	end += later(m.places[o.place].latency, m.places[o.job.placeOf(o.arc().from)].latency)
	if end > m.now {
		m.schedule(o, travelling, end)
	} else {
		m.deliver(o.job, o.arc(), o.waited)
	}
}

func (m *simulator) schedule(o *op, s stage, time float64) {
	o.stage = s
	m.events.Push(time, o.id(), o)
}

func (m *simulator) happen(o *op) {
	if o.stage == delayed {
		m.release(o)
		return
	}
	o.job.last = o.number
	if o.stage == running {
		m.stop(o)
	} else {
		m.deliver(o.job, o.arc(), o.waited)
	}
}

// close notes that a task has ended or an output has come, and lets the user go after the last.
func (m *simulator) close(j *job, waited float64) {
	j.open--
	if j.open > 0 {
		return
	}
	p, objective := &m.settings.Platform, &m.settings.Objective
	out := env.Outcome{User: j.user, Site: env.NoSite, Start: min(j.user.Arrival+waited, m.now)}
	out.RunTime = m.now - out.Start
	out.Energy = p.CorePower(j.deviceSpeed)*j.use.device + p.SendPower*j.use.sending + p.ReceivePower*j.use.receiving
	out.Cost = out.RunTime + objective.EnergyWeight*out.Energy
	if out.Missed() {
		out.Penalty = objective.MissWeight
	}
	out.Reward = -out.TotalCost()
	m.rise += out.TotalCost() - j.cost
	m.ended = append(m.ended, out)
	if m.auditing {
		m.account(j, &out)
	}
	if j.user.ID >= m.settings.Episode.Warmup {
		m.taken.cores += j.use.cores
		m.taken.up += j.use.up
		m.taken.down += j.use.down
	}
	m.recycle(j)
}
