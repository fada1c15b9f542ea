package env_test

import (
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/allot-rl/allot/env"
)

// stepping makes a step one operation of the benchmark.
func stepping(b *testing.B, s env.Settings, policy env.Policy) {
	sc, err := env.NewScenario(context.Background(), s, env.Options{CacheDir: os.Getenv("ALLOT_CACHE")})
	if err != nil {
		b.Fatal(err)
	}
	e, over := sc.NewEnv(), true
	var state *env.State
	b.ReportAllocs()
	for episode := 0; b.Loop(); {
		if over {
			state = e.Reset(env.Seed{Episode: episode})
			episode++
		}
		if policy == nil {
			state, _, _, over = e.Step(env.Grant{Cores: 1, Bandwidth: 2})
		} else {
			state, _, _, over = e.Take(policy.Decide(state))
		}
	}
}

// bookingPreset is the default scenario with the settings of the preset booking.
func bookingPreset() env.Settings {
	s := env.DefaultSettings()
	s.Queue.Order, s.Queue.Local, s.Platform.Hold = "backfill", true, "use"
	return s
}

// priced looks at all that a price rule does: each site's calendar, and each option.
func priced() env.Policy {
	ends, booked := []float64{1, math.Inf(1)}, make([]env.Use, 2)
	return env.DeciderFunc(func(s *env.State) env.Option {
		best := s.Local()
		least := best.Cost
		for site := range s.Sites() {
			s.Site(site).Booked(ends, booked)
			price := 0.1 + 0.2*booked[1].Cores/float64(s.Site(site).Size().Cores)
			for _, c := range s.Head().At(site).Useful {
				o := s.Option(site, c.Grant)
				if value := o.Cost + price*o.HoldTime*float64(o.Cores+o.Bandwidth); value < least {
					best, least = o, value
				}
			}
		}
		return best
	})
}

func BenchmarkFixedGrant(b *testing.B) { stepping(b, env.DefaultSettings(), nil) }

func BenchmarkBooking(b *testing.B) {
	for _, noise := range []float64{0, 0.5} {
		s := bookingPreset()
		s.RuntimeNoise = noise
		b.Run(fmt.Sprint("fixed/noise=", noise), func(b *testing.B) { stepping(b, s, nil) })
		b.Run(fmt.Sprint("priced/noise=", noise), func(b *testing.B) { stepping(b, s, priced()) })
	}
}

// A step must cost the same however long the queue has grown. Run whole episodes, as
// with -benchtime 100000x, since on arrival the last step serves all who still wait.
func BenchmarkOverloaded(b *testing.B) {
	for _, order := range append([]string{"head"}, orders...) {
		for _, noise := range []float64{0, 0.5} {
			for _, users := range []int{1000, 10_000, 100_000} {
				b.Run(fmt.Sprintf("%s/noise=%v/users=%d", order, noise, users), func(b *testing.B) {
					s := env.DefaultSettings()
					if order != "head" {
						s.Queue.Order, s.Platform.Hold, s.Objective.DeadlineFactor = order, "use", 2
					}
					s.Arrivals.Load, s.Episode.Users, s.RuntimeNoise = env.Exactly(2), users, noise
					stepping(b, s, nil)
				})
			}
		}
	}
}

// The pool of 400,000 cores takes about 200,000 steps to fill.
func BenchmarkPoolSize(b *testing.B) {
	for _, decide := range []string{"head", "arrival"} {
		for _, noise := range []float64{0, 0.5} {
			for _, cores := range []int{400, 400_000} {
				b.Run(fmt.Sprintf("%s/noise=%v/cores=%d", decide, noise, cores), func(b *testing.B) {
					s := env.DefaultSettings()
					s.Queue.Decide, s.RuntimeNoise, s.Pool.Cores, s.Pool.Bandwidth = decide, noise, cores, cores*3/2
					stepping(b, s, nil)
				})
			}
		}
	}
}

// Each site has the same load, so a step should cost in proportion to their number.
func BenchmarkSites(b *testing.B) {
	for _, sites := range []int{1, 4, 32} {
		for _, noise := range []float64{0, 0.5} {
			b.Run(fmt.Sprintf("noise=%v/sites=%d", noise, sites), func(b *testing.B) {
				s := bookingPreset()
				s.Sites, s.RuntimeNoise = slices.Repeat([]env.Site{{}}, sites), noise
				s.Episode.Users, s.Episode.AutoUsers = 1000*sites, false
				stepping(b, s, priced())
			})
		}
	}
}
