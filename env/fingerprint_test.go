package env_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/internal/fields"
)

// vary gives a setting another value, which need not be a possible one.
func vary(f fields.Field, rng *rand.Rand) {
	factor := 0.5 + 0.4*rng.Float64()
	switch v := f.Value.Addr().Interface().(type) {
	case *string:
		*v = oneOf(rng, append(strings.Fields(f.Tag.Get("oneof")), "s")...)
	case *bool:
		*v = !*v
	case *int:
		*v += 1 + rng.IntN(2)
	case *uint64:
		*v++
	case *float64:
		*v = cmp.Or(*v, 1) * factor
	case **float64:
		*v = &factor
	case *env.Range:
		*v = env.Exactly(cmp.Or(v.Low, 1) * factor)
	case *[]float64:
		*v = []float64{factor, 1, 2 * factor}
	case *[]env.Site:
		*v = []env.Site{{Cores: 3, EdgeSpeed: 5 * factor}, {LinkFactor: factor}}
	}
}

func times(n int) (rows string) {
	for i := range n {
		rows += fmt.Sprintln(float64(i*i) / 16)
	}
	return rows
}

func fingerprintBase(t *testing.T, rng *rand.Rand) env.Settings {
	s := env.DefaultSettings()
	s.Pool = env.Pool{Cores: 4, Bandwidth: 4, MaxCores: 2, MaxBandwidth: 2}
	s.Episode.Users, s.Platform.LinkSpeed = 30, 4
	s.Queue.Local, s.Objective.DeadlineFactor = rng.IntN(2) == 0, 1.2
	if rng.IntN(2) == 0 {
		s.Arrivals = traced(t, times(100), 1).Arrivals
	}
	return s
}

func TestTheFingerprintChangesWithEverySettingThatAResultCan(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	library := env.Options{Library: graphs.Generate(3, 1)}
	changed := map[string]bool{}
	for range 12 {
		s := fingerprintBase(t, rng)
		base := scenario(t, s, library, library.Library...)
		for i := range fields.Of(reflect.ValueOf(s)) {
			other := s
			f := fields.Of(reflect.ValueOf(&other).Elem())[i]
			vary(f, rng)
			sc, err := env.NewScenario(t.Context(), other, library)
			if err != nil {
				continue
			}
			a, b := base.Fingerprint(), sc.Fingerprint()
			same := a.Sum() == b.Sum()
			if same != (a.Difference(b) == "") {
				t.Errorf("with %s %s the sums are equal: %v, but the difference is %q", f.Key, f, same, a.Difference(b))
			}
			if same && !reflect.DeepEqual(evaluate(t, base, fixed(1, 2), 2), evaluate(t, sc, fixed(1, 2), 2)) {
				t.Errorf("%s %s changes the score, and not the fingerprint", f.Key, f)
			}
			changed[f.Key] = changed[f.Key] || !same
		}
	}
	for _, f := range fields.Of(reflect.ValueOf(env.Settings{})) {
		// The library is given here, and only training reads max_queue.
		idle := f.Has("path") || f.Has("reader") || f.Key == "graphs_seed" || f.Key == "episode.max_queue"
		if !changed[f.Key] && !idle {
			t.Errorf("%s never changes the fingerprint", f.Key)
		}
	}
}

func TestTheFingerprintChangesWithAnyGraphAndAnyArrival(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	s := fingerprintBase(t, rng)
	s.Arrivals = traced(t, times(100), 1).Arrivals
	base := scenario(t, s, env.Options{}, graphs.Generate(3, 1)...)
	sums := map[string]string{base.Fingerprint().Sum(): "nothing"}
	add := func(what string, sc *env.Scenario) {
		sum := sc.Fingerprint().Sum()
		if other, known := sums[sum]; known {
			t.Errorf("changing %s gives the fingerprint of changing %s", what, other)
		}
		sums[sum] = what
	}
	task := func(g *graphs.Graph) *graphs.Task { return &g.Tasks[rng.IntN(len(g.Tasks))] }
	for what, change := range map[string]func(*graphs.Graph){
		"work":     func(g *graphs.Graph) { task(g).Work += 1e-9 },
		"input":    func(g *graphs.Graph) { task(g).Input++ },
		"output":   func(g *graphs.Graph) { task(g).Output++ },
		"pin":      func(g *graphs.Graph) { task(g).Pin = graphs.OnEdge },
		"data":     func(g *graphs.Graph) { g.Edges[0].Data++ },
		"edges":    func(g *graphs.Graph) { g.Edges = g.Edges[1:] },
		"weight":   func(g *graphs.Graph) { g.Weight = 2 },
		"deadline": func(g *graphs.Graph) { g.Deadline = 2 },
	} {
		for i := range 3 {
			library := graphs.Generate(3, 1)
			change(library[i])
			add(fmt.Sprint(what, " of graph ", i), scenario(t, s, env.Options{}, library...))
		}
	}
	for i := range 3 {
		part, err := base.Only([]int{i})
		if err != nil {
			t.Fatal(err)
		}
		add(fmt.Sprint("which graph is drawn to ", i), part)
	}
	s.Arrivals = traced(t, times(101), 1).Arrivals
	add("the trace", scenario(t, s, env.Options{}, base.Library()...))

	s.Arrivals = traced(t, times(100), 1).Arrivals
	if moved := scenario(t, s, env.Options{}, base.Library()...); moved.Fingerprint().Sum() != base.Fingerprint().Sum() {
		t.Errorf("moving the trace changes the fingerprint: %s", moved.Fingerprint().Difference(base.Fingerprint()))
	}
}
