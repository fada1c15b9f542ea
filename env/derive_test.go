package env_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/plan"
)

func TestTheAutoLinkFollowsTheUsersGraphsAlone(t *testing.T) {
	g := bag("g", 2, 4)
	g.Tasks[0].Input, g.Tasks[1].Output, g.Edges = 10, 20, []graphs.Edge{{From: 0, To: 1, Data: 30}}
	idle, rare := bag("idle", 0), bag("rare", 6)
	idle.Tasks[0].Input, rare.Tasks[0].Input, rare.Weight = 5, 6000, 1e-9
	s := small()
	s.Platform.DeviceSpeed = 2
	for name, c := range map[string]struct {
		settings env.Settings
		library  []*graphs.Graph
		want     float64
	}{
		"data over work": {s, []*graphs.Graph{g}, 10},
		"no data":        {s, []*graphs.Graph{bag("g", 1)}, 1},
		"no work":        {s, []*graphs.Graph{idle}, 1},
		"a rare graph":   {s, []*graphs.Graph{g, rare}, 10},
	} {
		_, resolved, err := env.LoadLibrary(c.settings, env.Options{Library: c.library})
		if err != nil {
			t.Fatal(err)
		}
		near(t, name, resolved.Platform.LinkSpeed, c.want, 1e-5)
	}

	s.Platform.DeviceSpeed, s.Platform.EdgeSpeed = 1e9, 4e9
	if _, err := env.NewScenario(t.Context(), s, env.Options{Library: []*graphs.Graph{g}}); err == nil || !strings.Contains(err.Error(), "platform.link_speed is auto") {
		t.Errorf("an auto link beside gigahertz gives %v", err)
	}
}

// leading is a user who works for 2 on its device before it holds a core for 1/2.
func leading(cores int) (env.Settings, *graphs.Graph) {
	g := bag("late", 2, 2)
	g.Tasks[0].Pin, g.Tasks[1].Pin, g.Edges = graphs.OnDevice, graphs.OnEdge, []graphs.Edge{{From: 0, To: 1}}
	s := env.DefaultSettings()
	s.Platform.Hold, s.Queue.Order = "use", "backfill"
	s.Pool = env.Pool{Cores: cores, Bandwidth: cores, MaxCores: 1, MaxBandwidth: 1}
	return s, g
}

func TestDepthAndEpisodesFollowThePool(t *testing.T) {
	s, g := leading(200)
	large := scenario(t, s, env.Options{}, g)
	// At load 0.6 of 200 cores nobody waits, though 480 are in their lead time.
	near(t, "the response", evaluate(t, large, fixed(1, 1), 2).Response().Mean, 2.5, 1e-4)

	s, _ = leading(4)
	s.Episode.Warmup = 7
	moved := scenario(t, s, env.Options{}, g).Settings()
	if want := []string{"platform.link_speed", "arrivals.rate", "episode.users", "queue.depth"}; !slices.Equal(moved.Derived, want) {
		t.Errorf("derived are %v, want %v", moved.Derived, want)
	}
	moved.Pool, moved.Arrivals = large.Settings().Pool, large.Settings().Arrivals
	moved.FollowPool()
	got, want := scenario(t, moved, env.Options{}, g).Settings(), large.Settings()
	if got.Episode.Users != want.Episode.Users || got.Queue.Depth != want.Queue.Depth || got.Episode.Warmup != 7 || want.Episode.Users <= 1000 {
		t.Errorf("on the large pool it has %+v and %+v, want %+v and %+v with the given warm-up", got.Episode, got.Queue, want.Episode, want.Queue)
	}
}

func TestLentTrafficStaysOnAnotherPlatform(t *testing.T) {
	s := small()
	s.Objective.DeadlineFactor = 1.5
	base := scenario(t, s, env.Options{})
	s.Pool.Cores, s.Platform.DeviceSpeed, s.Platform.EdgeSpeed = 2*s.Pool.Cores, 3, 9
	s.Arrivals.Load = env.Exactly(0.3)
	other := scenario(t, base.Lend(s), env.Options{})
	near(t, "the rate", other.Settings().Arrivals.Rate.Low, 0.3*base.Capacity(), 1e-12)
	for i, p := range other.Profiles() {
		near(t, "a deadline", p.Deadline, base.Profiles()[i].Deadline, 0)
	}
	if own := scenario(t, s, env.Options{}); own.Profiles()[0].Deadline >= base.Profiles()[0].Deadline {
		t.Error("the faster platform has no shorter deadline of its own")
	}
}

func TestAnUnlimitedLinkKeepsNobodyWaiting(t *testing.T) {
	for _, decide := range []string{"head", "arrival"} {
		s := cluster(40, 1, 1.5)
		s.Platform.LinkSpeed, s.Queue.Decide = plan.Unlimited, decide
		s.Pool.Bandwidth, s.Pool.MaxBandwidth = 2, 10
		sc := scenario(t, s, env.Options{}, bag("g", 4))
		if score := evaluate(t, sc, fixed(1, 10), 2); score[0].Wait+score[1].Wait != 0 {
			t.Errorf("deciding at %s, users wait for units: %+v", decide, score)
		}
		near(t, "the capacity", sc.Capacity(), 10, 1e-9)
	}
}
