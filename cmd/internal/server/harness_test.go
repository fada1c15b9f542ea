package server

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
)

// chain is a graph of two tasks, the second of which gains from the edge.
func chain(name string, work float64) *graphs.Graph {
	return &graphs.Graph{
		Name:  name,
		Tasks: []graphs.Task{{ID: "read", Work: 0.1, Pin: graphs.OnDevice}, {ID: "solve", Work: work}},
		Edges: []graphs.Edge{{From: 0, To: 1, Data: 0.5}},
	}
}

// scenario has a pool of so many cores and units, and by default the graphs "short" and "long".
func scenario(t testing.TB, size int, library ...*graphs.Graph) *env.Scenario {
	t.Helper()
	if library == nil {
		library = []*graphs.Graph{chain("short", 4), chain("long", 40)}
	}
	s := env.DefaultSettings()
	s.Pool.Cores, s.Pool.Bandwidth, s.Pool.MaxCores, s.Pool.MaxBandwidth = size, size, 3, 3
	s.Platform.LinkSpeed = 1
	sc, err := env.NewScenario(context.Background(), s, env.Options{Library: library})
	if err != nil {
		t.Fatal(err)
	}
	return sc
}

// pausedClock moves only when it is set.
type pausedClock struct{ bits atomic.Uint64 }

func (c *pausedClock) set(t float64) { c.bits.Store(math.Float64bits(t)) }
func (c *pausedClock) now() float64  { return math.Float64frombits(c.bits.Load()) }

// harness is a server on a paused clock, with a client. By default its pool of 4
// and 4 holds two grants.
type harness struct {
	*Server
	t        *testing.T
	clock    *pausedClock
	warnings []string
	stop     func() error
}

func (h *harness) configure(c Config) Config {
	if c.Scenario == nil {
		c.Scenario = scenario(h.t, 4)
	}
	if c.Policy == nil {
		c.Policy = baseline.Fixed{Cores: 2, Bandwidth: 2}
	}
	if c.clock == nil {
		c.clock = h.clock.now
	}
	c.replanWait = cmp.Or(c.replanWait, time.Minute)
	c.Warn = func(text string) { h.warnings = append(h.warnings, text) }
	return c
}

func start(t *testing.T, c Config) *harness { return startAt(t, 0, c) }

func startAt(t *testing.T, now float64, c Config) *harness {
	t.Helper()
	h := &harness{t: t, clock: new(pausedClock)}
	h.clock.set(now)
	return h.adopt(New(t.Context(), h.configure(c)))
}

func (h *harness) adopt(s *Server, err error) *harness {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
	h.Server, h.stop = s, sync.OnceValue(s.Close)
	h.t.Cleanup(func() { _ = h.stop() })
	return h
}

type reply struct {
	jobView
	refusal
	status int
	header http.Header
	body   []byte
}

// call makes a request, with headers as names and values in turn.
func (h *harness) call(method, path, body string, headers ...string) reply {
	return h.callWith(context.Background(), method, path, body, headers...)
}

func (h *harness) callWith(ctx context.Context, method, path, body string, headers ...string) reply {
	r := httptest.NewRequestWithContext(ctx, method, "http://127.0.0.1:8080"+path, strings.NewReader(body))
	for i := 0; i < len(headers); i += 2 {
		r.Header.Add(headers[i], headers[i+1])
		if headers[i] == "Host" {
			r.Host = headers[i+1]
		}
	}
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	got := reply{status: w.Code, header: w.Header(), body: w.Body.Bytes()}
	if path != "/metrics" || w.Code != http.StatusOK {
		if err := json.Unmarshal(got.body, &got); err != nil {
			h.t.Errorf("%s %s answers %q: %v", method, path, got.body, err)
		}
	}
	return got
}

func named(name string) string { return `{"graph": "` + name + `"}` }

func inline(g *graphs.Graph) string {
	text, _ := json.Marshal(map[string]any{"graph": g})
	return string(text)
}

func (h *harness) post(body string, headers ...string) reply {
	return h.call("POST", "/v1/jobs", body, headers...)
}
func (h *harness) get(id string) reply    { return h.call("GET", "/v1/jobs/"+id, "") }
func (h *harness) remove(id string) reply { return h.call("DELETE", "/v1/jobs/"+id, "") }
func (h *harness) renew(id string) reply  { return h.call("POST", "/v1/jobs/"+id+"/renew", "") }

// submit makes a job that must be in the given state at once.
func (h *harness) submit(body string, want jobState, headers ...string) string {
	h.t.Helper()
	r := h.post(body, headers...)
	if r.status != http.StatusCreated || r.State != want {
		h.t.Fatalf("got %d %s, want a new job that is %s", r.status, r.body, want)
	}
	return r.ID
}

func (h *harness) expect(id string, want jobState) reply {
	h.t.Helper()
	r := h.get(id)
	if r.State != want {
		h.t.Fatalf("got %s, want a job that is %s", r.body, want)
	}
	return r
}

func (h *harness) refused(r reply, status int, code, cause string) {
	h.t.Helper()
	if r.status != status || r.Code != code || !strings.Contains(r.Message, cause) {
		h.t.Errorf("got %d %.300s, want %d %s with %q", r.status, r.body, status, code, cause)
	}
}

func (h *harness) statistics() (s statistics) {
	if r := h.call("GET", "/v1/statistics", ""); r.status != http.StatusOK || json.Unmarshal(r.body, &s) != nil {
		h.t.Errorf("statistics: %d %s", r.status, r.body)
	}
	return s
}

// watch starts a request that waits, and returns once the server has taken it in.
func (h *harness) watch(ctx context.Context, query string) <-chan reply {
	before, got := h.watchers(), make(chan reply, 1)
	go func() { got <- h.callWith(ctx, "GET", "/v1/jobs/"+query, "") }()
	eventually(h.t, func() bool { return h.watchers() > before })
	return got
}

func (h *harness) watchers() (n int) {
	_ = h.do(func(a *allocator) error { n = a.watchers; return nil })
	return n
}

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(end) {
			t.Fatal("what was waited for never came")
		}
	}
}
