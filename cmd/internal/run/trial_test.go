package run

import (
	"testing"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
)

func TestATrialCutsLongEpisodes(t *testing.T) {
	s := env.DefaultSettings()
	s.Pool.MaxCores, s.Pool.MaxBandwidth, s.Episode.Users, s.Episode.Warmup = 1, 1, 2_000_000, 500_000
	sc, err := env.NewScenario(t.Context(), s, env.Options{Library: []*graphs.Graph{{Name: "a", Tasks: []graphs.Task{{ID: "a", Work: 4}}}}})
	if err != nil {
		t.Fatal(err)
	}
	short, err := shortened(t.Context(), sc)
	if err != nil {
		t.Fatal(err)
	}
	if got := short.Settings(); got.Episode.Warmup != 33_333 || got.Episode.Users != 66_667 || got.Arrivals.Rate != sc.Settings().Arrivals.Rate {
		t.Errorf("got %+v at the rate %v", got.Episode, got.Arrivals.Rate)
	}
}
