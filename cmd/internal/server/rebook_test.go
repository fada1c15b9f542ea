package server

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/env"
)

// unasked is the policy of a server that must decide nothing.
func unasked(t *testing.T) env.Policy {
	return env.PolicyFunc(func(*env.State) env.Grant {
		t.Error("the policy was asked")
		return env.Grant{Cores: 1, Bandwidth: 1}
	})
}

func TestBookingsOutliveARestart(t *testing.T) {
	for _, order := range []string{"fcfs", "backfill", "smallest", "deadline"} {
		c := Config{State: filepath.Join(t.TempDir(), "state")}
		h := startBooking(t, c, inOrder(order))
		ids := []string{h.submit(named("long"), queued)}
		h.clock.set(1)
		for _, body := range []string{
			named("long"), inline(leading("own", 20)), `{"graph": "short", "deadline": 50}`,
			`{"graph": "long", "deadline": 30, "confirm_ready": true, "link_factors": {"north": 4}}`, inline(leading("away", 4)),
		} {
			ids = append(ids, h.submit(body, queued))
		}
		h.ready(ids[2], `{"in": 40}`)
		var before []string
		for _, id := range ids {
			before = append(before, string(h.get(id).body))
		}
		must(t, h.stop())

		c.Scenario, c.Policy = h.config.Scenario, unasked(t)
		h = startAt(t, 1, c)
		for i, id := range ids {
			if now := h.get(id).body; string(now) != before[i] {
				t.Errorf("%s: got %.400s, which was %.400s", order, now, before[i])
			}
		}
		for _, id := range ids[:4] {
			h.remove(id)
		}
		h.clock.set(50)
		h.expect(ids[4], queued)
		if h.ready(ids[4], "").State != granted {
			t.Errorf("%s: the job that was awaited got no grant", order)
		}
	}
}

// bookedState has a granted job and two queued ones at north, and one of each at south.
func bookedState(t *testing.T) (c Config, running, long, short, runningAway, away string) {
	c = Config{State: filepath.Join(t.TempDir(), "state")}
	h := startBooking(t, c)
	running, runningAway = h.submit(named("long"), queued), h.submit(inline(leading("away", 40)), queued)
	h.clock.set(1)
	long, short, away = h.submit(named("long"), queued), h.submit(named("short"), queued), h.submit(inline(leading("away", 4)), queued)
	must(t, h.stop())
	c.Policy = unasked(t)
	return
}

func TestRestartUnderAnotherOrderAndOtherSites(t *testing.T) {
	c, running, long, short, runningAway, away := bookedState(t)
	c.Scenario = twoSites(t, inOrder("smallest"), func(s *env.Settings) {
		s.Sites = []env.Site{{Name: "east", Cores: 9, Bandwidth: 9}, s.Sites[0]}
	})
	h := startAt(t, 1, c)
	h.expectStart(short, 12)
	if h.expectStart(long, 14).Version != 2 {
		t.Error("a moved booking is no new version")
	}
	if r := h.expect(away, cancelled); !strings.Contains(r.Reason, `its site "south" is gone`) || len(h.warnings) != 2 {
		t.Errorf("got %s, and the warnings %q", r.body, h.warnings)
	}
	if s := h.statistics(); s.Sites[0].FreeCores != 9 || s.Sites[1].FreeCores != 0 || len(s.Jobs) != 2 {
		t.Errorf("statistics: %+v", s)
	}
	if h.remove(runningAway).State != released || h.remove(running).State != released {
		t.Error("a grant was lost")
	}
	h.clock.set(2)
	h.expect(short, granted)
}

func TestRestartWithASiteTooSmallForABooking(t *testing.T) {
	c, running, long, _, _, away := bookedState(t)
	c.Scenario = twoSites(t, func(s *env.Settings) { s.Sites[0].Cores = 1 })
	h := startAt(t, 2, c)
	if r := h.expect(long, cancelled); !strings.Contains(r.Reason, "too few for its grant") || !strings.Contains(fmt.Sprint(h.warnings), `the site "north" has 1 and 2`) {
		t.Errorf("got %s, and the warnings %q", r.body, h.warnings)
	}
	h.expect(running, granted)
	h.expect(away, granted)
}

func TestBookedJobsAreServedAtTheHead(t *testing.T) {
	c := Config{State: filepath.Join(t.TempDir(), "state")}
	h := startBooking(t, c, func(s *env.Settings) { s.Sites, s.Pool.Cores, s.Pool.Bandwidth = nil, 2, 2 })
	first, second := h.post(named("long")), h.post(named("short"))
	must(t, h.stop())
	c.Scenario, c.Policy = scenario(t, 3), baseline.Fixed{Cores: 1, Bandwidth: 1}
	h = start(t, c)
	last := h.submit(named("short"), queued)
	h.expect(second.ID, queued)
	h.remove(first.ID)
	if r := h.expect(second.ID, granted); r.Cores != 2 || string(r.Plan) != string(second.Plan) || h.expect(last, granted).Cores != 1 {
		t.Errorf("got %s", r.body)
	}
}

func TestFormat1OpensWhenDecidingOnArrival(t *testing.T) {
	path, _ := fixture(t, 1)
	h := startAt(t, 2000, Config{State: path, Scenario: twoSites(t, func(s *env.Settings) { s.Sites[0].Cores, s.Sites[0].Bandwidth = 4, 4 }), Policy: northward})
	own := h.post(inline(chain("own", 9)), "Idempotency-Key", "inline")
	if r := own; r.status != 200 || r.State != queued || r.Version < 2 || r.Site != "north" || r.Plan == nil || *r.ReadyAt != 2000.1 {
		t.Errorf("got %s", r.body)
	}
	if s := h.statistics(); s.Sites[0].Running != 2 || s.Sites[0].FreeCores != 0 || s.Sites[0].Queued != 2 {
		t.Errorf("statistics: %+v", s)
	}
	for _, j := range h.statistics().Jobs {
		h.remove(j.ID)
	}
	h.clock.set(2001)
	h.expect(own.ID, granted)
}

// The file is never made again. It came from twoSites under northward, and was last written at 1001.
func TestFormat2OpensWithItsBookings(t *testing.T) {
	path, _ := copyFixture(t, "state-format-2-bookings.db")
	h := startAt(t, 1001, Config{State: path, Scenario: twoSites(t), Policy: unasked(t)})
	retry := func(key, body string, want jobState, site string, start float64) reply {
		r := h.post(body, "Idempotency-Key", key)
		if r.status != 200 || r.State != want || r.Site != site || r.Plan == nil || site != "" && *r.ExpectedStart != start {
			t.Fatalf("%s: got %d %s", key, r.status, r.body)
		}
		return r
	}
	retry("local", named("home"), local, "", 0)
	held := retry("granted", named("long"), granted, "north", 1001)
	awaited := retry("awaited", `{"graph": "short", "device_speed": 2, "link_factors": {"north": 4}, "deadline": 30, "confirm_ready": true}`, queued, "north", 1012)
	away := retry("inline", inline(leading("away", 4)), queued, "south", 1002)
	if awaited.DeviceSpeed != 2 || awaited.LinkFactor != 4 || awaited.Deadline != 30 || *awaited.ReadyAt != 1001.5 {
		t.Errorf("got %s", awaited.body)
	}
	h.clock.set(1003)
	h.remove(held.ID)
	h.expect(away.ID, granted)
	h.expect(awaited.ID, queued)
	if h.ready(awaited.ID, "").State != granted {
		t.Error("the job that was awaited got no grant")
	}
}

// restartWhilePlanning starts on a state whose three queued jobs cannot be planned until resume is called.
func restartWhilePlanning(t *testing.T, c Config) (h *harness, ids []string, resume func()) {
	c.State = filepath.Join(t.TempDir(), "state")
	h = start(t, Config{State: c.State, Scenario: scenario(t, 2)})
	blocker := h.submit(named("short"), granted)
	for _, body := range []string{inline(chain("own", 9)), inline(chain("other", 9)), named("short")} {
		ids = append(ids, h.submit(body, queued))
	}
	must(t, h.stop())

	held, resume := context.WithCancel(t.Context())
	c.replanWait, c.beforeReplanning = -time.Second, func() { <-held.Done() }
	h = start(t, c)
	h.remove(blocker)
	return h, ids, resume
}

func TestRestartAnswersBeforeItHasPlanned(t *testing.T) {
	h, ids, resume := restartWhilePlanning(t, Config{MaxQueue: 4})
	last := h.submit(named("short"), queued) // it may not pass the others
	h.refused(h.post(named("short")), 429, "queue_full", "4 jobs wait")
	h.remove(ids[1])
	if s := h.statistics(); s.Queued != 3 || len(s.Jobs) != 0 {
		t.Errorf("statistics: %+v", s)
	}
	resume()
	h.expect(ids[2]+"?after_version=1&wait=60s", granted)
	h.expect(last, queued)
	h.remove(ids[0])
	h.expect(last, granted)
	must(t, h.stop())
	if h.jobs.queuedBytes != 0 {
		t.Errorf("%d bytes are counted as queued", h.jobs.queuedBytes)
	}
}

func TestNewJobsAreBookedWhileOldOnesArePlanned(t *testing.T) {
	h, ids, resume := restartWhilePlanning(t, Config{Scenario: twoSites(t), Policy: northward})
	h.expectStart(h.submit(named("long"), queued), 1)
	resume()
	if r := h.get(ids[2] + "?after_version=1&wait=60s"); r.Site != "north" || *r.ExpectedStart < 12 {
		t.Errorf("got %s", r.body)
	}
}
