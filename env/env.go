package env

import (
	"slices"

	"github.com/allot-rl/allot/internal/minheap"
)

// Env plays episodes of a scenario: it drives a [Dispatcher] with drawn users and
// virtual time. It is not safe for concurrent use.
type Env struct {
	sc      *Scenario
	d       *Dispatcher
	source  *Source
	phase   Phase
	length  int // of the episode, in decisions
	steps   int // taken in it
	running bool
	local   bool // running locally is allowed: by the scenario, or for the policy Local

	// Under noise, when grants really end and users are really ready. Without it the
	// plans are true.
	events minheap.Heap[event]

	last   [1]Outcome  // of the last step
	served []Outcome   // on arrival, those who started during the last step
	delay  float64     // on arrival, the dispatcher's expectedDelay at the last decision
	final  *Dispatcher // on arrival, a copy of d from before the last users are served

	lent []Use // by site: the grants that have started, times their whole hold times
	used []Use // the part of that which came before the end of the last episode
}

// event is a user's release of its grant, or else its being ready for it.
type event struct {
	site    int
	release bool
	grant   Grant
	planned float64 // the time of the release, by the plan
}

// NewEnv returns an environment that waits for Reset. It panics in the task model.
func (sc *Scenario) NewEnv() *Env {
	e := &Env{sc: sc, d: sc.NewDispatcher(), source: sc.NewSource(), local: sc.rules.local}
	e.lent, e.used = make([]Use, len(sc.sites)), make([]Use, len(sc.sites))
	if sc.rules.onArrival {
		e.final = sc.NewDispatcher()
	}
	return e
}

// Reset starts the episode that seed names.
func (e *Env) Reset(seed Seed) *State {
	e.d.reset()
	e.phase, e.length, e.steps, e.running = seed.Phase, e.source.Reset(seed), 0, true
	e.events, e.served, e.delay = e.events[:0], e.served[:0], 0
	clear(e.lent)
	e.d.Advance(e.source.next.Arrival)
	e.admit()
	return e.d.State()
}

// Step gives g to the head user, where it costs least, and goes on to the next
// decision. It panics if g is not on the pool's grid or no episode is running.
func (e *Env) Step(g Grant) (state *State, reward float64, terminated, truncated bool) {
	if !e.running {
		return e.take(0, g)
	}
	return e.Take(e.d.State().Place(g))
}

// Take is Step for an option. It panics if [State.Check] refuses the option.
func (e *Env) Take(option Option) (state *State, reward float64, terminated, truncated bool) {
	return e.take(option.Site, option.Grant)
}

// Act is Take for a numbered action. A learner without a mask may ask a user to run
// locally who is pinned to the edge. That user gets the smallest grant.
func (e *Env) Act(action int) (state *State, reward float64, terminated, truncated bool) {
	option := e.sc.Option(action)
	if option.Local() && e.running && e.d.state.Head().Profile.pinned {
		return e.Step(Grant{1, 1})
	}
	return e.Take(option)
}

func (e *Env) take(site int, g Grant) (state *State, reward float64, terminated, truncated bool) {
	if !e.running {
		panic("env: Step needs a Reset first")
	}
	if !e.allows(site, g) {
		panic("env: " + e.d.state.Check(Option{Site: site, Grant: g}).Error())
	}
	state, o := e.d.State(), &e.last[0]
	o.fill(e.d.book(site, g))
	o.Waiting, o.Settled = 0, 0
	if state.onArrival {
		e.runToNextArrival()
	} else {
		e.serveHead()
	}
	e.steps++
	truncated = e.steps == e.length || e.phase == Training && state.Queued() >= e.sc.settings.Episode.MaxQueue
	if truncated {
		e.readUse(e.used)
	}
	if truncated && state.onArrival {
		state = e.finish()
	} else if state.undecided.len() == 0 {
		e.admit()
	}

	o.Reward = -(o.Cost + o.Waiting + o.Settled)
	if e.sc.classic {
		o.Reward = 1000 - 20*o.Cost
		if truncated && e.phase == Training {
			terminated, truncated = true, false
			o.Reward -= float64(600 - o.ID)
		}
	}
	if e.sc.options.Reward != nil {
		o.Reward = e.sc.options.Reward(*o)
	}
	e.running = !terminated && !truncated
	return state, o.Reward, terminated, truncated
}

// Outcome tells what came of the last step. When deciding on arrival its user may
// not have started yet, and its start and penalty are then the expected ones.
func (e *Env) Outcome() Outcome { return e.last[0] }

// Served lists the users who started during the last step, with their true starts
// and penalties. By the end of an episode it has listed each user once. Waiting,
// Settled and Reward belong to steps, so on arrival they are 0. The slice is reused.
func (e *Env) Served() []Outcome {
	if e.sc.rules.onArrival {
		return e.served
	}
	return e.last[:]
}

// allows is [State.Check] without the reason.
func (e *Env) allows(site int, g Grant) bool {
	if site == NoSite {
		return e.local && !e.d.state.undecided.at(0).Profile.pinned
	}
	pool := &e.sc.pool
	return uint(site) < uint(len(e.lent)) && uint(g.Cores-1) < uint(pool.MaxCores) && uint(g.Bandwidth-1) < uint(pool.MaxBandwidth)
}

// serveHead lets time pass until the user who was just decided for has started, and
// there is another to decide for or about to arrive.
func (e *Env) serveHead() {
	s, o, next := e.d.State(), &e.last[0], &e.source.next
	b := e.d.Start()
	for ; b == nil; b = e.d.Start() {
		// Far above capacity the users behind an episode's last are without number.
		// They never delay it, so only so many are drawn.
		release, lastUser := e.nextEvent(), 10*e.length+10_000
		for next.Arrival < release && next.ID < lastUser {
			e.pass(next.Arrival)
			e.admit()
		}
		e.pass(release)
		e.happen(release)
	}
	o.startAt(s.now, s.missWeight)
	o.Waiting += o.Penalty
	e.hold(b, o)
	if s.undecided.len() == 0 {
		e.happen(next.Arrival)
	}
}

// pass moves the time on to t, and charges those who wait at the head for it.
func (e *Env) pass(t float64) {
	s := e.d.State()
	e.last[0].Waiting += (t - s.now) * float64(s.Queued())
	e.d.Advance(t)
}

// runToNextArrival lets time pass until the next user is about to arrive.
func (e *Env) runToNextArrival() {
	o, arrival := &e.last[0], e.source.next.Arrival
	o.startAt(e.d.current.Start, e.d.state.missWeight)
	if e.sc.noisy && o.LeadTime > 0 && e.d.Await(o.Site, o.ID) {
		e.events.Push(o.Arrival+o.LeadTime, o.ID, event{site: o.Site})
	}
	e.served = e.served[:0]
	e.startDue()
	for t := e.nextEvent(); t < arrival; t = e.nextEvent() {
		e.happen(t)
		e.startDue()
	}
	e.happen(arrival)
	e.startDue()
	delay := e.d.expectedDelay()
	o.Waiting, e.delay = o.Waiting+delay-e.delay, delay
}

// finish serves all who still wait, with nobody else arriving. It returns the state
// in which the next user would have been decided for, which a learner bootstraps from.
func (e *Env) finish() *State {
	e.final.copyFrom(e.d)
	e.final.arrive(&e.source.next)
	e.served = slices.Grow(e.served, e.d.state.Queued())
	o := &e.last[0]
	waiting := o.Waiting
	o.Waiting = -e.delay
	for e.d.state.Queued() > 0 {
		e.happen(e.nextEvent())
		e.startDue()
	}
	o.Waiting, o.Settled = waiting, o.Waiting
	return e.final.State()
}

// startDue starts every booked user who can start now.
func (e *Env) startDue() {
	s, step := e.d.State(), &e.last[0]
	for b := e.d.Start(); b != nil; b = e.d.Start() {
		e.served = append(e.served, Outcome{})
		o := &e.served[len(e.served)-1]
		o.fill(b)
		o.startAt(s.now, s.missWeight)
		if o.ID == step.ID {
			step.Start, step.Penalty = o.Start, o.Penalty
		}
		step.Waiting += o.Wait() + o.Penalty
		e.hold(b, o)
	}
}

// hold sees to it that a user who has just started gives its grant back.
func (e *Env) hold(b *Booking, o *Outcome) {
	s := e.d.State()
	if o.Site == NoSite || b.HoldTime == 0 && s.onArrival {
		return
	}
	e.lent[o.Site].add(o.Grant, o.HoldTime)
	switch end, planned := s.now+o.HoldTime, s.now+b.HoldTime; {
	case end == s.now:
		e.d.release(o.Site, o.ID, planned)
	case e.sc.noisy:
		e.events.Push(end, o.ID, event{o.Site, true, o.Grant, planned})
	}
}

// nextEvent is the next time at which a user may start, or the dispatcher must be told
// of something unplanned.
func (e *Env) nextEvent() float64 {
	if !e.sc.noisy {
		return e.d.nextPlanned()
	}
	if len(e.events) == 0 {
		return e.d.NextDue()
	}
	return min(e.d.NextDue(), e.events[0].Key)
}

// happen moves the time on to t, and tells the dispatcher all that has happened by then.
func (e *Env) happen(t float64) {
	e.d.Advance(t)
	if !e.sc.noisy {
		e.d.releasePlanned()
		return
	}
	for len(e.events) > 0 && e.events[0].Key <= t {
		user := e.events[0].ID
		if ev := e.events.Remove(0); ev.release {
			e.d.release(ev.site, user, ev.planned)
		} else {
			e.d.Ready(ev.site, user, t)
		}
	}
}

// readUse gives, for each site, the integral until now of what is out of its pool.
func (e *Env) readUse(into []Use) {
	s := e.d.State()
	copy(into, e.lent)
	for _, ev := range e.events {
		into[ev.Value.site].add(ev.Value.grant, s.now-ev.Key)
	}
	for i := 0; !e.sc.noisy && i < len(s.sites); i++ {
		for h := range s.sites[i].held.all {
			into[i].add(h.Grant, s.now-h.Until)
		}
	}
}

// admit lets the next user arrive. The time must be that of its arrival.
func (e *Env) admit() {
	e.d.arrive(&e.source.next)
	e.source.advance()
}
