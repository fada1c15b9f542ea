package env_test

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
)

// pinnedScenario has users who take 1 on their devices. Half of them must use the edge,
// which takes 10.25.
func pinnedScenario(t *testing.T, weightOfFree float64) *env.Scenario {
	pinned, free := bag("pinned", 1), bag("free", 1)
	pinned.Tasks[0].Pin, pinned.Tasks[0].Input, free.Tasks[0].Input, free.Weight = graphs.OnEdge, 10, 10, weightOfFree
	s := env.DefaultSettings()
	s.Platform.LinkSpeed, s.Queue.Local, s.Arrivals.Rate, s.Episode.Users = 1, true, env.Exactly(0.01), 100
	s.Pool = env.Pool{Cores: 2, Bandwidth: 2, MaxCores: 1, MaxBandwidth: 1}
	return scenario(t, s, env.Options{}, pinned, free)
}

func TestAUserPinnedToTheEdgeNeverRunsLocally(t *testing.T) {
	sc := pinnedScenario(t, 1)
	cheapest := env.DeciderFunc(func(s *env.State) env.Option {
		return slices.MinFunc(s.Options(), func(a, b env.Option) int { return cmp.Compare(a.Cost, b.Cost) })
	})
	for _, policy := range []env.Policy{fixed(1, 1), cheapest} {
		for _, u := range visit(t, sc, policy) {
			if want := []float64{10.25, 1}[u.Profile.Index]; u.RunTime != want || (u.Site == env.NoSite) != (want == 1) {
				t.Fatalf("%s ran for %v at site %d", u.Profile.Graph.Name, u.RunTime, u.Site)
			}
		}
	}
	if _, err := env.Evaluate(t.Context(), sc, env.Local{}, env.Evaluation{Episodes: 1}); err == nil || !strings.Contains(err.Error(), `"pinned" locally`) {
		t.Errorf("the policy Local gives %v", err)
	}

	e := sc.NewEnv()
	e.Reset(env.Seed{})
	for range 20 {
		e.Act(sc.Actions() - 1)
		if u := e.Outcome(); (u.Site == env.NoSite) != u.Profile.CanRunLocally() {
			t.Fatalf("the last action sent %s to site %d", u.Profile.Graph.Name, u.Site)
		}
	}
}

func TestPinsHoldInTheBounds(t *testing.T) {
	sc := pinnedScenario(t, 1)
	near(t, "the fluid bound", sc.Bound(), (10.25+1)/2, 1e-6)
	near(t, "the highest rate", sc.HighestRate(), 2*2/10.25, 1e-6)
	if above := with(t, sc, func(s *env.Settings) { s.Arrivals.Rate = env.Exactly(0.4) }); !math.IsNaN(above.Bound()) {
		t.Errorf("above the highest rate the bound is %v", above.Bound())
	}
	if bound := hindsightBounds(t, pinnedScenario(t, 1e-9), 1)[0]; bound < 10.24 {
		t.Errorf("the hindsight bound of pinned users is %v", bound)
	}
}
