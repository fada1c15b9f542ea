package server

import (
	"context"
	"fmt"
)

// A saved job without an option must be planned again. That goes on beside the loop,
// since a full queue of inline graphs takes minutes.

// replanBriefly plans saved jobs in order for a moment, which is enough for most queues,
// so that the first decision sees them whole.
func (s *Server) replanBriefly(ctx context.Context, jobs []*job) {
	ctx, cancel := context.WithTimeout(ctx, s.config.replanWait)
	defer cancel()
	for _, j := range jobs {
		if j.State != queued || j.hasOption() {
			continue
		}
		graph, err := s.catalog.stored(ctx, j.Payload)
		if ctx.Err() != nil {
			return
		}
		j.graph, j.planningErr = graph, err
	}
}

// planRest plans the saved jobs that are left, and then the rest of the library.
func (s *Server) planRest() {
	if s.config.beforeReplanning != nil {
		s.config.beforeReplanning()
	}
	for {
		next, err := ask(s, (*allocator).nextUnplanned)
		if err != nil || next.ID == "" {
			break
		}
		graph, err := s.catalog.stored(s.leaving, next.Payload)
		if s.leaving.Err() != nil {
			return
		}
		_, _ = s.withJob(next.ID, func(a *allocator, j *job) error { // the job may be forgotten by now
			if j.State == queued {
				j.graph, j.planningErr = graph, err
				a.replanned(j)
				a.dispatch()
			}
			return nil
		})
	}
	s.catalog.planRest(s.leaving)
}

// nextUnplanned is empty once all are planned.
func (a *allocator) nextUnplanned() record {
	if len(a.behindPlanning) == 0 {
		return record{}
	}
	return a.behindPlanning[0].record
}

// replanned takes the outcome of a job's planning, if there is one yet.
func (a *allocator) replanned(j *job) {
	if j.planningErr != nil {
		a.drop(j, fmt.Sprintf("its graph could not be planned after a restart: %v", j.planningErr))
	} else if j.graph != nil {
		a.charge(j, j.graph.inlineBytes())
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
