package tasks

import (
	"context"
	"fmt"
	"math"

	"github.com/allot-rl/allot/env"
)

// maxSize limits the tasks, edges, inputs and outputs of the users in the system. They take about 1 GB then.
var maxSize = 10_000_000

// Env plays episodes of a scenario. An episode admits its users and then drains. It is not safe
// for concurrent use.
type Env struct {
	m      *simulator
	state  State
	source *env.Source
	reward func(env.Outcome) float64 // the scenario's own, or nil

	next      env.User
	users     int // that the episode admits
	maxUsers  int // in the system, at which it admits no more
	admitting bool
	cut       bool // by maxUsers
	err       error

	read   int     // of m.ended
	earned float64 // by the scenario's own reward, since the last step
	meter  meter

	// An evaluation sets these.
	ctx  context.Context
	keep *[]env.Outcome
}

// NewEnv returns an environment that waits for Reset. The scenario must be of the task model.
func NewEnv(sc *env.Scenario) (*Env, error) {
	if err := checkModel(sc); err != nil {
		return nil, err
	}
	return newEnv(sc), nil
}

func newEnv(sc *env.Scenario) *Env {
	m := newSimulator(newWorld(sc))
	n := len(m.places)
	state := State{m: m, options: make([]Option, 0, n), idle: make([]float32, n), balances: make([]knownBalance, n+1)}
	return &Env{m: m, state: state, source: sc.NewSource(), reward: sc.Options().Reward}
}

// Reset starts the episode that seed names, and goes on to its first decision. If no task of
// it has a choice, that is its end, and Running is false.
func (e *Env) Reset(seed env.Seed) *State {
	e.m.reset()
	e.users, e.maxUsers = e.source.Reset(seed), math.MaxInt
	if seed.Phase == env.Training {
		e.maxUsers = e.m.settings.Episode.MaxQueue
	}
	e.meter.reset(e.source.Tally(), len(e.m.places))
	e.next, e.admitting, e.cut, e.err = e.source.Next(), true, false, nil
	e.read, e.earned, e.state.arrived = 0, 0, 0
	e.advance()
	return &e.state
}

// Step puts the current task at an action's place, and goes on to the next decision. It panics
// if [State.Allows] refuses the action, as it does all when no episode is running.
//
// The reward is minus the rise, until then, of the summed estimated cost of all users so far. The
// first step includes what came before it, and a user's estimate gives way to its true cost when it
// ends, so an episode's rewards add up to minus its users' total cost. A scenario's own reward
// takes the place of that, and is given for each user as it ends.
//
// An episode has terminated when all its users have ended. One of training admits no more once
// episode.max_queue are in the system, and is truncated when those have ended.
func (e *Env) Step(action int) (state *State, reward float64, terminated, truncated bool) {
	if !e.Running() {
		panic("tasks: Step needs a Reset first")
	}
	if err := e.state.task.check(action); err != nil {
		panic("tasks: " + err.Error())
	}
	e.forgetEnded()
	e.m.place(action)
	e.advance()
	reward = -e.m.rise
	if e.reward != nil {
		reward = e.earned
	}
	e.m.rise, e.earned = 0, 0
	over, early := !e.Running(), e.cut || e.err != nil
	return &e.state, reward, over && !early, over && early
}

// Running reports whether a task waits for Step.
func (e *Env) Running() bool { return e.state.task != nil }

// Ended lists the users who ended during the last Reset or Step. It and their kinds are reused.
func (e *Env) Ended() []env.Outcome { return e.m.ended }

// Err says why the episode was given up, which truncates it, or is nil. That happens when the users
// in the system have more than 10 million tasks and edges.
func (e *Env) Err() error { return e.err }

// advance goes on to the next decision. At equal times, ends and the starts that they allow come before an arrival.
func (e *Env) advance() {
	e.state.task, e.state.options, e.state.best = nil, e.state.options[:0], nil
	for e.err == nil {
		until := math.Inf(1)
		if e.admitting {
			until = e.next.Arrival
		}
		deciding := e.m.run(until)
		e.readEnded()
		switch {
		case deciding:
			e.state.task = e.m.due[e.m.current]
			e.state.decisions++
			return
		case !e.admitting:
			if e.m.sc.Trace().IsBatch() { // its use of the pool counts until it is done
				e.meter.mark(e.m, e.m.now, 1)
			}
			return
		}
		e.admit()
	}
}

func (e *Env) admit() {
	m, u := e.m, e.next
	if u.ID == m.settings.Episode.Warmup {
		e.meter.mark(m, u.Arrival, -1)
	}
	if u.ID == e.users || m.users >= e.maxUsers {
		e.admitting, e.cut = false, u.ID < e.users
		if u.ID >= m.settings.Episode.Warmup && !m.sc.Trace().IsBatch() {
			e.meter.mark(m, u.Arrival, 1)
		}
		return
	}
	m.admit(m.newJob(u, e.source))
	e.state.arrivals[e.state.arrived%history] = u.Arrival
	e.state.arrived++
	e.next = e.source.Next()
	switch {
	case m.size > maxSize:
		e.err = fmt.Errorf("the %d users in the system have more than %d tasks and edges, which is the limit; lower arrivals.load, arrivals.rate or episode.users", m.users, maxSize)
	case e.ctx != nil && u.ID%64 == 0:
		e.err = e.ctx.Err()
	}
}

// readEnded scores the users who have ended since it was last called.
func (e *Env) readEnded() {
	for ; e.read < len(e.m.ended); e.read++ {
		o, warmup := &e.m.ended[e.read], e.m.settings.Episode.Warmup
		if e.reward != nil {
			o.Reward = e.reward(*o)
			e.earned += o.Reward
		}
		if o.ID < warmup {
			continue
		}
		e.meter.add(o)
		if e.keep != nil {
			*e.keep = append(*e.keep, *o)
		}
	}
	if e.ctx != nil { // nobody asks for them, and an episode without steps would pile them up
		e.forgetEnded()
	}
}

func (e *Env) forgetEnded() {
	for i := 0; i < len(e.m.ended) && e.keep == nil; i++ {
		e.source.Forget(e.m.ended[i].User)
	}
	e.m.ended, e.m.accounts, e.read = e.m.ended[:0], e.m.accounts[:0], 0
}
