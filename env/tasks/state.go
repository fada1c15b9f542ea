package tasks

import (
	"cmp"
	"math"
	"slices"

	"github.com/allot-rl/allot/env"
)

// Policy gives the action for the current task, which must be allowed. [Evaluate] calls a policy
// from several goroutines, unless it is a [Forker].
type Policy interface {
	Decide(*State) (action int)
}

// Forker is a policy with memory or scratch space. Each episode gets a fork of its own.
type Forker interface {
	Policy
	Fork(env.Seed) Policy
}

// PolicyFunc makes a function a policy.
type PolicyFunc func(*State) (action int)

// Decide calls f.
func (f PolicyFunc) Decide(s *State) int { return f(s) }

// history is how many arrival times a state remembers.
const history = 256

// State is what a policy sees: one task that is due, its user, and the places, with planned
// times only. It changes with every step, so copy what you keep. After the last step it has
// no task and no options.
type State struct {
	m        *simulator
	task     *op
	options  []Option // empty until they are asked for
	arrived  int
	arrivals [history]float64 // a ring, by the count of arrivals
	alone    *simulator       // made when first needed

	best *Option   // of the sites; nil until an observation needs it
	idle []float32 // by action, and as old as best

	decisions int
	balances  []knownBalance // by action, and the last for none
}

// Now is the time.
func (s *State) Now() float64 { return s.m.now }

// User is the task's user.
func (s *State) User() env.User { return s.task.job.user }

// Slot is a small number that the user keeps, and that no other user in the system has. It
// lets a policy keep its notes on users in a slice.
func (s *State) Slot() int { return s.task.job.slot }

// Task is the index, in the user's graph, of the task to be placed.
func (s *State) Task() int { return s.task.node().index }

// Place is the action that a task of the user's graph was given, or -1 if it has none yet.
func (s *State) Place(task int) int { return s.task.job.placeOf(s.task.job.nodeOf[task]) }

// Placed is how many of the user's tasks have their places.
func (s *State) Placed() int { return s.task.job.placed }

// Bound is the response that the user could not beat alone.
func (s *State) Bound() float64 { return s.task.job.tails.bound }

// Horizon is the user's estimated end: the latest of its arrival + Bound, and the Finish + Tail of its placed tasks.
func (s *State) Horizon() float64 { return s.task.job.horizon }

// Energy is the estimated energy of the user's tasks that have their places.
func (s *State) Energy() float64 { return s.task.job.energy }

// Actions is the number of places: the device and the sites.
func (s *State) Actions() int { return len(s.m.places) }

// Allows is the action mask.
func (s *State) Allows(action int) bool { return s.task != nil && s.task.node().places.has(action) }

// Options lists the allowed places, by rising action. The slice is reused.
func (s *State) Options() []Option {
	if len(s.options) > 0 || s.task == nil {
		return s.options
	}
	m, j, places := s.m, s.task.job, s.task.node().places
	s.options = s.options[:places.len()]
	for i := range s.options {
		m.estimate(&s.options[i], s.task, places.first+i)
	}
	if !m.moves {
		return s.options
	}
	all, forced := j.outgoing(s.task)
	for i := range s.options {
		o := &s.options[i]
		if o.Via == Device { // nothing comes down, and its children would go where it would end first itself
			o.Via = slices.MinFunc(s.options[1:], func(a, b Option) int { return cmp.Compare(a.Finish, b.Finish) }).Action
		}
		unit := m.linkTime(&j.traits, o.Via, 1)
		o.Out, o.Forced = all*unit, forced[sideOf(o.Action)]*unit
	}
	return s.options
}

// CountSenders changes the estimates for the rest of the episode. The wait for a link then follows
// from the serial radios that are sending, and not from all that they will ever send. That is far
// nearer the truth for large graphs, but lets a policy that does not price the link flood it.
func (s *State) CountSenders() {
	if !s.m.bySenders {
		s.m.bySenders, s.options, s.best = true, s.options[:0], nil
	}
}

// Load is the state of a place's cores, or of one direction of its link. Work is in the planned
// time that all Size cores or units together would need for it.
type Load struct {
	Size, Free int
	Running    float64 // what is left of the work that has started
	Queued     float64 // ready, and waiting
	Committed  float64 // placed, and not yet ready
}

// Backlog is all three.
func (l Load) Backlog() float64 { return l.Running + l.Queued + l.Committed }

func (s *State) load(r *resource) Load {
	share := 1 / float64(r.size)
	return Load{r.size, r.free, r.running(s.m.now) * share, positive(r.queued) * share, positive(r.committed) * share}
}

// Cores is the load on the cores of a site, or of the user's device.
func (s *State) Cores(action int) Load { return s.load(&s.m.stationOf(s.task.job, action).cores) }

// Links is the load on a site's link, or on the device's serial radio, whose work is all Committed until it ends.
func (s *State) Links(action int) (up, down Load) {
	at := s.m.stationOf(s.task.job, action)
	return s.load(&at.up), s.load(&at.down)
}

// Users is how many are in the system.
func (s *State) Users() int { return s.m.users }

// Arrival is when the nth latest user came, for n from 0 to 255. It is NaN if there was none.
func (s *State) Arrival(n int) float64 {
	if n < 0 || n >= min(s.arrived, history) {
		return math.NaN()
	}
	return s.arrivals[(s.arrived-1-n)%history]
}

// Trial is what a user would take with nobody else in the system, by planned times.
type Trial struct {
	Response, Energy float64
	Device, Cores    float64 // the summed run times on the device, and at the sites
	Up, Down         float64 // the summed times of the transfers over the link
}

// Try plays the user alone, with each task that has a choice at the action that place gives for its index.
// It panics if that is not allowed.
func (s *State) Try(place func(task int) (action int)) Trial {
	if s.alone == nil {
		s.alone = newSimulator(s.m.world)
	}
	m, user := s.alone, s.User()
	user.Arrival = 0
	m.reset()
	j := m.newJob(user, nil)
	m.admit(j)
	for m.run(math.Inf(1)) {
		task := m.due[m.current]
		action := place(task.node().index)
		if err := task.check(action); err != nil {
			panic("tasks: " + err.Error())
		}
		m.place(action)
	}
	return Trial{m.ended[0].Response(), m.ended[0].Energy, j.use.device, j.use.cores, j.use.sending, j.use.receiving}
}
