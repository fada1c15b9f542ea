package server

import (
	"fmt"
	"net/http"
	"time"
)

const (
	maxBatch  = 1024                   // requests in one commit
	tickEvery = 100 * time.Millisecond // how late a lease may end when no request comes
	minSleep  = time.Millisecond       // keeps a clock that stands still from spinning the loop
)

// request is work for the loop.
type request struct {
	apply func(*allocator) error
	done  chan error // has room for the one answer
}

// do runs apply on the loop, and returns once all that it changed or saw is saved.
func (s *Server) do(apply func(*allocator) error) error {
	r := request{apply, make(chan error, 1)}
	select {
	case s.requests <- r:
	case <-s.stopped:
		return s.stoppedError()
	}
	select {
	case err := <-r.done:
		return err
	case <-s.stopped:
		if len(r.done) > 0 {
			return <-r.done
		}
		return s.stoppedError()
	}
}

// ask is do for work that has an answer and cannot fail.
func ask[T any](s *Server, question func(*allocator) T) (answer T, err error) {
	err = s.do(func(a *allocator) error {
		answer = question(a)
		return nil
	})
	return answer, err
}

// withJob is do for one job, and returns the job as apply left it.
func (s *Server) withJob(id string, apply func(*allocator, *job) error) (view jobView, err error) {
	err = s.do(func(a *allocator) error {
		j, ok := a.byID[id]
		if !ok {
			return refuse(http.StatusNotFound, "no_such_job", "there is no job %.80q; of ended jobs the last %d are remembered", id, a.config.Remember)
		}
		err := apply(a, j)
		view = j.view(a.now)
		return err
	})
	return view, err
}

func (s *Server) stoppedError() error {
	if s.failure != nil {
		return refuse(http.StatusServiceUnavailable, "store_failed", "the server has stopped: %v", s.failure)
	}
	return errDraining
}

// loop ends at the first commit that fails. After a failed write or sync nobody
// knows which of the two states the disk holds; a new start reads whichever it is,
// and no client has been told of the later one.
func (s *Server) loop() {
	defer close(s.stopped)
	defer s.leave()
	for {
		var batch []request
		select {
		case r := <-s.requests:
			batch = append(batch, r)
		case <-time.After(s.jobs.sleep()):
			s.jobs.tick()
		case <-s.closing:
			return
		}
		for len(batch) < maxBatch && len(s.requests) > 0 {
			batch = append(batch, <-s.requests)
		}
		answers := make([]error, len(batch))
		for i, r := range batch {
			s.jobs.tick()
			answers[i] = r.apply(s.jobs)
		}
		s.failure = s.commit()
		if s.failure != nil {
			return
		}
		for i, r := range batch {
			r.done <- answers[i]
		}
	}
}

// sleep is how long the loop may wait for a request.
func (a *allocator) sleep() time.Duration {
	seconds := min(a.nextDue-a.clock.now(), tickEvery.Seconds())
	return max(time.Duration(seconds*float64(time.Second)), minSleep)
}

// commit saves what is pending, and then lets it be known.
func (s *Server) commit() error {
	a, p := s.jobs, s.jobs.pending
	a.pending = pending{}
	if len(p.changed)+len(p.forgotten) > 0 {
		changes := snapshot{header: header{format, a.now, a.nextNumber}, records: make([]record, len(p.changed))}
		for i, j := range p.changed {
			changes.records[i] = j.record
		}
		began := time.Now()
		if err := s.store.save(changes, p.forgotten); err != nil {
			return fmt.Errorf("saving the state: %w", err)
		}
		s.metrics.commit.Observe(time.Since(began).Seconds())
	}
	s.log(p)
	s.metrics.update(a, p.entered)
	for _, j := range p.changed {
		j.unsaved = false
		a.wake(j)
	}
	return nil
}
