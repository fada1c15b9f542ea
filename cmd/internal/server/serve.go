package server

import (
	"context"
	"crypto/tls"
	"log"
	"net"
	"net/http"
	"time"
)

// Listening says how to serve.
type Listening struct {
	Listener net.Listener
	Drain    time.Duration // the longest that a shutdown waits for the jobs to end
	Log      *log.Logger   // for faults of single connections
}

// Serve answers requests until ctx ends or the store fails, which Close then
// reports. When ctx ends it refuses new jobs, serves the others for up to
// l.Drain, answers all who wait, and lets the requests under way finish.
func (s *Server) Serve(ctx context.Context, l Listening) error {
	web := &http.Server{
		Handler: s, ErrorLog: l.Log, MaxHeaderBytes: maxHeaderBytes,
		ReadTimeout: readTime, WriteTimeout: readTime + max(maxWait, maxPlanTime) + writeTime, IdleTimeout: idleTime,
	}
	listener := l.Listener
	if s.config.Certificate != nil {
		latest := func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return s.certificate.Load(), nil }
		listener = tls.NewListener(listener, &tls.Config{GetCertificate: latest, MinVersion: tls.VersionTLS12})
	}
	broken := make(chan error, 1)
	go func() { broken <- web.Serve(listener) }()
	var err error
	select {
	case err = <-broken:
	case <-s.stopped:
	case <-ctx.Done():
		s.drain(l.Drain)
	}
	s.leave()
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTime)
	defer cancel()
	if web.Shutdown(last) != nil {
		_ = web.Close() // cuts off clients that are too slow; nothing was promised to them
	}
	return err
}

func (s *Server) drain(longest time.Duration) {
	s.draining.Store(true)
	for end := time.Now().Add(longest); time.Now().Before(end); time.Sleep(tickEvery) {
		live := 0
		err := s.do(func(a *allocator) error {
			live = len(a.live)
			return nil
		})
		if err != nil || live == 0 {
			return
		}
	}
}
