package server

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"time"
)

// Serve answers requests until ctx ends or the store fails, which Close then
// reports. When ctx ends it refuses new jobs, serves the others for up to
// Config.Drain, answers all who wait, and lets the requests under way finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	web := &http.Server{
		Handler: s, ErrorLog: s.config.Log, MaxHeaderBytes: maxHeaderBytes,
		ReadTimeout: readTime, WriteTimeout: readTime + max(maxWait, maxPlanTime) + writeTime, IdleTimeout: idleTime,
	}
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
		s.drain()
	}
	s.leave()
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTime)
	defer cancel()
	if web.Shutdown(last) != nil {
		_ = web.Close() // cuts off clients that are too slow; nothing was promised to them
	}
	return err
}

func (s *Server) drain() {
	s.draining.Store(true)
	for end := time.Now().Add(s.config.Drain); time.Now().Before(end); time.Sleep(tickEvery) {
		live, err := ask(s, func(a *allocator) int { return len(a.live) })
		if err != nil || live == 0 {
			return
		}
	}
}
