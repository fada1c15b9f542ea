package server

import (
	"context"
	"encoding/json"
	"fmt"
	"sync/atomic"
	"time"
)

// replanning is the planning of a saved job that has no option yet. It goes on beside
// the loop, since a full queue of inline graphs takes minutes.
type replanning struct {
	source   json.RawMessage
	unwanted atomic.Bool // the job has ended meanwhile

	// The planner sets these, and then sends the job.
	graph *planned
	err   error

	done bool // the job was received
}

// replan starts to plan the saved jobs, in order, and then the rest of the library. It
// waits a moment, which is enough for most queues, so that the first decision sees them whole.
func (s *Server) replan(ctx context.Context, saved []*job) {
	var jobs []*job
	for _, j := range saved {
		if j.State == queued && !j.hasOption() {
			j.replanning, jobs = &replanning{source: j.Payload}, append(jobs, j)
		}
	}
	s.replanned = make(chan *job, len(jobs))
	left := len(jobs)
	s.planning.Go(func() {
		if s.config.beforeReplanning != nil {
			s.config.beforeReplanning()
		}
		for i, j := range jobs {
			if r := j.replanning; !r.unwanted.Load() {
				r.graph, r.err = s.catalog.stored(s.leaving, r.source)
			}
			if jobs[i] = nil; s.leaving.Err() != nil {
				return
			}
			s.replanned <- j
		}
		s.catalog.planRest(s.leaving)
	})
	for timeUp := time.After(s.config.replanWait); left > 0; left-- {
		select {
		case j := <-s.replanned:
			j.replanning.done = true
		case <-timeUp:
			return
		case <-ctx.Done():
			return
		}
	}
}

// replanned takes the outcome of a job's planning.
func (a *allocator) replanned(j *job) {
	r := j.replanning
	switch j.replanning = nil; {
	case j.State.ended():
	case r.err != nil:
		a.drop(j, fmt.Sprintf("its graph could not be planned after a restart: %v", r.err))
	default:
		j.graph = r.graph
		a.charge(j, r.graph.inlineBytes())
	}
}

// moveUp hands the dispatcher the jobs that have no unplanned one before them.
func (a *allocator) moveUp() {
	for len(a.behindPlanning) > 0 && a.behindPlanning[0].graph != nil {
		j := a.behindPlanning[0]
		a.behindPlanning[0], a.behindPlanning = nil, a.behindPlanning[1:]
		if !a.books {
			a.arrive(j, j.SubmittedAt)
			continue
		}
		// Its client learns of a plan only now, so its lead time is still to come.
		a.arrive(j, a.now)
		a.change(j)
	}
}
