package agent_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"gorgonia.org/gorgonia"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/models"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// smallScenario plans in a moment.
func smallScenario(o env.Options) *env.Scenario {
	settings := env.DefaultSettings()
	settings.Pool = env.Pool{Cores: 12, Bandwidth: 18, MaxCores: 4, MaxBandwidth: 4}
	settings.Episode.Users = 200
	o.Library = graphs.Generate(5, 1)
	scenario, err := env.NewScenario(context.Background(), settings, o)
	check(err)
	return scenario
}

// Train with settings of one's own, and score the best weights on fresh users.
func Example() {
	ctx, scenario := context.Background(), smallScenario(env.Options{})
	settings := agent.DefaultSettings()
	settings.Train.Steps, settings.Train.Validations, settings.Agent.Hidden = 10_000, 2, []int{32}
	trainer, err := agent.NewTrainer(scenario, settings, agent.Options{})
	check(err)
	check(trainer.Train(ctx))
	for _, m := range trainer.Metrics() {
		fmt.Println("validated at step", m.Step)
	}

	policy, err := agent.NewPolicy(trainer.Best(), scenario, nil)
	check(err)
	fresh := env.Evaluation{Seed: 1, Episodes: 20}
	learned, err := env.Evaluate(ctx, scenario, policy, fresh)
	check(err)
	largest, err := env.Evaluate(ctx, scenario, baseline.Fixed{Cores: 4, Bandwidth: 4}, fresh)
	check(err)
	fmt.Println("better than the largest grant:", learned.Minus(largest).High < 0)
	// Output:
	// validated at step 0
	// validated at step 5000
	// validated at step 10000
	// better than the largest grant: true
}

// A reward of one's own: the built-in one, less a charge for core time.
func Example_reward() {
	scenario := smallScenario(env.Options{Reward: func(o env.Outcome) float64 {
		return o.Reward - 0.5*float64(o.Cores)*o.HoldTime
	}})
	settings := agent.DefaultSettings()
	settings.Train.Steps, settings.Train.Validations = 2000, 1
	trainer, err := agent.NewTrainer(scenario, settings, agent.Options{Warn: func(text string) { fmt.Println(text) }})
	check(err)
	check(trainer.Train(context.Background()))
	fmt.Println(trainer.Steps(), "steps")
	// Output:
	// the price head and the mask assume the built-in reward, so training takes the plain head without the mask
	// 2000 steps
}

// A Q-network of one's own trains, resumes, saves and evaluates like the built-in one.
func Example_network() {
	network := &models.Custom{
		Name: "one tanh layer",
		Build: func(x *gorgonia.Node, outputs int, param func(name string, rows, cols int) *gorgonia.Node) (*gorgonia.Node, error) {
			h := gorgonia.Must(gorgonia.Mul(x, param("in", x.Shape()[1], 16)))
			return gorgonia.Mul(gorgonia.Must(gorgonia.Tanh(h)), param("out", 16, outputs))
		},
	}
	ctx, scenario, settings := context.Background(), smallScenario(env.Options{}), agent.DefaultSettings()
	settings.Train.Steps, settings.Train.Validations, settings.Train.ValidationEpisodes = 400, 1, 2
	settings.Agent.LearnStart = 100

	first, err := agent.NewTrainer(scenario, settings, agent.Options{Network: network})
	check(err)
	check(first.Run(ctx, 250))
	var state bytes.Buffer
	check(first.Save(&state))

	second, err := agent.NewTrainer(scenario, settings, agent.Options{Network: network})
	check(err)
	check(second.Load(bytes.NewReader(state.Bytes())))
	fmt.Println("resumed at step", second.Steps())
	check(second.Train(ctx))
	file, err := second.Best().Encode()
	check(err)

	checkpoint, err := models.Decode(file)
	check(err)
	policy, err := agent.NewPolicy(checkpoint, scenario, network)
	check(err)
	score, err := env.Evaluate(ctx, scenario, policy, env.Evaluation{Seed: 1, Episodes: 2})
	check(err)
	fmt.Printf("scored %q on %d episodes\n", checkpoint.Spec.Custom.Name, len(score))
	// Output:
	// resumed at step 250
	// scored "one tanh layer" on 2 episodes
}
