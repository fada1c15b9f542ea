package parallel

import (
	"cmp"
	"runtime"
	"sync/atomic"
	"time"
)

// Crew runs the same few jobs again and again, side by side. It is for rounds that take no longer
// than waking a thread does, where [For] is slower than a loop. So each job has a helper that polls
// for its next round, and keeps that job's data in one core's cache. Idle helpers end by themselves.
type Crew struct {
	job   func(i int) error
	posts []post
}

// patience is how long a helper polls.
const patience = 200 * time.Microsecond

type post struct {
	due, done, staffed atomic.Bool
	err                error
	panicked           any
	_                  [64]byte // keeps the next post off this cache line
}

// NewCrew prepares job(0) to job(n-1).
func NewCrew(n int, job func(i int) error) *Crew { return &Crew{job, make([]post, n)} }

// Run calls every job once, and returns the first error. A job's panic is raised in the caller.
// It is not safe for concurrent use.
func (c *Crew) Run() (err error) {
	if len(c.posts) == 1 {
		return c.job(0)
	}
	for i := range c.posts {
		c.posts[i].due.Store(true)
		if i > 0 && !c.posts[i].staffed.Swap(true) {
			go c.help(i)
		}
	}
	for i := range c.posts { // the first, and any whose helper is late
		c.try(i)
	}
	var panicked any
	for i := range c.posts {
		p := &c.posts[i]
		p.await()
		err, panicked = cmp.Or(err, p.err), cmp.Or(panicked, p.panicked)
	}
	if panicked != nil {
		panic(panicked)
	}
	return err
}

func (p *post) await() {
	for polls := 0; !p.done.Load(); polls++ {
		if polls > 1<<20 { // the helper may be waiting for this core
			runtime.Gosched()
		}
	}
	p.done.Store(false)
}

func (c *Crew) help(i int) {
	for last := time.Now(); time.Since(last) < patience; {
		if c.try(i) {
			last = time.Now()
		}
	}
	c.posts[i].staffed.Store(false)
}

// try runs job i if it is due.
func (c *Crew) try(i int) (ran bool) {
	p := &c.posts[i]
	if !p.due.Load() || !p.due.Swap(false) {
		return false
	}
	defer func() {
		p.panicked = recover()
		p.done.Store(true)
	}()
	p.err = c.job(i)
	return true
}
