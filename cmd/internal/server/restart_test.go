package server

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/allot-rl/allot/agent/baseline"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRestartWithASmallerPoolAndAnotherLibrary(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state")
	h := start(t, Config{State: path, Scenario: scenario(t, 6), Policy: baseline.Fixed{Cores: 3, Bandwidth: 3}})
	first, second := h.submit(named("short"), granted), h.submit(named("short"), granted)
	head, last := h.submit(named("long"), queued, "Idempotency-Key", "k"), h.submit(inline(chain("own", 9)), queued)
	before := h.get(first)
	must(t, h.stop())

	// The leases would long have run out, and the new library's "long" is another graph.
	h = startAt(t, 5000, Config{State: path, Lease: time.Minute, Scenario: scenario(t, 2, chain("long", 400)), Policy: baseline.Fixed{Cores: 1, Bandwidth: 1}})
	if r := h.expect(first, granted); r.Cores != 3 || r.Version != before.Version || string(r.Plan) != string(before.Plan) || r.Lease.ExpiresIn != 60 {
		t.Errorf("got %s, which was %s", r.body, before.body)
	}
	if len(h.warnings) != 1 || !strings.Contains(h.warnings[0], "6 cores and 6 units are out") {
		t.Errorf("warnings: %q", h.warnings)
	}
	if r := h.post(named("long"), "Idempotency-Key", "k"); r.ID != head {
		t.Errorf("a retry got %s", r.body)
	}
	h.remove(first)
	if s := h.statistics(); s.FreeCores != 0 || s.Queued != 2 {
		t.Errorf("with 3 of 2 cores out: %+v", s)
	}
	h.remove(second)
	// 0.1 on the device, 0.5 to send, and 40 / 4 on the edge.
	if r := h.expect(head, granted); r.Cores != 1 || !strings.Contains(string(r.Plan), `"run_time":10.6,`) {
		t.Errorf("got %s", r.body)
	}
	h.remove(head)
	h.expect(last, granted)
	h.remove(last)
	if s := h.statistics(); s.FreeCores != 2 || s.FreeBandwidth != 2 {
		t.Errorf("in the end: %+v", s)
	}
}

func TestRestartCancelsAJobThatCannotBePlanned(t *testing.T) {
	for _, wait := range []time.Duration{time.Minute, -time.Second} { // before the server answers, and after
		path := filepath.Join(t.TempDir(), "state")
		h := start(t, Config{State: path, Scenario: scenario(t, 2, chain("vast", 1e12), chain("short", 4))})
		h.submit(named("short"), granted)
		vast, behind := h.submit(named("vast"), queued), h.submit(named("short"), queued)
		must(t, h.stop())
		h = start(t, Config{State: path, replanWait: wait})
		h.expect(behind+"?after_version=1&wait=60s", granted)
		if r := h.expect(vast, cancelled); !strings.Contains(r.Reason, "would run for") {
			t.Errorf("got %s", r.body)
		}
	}
}

func TestTimeGoesOnWhenTheClockGoesBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state")
	h := startAt(t, 9000, Config{State: path, Lease: time.Minute})
	id := h.submit(named("short"), granted)
	must(t, h.stop())
	h = startAt(t, 1000, Config{State: path, Lease: time.Minute})
	h.clock.set(1030)
	h.get(id)
	h.clock.set(0)
	if j := h.statistics().Jobs[0]; j.HeldFor != 30 || j.Lease.ExpiresIn != 30 {
		t.Errorf("got %+v", j)
	}
	h.clock.set(30)
	h.expect(id, expired)
}

// failingStore fails once it is told to, before or after it has written.
type failingStore struct {
	store
	failing atomic.Bool
	writes  bool
}

var errDiskFull = errors.New("the disk is full")

func (f *failingStore) save(changes snapshot, forgotten []int) error {
	if !f.failing.Load() {
		return f.store.save(changes, forgotten)
	}
	if f.writes {
		return errors.Join(errDiskFull, f.store.save(changes, forgotten))
	}
	return errDiskFull
}

func TestFailingStoreLosesAndDoublesNothing(t *testing.T) {
	for _, writes := range []bool{false, true} {
		path := filepath.Join(t.TempDir(), "state")
		file, err := openStateFile(t.Context(), path)
		must(t, err)
		disk, h := &failingStore{store: file, writes: writes}, &harness{t: t, clock: new(pausedClock)}
		h.adopt(newServer(t.Context(), h.configure(Config{}), disk))
		first, second, third := h.submit(named("short"), granted), h.submit(named("short"), granted), h.submit(named("short"), queued)
		waiting := h.watch(t.Context(), third+"?after_version=1")
		disk.failing.Store(true)
		for _, r := range []reply{h.remove(first), <-waiting, h.get(third), h.post(named("short")), h.call("GET", healthPath, "")} {
			h.refused(r, 503, "store_failed", "the disk is full")
		}
		if err := h.stop(); !errors.Is(err, errDiskFull) {
			t.Errorf("Close gives %v", err)
		}

		h = start(t, Config{State: path})
		h.remove(first)
		h.expect(second, granted)
		if r, s := h.expect(third, granted), h.statistics(); r.Version != 2 || len(s.Jobs) != 2 || s.Queued != 0 {
			t.Errorf("got %s and %+v", r.body, s)
		}
	}
}

func fixture(t *testing.T, format int) (path string, content []byte) {
	return copyFixture(t, fmt.Sprintf("state-format-%d.db", format))
}

func copyFixture(t *testing.T, name string) (path string, content []byte) {
	content, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	path = filepath.Join(t.TempDir(), "state")
	must(t, os.WriteFile(path, content, 0o600))
	return path, content
}

// The files are never made again: every later version must open them as they are. Their
// jobs have their states as keys, and came from a pool of 4 and 4 under fixed:2,2.
func TestEveryFormatOpens(t *testing.T) {
	for n := 1; n <= format; n++ {
		t.Run(fmt.Sprint("format ", n), func(t *testing.T) {
			path, _ := fixture(t, n)
			goOnFromFixture(t, path)
			if saved, err := loadFile(t, path); err != nil || saved.Format != format || len(saved.records) != 8 {
				t.Errorf("afterwards the file has %+v, %v", saved, err)
			}
		})
	}
}

func goOnFromFixture(t *testing.T, path string) {
	h := startAt(t, 2000, Config{State: path})
	retry := func(key, body string, want jobState) reply {
		r := h.post(body, "Idempotency-Key", key)
		if r.status != 200 || r.State != want {
			t.Fatalf("%s: got %d %s", key, r.status, r.body)
		}
		return r
	}
	for _, state := range []jobState{released, cancelled, expired} {
		retry(string(state), named("short"), state)
	}
	held, renewed := retry("granted", named("long"), granted), retry("renewed", named("short"), granted)
	if held.Cores != 2 || held.Bandwidth != 2 || held.GrantedAt != 1100 || !strings.Contains(string(held.Plan), `"id":"solve"`) || renewed.Version != 3 {
		t.Errorf("got %s and %s", held.body, renewed.body)
	}
	head, own := retry("queued", named("short"), queued), retry("inline", inline(chain("own", 9)), queued)
	h.remove(held.ID)
	h.expect(head.ID, granted)
	h.remove(renewed.ID)
	h.expect(own.ID, granted)
	h.submit(named("short"), queued)
	must(t, h.stop())
}

func TestTwoServersCannotShareAStateFile(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "state")
	h := start(t, Config{State: path})
	if _, err := New(t.Context(), h.config); err == nil || !strings.Contains(err.Error(), "another server") {
		t.Errorf("got %v", err)
	}
	h.submit(named("short"), granted)
}
