package server

import (
	"crypto/rand"
	"net/http"
	"slices"

	"github.com/allot-rl/allot/env"
)

// allocator holds the jobs and drives the dispatcher. It does no input or output, and
// is not safe for concurrent use.
type allocator struct {
	config  Config
	sites   []env.Site
	books   bool // a job is told its option and its start while it waits
	metrics *metrics
	clock   steadyClock
	now     float64

	queue *env.Dispatcher
	users map[int]*job // those that the dispatcher knows, by its IDs
	// After a restart, the queued jobs that are not planned yet. When deciding at the head,
	// also all that came after them.
	behindPlanning []*job

	nextNumber, lastUser int
	nextExpiry           float64 // no lease ends before this
	nextDue              float64 // nor does a booking fall due
	queuedBytes          int     // of inline graphs
	watchers             int

	live  map[int]*job // queued or granted, by number
	ended []*job       // oldest first
	byID  map[string]*job
	byKey map[string]*job

	// A local job keeps its plan, so that a client whose first answer is lost can ask again.
	localBytes int // of those plans
	planless   int // how many of the oldest ended jobs are known to have none

	pending pending
}

// pending is what has happened since the last commit.
type pending struct {
	changed   []*job
	forgotten []int
	arrivals  []arrival
	entered   []jobState
	ended     []*job
}

// submission is a request for a job.
type submission struct {
	key, digest string
	client      client
	graph       *planned
}

// tick reads the clock, ends the leases that have run out, and starts the bookings that are due.
func (a *allocator) tick() {
	a.now = a.clock.now()
	a.queue.Advance(a.now)
	expiring := a.now >= a.nextExpiry
	if expiring {
		a.expire()
	}
	if expiring || a.now >= a.nextDue {
		a.dispatch()
	}
}

func (a *allocator) queued() int { return a.queue.State().Queued() + len(a.behindPlanning) }

// admit returns the job that an earlier request with the same key made, or else
// says whether there is room for a new one.
func (a *allocator) admit(s submission, draining bool) (earlier *job, err error) {
	if j, ok := a.byKey[s.key]; ok {
		if j.Digest != s.digest {
			return nil, refuse(http.StatusUnprocessableEntity, "key_reused", "the Idempotency-Key %q was used for another request, by job %s", s.key, j.ID)
		}
		a.notice(j)
		return j, nil
	}
	switch waiting := a.queued(); {
	case draining:
		return nil, errDraining
	case waiting >= a.config.MaxQueue:
		return nil, refuse(http.StatusTooManyRequests, "queue_full", "the queue is full: %d jobs wait", waiting)
	case s.graph != nil && s.graph.inlineBytes() > 0 && a.queuedBytes+s.graph.inlineBytes() > maxQueuedBytes:
		return nil, refuse(http.StatusTooManyRequests, "queue_full", "the queue is full: it holds up to %d MiB of inline graphs", maxQueuedBytes>>20)
	}
	return nil, nil
}

// submit makes a job of what admit let in.
func (a *allocator) submit(s submission) *job {
	j := &job{graph: s.graph, record: record{
		Number: a.nextNumber, ID: rand.Text(), Key: s.key, Digest: s.digest,
		Name: s.graph.profile.Graph.Name, Payload: s.graph.source, SubmittedAt: a.now,
	}}
	if a.books {
		j.Deadline, j.Awaited = s.client.deadline(), s.client.ConfirmReady
	}
	a.nextNumber++
	a.enter(j, queued)
	a.index(j)
	a.extend(j)
	a.charge(j, s.graph.inlineBytes())
	a.join(j)
	a.pending.arrivals = append(a.pending.arrivals, arrival{a.now, s.graph, j.Deadline})
	a.dispatch()
	return j
}

func (a *allocator) index(j *job) {
	a.byID[j.ID] = j
	if j.Key != "" {
		a.byKey[j.Key] = j
	}
	if !j.State.ended() {
		a.live[j.Number] = j
	}
}

// charge sets what a job counts towards maxQueuedBytes.
func (a *allocator) charge(j *job, bytes int) {
	a.queuedBytes += bytes - j.bytes
	j.bytes = bytes
}

// join puts a planned job at the end of the queue.
func (a *allocator) join(j *job) {
	if len(a.behindPlanning) > 0 && !a.books {
		a.behindPlanning = append(a.behindPlanning, j)
	} else {
		a.arrive(j, j.SubmittedAt)
	}
}

func (a *allocator) arrive(j *job, time float64) {
	profile := j.graph.profile
	if j.Deadline > 0 {
		profile = new(*profile)
		profile.Deadline = j.Deadline
	}
	a.number(j)
	a.queue.Arrive(env.User{ID: j.user, Arrival: time, Profile: profile, Kind: j.graph.kind})
}

// number gives a job the dispatcher's next ID. Its own number would not do, as a job
// that is planned after a restart may arrive after a later one.
func (a *allocator) number(j *job) {
	a.lastUser++
	j.user, a.users[a.lastUser] = a.lastUser, j
}

// remove releases or cancels a job. An ended one stays as it is, so that it is safe to ask twice.
func (a *allocator) remove(j *job) error {
	switch j.State {
	case queued:
		a.end(j, cancelled)
	case granted:
		a.end(j, released)
	}
	a.dispatch()
	return nil
}

// end takes a live job out of the queue or the pool.
func (a *allocator) end(j *job, state jobState) {
	switch {
	case j.State == granted && j.site == env.NoSite: // its site went in a restart
	case j.State == granted:
		a.queue.Release(j.site, j.user)
	case j.user > 0:
		a.queue.Cancel(j.user)
	default:
		a.behindPlanning = slices.DeleteFunc(a.behindPlanning, func(other *job) bool { return other == j })
	}
	a.retire(j, state)
}

// retire moves a job among the ended ones.
func (a *allocator) retire(j *job, state jobState) {
	delete(a.live, j.Number)
	delete(a.users, j.user)
	a.charge(j, 0)
	j.graph, j.EndedAt = nil, a.now
	if state != local {
		j.Payload = nil
	}
	a.enter(j, state)
	a.ended, a.pending.ended = append(a.ended, j), append(a.pending.ended, j)
	a.localBytes += len(j.Payload)
	a.forget()
}

// forget drops the ended jobs, and the plans of local ones, that are too many, oldest first.
func (a *allocator) forget() {
	for len(a.ended) > a.config.Remember {
		j := a.ended[0]
		a.ended[0], a.ended = nil, a.ended[1:]
		delete(a.byID, j.ID)
		delete(a.byKey, j.Key)
		a.pending.forgotten = append(a.pending.forgotten, j.Number)
		a.localBytes -= len(j.Payload)
		a.planless = max(a.planless-1, 0)
	}
	for ; a.localBytes > maxLocalBytes && a.planless < len(a.ended)-1; a.planless++ {
		if j := a.ended[a.planless]; len(j.Payload) > 0 {
			a.localBytes -= len(j.Payload)
			j.Payload = nil
			a.save(j)
		}
	}
}

func (a *allocator) enter(j *job, state jobState) {
	j.State, j.ExpiresAt = state, 0
	a.pending.entered = append(a.pending.entered, state)
	a.change(j)
}

func (a *allocator) change(j *job) {
	j.Version++
	a.save(j)
}

func (a *allocator) save(j *job) {
	if !j.unsaved {
		j.unsaved = true
		a.pending.changed = append(a.pending.changed, j)
	}
}
