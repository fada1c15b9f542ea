package server

import (
	"context"
	"net/http"
	"slices"
	"time"
)

// awaitJob returns a job once its version is above after, or as it is when the
// time is up. A negative after stands for the version that the job has now.
func (s *Server) awaitJob(ctx context.Context, id string, after int, wait time.Duration) (jobView, error) {
	var watched *job
	w := &watcher{after: after, changed: make(chan jobView, 1)}
	view, err := s.withJob(id, func(a *allocator, j *job) error {
		a.notice(j)
		if after < 0 {
			w.after = j.Version
		}
		if wait == 0 || j.Version > w.after || j.State.ended() {
			return nil
		}
		if a.watchers >= maxWatchers {
			return refuse(http.StatusTooManyRequests, "too_many_waits", "%d requests are waiting already", a.watchers)
		}
		a.watchers++
		watched, j.watchers = j, append(j.watchers, w)
		return nil
	})
	if err != nil || watched == nil {
		return view, err
	}

	select {
	case view = <-w.changed:
		return view, nil
	case <-time.After(wait):
	case <-ctx.Done():
	case <-s.leaving.Done():
	}
	return ask(s, func(a *allocator) jobView {
		a.unwatch(watched, func(other *watcher) bool { return other == w })
		a.notice(watched)
		return watched.view(a.now)
	})
}

// wake answers those who wait for what j, which must be saved, has become.
func (a *allocator) wake(j *job) {
	a.unwatch(j, func(w *watcher) bool {
		due := j.Version > w.after || j.State.ended()
		if due {
			w.changed <- j.view(a.now)
		}
		return due
	})
}

func (a *allocator) unwatch(j *job, drop func(*watcher) bool) {
	before := len(j.watchers)
	j.watchers = slices.DeleteFunc(j.watchers, drop)
	a.watchers -= before - len(j.watchers)
}
