package server

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/plan"
)

// leading takes 1 s on the device, 1 s to send, and work / 4 on the edge, on a grant of 2 and 2.
func leading(name string, work float64) *graphs.Graph {
	g := chain(name, work)
	g.Tasks[0].Work, g.Edges[0].Data = 1, 2
	return g
}

// twoSites has room for one grant of 2 and 2 at north, and two at south. Its graphs
// "short" and "long" have a lead time of 1 s, and hold times of 2 s and 11 s.
func twoSites(t *testing.T, changes ...func(*env.Settings)) *env.Scenario {
	t.Helper()
	s := env.DefaultSettings()
	s.Pool.MaxCores, s.Pool.MaxBandwidth, s.Platform.LinkSpeed, s.Platform.Hold = 2, 2, 1, "use"
	s.Queue.Order, s.Queue.Local = "backfill", true
	s.Sites = []env.Site{{Name: "north", Cores: 2, Bandwidth: 2}, {Name: "south", Cores: 4, Bandwidth: 4}}
	s.Users.DeviceSpeed, s.Users.LinkFactor = []float64{1, 2}, []float64{1, 4}
	for _, change := range changes {
		change(&s)
	}
	sc, err := env.NewScenario(t.Context(), s, env.Options{Library: []*graphs.Graph{leading("short", 4), leading("long", 40), leading("home", 5)}})
	must(t, err)
	return sc
}

func inOrder(order string) func(*env.Settings) {
	return func(s *env.Settings) { s.Queue.Order = order }
}

// northward sends "home" to its device, "away" to the last site, and all others to the first.
var northward = env.DeciderFunc(func(s *env.State) env.Option {
	switch s.Head().Profile.Graph.Name {
	case "home":
		return s.Local()
	case "away":
		return s.Option(s.Sites()-1, env.Grant{Cores: 2, Bandwidth: 2})
	}
	return s.Option(0, env.Grant{Cores: 2, Bandwidth: 2})
})

func startBooking(t *testing.T, c Config, changes ...func(*env.Settings)) *harness {
	c.Scenario, c.Policy = twoSites(t, changes...), northward
	return start(t, c)
}

func (h *harness) ready(id, body string) reply { return h.call("POST", "/v1/jobs/"+id+"/ready", body) }

func (h *harness) expectStart(id string, want float64) reply {
	h.t.Helper()
	r := h.get(id)
	if r.ExpectedStart == nil || math.Abs(*r.ExpectedStart-want) > 1e-9 {
		h.t.Fatalf("got %.400s, want the start %v", r.body, want)
	}
	return r
}

func (h *harness) expectMetrics(lines ...string) {
	h.t.Helper()
	text := string(h.call("GET", "/metrics", "").body)
	for _, line := range lines {
		if !strings.Contains(text, "\n"+line+"\n") {
			h.t.Errorf("the metrics lack %q", line)
		}
	}
}

func TestFirstAnswerHasTheOption(t *testing.T) {
	h := startBooking(t, Config{})
	first, second, away := h.post(named("long")), h.post(named("short")), h.post(inline(leading("away", 4)))
	if r := second; r.State != queued || r.Version != 1 || r.Site != "north" || r.Cores != 2 || r.Bandwidth != 2 || *r.ReadyAt != 1 ||
		*r.ExpectedStart != 12 || !strings.Contains(string(r.Plan), `"lead_time":1,"run_time":3,"hold_time":2,`) {
		t.Errorf("got %s", r.body)
	}
	woken := h.watch(t.Context(), first.ID+"?after_version=1")
	h.clock.set(1) // no request follows: the server must see by itself that the booking is due
	if r := <-woken; r.State != granted || r.GrantedAt != 1 || string(r.Plan) != string(first.Plan) {
		t.Errorf("got %s", r.body)
	}
	s := h.statistics()
	if len(s.Sites) != 2 || s.Sites[0] != (siteUsage{"north", usage{2, 2, 0, 0, 1}, 1}) || s.Sites[1] != (siteUsage{"south", usage{4, 4, 2, 2, 0}, 1}) ||
		s.usage != (usage{6, 6, 2, 2, 1}) || s.Jobs[0].ID != away.ID || s.Jobs[0].Site != "south" {
		t.Errorf("statistics: %+v", s)
	}
	h.expectMetrics(`allot_site_free_cores{site="south"} 2`, `allot_site_queued_jobs{site="north"} 1`, `allot_site_running_jobs{site="north"} 1`,
		`allot_site_wait_seconds_count{site="south"} 1`, "allot_free_cores 2", "allot_running_jobs 2")
}

func TestMovedBookingIsANewVersion(t *testing.T) {
	h := startBooking(t, Config{})
	first, second, third := h.submit(named("long"), queued), h.submit(named("short"), queued), h.submit(named("short"), queued)
	h.clock.set(1)
	if r := h.expectStart(third, 14); r.Version != 1 {
		t.Errorf("nothing has changed, yet %s", r.body)
	}
	woken := h.watch(t.Context(), third+"?after_version=1")
	h.clock.set(5)
	h.remove(first)
	if r := <-woken; r.State != queued || r.Version != 2 || *r.ExpectedStart != 7 {
		t.Errorf("got %s", r.body)
	}
	h.clock.set(20) // the second is late, and its grant is not handed out again
	h.expect(third, queued)
	h.remove(second)
	if r := h.expectStart(third, 20); r.State != granted {
		t.Errorf("got %s", r.body)
	}
}

func TestLocalJobEndsAtOnceAndKeepsItsPlan(t *testing.T) {
	c := Config{State: t.TempDir() + "/state", Remember: 2}
	h := startBooking(t, c)
	first := h.post(named("home"), "Idempotency-Key", "k")
	if r := first; r.status != 201 || r.State != local || r.Site != "" || r.Cores != 0 || r.Lease != nil ||
		!strings.Contains(string(r.Plan), `"run_time":6,`) || strings.Contains(string(r.Plan), "edge") {
		t.Errorf("got %s", r.body)
	}
	// A grant that is never used is none.
	h.submit(inline(leading("nothing to offload", 0.001)), local)
	must(t, h.stop())

	h = startBooking(t, c)
	for _, r := range []reply{h.post(named("home"), "Idempotency-Key", "k"), h.remove(first.ID)} {
		if string(r.body) != string(first.body) {
			t.Errorf("got %s, which was %s", r.body, first.body)
		}
	}
	h.refused(h.ready(first.ID, ""), 409, "job_ended", "local")
	for range 3 {
		h.submit(named("home"), local)
	}
	must(t, h.stop())
	if saved, err := loadFile(t, c.State); err != nil || len(saved.records) != 2 || h.jobs.localBytes != 2*len(first.Plan) {
		t.Errorf("%d records and %d bytes of plans are left (%v)", len(saved.records), h.jobs.localBytes, err)
	}
}

func TestAPinnedGraphIsNeverLocal(t *testing.T) {
	pinned := func(name string, work, input float64) *graphs.Graph {
		return &graphs.Graph{Name: name, Tasks: []graphs.Task{{ID: "lookup", Work: work, Input: input, Pin: graphs.OnEdge}}}
	}
	sc, err := env.NewScenario(t.Context(), twoSites(t).Settings(), env.Options{Library: []*graphs.Graph{pinned("slow", 1, 10), leading("free", 4)}})
	must(t, err)
	greedy, err := baseline.New(t.Context(), "greedy", sc, baseline.DefaultSettings())
	must(t, err)
	for _, policy := range []env.Policy{env.Local{}, greedy, baseline.Fixed{Cores: 2, Bandwidth: 2}} {
		h := start(t, Config{Scenario: sc, Policy: policy})
		for range 40 { // past the queue's depth
			for _, body := range []string{named("slow"), inline(pinned("own", 1, 20)), inline(pinned("instant", 0, 0))} {
				if r := h.post(body); r.State.ended() || r.Site == "" || !strings.Contains(string(r.Plan), `"place":"edge"`) {
					t.Fatalf("%T gives %s", policy, r.body)
				}
			}
		}
		h.submit(named("free"), local)
	}
}

func TestOnAnUnlimitedLinkBandwidthLimitsNobody(t *testing.T) {
	c := Config{State: filepath.Join(t.TempDir(), "pool.db"), Policy: baseline.Fixed{Cores: 1, Bandwidth: 2}}
	onLink := func(speed float64) *env.Scenario {
		return twoSites(t, func(s *env.Settings) {
			s.Sites, s.Platform.LinkSpeed, s.Queue.Local = []env.Site{{Name: "north", Cores: 4, Bandwidth: 2}}, speed, false
		})
	}
	c.Scenario = onLink(1)
	h := start(t, c)
	first, second := h.submit(named("long"), queued), h.submit(named("long"), queued)
	h.clock.set(1)
	h.expect(first, granted)
	h.expect(second, queued)
	must(t, h.stop())

	c.Scenario = onLink(plan.Unlimited)
	h = startAt(t, 2, c)
	h.expect(second, granted)
	later := []string{h.submit(named("long"), queued), h.submit(named("long"), queued), h.submit(named("long"), queued)}
	h.clock.set(3)
	for i, want := range []jobState{granted, granted, queued} {
		h.expect(later[i], want)
	}
}

func TestOldLocalJobsGiveUpTheirPlans(t *testing.T) {
	c := Config{State: t.TempDir() + "/state"}
	h := startBooking(t, c)
	old := h.submit(named("home"), local)
	must(t, h.do(func(a *allocator) error { a.localBytes = maxLocalBytes; return nil }))
	recent := h.submit(named("home"), local)
	must(t, h.stop())
	h = startBooking(t, c)
	if h.expect(old, local).Plan != nil || h.expect(recent, local).Plan == nil {
		t.Error("the wrong plans were kept")
	}
}

func TestReadyEarlierAndLater(t *testing.T) {
	h := startBooking(t, Config{})
	early := h.submit(named("short"), queued)
	h.clock.set(0.25)
	if r := h.ready(early, ""); r.State != granted || r.GrantedAt != 0.25 || h.ready(early, `{"in": 5}`).Version != r.Version {
		t.Errorf("got %s", r.body)
	}
	h.remove(early)

	h.clock.set(10)
	late, behind := h.submit(named("long"), queued), h.submit(named("short"), queued)
	if r := h.ready(late, `{"in": 4}`); *r.ReadyAt != 14 || *r.ExpectedStart != 14 || r.Version < 2 {
		t.Errorf("got %s", r.body)
	}
	h.expectStart(behind, 11) // it fills the hole
	h.remove(behind)
	h.clock.set(13)
	h.expect(late, queued)
	h.clock.set(14)
	h.expect(late, granted)
	h.remove(late)

	awaited := h.submit(`{"graph": "short", "confirm_ready": true}`, queued)
	h.ready(awaited, `{"in": 2}`) // only an estimate
	h.clock.set(50)
	h.expect(awaited, queued)
	if h.ready(awaited, "{}").State != granted {
		t.Error("a job that is ready got no grant")
	}

	for _, body := range []string{`{"in": -1}`, `{"in": "2s"}`, `{"at": 3}`, `{"in": 1e300}`, `[]`} {
		h.refused(h.ready(awaited, body), 400, "bad_request", `send {"in"`)
	}
	head := start(t, Config{Scenario: scenario(t, 2)})
	head.submit(named("short"), granted)
	head.refused(head.ready(head.submit(named("short"), queued), ""), 409, "not_booked", "decides on arrival")
}

func TestBookingFallsDueOnARealClock(t *testing.T) {
	h := startBooking(t, Config{clock: systemClock()})
	r := h.ready(h.submit(named("short"), queued), `{"in": 0.02}`)
	if r.State == queued {
		r = h.get(fmt.Sprint(r.ID, "?wait=60s&after_version=", r.Version))
	}
	if r.State != granted || r.GrantedAt < *r.ReadyAt {
		t.Errorf("got %s", r.body)
	}
	must(t, h.stop())
	// It does not wait for the next round of the leases.
	h.jobs.nextDue = h.jobs.clock.now() + 0.01
	if sleep := h.jobs.sleep(); sleep > 11*time.Millisecond {
		t.Errorf("the loop would sleep for %v", sleep)
	}
}

func TestRequestDescribesItsClient(t *testing.T) {
	h := startBooking(t, Config{}, inOrder("deadline"))
	own, _ := json.Marshal(leading("own", 4))
	for _, graph := range []string{`"short"`, string(own)} {
		// 1 / 2 on the device, 2 / (2 × 4) to send, and 4 / 4 on the edge.
		r := h.post(`{"graph": ` + graph + `, "device_speed": 1.7, "link_factors": {"North": 3}}`)
		if r.DeviceSpeed != 2 || r.LinkFactor != 4 || !strings.Contains(string(r.Plan), `"lead_time":0.5,"run_time":1.75,`) {
			t.Errorf("got %s", r.body)
		}
		h.remove(r.ID)
	}
	relaxed, urgent := h.submit(`{"graph": "long", "deadline": 100}`, queued), h.submit(`{"graph": "long", "deadline": 20}`, queued, "Idempotency-Key", "k")
	h.expectStart(relaxed, 12)
	if h.expectStart(urgent, 1).Deadline != 20 || h.post(named("long")).Deadline != 0 {
		t.Error("a deadline is not its job's alone")
	}
	h.refused(h.post(`{"graph": "long", "deadline": 21}`, "Idempotency-Key", "k"), 422, "key_reused", urgent)
	h.refused(h.post(`{"graph": "short", "link_factors": {"east": 1}}`), 422, "no_such_site", `["north" "south"]`)
	for field, cause := range map[string]string{
		`"device_speed": 0`: "device_speed", `"deadline": -1`: "deadline", `"link_factors": {"north": 0}`: `"north"`,
		`"link_factors": [1, 2]`: "expected an object", `"link_factor": 2`: `did you mean "link_factors"`,
	} {
		h.refused(h.post(`{"graph": "short", `+field+`}`), 400, "bad_request", cause)
	}
}
