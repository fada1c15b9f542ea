package server

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
)

func TestJobsGoInOrder(t *testing.T) {
	h := start(t, Config{})
	first, second := h.submit(named("short"), granted), h.submit(named("long"), granted)
	third, fourth, fifth := h.submit(named("short"), queued), h.submit(named("short"), queued), h.submit(named("short"), queued)
	h.clock.set(7)
	s := h.statistics()
	if s.FreeCores != 0 || s.FreeBandwidth != 0 || s.Queued != 3 || len(s.Jobs) != 2 || s.Jobs[1].ID != second || s.Jobs[1].HeldFor != 7 || s.Jobs[1].Cores != 2 {
		t.Errorf("statistics: %+v", s)
	}
	h.remove(third)
	h.expect(third, cancelled)
	for range 2 { // the second time returns nothing more to the pool
		if r := h.remove(first); r.State != released || r.Version != 3 {
			t.Errorf("got %s", r.body)
		}
	}
	h.expect(fourth, granted)
	h.expect(fifth, queued)
	for _, want := range []string{"allot_decision_seconds_count 5\n", `allot_jobs_total{state="granted"} 3`, "allot_queued_jobs 1\n", "allot_free_cores 0\n"} {
		if !strings.Contains(string(h.call("GET", "/metrics", "").body), want) {
			t.Errorf("the metrics lack %q", want)
		}
	}
}

func TestCancellingTheHeadDropsItsDecision(t *testing.T) {
	h := start(t, Config{Policy: env.PolicyFunc(func(s *env.State) env.Grant {
		if s.Head().Profile.Graph.Name == "long" {
			return env.Grant{Cores: 3, Bandwidth: 3}
		}
		return env.Grant{Cores: 1, Bandwidth: 1}
	})})
	h.submit(named("long"), granted)
	head, behind := h.submit(named("long"), queued), h.submit(named("short"), queued)
	h.remove(head)
	if r := h.expect(behind, granted); r.Cores != 1 {
		t.Errorf("got %s", r.body)
	}
}

func TestLeases(t *testing.T) {
	h := start(t, Config{Lease: time.Minute})
	kept, lost, next := h.submit(named("short"), granted), h.submit(named("short"), granted), h.submit(named("short"), queued)
	h.clock.set(59) // long past the plans' hold times
	if r := h.renew(kept); r.Version != 3 || *r.Lease != (leaseView{119, 60}) {
		t.Errorf("got %s", r.body)
	}
	h.expect(lost, granted)
	woken := h.watch(t.Context(), next+"?after_version=1")
	h.clock.set(60) // no request follows: the server must notice by itself
	if r := <-woken; r.State != granted {
		t.Errorf("got %s", r.body)
	}
	h.expect(lost, expired)
	h.expect(kept, granted)
	h.refused(h.renew(lost), 409, "job_ended", "expired")
}

func TestADefaultLeaseOutlastsThePlannedHold(t *testing.T) {
	c := Config{State: filepath.Join(t.TempDir(), "pool.db"), Scenario: scenario(t, 4, &graphs.Graph{Name: "long", Tasks: []graphs.Task{{ID: "t", Work: 1200}}})}
	h := start(t, c)
	id := h.submit(named("long"), granted)
	if r := h.get(id); r.Lease.ExpiresIn != 660 {
		t.Errorf("a hold of 300 s got %s", r.body)
	}
	must(t, h.stop())
	h = startAt(t, 1000, c)
	h.clock.set(1659)
	h.expect(id, granted)
	h.clock.set(1660)
	h.expect(id, expired)
}

func TestADefaultLeaseOutlastsThePlannedWait(t *testing.T) {
	h := startBooking(t, Config{})
	slow := inline(leading("slow", 4000)) // holds all of north from 1 to 1002
	first, second, third := h.submit(slow, queued), h.submit(slow, queued), h.submit(slow, queued)
	silent := h.submit(`{"graph": "short", "confirm_ready": true}`, queued)
	h.clock.set(1)
	h.expect(first, granted)
	// Each is 200 s late, which moves the third's start from 2003 to 2403.
	for i, id := range []string{first, second} {
		h.clock.set(1 + 1201*float64(i+1))
		if r := h.remove(id); r.State != released {
			t.Errorf("got %.200s", r.body)
		}
	}
	h.expect(third, granted)
	h.clock.set(3305) // 300 s past the start that it was told
	h.expect(silent, expired)
}

func TestQueuedJobsExpireOnlyWhenNobodyAsks(t *testing.T) {
	h := start(t, Config{Lease: 10 * time.Hour})
	h.submit(named("short"), granted)
	h.submit(named("short"), granted)
	vanished, polled, renewed := h.submit(named("short"), queued), h.submit(named("short"), queued), h.submit(named("short"), queued)
	watched := h.submit(named("short"), queued)
	ctx, hangUp := context.WithCancel(t.Context())
	gone := h.watch(ctx, watched+"?wait=60s")
	h.clock.set(299)
	h.get(polled)
	h.renew(renewed)
	h.clock.set(300)
	h.expect(vanished, expired)
	if n := h.statistics().Queued; n != 3 {
		t.Errorf("%d are queued, want 3", n)
	}
	hangUp()
	<-gone
	h.clock.set(600)
	if n := h.statistics().Queued; n != 0 || h.watchers() != 0 {
		t.Errorf("%d are queued and %d wait, want none", n, h.watchers())
	}
}

func TestWaiting(t *testing.T) {
	h := start(t, Config{})
	id := h.submit(named("short"), granted)
	for _, query := range []string{"?after_version=1&wait=60s", "?after_version=2&wait=1ms"} {
		if r := h.get(id + query); r.Version != 2 {
			t.Errorf("%s: got %s", query, r.body)
		}
	}
	next, far := h.watch(t.Context(), id+"?after_version=2&wait=60s"), h.watch(t.Context(), id+"?after_version=99&wait=60s")
	h.renew(id)
	h.remove(id)
	if a, b := <-next, <-far; a.Version != 3 || b.State != released {
		t.Errorf("got %s and %s", a.body, b.body)
	}
	h.expect(id+"?after_version=99&wait=60s", released)
}

func TestIdempotencyKey(t *testing.T) {
	h := start(t, Config{MaxQueue: 1, Remember: 1})
	body, replies := inline(chain("own", 9)), make([]reply, 8)
	var all sync.WaitGroup
	for i := range replies {
		all.Go(func() { replies[i] = h.post(body+strings.Repeat(" ", i), "Idempotency-Key", "k") })
	}
	all.Wait()
	made, id := 0, replies[0].ID
	for _, r := range replies {
		if r.status == 201 {
			made++
		}
		if r.ID != id || r.State != granted {
			t.Errorf("got %s, want job %s", r.body, id)
		}
	}
	if made != 1 {
		t.Errorf("%d jobs were made", made)
	}
	h.refused(h.post(inline(chain("own", 10)), "Idempotency-Key", "k"), 422, "key_reused", id)

	other := h.submit(named("short"), granted)
	h.submit(named("short"), queued)
	full := h.post(named("short"), "Idempotency-Key", "later")
	h.refused(full, 429, "queue_full", "full")
	if full.header.Get("Retry-After") == "" {
		t.Error("no Retry-After")
	}
	if r := h.post(body, "Idempotency-Key", "k"); r.status != 200 || r.ID != id {
		t.Errorf("a retry at a full queue got %s", r.body)
	}
	h.remove(id)
	if r := h.post(body, "Idempotency-Key", "k"); r.State != released {
		t.Errorf("a retry of an ended job got %s", r.body)
	}
	h.remove(other)
	h.refused(h.get(id), 404, "no_such_job", "the last 1 ")
	h.submit(body, granted, "Idempotency-Key", "k")
	h.submit(named("short"), queued, "Idempotency-Key", "later")
}

func TestInlineGraphGetsTheLibrarysPlan(t *testing.T) {
	h := start(t, Config{Scenario: scenario(t, 6)})
	bare, _ := json.Marshal(chain("bare", 4))
	want := h.post(named("short")).Plan
	for _, body := range []string{inline(chain("own", 4)), string(bare)} {
		if r := h.post(body); len(want) == 0 || string(r.Plan) != string(want) {
			t.Errorf("got %s, want the plan %s", r.body, want)
		}
	}
}

func wide(tasks int) *graphs.Graph {
	g := &graphs.Graph{Name: "wide"}
	for i := range tasks {
		g.Tasks = append(g.Tasks, graphs.Task{ID: fmt.Sprint(i), Work: float64(1 + i%7), Input: float64(i % 5)})
	}
	return g
}

// stalling is a context that holds a request up as its planning begins, which is when its deadline is read.
type stalling struct {
	context.Context
	asked  func()
	resume chan struct{}
}

func (s stalling) Deadline() (time.Time, bool) {
	s.asked()
	<-s.resume
	return s.Context.Deadline()
}

func TestLargeGraphsBlockNobodyElse(t *testing.T) {
	h := start(t, Config{})
	var planning, finished sync.WaitGroup
	ctx, hangUp := context.WithCancel(t.Context())
	resume := make(chan struct{})
	for range maxLargePlans {
		planning.Add(1)
		finished.Go(func() {
			h.callWith(stalling{ctx, sync.OnceFunc(planning.Done), resume}, "POST", "/v1/jobs", inline(wide(maxTasks)))
		})
	}
	planning.Wait()
	h.remove(h.submit(named("short"), granted))
	h.remove(h.submit(inline(chain("own", 9)), granted))
	h.refused(h.post(inline(wide(largeGraph+1))), 429, "planner_busy", "being planned")
	hangUp()
	close(resume)
	finished.Wait()
	if s := h.statistics(); len(s.Jobs)+s.Queued+len(h.catalog.large) != 0 {
		t.Errorf("clients that hung up left something behind: %+v", s)
	}
}

func TestBadRequests(t *testing.T) {
	h := start(t, Config{})
	cycle := chain("cycle", 1)
	cycle.Edges = append(cycle.Edges, graphs.Edge{From: 1, To: 0})
	for _, c := range []struct {
		request, body string
		status        int
		code, cause   string
	}{
		{"POST /v1/jobs", "", 400, "bad_request", "empty"},
		{"POST /v1/jobs", `{"graph": `, 400, "bad_request", "send"},
		{"POST /v1/jobs", `[]`, 400, "bad_request", "send"},
		{"POST /v1/jobs", `null`, 400, "bad_request", "send"},
		{"POST /v1/jobs", `{"graph": 7}`, 400, "bad_request", "a name or a graph"},
		{"POST /v1/jobs", `{"graph": "short", "cores": 2}`, 400, "bad_request", "cores"},
		{"POST /v1/jobs", named("short") + named("short"), 400, "bad_request", "send"},
		{"POST /v1/jobs", named("shortt"), 422, "no_such_graph", `did you mean "short"`},
		{"POST /v1/jobs", inline(cycle), 422, "bad_graph", "cycle"},
		{"POST /v1/jobs", inline(chain(strings.Repeat("n", 256), 1)), 422, "bad_graph", "name"},
		{"POST /v1/jobs", inline(chain("endless", 1e300)), 422, "graph_too_large", "would run for"},
		{"POST /v1/jobs", inline(wide(maxTasks + 1)), 422, "graph_too_large", "1001 tasks"},
		{"POST /v1/jobs", named(strings.Repeat("n", maxBodyBytes)), 413, "body_too_large", "bytes"},
		{"GET /v1/jobs/x", "", 404, "no_such_job", `"x"`},
		{"GET /v1/jobs/x?wait=30", "", 400, "bad_request", "duration"},
		{"GET /v1/jobs/x?wait=61s", "", 400, "bad_request", "60s"},
		{"GET /v1/jobs/x?after_version=-1", "", 400, "bad_request", "after_version"},
		{"GET /v1/jobs/x?after=1", "", 400, "bad_request", "no parameter"},
		{"PUT /v1/jobs/x", "", 405, "wrong_method", "GET or DELETE"},
		{"GET /v2/jobs", "", 404, "no_such_route", "/v2/jobs"},
	} {
		method, path, _ := strings.Cut(c.request, " ")
		h.refused(h.call(method, path, c.body), c.status, c.code, c.cause)
	}
	for _, key := range []string{"", "caf\xe9", strings.Repeat("k", 256)} {
		h.refused(h.post(named("short"), "Idempotency-Key", key), 400, "bad_request", "Idempotency-Key")
	}
	if s := h.statistics(); len(s.Jobs)+s.Queued != 0 {
		t.Errorf("a bad request made a job: %+v", s)
	}
}

func TestGuard(t *testing.T) {
	open := start(t, Config{})
	open.refused(open.post(named("short"), "Origin", "https://page.example"), 403, "forbidden", "web pages")
	open.refused(open.post(named("short"), "Sec-Fetch-Site", "cross-site"), 403, "forbidden", "web pages")
	open.refused(open.call("GET", "/v1/statistics", "", "Host", "page.example:8080"), 403, "forbidden", "page.example")
	open.submit(named("short"), granted, "Host", "localhost:8080")
	open.submit(named("short"), granted, "Host", "[::1]:8080")

	h := start(t, Config{Token: "sesame"})
	for _, r := range h.routes() {
		for _, given := range []string{"", "Bearer", "Bearer sesam", "Bearer sesame2", "Basic sesame", "sesame"} {
			if got := h.call(r.method, r.path, "", "Authorization", given); r.path != healthPath {
				h.refused(got, 401, "unauthorized", "Bearer")
			} else if got.status != 200 {
				t.Errorf("the health check got %s", got.body)
			}
		}
	}
	h.submit(named("short"), granted, "Authorization", "Bearer sesame", "Host", "pool.example")
}
