package tasks_test

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/env/tasks"
)

// A policy of one's own, beside online HEFT: the earliest estimated end, with a price on the link.
func Example() {
	ctx := context.Background()
	settings := env.DefaultSettings()
	settings.Queue.Decide, settings.Arrivals.Load = "tasks", env.Exactly(1.2)
	sc, err := env.NewScenario(ctx, settings, env.Options{})
	if err != nil {
		log.Fatal(err)
	}
	own := tasks.PolicyFunc(func(s *tasks.State) int {
		value := func(o tasks.Option) float64 { return o.Finish + o.Tail + 2*(o.Up+o.Down+o.Forced) }
		return slices.MinFunc(s.Options(), func(a, b tasks.Option) int { return cmp.Compare(value(a), value(b)) }).Action
	})
	greedy, err := baseline.NewForTasks(ctx, "greedy", sc)
	if err != nil {
		log.Fatal(err)
	}
	for _, policy := range []tasks.Policy{greedy, own} {
		score, err := tasks.Evaluate(ctx, sc, policy, env.Evaluation{Seed: 1, Episodes: 5})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("mean response %.1f\n", score.Response().Mean)
	}
	// Output:
	// mean response 3.3
	// mean response 2.8
}
