package env_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/allot-rl/allot/env"
)

func TestManyHoldingsStayInOrder(t *testing.T) {
	const size = 10_000
	q, rng := scenario(t, cluster(size, 1, 1), env.Options{}, bag("g", 1)).NewDispatcher(), rand.New(rand.NewPCG(1, 2))
	var want []env.Holding
	for user := range 3000 {
		// The pool fills and empties twice.
		if len(want) > 0 && rng.IntN(10) < 1+8*(user/750%2) {
			i := rng.IntN(len(want)) * rng.IntN(2)
			if !q.Release(0, want[i].User) {
				t.Fatalf("user %d has no grant", want[i].User)
			}
			want = slices.Delete(want, i, i+1)
		} else {
			h := env.Holding{Grant: env.Grant{Cores: 1, Bandwidth: 2}, User: user, Until: float64(1 + rng.IntN(1+user/100))}
			q.Hold(0, h)
			want = append(want, h)
			slices.SortStableFunc(want, func(a, b env.Holding) int { return cmp.Compare(a.Until, b.Until) })
		}
		if s := q.State(); !slices.Equal(s.Site(0).Holdings(), want) || s.Free().Cores != size-len(want) {
			t.Fatalf("after %d changes the holdings are %v, want %v", user, s.Site(0).Holdings(), want)
		}
	}
}

// Hundreds of grants are out at once, many of them until the same time, and the pool
// goes between having room for all and being full.
func TestALargePoolAgreesWithItsDefinition(t *testing.T) {
	s := cluster(200, 1, 1)
	s.Episode.Users, s.Episode.AutoWarmup = 1200, false
	waves := env.Options{Arrivals: func(*rand.Rand, float64) func() float64 {
		n := 0
		return func() float64 { n++; return []float64{0.25, 0}[n/300%2] }
	}}
	for _, noise := range []float64{0, 0.5} {
		s.RuntimeNoise = noise
		head := scenario(t, s, waves, bag("short", 8), bag("long", 40))
		users := visit(t, head, fixed(1, 1))
		for i, u := range users {
			if want := earliestStart(s.Pool, users[:i], u); u.Start != want {
				t.Fatalf("user %d starts at %v, want %v", i, u.Start, want)
			}
		}
		if !slices.ContainsFunc(users, func(u env.Outcome) bool { return u.Wait() > 0 }) {
			t.Fatal("nobody waits")
		}
		// Among equal grants that are ready at once, nobody can overtake.
		sameUsers(t, visit(t, with(t, head, func(s *env.Settings) { s.Queue.Order = "backfill" }), fixed(1, 1)), users)
	}
}
