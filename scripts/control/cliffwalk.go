package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"slices"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/internal/must"
	"github.com/allot-rl/allot/models"
)

// cliffwalk is the Blind Cliffwalk of Schaul et al. (2016). In each of a row of
// states one action leads on and the other ends the episode. The only reward is
// for leaving the last state, which random behaviour does once in 2ⁿ episodes.
type cliffwalk struct {
	at       int
	seen     []float32 // one-hot
	onReward func()    // may be nil
}

func newCliffwalk(states int) *cliffwalk { return &cliffwalk{seen: make([]float32, states)} }

func (c *cliffwalk) Inputs() int { return len(c.seen) }
func (*cliffwalk) Actions() int  { return 2 }

func (c *cliffwalk) Reset(uint64) []float32 { return c.moveTo(0) }

// onward is the action that leads on. It alternates, so no state tells of another.
func onward(state int) int { return state % 2 }

func (c *cliffwalk) Step(action int) (observation []float32, reward float64, terminated, truncated bool) {
	switch {
	case action != onward(c.at):
		return c.seen, 0, true, false
	case c.at == len(c.seen)-1:
		if c.onReward != nil {
			c.onReward()
		}
		return c.seen, 1, true, false
	}
	return c.moveTo(c.at + 1), 0, false, false
}

func (c *cliffwalk) moveTo(state int) []float32 {
	c.seen[c.at] = 0
	c.at, c.seen[state] = state, 1
	return c.seen
}

func (c *cliffwalk) gamma() float64 { return 1 - 1/float64(len(c.seen)) }

// squaredError is the mean over all states and actions, against the true Q-values.
func (c *cliffwalk) squaredError(net *models.Network) float64 {
	sum, value := 0.0, 1.0
	for state := len(c.seen) - 1; state >= 0; state-- {
		q := net.Forward(c.moveTo(state), 1)
		on, off := float64(q[onward(state)])-value, float64(q[1-onward(state)])
		sum += on*on + off*off
		value *= c.gamma()
	}
	return sum / float64(2*len(c.seen))
}

// cliffSettings learn from one sample at a time, once random behaviour has filled
// the memory to the size of the paper's: the 2ⁿ⁺¹ steps that hold one reward on average.
func cliffSettings(states int, prioritized bool, rate float64, seed uint64) agent.Settings {
	s := agent.DefaultSettings()
	s.Train = agent.Training{Seed: seed, Steps: 1 << 30, Engine: "auto", Validations: 1, ValidationEpisodes: 1}
	r := &s.Replay
	r.Prioritized, r.Capacity, r.Alpha, r.Epsilon, r.MaxPriority = prioritized, 64<<states, 1, 1e-4, 1
	a := &s.Agent
	a.Head, a.Hidden = "plain", nil
	a.Gamma, a.NStep, a.Double, a.TargetEvery = newCliffwalk(states).gamma(), 1, false, 1
	a.Optimizer, a.LR, a.LRFinal, a.Huber, a.MaxNorm, a.Batch = "adam", rate, 1, 0, 0, 1
	a.LearnStart, a.LearnEvery, a.Updates, a.Overlap = 2<<states, 1, 16, 0
	a.Exploration, a.EpsilonStart, a.EpsilonEnd = "epsilon", 1, 1
	return s
}

// stepsToFill is LearnStart, or later if the behaviour of this seed has met no
// reward by then: the paper's memory holds it from the start.
func stepsToFill(states int, s agent.Settings) int {
	least, rewarded := s.Agent.LearnStart, false
	s.Agent.LearnStart = s.Train.Steps
	trainer := must.Get(agent.NewEnvTrainer(func() agent.Env {
		walk := newCliffwalk(states)
		walk.onReward = func() { rewarded = true }
		return walk
	}, s, agent.Options{}))
	must.Do(trainer.Run(context.Background(), 0)) // the first validation, whose reward would not count
	for rewarded = false; !rewarded; {
		must.Do(trainer.Run(context.Background(), 1))
	}
	return max(least, trainer.Steps())
}

// updatesNeeded counts the updates until the mean squared error is below 0.001,
// and gives up at most.
func updatesNeeded(states int, s agent.Settings, most int) int {
	s.Agent.LearnStart = stepsToFill(states, s)
	trainer := must.Get(agent.NewEnvTrainer(func() agent.Env { return newCliffwalk(states) }, s, agent.Options{}))
	net := must.Get(trainer.Last().Network("auto", nil))
	must.Do(trainer.Run(context.Background(), s.Agent.LearnStart-1))
	walk := newCliffwalk(states)
	for updates := 0; updates < most; updates += s.Agent.Updates {
		must.Do(net.SetWeights(trainer.Last().Weights))
		if walk.squaredError(net) < 1e-3 {
			return updates
		}
		must.Do(trainer.Run(context.Background(), 1))
	}
	return most
}

const cliffSeeds = 15

// bestRate finds the learning rate at which the median seed needs fewest updates.
func bestRate(states int, prioritized bool) (best float64, median int) {
	best, median = math.NaN(), 1000<<states
	// From the middle outward, so that an early good median cuts the slow runs short.
	for _, rate := range []float64{0.01, 0.003, 0.03, 0.001, 0.1, 0.0003, 0.3} {
		var needed []int
		for seed, slow := uint64(1), 0; seed <= cliffSeeds && slow <= cliffSeeds/2; seed++ {
			n := updatesNeeded(states, cliffSettings(states, prioritized, rate, seed), median)
			needed = append(needed, n)
			if n == median {
				slow++
			}
		}
		slices.Sort(needed)
		if len(needed) == cliffSeeds && needed[cliffSeeds/2] < median {
			best, median = rate, needed[cliffSeeds/2]
		}
	}
	if math.IsNaN(best) {
		log.Fatalf("no learning rate solves %d states within %d updates", states, median)
	}
	return best, median
}

func reportCliffwalk() {
	fmt.Printf("Blind Cliffwalk: updates until the Q-values' mean squared error is below 0.001, median of %d seeds\n\n", cliffSeeds)
	fmt.Println("| states | uniform | at rate | prioritized | at rate | uniform / prioritized |\n|--:|--:|--:|--:|--:|--:|")
	for _, states := range []int{4, 6, 8, 10, 12} {
		uniformRate, uniform := bestRate(states, false)
		rate, prioritized := bestRate(states, true)
		fmt.Printf("| %d | %d | %g | %d | %g | %.1f |\n", states, uniform, uniformRate, prioritized, rate, float64(uniform)/float64(prioritized))
	}
}
