package server

import (
	"math"
	"net/http"
)

// What a lease that follows the plan adds to it.
const (
	holdFactor  = 2   // on the planned hold time, as real ones vary
	grantMargin = 60  // seconds
	queueMargin = 300 // seconds after the expected start
)

// lease is how many seconds a live job is kept without a word from its client.
func (a *allocator) lease(j *job) float64 {
	switch c := &a.config; {
	case j.State == queued && c.QueueLease > 0:
		return c.QueueLease.Seconds()
	case j.State == queued:
		return max(j.ExpectedStart-a.now, 0) + queueMargin
	case c.Lease > 0:
		return c.Lease.Seconds()
	}
	// A booking that is granted at the head, after a restart, may have its lead time ahead.
	return max(j.ReadyAt-a.now, 0) + holdFactor*j.HoldTime + grantMargin
}

// extend gives a live job a whole lease from now. It never shortens one.
func (a *allocator) extend(j *job) {
	j.ExpiresAt = max(j.ExpiresAt, a.now+a.lease(j))
	a.nextExpiry = min(a.nextExpiry, j.ExpiresAt)
}

// followStart makes a queued job's lease outlast a booking that has moved. Not so if
// its client has yet to confirm: that booking moves for as long as the client is gone.
func (a *allocator) followStart(j *job) {
	if a.config.QueueLease == 0 && !j.Awaited {
		a.extend(j)
	}
}

// notice keeps a queued job whose client has shown that it is still there. That
// needs no saving, as a restart extends every lease.
func (a *allocator) notice(j *job) {
	if j.State == queued {
		a.extend(j)
	}
}

func (a *allocator) renew(j *job) error {
	if j.State.ended() {
		return refuse(http.StatusConflict, "job_ended", "job %s is %s, so it cannot be renewed", j.ID, j.State)
	}
	a.extend(j)
	if j.State == granted {
		a.change(j)
	}
	return nil
}

func (a *allocator) expire() {
	var due []*job
	a.nextExpiry = math.Inf(1)
	for _, j := range a.live {
		if j.State == queued && len(j.watchers) > 0 {
			a.extend(j)
		}
		if j.ExpiresAt <= a.now {
			due = append(due, j)
		} else {
			a.nextExpiry = min(a.nextExpiry, j.ExpiresAt)
		}
	}
	for _, j := range due {
		j.Reason = "its lease ran out"
		if j.State == queued {
			j.Reason = "nobody asked about it while it was queued"
		}
		a.end(j, expired)
	}
}
