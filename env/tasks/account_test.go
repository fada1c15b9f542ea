package tasks_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/env/tasks"
)

// accounts plays an episode with every task at the last place.
func accounts(sc *env.Scenario) (all []tasks.Account) {
	e := must(tasks.NewEnv(sc))
	e.Audit()
	for s := e.Reset(env.Seed{}); e.Running(); {
		s, _, _, _ = e.Step(s.Actions() - 1)
		for _, a := range e.Accounts() {
			a.Uses, a.Delays = slices.Clone(a.Uses), slices.Clone(a.Delays)
			all = append(all, a)
		}
	}
	return all
}

// With one task a user, on one core, the derivative of the others' summed response by a run's
// length is the number of users who waited later on its chain.
func TestAChainCountsThoseWhomAUseHeldUp(t *testing.T) {
	s := settings(0.7, 200)
	s.Platform.EdgeSpeed, s.Pool.Cores, s.Pool.MaxCores = 1, 1, 1
	all := accounts(scenario(s, bag(0.5), bag(1.5)))
	total := func(longer int, by float64) (sum float64) {
		free := 0.0
		for i, a := range all {
			free = max(free, a.Arrival) + a.Profile.Graph.Tasks[0].Work
			if i == longer {
				free += by
			} else {
				sum += free - a.Arrival
			}
		}
		return sum
	}
	most := 0.0
	for i, a := range all {
		use, heldUp := a.Uses[0], 0.0
		for _, other := range all {
			if other.ID != a.ID && slices.ContainsFunc(other.Delays, func(d tasks.Delay) bool { return d.Chain == use.Chain && d.Until >= use.End }) {
				heldUp++
			}
		}
		const by = 1e-6
		if slope := (total(i, by) - total(i, 0)) / by; use.Of != tasks.SiteCores || slope < heldUp-0.01 || slope > heldUp+0.01 {
			t.Fatalf("user %d held up %v by the accounts, and the slope is %v", i, heldUp, slope)
		}
		most = max(most, heldUp)
	}
	if most < 5 {
		t.Errorf("no run held up more than %v users", most)
	}
}

func TestAccountsAndUnitsLieWithinTheResponse(t *testing.T) {
	rng := rand.New(rand.NewPCG(29, 0))
	for range 200 {
		sc := anyScenario(rng)
		e, units := must(tasks.NewEnv(sc)), map[int]float64{}
		e.Audit()
		for s := e.Reset(env.Seed{}); e.Running(); {
			units[s.User().ID] = s.Unit()
			s, _, _, _ = e.Step(oneOf(rng, s.Options()...).Action)
			for _, a := range e.Accounts() {
				if sc.Settings().RuntimeNoise == 0 && units[a.ID] > a.Response()+1e-5*sc.Scale().Time {
					t.Fatalf("a user of the unit %v took %v", units[a.ID], a.Response())
				}
				for _, use := range a.Uses {
					if use.Start < a.Arrival || use.End < use.Start || use.End > a.Arrival+a.Response()+1e-9 {
						t.Fatalf("%+v is not within the stay of its user, who came at %v for %v", use, a.Arrival, a.Response())
					}
				}
			}
		}
	}
}
