package server

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/plan"
)

// smallCampus is the preset with a library and a grid that plan in a moment.
var smallCampus = sync.OnceValues(func() (*env.Scenario, error) {
	s, err := settings.Layers{Preset: "campus", Sets: []string{"pool.max_cores=3", "pool.max_bandwidth=3", "episode.users=200", "episode.warmup=0"}}.Over(settings.Default())
	if err != nil {
		return nil, err
	}
	library := append(graphs.Generate(2, 1), chain("short", 4), chain("long", 12), chain("stays-on-the-device", 0.001))
	return env.NewScenario(context.Background(), s.Env, env.Options{Library: library})
})

func campus(t *testing.T, change func(*env.Settings)) *env.Scenario {
	t.Helper()
	sc, err := smallCampus()
	must(t, err)
	s := sc.Settings()
	change(&s)
	sc, err = sc.With(t.Context(), s)
	must(t, err)
	return sc
}

func greedy(t *testing.T, sc *env.Scenario) env.Policy {
	policy, err := baseline.New(t.Context(), "greedy", sc, baseline.Settings{})
	must(t, err)
	return policy
}

// siteSpy notes what its policy was shown.
type siteSpy struct {
	env.Policy
	sc   *env.Scenario
	seen []float32
}

func (s *siteSpy) Decide(state *env.State) env.Option {
	x := make([]float32, state.Sites()*env.SiteInputs)
	s.sc.ObserveSites(state, x, env.SiteInputs)
	s.seen = append(s.seen, x...)
	return s.Policy.Decide(state)
}

func TestCampusGetsTheSimulatorsOptionsAndStarts(t *testing.T) {
	for _, c := range []struct {
		policy, order string
		noise         float64
		depth         int
	}{
		{"dqn", "backfill", 0.4, 100}, {"greedy", "backfill", 0.4, 100}, {"greedy", "backfill", 0, 100},
		{"greedy", "fcfs", 0.4, 100}, {"greedy", "smallest", 0.4, 3}, {"greedy", "deadline", 0.4, 100},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			sc := campus(t, func(s *env.Settings) {
				s.Arrivals.Rate = env.Exactly(2 * s.Arrivals.Rate.High) // so that queues form
				s.Queue.Order, s.Queue.Depth, s.RuntimeNoise = c.order, c.depth, c.noise
				if c.order == "deadline" {
					s.Objective.DeadlineFactor, s.Objective.MissWeight = 2, 5
				}
			})
			policy := greedy(t, sc)
			if c.policy == "dqn" {
				training := agent.DefaultSettings()
				training.Train.Steps, training.Train.Validations, training.Train.ValidationEpisodes = 1000, 1, 1
				trainer, err := agent.NewTrainer(sc, training, agent.Options{})
				must(t, err)
				must(t, trainer.Train(t.Context()))
				policy, err = agent.NewPolicy(trainer.Last(), sc, nil)
				must(t, err)
			}
			simulated, served := &siteSpy{Policy: policy, sc: sc}, &siteSpy{Policy: policy, sc: sc}
			replay(t, sc, simulate(sc, simulated), served)
			if !slices.Equal(served.seen, simulated.seen) {
				t.Error("the policy was shown other observations than in the simulator")
			}
		})
	}
}

// simulate returns an episode's users in the order of arrival.
func simulate(sc *env.Scenario, policy env.Policy) (users []env.Outcome) {
	e := sc.NewEnv()
	state := e.Reset(env.Seed{Value: 1})
	for done := false; !done; users = append(users, e.Served()...) {
		state, _, _, done = e.Take(policy.Decide(state))
	}
	slices.SortFunc(users, func(a, b env.Outcome) int { return cmp.Compare(a.ID, b.ID) })
	return users
}

// requestOf is what a simulated user's client would send.
func requestOf(sc *env.Scenario, u env.User) string {
	factors := map[string]float64{}
	for site, at := range sc.Sites() {
		factors[at.Name] = sc.LinkFactor(u, site)
	}
	body, _ := json.Marshal(map[string]any{
		"graph": u.Profile.Graph.Name, "device_speed": sc.DeviceSpeed(u), "link_factors": factors, "confirm_ready": sc.Settings().RuntimeNoise > 0,
	})
	return string(body)
}

// replay has clients arrive, get ready and release at the users' true times. The clock also
// stops at each start, as a real one would pass it.
func replay(t *testing.T, sc *env.Scenario, users []env.Outcome, policy env.Policy) {
	const release, ready, begin, arrive = 0, 1, 2, 3
	type event struct {
		time       float64
		what, user int
	}
	var events []event
	for i, o := range users {
		events = append(events, event{o.Arrival, arrive, i})
		if o.HoldTime == 0 {
			continue
		}
		if o.LeadTime > 0 && sc.Settings().RuntimeNoise > 0 {
			events = append(events, event{o.Arrival + o.LeadTime, ready, i})
		}
		events = append(events, event{o.Start, begin, i}, event{o.Start + o.HoldTime, release, i})
	}
	slices.SortFunc(events, func(a, b event) int { return cmp.Or(cmp.Compare(a.time, b.time), a.what-b.what, a.user-b.user) })

	h := start(t, Config{Scenario: sc, Policy: policy, Lease: 1000 * time.Hour, QueueLease: 1000 * time.Hour})
	ids, sites, waited := make([]string, len(users)), map[string]bool{}, 0
	for _, ev := range events {
		h.clock.set(ev.time)
		switch want := users[ev.user]; ev.what {
		case arrive:
			got := h.post(requestOf(sc, want.User))
			var p plan.Plan
			must(t, json.Unmarshal(got.Plan, &p))
			site, grant, cell := "", env.Grant{}, want.Planned()
			if want.HoldTime > 0 {
				site, grant = sc.Sites()[want.Site].Name, want.Grant
			}
			if got.Site != site || got.Cores != grant.Cores || got.Bandwidth != grant.Bandwidth || (got.State == local) != (site == "") ||
				p.RunTime != cell.RunTime || p.HoldTime != cell.HoldTime || p.LeadTime != cell.LeadTime {
				t.Fatalf("user %d got %s, but in the simulator %+v", ev.user, got.body, want)
			}
			ids[ev.user], sites[site] = got.ID, true
		case ready:
			h.ready(ids[ev.user], "")
		case begin:
			h.statistics()
		case release:
			if got := h.remove(ids[ev.user]); got.State != released || got.GrantedAt != want.Start {
				t.Fatalf("user %d got %s, but in the simulator %+v", ev.user, got.body, want)
			}
			if want.Wait() > 0 {
				waited++
			}
		}
	}
	must(t, h.stop())
	if waited < 10 || len(sites) < 4 || !sites[""] {
		t.Errorf("%d users waited and the sites were %v, which is too easy a test", waited, sites)
	}
}

func TestCrowdNeverOverdrawsASite(t *testing.T) {
	for _, order := range []string{"backfill", "fcfs", "smallest"} {
		t.Run(order, func(t *testing.T) {
			t.Parallel()
			sc := campus(t, func(s *env.Settings) {
				s.Queue.Order, s.Queue.Depth, s.Sites = order, 4, slices.Clone(s.Sites)
				for i := range s.Sites {
					s.Sites[i].Cores, s.Sites[i].Bandwidth = 2+i, 4
				}
			})
			crowdAtSites(t, sc)
		})
	}
}

func crowdAtSites(t *testing.T, sc *env.Scenario) {
	const clients, rounds, remember = 24, 15, 50
	file, err := openStateFile(t.Context(), filepath.Join(t.TempDir(), "state"))
	must(t, err)
	audit, h := &auditor{file, t, sc.Sites(), map[int]record{}}, &harness{t: t, clock: new(pausedClock)}
	// Any option will do, since greedy would go round the queues.
	choices := rand.New(rand.NewPCG(1, 1))
	policy := env.DeciderFunc(func(s *env.State) env.Option { return s.Options()[choices.IntN(len(s.Options()))] })
	h.adopt(newServer(t.Context(), h.configure(Config{Scenario: sc, Policy: policy, Remember: remember}), audit))

	var all sync.WaitGroup
	for client := range clients {
		all.Go(func() {
			rng := rand.New(rand.NewPCG(2, uint64(client)))
			for range rounds {
				graph := []any{"short", "long", chain("own", float64(5+client%3))}[rng.IntN(3)]
				body, _ := json.Marshal(map[string]any{"graph": graph, "device_speed": 0.1 + 2*rng.Float64(), "confirm_ready": rng.IntN(2) == 0})
				j := h.post(string(body))
				if j.status != 201 {
					t.Errorf("a job was refused: %s", j.body)
					return
				}
				for range rng.IntN(4) {
					h.clock.set(h.clock.now() + rng.Float64())
					h.ready(j.ID, []string{"", `{"in": 3}`}[rng.IntN(2)])
				}
				if rng.IntN(10) > 0 { // else the client vanishes
					h.remove(j.ID)
				}
			}
		})
	}
	all.Wait()
	eventually(t, func() bool {
		h.clock.set(h.clock.now() + 100)
		s := h.statistics()
		return s.Queued == 0 && len(s.Jobs) == 0
	})
	for _, at := range h.statistics().Sites {
		if at.FreeCores != at.Cores || at.FreeBandwidth != at.Bandwidth || at.Queued+at.Running > 0 {
			t.Errorf("in the end: %+v", at)
		}
	}
	must(t, h.stop())
	if a := h.jobs; len(a.live)+len(a.users)+a.queuedBytes != 0 || len(a.byID) != remember || a.planless > remember {
		t.Errorf("left in memory: %d live, %d users, %d bytes, %d ids, %d plans", len(a.live), len(a.users), a.queuedBytes, len(a.byID), a.planless)
	}
	ends := map[jobState]int{}
	for _, r := range audit.last {
		ends[r.State]++
	}
	if ends[released]+ends[cancelled]+ends[expired]+ends[local] != clients*rounds || len(ends) != 4 {
		t.Errorf("the jobs ended as %v", ends)
	}
}
