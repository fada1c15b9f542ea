package server

import (
	"crypto/tls"

	"github.com/allot-rl/allot/env"
)

// SetPolicy has a policy make all later decisions.
func (s *Server) SetPolicy(policy env.Policy) error {
	return s.do(func(a *allocator) error {
		a.config.Policy = policy
		return nil
	})
}

// ReloadPolicy sets the policy that load returns. Requests go on while it loads,
// and after an error the old policy stays.
func (s *Server) ReloadPolicy(load func() (env.Policy, error)) error {
	policy, err := load()
	if err == nil {
		err = s.SetPolicy(policy)
	}
	s.metrics.reloaded(reloadPolicy, err)
	return err
}

// ReloadCertificate is ReloadPolicy for the certificate of new connections.
func (s *Server) ReloadCertificate(load func() (*tls.Certificate, error)) error {
	certificate, err := load()
	if err == nil {
		s.certificate.Store(certificate)
	}
	s.metrics.reloaded(reloadCertificate, err)
	return err
}
