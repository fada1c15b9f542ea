package policies

import (
	"slices"
	"strings"
	"testing"

	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func twoSites(t *testing.T) *env.Scenario {
	s := must(settings.Layers{Sets: []string{
		"sites=[{name: a}, {name: b, edge_speed: 8}]", "users.device_speed=[1, 2]", "pool.max_cores=1", "pool.max_bandwidth=1",
		"objective.deadline_factor=1.5", "episode.users=20",
	}}.Over(settings.Default()))
	library := []*graphs.Graph{{Name: "g", Tasks: []graphs.Task{{ID: "a", Work: 1, Pin: graphs.OnEdge}}}}
	return must(env.NewScenario(t.Context(), s.Env, env.Options{Library: library}))
}

func TestAChangedBaselineMeetsTheSameUsersAndDeadlines(t *testing.T) {
	sc := twoSites(t)
	play := func(name string) (arrivals, deadlines []float64, runTime float64) {
		entry := must(New(t.Context(), name, sc, baseline.DefaultSettings()))
		must(entry.Evaluate(t.Context(), sc, env.Evaluation{Seed: 1, Episodes: 1, Visit: func(_ int, users []env.Outcome) error {
			for _, u := range users {
				arrivals, deadlines = append(arrivals, u.Arrival), append(deadlines, u.Profile.Deadline, u.At(0).Deadline, u.At(1).Deadline)
				runTime += u.RunTime
			}
			return nil
		}}))
		return arrivals, deadlines, runTime
	}
	arrivals, deadlines, runTime := play("fixed:1,1")
	ownArrivals, ownDeadlines, ownRunTime := play("fixed:1,1@platform.startup_delay=1")
	if len(arrivals) != 20 || !slices.Equal(arrivals, ownArrivals) || !slices.Equal(deadlines, ownDeadlines) {
		t.Errorf("arrivals %v and deadlines %v became %v and %v", arrivals, deadlines, ownArrivals, ownDeadlines)
	}
	if ownRunTime < runTime+19 {
		t.Errorf("a delay of 1 for each of 20 users took the run times from %v to %v", runTime, ownRunTime)
	}
}

func TestSettingsThatChangeTheUsersAreRefused(t *testing.T) {
	sc := twoSites(t)
	for name, want := range map[string]string{
		"greedy@arrivals.load=0.1":                "would change the users",
		"greedy@pool.cores=9@Users.Link-Factor=2": "would change the users",
		"greedy@objective.deadline=9":             "deadlines",
		"greedy@platform.device_speed=3":          "devices",
		"greedy@sites=[{name: a}]":                "other sites",
		"greedy@agent.lr=1":                       "means nothing to a baseline",
		"dqn@queue.order=fcfs":                    "only a baseline",
		"greedy@pool.cores":                       "key=value",
		"greedy@pool.core=3":                      `did you mean "pool.cores"`,
		"gredy@pool.cores=3":                      `did you mean "greedy"`,
	} {
		if err := Check(name, sc.Settings()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", name, err, want)
		}
	}
}

func TestSettingsOfItsOwnLeaveABaselineTuned(t *testing.T) {
	for name, want := range map[string]bool{
		"best-fixed": true, "best-fixed@queue.order=backfill": true, "site:cloud": true, "fcfs-price": true, "round-robin": true,
		"greedy": false, "greedy@queue.order=backfill": false, "fixed:2,3": false, DQN: false,
	} {
		if got := Tuned(name); got != want {
			t.Errorf("Tuned(%q) is %v", name, got)
		}
	}
}
