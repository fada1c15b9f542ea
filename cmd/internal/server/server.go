// Package server hands out the grants of a real pool over HTTP and JSON, as
// docs/serving.md describes.
//
// One goroutine owns the jobs and the simulator's own env.Dispatcher. It takes the
// requests that are waiting, applies them, saves what they changed in one
// transaction, and only then answers them. So nobody sees what a crash could
// undo, and many requests share the cost of one write to disk.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"log"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/allot-rl/allot/env"
)

// Defaults of the Config fields of those names.
const (
	DefaultMaxQueue = 1000
	DefaultRemember = 10_000
)

// Config describes a server. Only Scenario and Policy are needed.
type Config struct {
	Scenario *env.Scenario
	Policy   env.Policy // called from one goroutine

	State      string // the file that keeps the jobs; "" keeps them in memory
	ArrivalLog string // the trace that arrivals are added to
	OutcomeLog string // the file that ended jobs are added to
	Token      string // the bearer token that requests must carry

	Certificate *tls.Certificate // nil for plain HTTP

	Lease      time.Duration // how long a grant stays out without a renewal; 0 follows the job's plan
	QueueLease time.Duration // how long a job stays queued with nobody asking about it; likewise
	Drain      time.Duration // the longest that a shutdown waits for the jobs to end
	MaxQueue   int
	Remember   int // how many ended jobs are kept

	Progress func(done, total int) // told how far the plans of the library's large graphs are
	Warn     func(string)
	Log      *log.Logger // for faults of single connections

	// For tests.
	clock            func() float64 // in seconds; the default is Unix time
	replanWait       time.Duration
	beforeReplanning func()
}

// Server is an allocator. It is an http.Handler.
type Server struct {
	config  Config
	catalog *catalog
	metrics *metrics
	router  *http.ServeMux

	certificate atomic.Pointer[tls.Certificate]
	planning    sync.WaitGroup // of planRest

	// Only the loop touches these.
	jobs               *allocator
	store              store
	arrivals, outcomes csvLog

	requests chan request
	closing  chan struct{} // closed to end the loop
	stopped  chan struct{} // closed when it has ended
	failure  error         // why it ended by itself; read after stopped

	draining atomic.Bool     // new jobs are refused
	leaving  context.Context // ends when waits and planning must end
	leave    context.CancelFunc
}

// New plans the library's large graphs, takes up the jobs of the state file, and starts
// allocating. The caller must call Close.
func New(ctx context.Context, c Config) (*Server, error) {
	if c.State == "" {
		return newServer(ctx, c, noStore{})
	}
	file, err := openStateFile(ctx, c.State)
	if err != nil {
		return nil, err
	}
	return newServer(ctx, c, file)
}

func newServer(ctx context.Context, c Config, st store) (*Server, error) {
	c.MaxQueue, c.Remember = cmp.Or(c.MaxQueue, DefaultMaxQueue), cmp.Or(c.Remember, DefaultRemember)
	c.replanWait = cmp.Or(c.replanWait, defaultReplanWait)
	if c.clock == nil {
		c.clock = systemClock()
	}
	if c.Progress == nil {
		c.Progress = func(int, int) {}
	}
	if c.Warn == nil {
		c.Warn = func(string) {}
	}
	s := &Server{
		config: c, store: st, metrics: newMetrics(c.Scenario),
		arrivals: arrivalLog(c.ArrivalLog, c.Scenario), outcomes: outcomeLog(c.OutcomeLog),
		requests: make(chan request, maxBatch), closing: make(chan struct{}), stopped: make(chan struct{}),
	}
	s.certificate.Store(c.Certificate)
	s.leaving, s.leave = context.WithCancel(context.Background())
	if err := s.open(ctx); err != nil {
		s.leave()
		return nil, errors.Join(err, s.closeFiles())
	}
	s.router = s.newRouter()
	go s.loop()
	s.planning.Go(s.planRest)
	return s, nil
}

func (s *Server) open(ctx context.Context) error {
	saved, err := s.store.load()
	if err != nil {
		return err
	}
	if err := s.prepareLogs(ctx); err != nil {
		return err
	}
	s.catalog, err = newCatalog(s.config.Scenario)
	if err != nil {
		return err
	}
	if err := s.catalog.planLarge(ctx, s.config.Progress); err != nil {
		return err
	}
	jobs := make([]*job, len(saved.records))
	for i, r := range saved.records {
		jobs[i] = &job{record: r}
	}
	s.replanBriefly(ctx, jobs)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	s.jobs = restore(s.config, saved.header, jobs, s.metrics)
	return s.commit()
}

// Close stops allocating and closes the store. Jobs stay in the state file. It
// returns the store's error, if that is what stopped the server.
func (s *Server) Close() error {
	s.leave()
	close(s.closing)
	<-s.stopped
	s.planning.Wait()
	return errors.Join(s.failure, s.closeFiles())
}

func (s *Server) closeFiles() error {
	s.arrivals.unlock()
	s.outcomes.unlock()
	return s.store.close()
}
