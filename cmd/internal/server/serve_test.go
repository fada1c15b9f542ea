package server

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/run"
)

// serve listens on loopback until shutDown is called.
func (h *harness) serve() (address string, shutDown func(), done <-chan error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(h.t, err)
	ctx, cancel := context.WithCancel(h.t.Context())
	result := make(chan error, 1)
	go func() { result <- h.Serve(ctx, l) }()
	return l.Addr().String(), cancel, result
}

func TestShutdownAnswersThoseWhoWait(t *testing.T) {
	h := start(t, Config{})
	_, shutDown, done := h.serve()
	waiting := h.watch(t.Context(), h.submit(named("short"), granted)+"?wait=60s")
	shutDown()
	if r := <-waiting; r.State != granted {
		t.Errorf("got %s", r.body)
	}
	must(t, <-done)
}

func TestDrainServesTheJobsThatItHas(t *testing.T) {
	h := start(t, Config{Drain: time.Hour})
	_, shutDown, done := h.serve()
	ids := []string{h.submit(named("short"), granted), h.submit(named("short"), granted), h.submit(named("short"), queued)}
	shutDown()
	eventually(t, func() bool { return h.call("GET", healthPath, "").status == 503 })
	h.refused(h.post(named("short")), 503, "draining", "shutting down")
	for _, id := range ids {
		if len(done) > 0 {
			t.Fatal("the server left a job behind")
		}
		h.expect(id, granted)
		h.remove(id)
	}
	must(t, <-done)
}

func TestTLSBesideAStalledClient(t *testing.T) {
	lender := httptest.NewTLSServer(http.NotFoundHandler()) // of a certificate, and a client that trusts it
	defer lender.Close()
	client := lender.Client()
	h := start(t, Config{Certificate: &lender.TLS.Certificates[0]})
	address, shutDown, done := h.serve()

	stalled, err := tls.Dial("tcp", address, client.Transport.(*http.Transport).TLSClientConfig)
	must(t, err)
	_, err = io.WriteString(stalled, "POST /v1/jobs HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100\r\n\r\n"+named("short"))
	must(t, err)
	r, err := client.Get("https://" + address + "/v1/statistics")
	must(t, err)
	must(t, r.Body.Close())
	must(t, stalled.Close())
	shutDown()
	must(t, <-done)
	if s := h.statistics(); r.StatusCode != 200 || len(s.Jobs) != 0 {
		t.Errorf("got %s, and half a request left %+v", r.Status, s)
	}
}

func TestReloadKeepsTheOldPolicyAfterAnError(t *testing.T) {
	h := start(t, Config{Scenario: scenario(t, 9)})
	h.expectMetrics(`allot_reloads_total{part="policy",result="failed"} 0`)
	chooser := &Chooser{Source: run.Source{Path: filepath.Join(t.TempDir(), "gone")}, Console: console.New(io.Discard)}
	signals := make(chan os.Signal)
	ctx, stop := context.WithCancel(t.Context())
	go func() {
		signals <- os.Interrupt
		stop()
	}()
	h.ReloadOn(ctx, signals, chooser, nil)
	h.expectMetrics(`allot_reloads_total{part="policy",result="failed"} 1`)
	if r := h.post(named("short")); r.Cores != 2 {
		t.Errorf("got %s", r.body)
	}
	must(t, h.servePolicy(chooser, choice{policy: baseline.Fixed{Cores: 3, Bandwidth: 1}}))
	if r := h.post(named("short")); r.Cores != 3 {
		t.Errorf("got %s", r.body)
	}
}
