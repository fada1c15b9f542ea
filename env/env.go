package env

import (
	"fmt"
	"math"
)

// Outcome is what came of one decision.
type Outcome struct {
	User
	Grant
	Start    float64 // when the grant left the pool
	RunTime  float64 // this and the next three include the user's noise
	HoldTime float64
	Energy   float64
	Cost     float64 // run time plus weighted energy
	Waiting  float64 // the integral of the number of waiting users, until the next decision
	Reward   float64
}

// Wait is the user's time in the queue.
func (o *Outcome) Wait() float64 { return o.Start - o.Arrival }

// Response is the user's wait plus its run time.
func (o *Outcome) Response() float64 { return o.Wait() + o.RunTime }

// Env plays episodes of a scenario. It is not safe for concurrent use.
type Env struct {
	sc      *Scenario
	queue   *Queue
	source  source
	noise   stream
	ends    *line[Holding] // the true releases; without noise, the planned ones
	phase   Phase
	length  int
	running bool
	last    Outcome

	coreTime, bandwidthTime float64 // integrals of what is out
}

// NewEnv returns an environment that waits for Reset.
func (sc *Scenario) NewEnv() *Env {
	e := &Env{
		sc:     sc,
		queue:  NewQueue(sc.settings.Pool),
		source: source{sc: sc, times: newStream(), graphs: newStream()},
		noise:  newStream(),
	}
	e.ends = &e.queue.state.held
	if sc.settings.RuntimeNoise > 0 {
		e.ends = new(line[Holding])
	}
	return e
}

// Reset starts the episode that seed names.
func (e *Env) Reset(seed Seed) *State {
	e.queue.reset()
	e.ends.reset()
	e.source.reset(seed)
	e.noise.source.Seed(seed.key(noiseStream))
	e.phase, e.length, e.running = seed.Phase, e.sc.length(seed.Phase), true
	e.coreTime, e.bandwidthTime = 0, 0
	e.admit()
	return e.queue.State()
}

// Step gives g to the head user and goes on to the next decision. It panics if
// g is not on the pool's grid or no episode is running.
func (e *Env) Step(g Grant) (state *State, reward float64, terminated, truncated bool) {
	settings, o := &e.sc.settings, &e.last
	if !e.running {
		panic("env: Step needs a Reset first")
	}
	if !settings.Pool.Allows(g) {
		panic(fmt.Sprintf("env: the grant %+v is not on the grid of %d by %d", g, settings.Pool.MaxCores, settings.Pool.MaxBandwidth))
	}
	state = e.queue.State()
	o.User, o.Grant, o.Waiting = state.Head(), g, 0
	e.await(g)
	e.start(g)
	if state.waiting.len() == 0 {
		e.releaseUntil(e.source.next.Arrival)
		e.admit()
	}

	truncated = o.ID+1 == e.length || e.phase == Training && state.waiting.len() >= settings.Episode.MaxQueue
	o.Reward = -(o.Cost + o.Waiting)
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

// Outcome tells what came of the last Step.
func (e *Env) Outcome() Outcome { return e.last }

// await lets time pass until g is free.
func (e *Env) await(g Grant) {
	// Far above capacity the users behind an episode's last are without number.
	// They never delay it, so only so many are drawn.
	lastUser := 10*e.length + 10_000
	for !e.queue.Fits(g) {
		release := e.ends.items()[0].Until
		for e.source.next.Arrival < release && e.source.next.ID < lastUser {
			e.admit()
		}
		e.releaseUntil(release)
	}
}

func (e *Env) start(g Grant) {
	o, now := &e.last, e.queue.state.now
	cell := &o.Profile.Table.Cells[e.sc.settings.Pool.Action(g)]
	e.queue.Start(g, cell.HoldTime)
	o.Start, o.RunTime, o.HoldTime, o.Energy, o.Cost = now, cell.RunTime, cell.HoldTime, cell.Energy, cell.Cost
	if sigma := e.sc.settings.RuntimeNoise; sigma > 0 {
		factor := math.Exp(sigma*e.noise.NormFloat64() - sigma*sigma/2)
		o.RunTime, o.HoldTime, o.Energy, o.Cost = o.RunTime*factor, o.HoldTime*factor, o.Energy*factor, o.Cost*factor
		insert(e.ends, Holding{g, o.ID, now + o.HoldTime})
	}
	if now+o.HoldTime == now {
		e.releaseUntil(now)
	}
}

// admit lets the next user arrive.
func (e *Env) admit() {
	e.pass(e.source.next.Arrival)
	e.queue.Arrive(e.source.next)
	e.source.advance()
}

// releaseUntil returns every grant that ends by t.
func (e *Env) releaseUntil(t float64) {
	for e.ends.len() > 0 {
		h := e.ends.items()[0]
		if h.Until > t {
			return
		}
		e.pass(h.Until)
		e.queue.Release(h.User)
		if e.ends != &e.queue.state.held {
			e.ends.remove(0)
		}
	}
}

// pass moves the time on to t.
func (e *Env) pass(t float64) {
	s := e.queue.State()
	dt := t - s.now
	e.last.Waiting += dt * float64(s.waiting.len())
	e.coreTime += dt * float64(s.pool.Cores-s.free.Cores)
	e.bandwidthTime += dt * float64(s.pool.Bandwidth-s.free.Bandwidth)
	e.queue.Advance(t)
}
