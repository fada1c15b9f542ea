package server

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/plan"
)

// spy notes what its policy was shown.
type spy struct {
	env.Policy
	sc   *env.Scenario
	seen [][env.PoolInputs]float32
}

func (s *spy) Decide(state *env.State) env.Option {
	var x [env.PoolInputs]float32
	s.sc.ObservePool(state, x[:])
	s.seen = append(s.seen, x)
	return s.Policy.Decide(state)
}

// Noise makes jobs end sooner and later than their plans say.
func TestEpisodeGetsTheSimulatorsGrants(t *testing.T) {
	s := env.DefaultSettings()
	s.Pool.Cores, s.Pool.Bandwidth, s.Pool.MaxCores, s.Pool.MaxBandwidth = 6, 8, 3, 3
	s.Arrivals.Process, s.Episode.Users = "bursty", 300
	library := append(graphs.Generate(4, 1), chain("stays-on-the-device", 0.001))
	exact, err := env.NewScenario(t.Context(), s, env.Options{Library: library})
	if err != nil {
		t.Fatal(err)
	}
	s.RuntimeNoise = 0.5
	noisy, err := exact.With(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	training := agent.DefaultSettings()
	training.Train.Steps, training.Train.Validations, training.Train.ValidationEpisodes = 2000, 1, 1
	trainer, err := agent.NewTrainer(exact, training, agent.Options{})
	if err == nil {
		err = trainer.Train(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, sc := range []*env.Scenario{exact, noisy} {
		for name, policy := range map[string]func() (env.Policy, error){
			"dqn":    func() (env.Policy, error) { return agent.NewPolicy(trainer.Last(), sc, nil) },
			"random": func() (env.Policy, error) { return baseline.New(t.Context(), "random", sc, baseline.Settings{}) },
		} {
			t.Run(fmt.Sprintf("%s, noise %v", name, sc.Settings().RuntimeNoise), func(t *testing.T) {
				simulated, err1 := policy()
				served, err2 := policy()
				if err := cmp.Or(err1, err2); err != nil {
					t.Fatal(err)
				}
				compareWithSimulator(t, sc, &spy{Policy: simulated, sc: sc}, &spy{Policy: served, sc: sc})
			})
		}
	}
}

func compareWithSimulator(t *testing.T, sc *env.Scenario, simulated, served *spy) {
	type event struct {
		time    float64
		user    int
		release bool
	}
	var outcomes []env.Outcome
	var events []event
	e := sc.NewEnv()
	state := e.Reset(env.Seed{Value: 1})
	for done := false; !done; {
		state, _, _, done = e.Take(simulated.Decide(state))
		o := e.Outcome()
		outcomes = append(outcomes, o)
		events = append(events, event{o.Arrival, o.ID, false}, event{o.Start + o.HoldTime, o.ID, true})
	}
	// Those behind the last user are part of what the policy saw.
	users := make([]env.User, len(outcomes))
	for i, o := range outcomes {
		users[i] = o.User
	}
	for _, u := range state.Waiting() {
		users, events = append(users, u), append(events, event{u.Arrival, u.ID, false})
	}
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.time, b.time) })

	h := start(t, Config{Scenario: sc, Policy: served, Lease: 1000 * time.Hour, QueueLease: 1000 * time.Hour, MaxQueue: len(users)})
	ids, waited := make([]string, len(users)), 0
	for _, ev := range events {
		h.clock.set(ev.time)
		if p := users[ev.user].Profile; !ev.release {
			ids[ev.user] = h.post(named(p.Graph.Name)).ID
			continue
		}
		got, want := h.expect(ids[ev.user], granted), outcomes[ev.user]
		var p plan.Plan
		if err := json.Unmarshal(got.Plan, &p); err != nil {
			t.Fatal(err)
		}
		cell := want.Profile.Table.At(want.Cores, want.Bandwidth)
		if got.Cores != want.Cores || got.Bandwidth != want.Bandwidth || got.GrantedAt != want.Start || p.RunTime != cell.RunTime || p.HoldTime != cell.HoldTime {
			t.Fatalf("user %d got %s, but in the simulator %+v", ev.user, got.body, want)
		}
		h.remove(got.ID)
		if want.Wait() > 0 {
			waited++
		}
	}
	if err := h.stop(); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(served.seen[:len(simulated.seen)], simulated.seen) {
		t.Error("the policy was shown other observations than in the simulator")
	}
	if waited == 0 {
		t.Error("nobody waited, so the queue was not put to the test")
	}
}
