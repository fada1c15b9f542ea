package server

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/env"
)

// auditor adds up the grants of every state that is saved, apart from the queue's own count.
type auditor struct {
	store
	t     *testing.T
	sites []env.Site
	last  map[int]record
}

func (a *auditor) save(changes snapshot, forgotten []int) error {
	for _, r := range changes.records {
		if old, ok := a.last[r.Number]; ok && (old.State.ended() || r.Version <= old.Version || old.State == granted && old.GrantedAt != r.GrantedAt ||
			old.hasOption() && (old.Site != r.Site || old.Cores != r.Cores || old.Bandwidth != r.Bandwidth)) {
			a.t.Errorf("a job went from %+v to %+v", old, r)
		}
		a.last[r.Number] = r
	}
	for _, at := range a.sites {
		var out env.Grant
		for _, r := range a.last {
			if r.State == granted && cmp.Or(r.Site, "edge") == at.Name {
				out.Cores, out.Bandwidth = out.Cores+r.Cores, out.Bandwidth+r.Bandwidth
			}
		}
		if out.Cores > at.Cores || out.Bandwidth > at.Bandwidth {
			a.t.Errorf("the site %s is overdrawn: %+v", at.Name, out)
		}
	}
	return a.store.save(changes, forgotten)
}

func TestCrowdNeverOverdrawsThePool(t *testing.T) {
	const pool, clients, rounds, remember = 10, 32, 25, 50
	sc, path := scenario(t, pool), filepath.Join(t.TempDir(), "state")
	policy, err := baseline.New(t.Context(), "random", sc, baseline.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	file, err := openStateFile(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	audit, h := &auditor{file, t, sc.Sites(), map[int]record{}}, &harness{t: t, clock: new(pausedClock)}
	h.adopt(newServer(t.Context(), h.configure(Config{Scenario: sc, Policy: policy, Remember: remember}), audit))

	var all sync.WaitGroup
	for client := range clients {
		all.Go(func() {
			rng := rand.New(rand.NewPCG(1, uint64(client)))
			for round := range rounds {
				h.clock.set(h.clock.now() + 2) // clients race here, so the clock also goes back
				body := []string{named("short"), named("long"), inline(chain("own", float64(client)))}[rng.IntN(3)]
				id := h.post(body, "Idempotency-Key", fmt.Sprint(client, "/", round)).ID
				if id == "" {
					t.Error("a job was refused")
					return
				}
				ctx, hangUp := context.WithTimeout(t.Context(), time.Duration(rng.IntN(10))*time.Millisecond)
				h.callWith(ctx, "GET", "/v1/jobs/"+id+"?after_version=1", "")
				hangUp()
				if rng.IntN(2) == 0 {
					h.renew(id)
				}
				if rng.IntN(20) > 0 { // else the client vanishes
					h.remove(id)
				}
			}
		})
	}
	all.Wait()
	eventually(t, func() bool {
		h.clock.set(h.clock.now() + 1000)
		s := h.statistics()
		return s.Queued == 0 && len(s.Jobs) == 0
	})
	if err := h.stop(); err != nil {
		t.Fatal(err)
	}

	a := h.jobs
	if free := a.queue.State().Free(); free != (env.Grant{Cores: pool, Bandwidth: pool}) {
		t.Errorf("the pool ends with %+v", free)
	}
	if len(a.live)+a.watchers+a.queuedBytes != 0 || len(a.byID) != remember || len(a.byKey) != remember {
		t.Errorf("left in memory: %d live, %d waits, %d bytes, %d ids, %d keys", len(a.live), a.watchers, a.queuedBytes, len(a.byID), len(a.byKey))
	}
	ends := map[jobState]int{}
	for _, r := range audit.last {
		ends[r.State]++
	}
	if ends[released]+ends[cancelled]+ends[expired] != clients*rounds || min(ends[released], ends[cancelled], ends[expired]) == 0 {
		t.Errorf("the jobs ended as %v", ends)
	}
	again := start(t, Config{State: path})
	if err := again.stop(); err != nil || len(again.jobs.byID) != remember {
		t.Errorf("%d jobs are left on disk (%v)", len(again.jobs.byID), err)
	}
}
