package replay_test

import (
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/allot-rl/allot/replay"
)

// Of two steps, the one with three times the error is drawn three times as often,
// and weighs a third as much.
func Example() {
	buffer, err := replay.New(replay.Settings{Prioritized: true, Capacity: 100, Alpha: 1, Epsilon: 1e-9}, 1)
	if err != nil {
		log.Fatal(err)
	}
	buffer.Begin([]float32{10})
	buffer.Add(0, 0, []float32{11}, false)
	buffer.Add(1, 5, []float32{12}, true)

	rng, draw := rand.New(rand.NewPCG(1, 2)), replay.Draw{Beta: 1, Gamma: 0.9, Steps: 1}
	batch := make([]replay.Transition, 4)
	buffer.Sample(rng, draw, batch)
	errors := make([]float32, len(batch))
	for i, t := range batch {
		errors[i] = []float32{1, 3}[t.Action] // a learner's would be Q minus its target
	}
	buffer.Prioritize(batch, errors)

	buffer.Sample(rng, draw, batch)
	for _, t := range batch {
		fmt.Printf("%v to %v: reward %v, discount %v, weight %.2f\n", t.State, t.Next, t.Reward, t.Discount, t.Weight)
	}
	// Output:
	// [10] to [11]: reward 0, discount 0.9, weight 1.00
	// [11] to [12]: reward 5, discount 0, weight 0.33
	// [11] to [12]: reward 5, discount 0, weight 0.33
	// [11] to [12]: reward 5, discount 0, weight 0.33
}
