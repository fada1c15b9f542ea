package main

import (
	"context"
	"crypto/tls"
	"fmt"
	"os"

	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/cmd/internal/server"
	"github.com/allot-rl/allot/env"
)

// reloadOn reads the certificate and the checkpoint again at each signal, until ctx ends.
// It also serves the winner of a scoring that the start did not wait for.
func (o *serveOptions) reloadOn(ctx context.Context, signals <-chan os.Signal, scored <-chan choice, s streams, allocator *server.Server) {
	report := func(part string, err error) {
		if err == nil {
			s.console.Notef("reloaded the %s", part)
		} else if ctx.Err() == nil {
			s.console.Warnf("the %s was not reloaded, so the old one stays: %v", part, err)
		}
	}
	for {
		select {
		case <-ctx.Done():
			return
		case c := <-scored:
			if c.err != nil && ctx.Err() == nil {
				s.console.Warnf("the agent could not be scored, and is served as it is: %v", c.err)
			} else if c.err == nil && allocator.SetPolicy(c.policy) == nil {
				s.console.Notef("%s", c.reason)
			}
			continue
		case <-signals:
		}
		if o.config.Certificate != nil {
			report("certificate", allocator.ReloadCertificate(o.certificate))
		}
		if !o.needsAgent() {
			s.console.Notef("the policy %s has no file to reload", o.policy)
			continue
		}
		report("policy", allocator.ReloadPolicy(func() (env.Policy, error) {
			source, err := run.Open(o.source.Path)
			if err != nil {
				return nil, err
			}
			o.warnOfAgent(s, source)
			c := o.agentOrRule(ctx, source)
			if c.err == nil {
				scored = nil // it is of the old checkpoint
				s.console.Notef("%s", c.reason)
			}
			return c.policy, c.err
		}))
	}
}

func (o *serveOptions) certificate() (*tls.Certificate, error) {
	certificate, err := tls.LoadX509KeyPair(o.tlsCert, o.tlsKey)
	if err != nil {
		return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
	}
	return &certificate, nil
}
