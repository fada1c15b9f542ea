package server

import (
	"context"
	"crypto/tls"
	"os"
)

// ReloadOn reads the certificate and the checkpoint again at each signal, while requests go
// on, until ctx ends. It also serves the winner of a scoring that the start did not wait for.
func (s *Server) ReloadOn(ctx context.Context, signals <-chan os.Signal, c *Chooser, certificate func() (*tls.Certificate, error)) {
	report := func(part string, err error) {
		s.metrics.reloaded(part, err)
		if err == nil {
			c.Console.Notef("reloaded the %s", part)
		} else if ctx.Err() == nil {
			c.Console.Warnf("the %s was not reloaded, so the old one stays: %v", part, err)
		}
	}
	for {
		select {
		case <-ctx.Done():
			return
		case best := <-c.scored:
			if err := s.servePolicy(c, best); err != nil && ctx.Err() == nil {
				c.Console.Warnf("the agent could not be scored, and is served as it is: %v", err)
			}
			continue
		case <-signals:
		}
		if s.config.Certificate != nil {
			latest, err := certificate()
			if err == nil {
				s.certificate.Store(latest)
			}
			report(reloadCertificate, err)
		}
		if c.NeedsAgent() {
			report(reloadPolicy, s.servePolicy(c, c.again(ctx)))
		} else {
			c.Console.Notef("the policy %s has no file to reload", c.Asked)
		}
	}
}

// servePolicy has the chosen policy make all later decisions. After an error the old one stays.
func (s *Server) servePolicy(c *Chooser, best choice) error {
	if best.err != nil {
		return best.err
	}
	c.scored = nil // a scoring that is still under way is of an older checkpoint
	err := s.do(func(a *allocator) error {
		a.config.Policy = best.policy
		return nil
	})
	if err == nil {
		c.Console.Notef("%s", best.reason)
	}
	return err
}
