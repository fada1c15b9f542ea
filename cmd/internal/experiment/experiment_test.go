package experiment

import (
	"io"
	"math"
	"testing"

	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/env"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func prepare(t *testing.T, sets ...string) *run.Setup {
	t.Setenv("ALLOT_CACHE", "off")
	layers := settings.Layers{Sets: append([]string{"pool.max_cores=2", "pool.max_bandwidth=1", "episode.users=200"}, sets...)}
	return must(run.Prepare(t.Context(), must(layers.Over(settings.Default())), console.New(io.Discard)))
}

func TestASituationIsTheOneAskedFor(t *testing.T) {
	for _, set := range []string{"queue.decide=head", "queue.order=smallest", "sites=[{cores: 7}, {bandwidth: 9}, {}]"} {
		su := prepare(t, set, "platform.placement=edge")
		pool, graph := su.Scenario.Pool(), su.Scenario.Profiles()[3]
		for i, want := range []env.Grant{{}, {Cores: 1, Bandwidth: 37}, {Cores: pool.Cores, Bandwidth: pool.Bandwidth}} {
			s := Situation{graph, want, 150 * i}.State(su.Scenario)
			var free env.Grant
			for site := range s.Sites() {
				at := s.Site(site).Free()
				free = env.Grant{Cores: free.Cores + at.Cores, Bandwidth: free.Bandwidth + at.Bandwidth}
			}
			if free != want || s.Behind() != 150*i || s.Head().Profile != graph {
				t.Errorf("%s: %v are free and %d wait, want %v and %d", set, free, s.Behind(), want, 150*i)
			}
		}
	}
}

func TestAnEpisodeIsTheOneThatWasScored(t *testing.T) {
	su := prepare(t, "queue.order=smallest", "platform.hold=use", "runtime_noise=0.4", "arrivals.load=0.9")
	for _, name := range []string{"fixed:2,1", "local"} {
		e := Experiment{Setup: su, Baselines: []string{name}, Options: results.Options{Seed: 5, Episodes: 2}}
		played, response := must(e.Play(t.Context(), 1)), 0.0
		for _, o := range played.Users {
			response += o.Response() / 200
		}
		if scored := must(e.Score(t.Context())).Policies[0].Score[1].Response; len(played.Users) != 200 || math.Abs(response-scored) > 1e-9 {
			t.Errorf("%s: %d users have the mean response %v, but it scored %v", name, len(played.Users), response, scored)
		}
	}
}
