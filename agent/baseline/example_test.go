package baseline_test

import (
	"context"
	"fmt"
	"log"

	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
)

// Score a tuned rule against a random one, on the same users.
func Example() {
	ctx, settings := context.Background(), env.DefaultSettings()
	settings.Pool = env.Pool{Cores: 6, Bandwidth: 8, MaxCores: 4, MaxBandwidth: 4}
	settings.Episode.Users = 50
	scenario, err := env.NewScenario(ctx, settings, env.Options{Library: graphs.Generate(5, 1)})
	if err != nil {
		log.Fatal(err)
	}

	scores := map[string]env.Score{}
	for _, name := range []string{"random", "best-fixed"} {
		policy, err := baseline.New(ctx, name, scenario, baseline.DefaultSettings())
		if err != nil {
			log.Fatal(err)
		}
		if scores[name], err = env.Evaluate(ctx, scenario, policy, env.Evaluation{Seed: 1, Episodes: 30}); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println("best-fixed is better:", scores["best-fixed"].Minus(scores["random"]).High < 0)
	// Output: best-fixed is better: true
}
