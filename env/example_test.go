package env_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
)

// Score a policy of one's own against a fixed grant, on the same users.
func Example() {
	ctx, settings := context.Background(), env.DefaultSettings()
	settings.Pool = env.Pool{Cores: 12, Bandwidth: 18, MaxCores: 4, MaxBandwidth: 4}
	scenario, err := env.NewScenario(ctx, settings, env.Options{Library: graphs.Generate(10, 1)})
	if err != nil {
		log.Fatal(err)
	}

	largest := env.PolicyFunc(func(*env.State) env.Grant { return env.Grant{Cores: 4, Bandwidth: 4} })
	thrifty := env.PolicyFunc(func(s *env.State) env.Grant {
		free := s.Free()
		return env.Grant{Cores: 1 + free.Cores/8, Bandwidth: 1 + free.Bandwidth/6}
	})
	score := func(policy env.Policy) env.Score {
		s, err := env.Evaluate(ctx, scenario, policy, env.Evaluation{Seed: 1, Episodes: 20})
		if err != nil {
			log.Fatal(err)
		}
		return s
	}
	mine := score(thrifty)
	fmt.Println("better than the largest grant:", mine.Minus(score(largest)).High < 0)
	fmt.Println("above the bound:", mine.Response().Low > scenario.Bound())
	// Output:
	// better than the largest grant: true
	// above the bound: true
}

// Users who come three at a time.
func ExampleArrivalProcess() {
	triples := func(_ *rand.Rand, rate float64) func() float64 {
		n := 0
		return func() float64 {
			if n++; n%3 == 1 {
				return 3 / rate
			}
			return 0
		}
	}
	settings := env.DefaultSettings()
	settings.Arrivals.Rate = env.Exactly(2)
	scenario, err := env.NewScenario(context.Background(), settings, env.Options{Library: graphs.Generate(2, 1), Arrivals: triples})
	if err != nil {
		log.Fatal(err)
	}

	e := scenario.NewEnv()
	e.Reset(env.Seed{Value: 1})
	var arrivals []float64
	for range 6 {
		e.Step(env.Grant{Cores: 1, Bandwidth: 2})
		arrivals = append(arrivals, e.Outcome().Arrival)
	}
	fmt.Println(arrivals)
	// Output: [1.5 1.5 1.5 3 3 3]
}
