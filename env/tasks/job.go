package tasks

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/allot-rl/allot/env"
)

// job is a user in the system.
type job struct {
	traits
	user   env.User
	slot   int
	device *station // its own, or a lasting one
	ops    []op     // the nodes', and then those of the arcs that turn out to be transfers
	tails  tails

	open     int     // the tasks that have not ended, and the outputs that have not come
	workLeft float64 // of those tasks
	placed   int     // tasks
	unplaced remainder
	unit     float64 // see State.Unit; 0 until it is asked for
	use      usage

	horizon float64 // the estimated end
	energy  float64 // the estimated energy of the tasks placed so far
	cost    float64 // the estimated cost

	stories []story // by op, if accounts are kept
	last    int32   // the op whose event came last, or -1

	ownDevice station
	ownTails  tails
	present   bool
}

// usage is what a user has taken so far.
type usage struct {
	device, sending, receiving float64 // the device's time
	cores, up, down            float64 // the sites' time, on one core or unit
}

// op is a task or a transfer of a job.
type op struct {
	job    *job
	on     *resource // the cores or the link that it needs, if any
	number int32     // in the job's ops
	place  int32     // a task's action; that of the site whose link a transfer uses, or that it goes to
	units  int32     // that it holds
	stage  stage
	isTask bool

	work   float64 // its planned time on one core or unit
	noise  float64 // the factor on that
	ready  float64
	end    float64 // as estimated, then as planned at the start, and at last the true one
	waited float64 // for cores and links, by it and along the path that made it ready

	// Only tasks have these.
	needs    int32      // its place, and the arcs that have not come
	parents  int32      // that have not ended
	lead     int32      // the site of the last parent that was placed at one
	received [2]float64 // the data from the parents placed so far, by their side
}

// stage says what an op's event is.
type stage uint8

const (
	delayed    stage = iota // the site's start-up delay is over
	running                 // it gives back its core or link
	travelling              // its data has come
)

const unplaced = -1

// id orders ops by user, and then by sequence.
func (o *op) id() int { return o.job.user.ID<<32 | int(o.number) }

func (o *op) node() *node { return &o.job.nodes[o.number] }

func (o *op) arc() *arc { return &o.job.arcs[int(o.number)-len(o.job.nodes)] }

// check refuses an action that the task may not take.
func (o *op) check(action int) error {
	g, node := o.job.user.Profile.Graph, o.node()
	if node.places.has(action) {
		return nil
	}
	return fmt.Errorf("task %q of graph %q cannot take the action %d; it may take %d to %d",
		g.Tasks[node.index].ID, g.Name, action, node.places.first, node.places.end-1)
}

func (j *job) transfer(arc int) *op { return &j.ops[len(j.nodes)+arc] }

func (j *job) placeOf(node int) int {
	if node == outside {
		return Device
	}
	return int(j.ops[node].place)
}

// roster hands out jobs, and keeps those of past users for later ones of about their size.
type roster struct {
	jobs    []*job                // by slot
	spare   [bits.UintSize][]*job // by the length of their size in bits
	users   int                   // in the system
	size    int                   // their tasks and arcs
	devices []*station            // the lasting ones, once they have had a user
	shared  tails                 // of the user who is being placed on arrival
}

// newJob draws each task's noise from the source, unless that is nil.
func (m *simulator) newJob(u env.User, source *env.Source) *job {
	s := m.shapeOf(u.Profile)
	j := m.spareJob(len(s.nodes) + len(s.arcs))
	m.describe(&j.traits, u)
	j.user, j.open, j.workLeft, j.placed, j.use, j.energy, j.cost = u, len(s.nodes)+s.outputs, s.work, 0, usage{}, 0, 0
	for _, v := range s.nodeOf { // in the file's order, so that the sequence changes no task's noise
		task, node := &j.ops[v], &s.nodes[v]
		*task = op{job: j, number: int32(v), place: unplaced, isTask: true, noise: 1, needs: int32(1 + node.in.len()), parents: int32(node.parents)}
		if source != nil {
			task.noise = source.Noise()
		}
	}
	j.unplaced, j.last, j.unit = s.whole, -1, 0
	if m.auditing {
		j.stories = slices.Grow(j.stories[:0], len(j.ops))[:len(j.ops)]
		clear(j.stories)
	}
	m.findTails(j)
	return j
}

func (r *roster) spareJob(size int) *job {
	spare := &r.spare[bits.Len(uint(size))]
	if len(*spare) == 0 {
		j := &job{slot: len(r.jobs)}
		r.jobs, *spare = append(r.jobs, j), append(*spare, j)
	}
	j := (*spare)[len(*spare)-1]
	*spare = (*spare)[:len(*spare)-1]
	j.ops, j.present = slices.Grow(j.ops[:0], size)[:size], true
	r.users++
	r.size += size
	return j
}

func (r *roster) recycle(j *job) {
	spare := &r.spare[bits.Len(uint(len(j.ops)))]
	*spare, j.present = append(*spare, j), false
	r.users--
	r.size -= len(j.ops)
}

// findTails shares the table among users of one graph and kind, as far as 32 MB go.
func (m *simulator) findTails(j *job) {
	const mostKept = 1 << 22
	table, known := j.shape.tails[j.deviceSpeed]
	switch {
	case known:
	case m.sameLinks && m.tailsKept < mostKept:
		m.fillTails(&table, &j.traits, nil)
		j.shape.tails[j.deviceSpeed] = table
		m.tailsKept += len(table.times)
	case m.whenReady:
		m.fillTails(&j.ownTails, &j.traits, nil)
		table = j.ownTails
	default:
		m.fillTails(&m.shared, &j.traits, nil)
		table = m.shared
	}
	j.tails = table
}

// findDevice gives the job its user's lasting device, or an idle one of its own.
func (m *simulator) findDevice(j *job) {
	number, lasting := j.user.Device()
	if lasting && m.devices[number] != nil {
		j.device = m.devices[number]
		if !m.whenReady {
			j.device.cores.levelLanes(m.now)
			j.device.up.levelLanes(m.now)
			j.device.down.levelLanes(m.now)
		}
		return
	}
	j.device = &j.ownDevice
	if lasting {
		j.device = new(station)
		m.devices[number] = j.device
	}
	j.device.reset(cmp.Or(m.settings.Platform.DeviceCores, math.MaxInt32), 1, 1)
}

// notePlace updates what the tasks without a place know of those with one.
func (j *job) notePlace(task *op) {
	node, left := task.node(), &j.unplaced
	j.placed++
	for k, price := range j.dataPrices {
		left.lesser[k] -= node.lesser(price)
	}
	if node.places.has(1) {
		left.work -= node.work
		left.from[deviceSide] -= task.received[deviceSide] + node.input
		left.from[siteSide] -= task.received[siteSide]
		left.home -= node.home
	} else {
		left.pinnedWork -= node.work
	}
	side := sideOf(int(task.place))
	left.from[side] += node.sends - node.home
	for _, a := range node.out {
		if to := j.arcs[a].to; to != outside {
			j.ops[to].received[side] += j.arcs[a].data
			if side == siteSide {
				j.ops[to].lead = task.place
			}
		}
	}
}
