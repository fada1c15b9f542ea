package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/internal/must"
	"github.com/allot-rl/allot/models"
)

// The cart and pole of Barto, Sutton and Anderson (1983), as CartPole-v1 has
// them: without friction, in SI units, by Euler's method.
const (
	gravity    = 9.8
	cartMass   = 1.0
	poleMass   = 0.1
	halfLength = 0.5
	push       = 10.0
	tick       = 0.02

	trackEnd  = 2.4
	fallen    = 12 * math.Pi / 180
	timeLimit = 500
	solved    = 475 // the mean return at which CartPole-v1 counts as solved
)

type cartPole struct {
	x, speed, angle, spin float64
	steps                 int
	seen                  [4]float32
}

func (*cartPole) Inputs() int  { return 4 }
func (*cartPole) Actions() int { return 2 }

func (c *cartPole) Reset(seed uint64) []float32 {
	rng := rand.New(rand.NewPCG(seed, 0))
	small := func() float64 { return rng.Float64()/10 - 0.05 }
	*c = cartPole{x: small(), speed: small(), angle: small(), spin: small()}
	return c.observe()
}

// Step pushes the cart left (0) or right (1).
func (c *cartPole) Step(action int) (observation []float32, reward float64, terminated, truncated bool) {
	const mass = cartMass + poleMass
	sin, cos := math.Sincos(c.angle)
	drive := (push*float64(2*action-1) + poleMass*halfLength*c.spin*c.spin*sin) / mass
	turning := (gravity*sin - cos*drive) / (halfLength * (4.0/3 - poleMass*cos*cos/mass))
	moving := drive - poleMass*halfLength*turning*cos/mass

	c.x, c.speed = c.x+tick*c.speed, c.speed+tick*moving
	c.angle, c.spin = c.angle+tick*c.spin, c.spin+tick*turning
	c.steps++
	terminated = math.Abs(c.x) > trackEnd || math.Abs(c.angle) > fallen
	return c.observe(), 1, terminated, !terminated && c.steps == timeLimit
}

func (c *cartPole) observe() []float32 {
	c.seen = [4]float32{float32(c.x), float32(c.speed), float32(c.angle), float32(c.spin)}
	return c.seen[:]
}

// zooSettings are those of RL Baselines3 Zoo for DQN on CartPole-v1.
func zooSettings(seed uint64) agent.Settings {
	s := agent.DefaultSettings()
	s.Train = agent.Training{Seed: seed, Steps: 50_000, Engine: "auto", Validations: 25, ValidationEpisodes: 10}
	s.Replay.Prioritized, s.Replay.Capacity = false, 100_000
	a := &s.Agent
	a.Head, a.Hidden = "plain", []int{256, 256}
	a.Gamma, a.NStep, a.Double = 0.99, 1, false
	a.Optimizer, a.LR, a.LRFinal, a.Batch = "adam", 2.3e-3, 1, 64
	a.LearnStart, a.LearnEvery, a.Updates, a.Overlap = 1000, 256, 128, 0
	a.Exploration, a.EpsilonStart, a.EpsilonEnd, a.ExploreShare = "epsilon", 1, 0.04, 0.16
	// The Zoo copies the target every 10 steps, which is once between two rounds.
	a.TargetEvery = a.Updates
	// Our Huber loss is twice Stable-Baselines3's, whose gradients are cut at 10.
	a.Huber, a.MaxNorm = 1, 20
	return s
}

func reportCartPole() {
	const seeds, episodes = 5, 100
	fmt.Printf("CartPole-v1 after 50,000 steps: the return over %d fresh episodes\n\n", episodes)
	fmt.Println("| seed | kept at step | mean, kept weights | worst episode | mean, last weights |\n|--:|--:|--:|--:|--:|")
	good := 0
	for seed := uint64(1); seed <= seeds; seed++ {
		trainer := must.Get(agent.NewEnvTrainer(func() agent.Env { return new(cartPole) }, zooSettings(seed), agent.Options{}))
		must.Do(trainer.Train(context.Background()))
		kept, worst := balance(trainer.Best(), episodes)
		last, _ := balance(trainer.Last(), episodes)
		if kept >= solved {
			good++
		}
		fmt.Printf("| %d | %s | %.1f | %d | %.1f |\n", seed, trainer.Best().Meta["step"], kept, worst, last)
	}
	fmt.Printf("\n%d of %d seeds reach %d with the kept weights.\n", good, seeds, solved)
}

// balance plays a checkpoint greedily.
func balance(c *models.Checkpoint, episodes int) (mean float64, worst int) {
	// Training takes odd seeds, and validation the even ones from 0.
	const fresh = 1 << 20
	net := must.Get(c.Network("auto", nil))
	var cart cartPole
	worst = timeLimit
	for episode := range uint64(episodes) {
		state := cart.Reset(fresh + 2*episode)
		for terminated, truncated := false, false; !terminated && !truncated; {
			action := 0
			if q := net.Forward(state, 1); q[1] > q[0] {
				action = 1
			}
			state, _, terminated, truncated = cart.Step(action)
		}
		mean, worst = mean+float64(cart.steps), min(worst, cart.steps)
	}
	return mean / float64(episodes), worst
}
