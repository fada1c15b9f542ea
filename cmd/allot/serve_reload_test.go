//go:build unix

package main

import (
	"crypto/ed25519"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// writeCertificate writes cert.pem and key.pem, and returns a client that trusts only them.
func writeCertificate(t *testing.T, dir string) *http.Client {
	public, private, err1 := ed25519.GenerateKey(nil)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	certificate, err2 := x509.CreateCertificate(nil, template, template, public, private)
	key, err3 := x509.MarshalPKCS8PrivateKey(private)
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	err := errors.Join(err1, err2, err3, os.WriteFile(filepath.Join(dir, "cert.pem"), text, 0o600),
		os.WriteFile(filepath.Join(dir, "key.pem"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(text)
	return &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
}

func TestServeReloadsOnHangUp(t *testing.T) {
	t.Parallel()
	dir := trainTiny(t)
	oldClient := writeCertificate(t, dir)
	s := startServer(t, dir, "run", "--tls-cert", "cert.pem", "--tls-key", "key.pem")
	s.client = oldClient
	work := func(s childServer, key string) error {
		j, err := s.call("POST", "/v1/jobs", key)
		if err == nil {
			_, err = s.call("DELETE", "/v1/jobs/"+j.ID, "")
		}
		return err
	}
	// This client's connection must last, as it would not trust the new certificate.
	var stop atomic.Bool
	err, ended := work(s, "first"), make(chan error, 1)
	go func(err error) {
		for i := 0; err == nil && !stop.Load(); i++ {
			err = work(s, fmt.Sprint(i))
		}
		ended <- errors.Join(err, work(s, "last"))
	}(err)

	renewed := s
	renewed.client = writeCertificate(t, dir)
	_ = s.Process.Signal(syscall.SIGHUP)
	s.await(t, "reloaded the certificate")
	s.await(t, " is served")
	s.await(t, "reloaded the policy")

	for _, file := range []string{"run/best.safetensors", "cert.pem"} {
		if err := os.Truncate(filepath.Join(dir, file), 100); err != nil {
			t.Fatal(err)
		}
	}
	_ = s.Process.Signal(syscall.SIGHUP)
	s.await(t, "the certificate was not reloaded")
	if cause := s.await(t, "the policy was not reloaded, so the old one stays"); !strings.Contains(cause, "best.safetensors") {
		t.Errorf("the cause is %q", cause)
	}
	stop.Store(true)
	if err := errors.Join(work(renewed, "renewed"), <-ended); err != nil {
		t.Error(err)
	}
}
