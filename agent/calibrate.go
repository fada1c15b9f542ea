package agent

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/allot-rl/allot/env"
)

// trials are the episodes that the untrained head plays before training on arrival. They
// follow from the scenario alone, so a resumed run finds the same figures in them.
func trials(sc *env.Scenario) env.Evaluation {
	const users, most = 30_000, 30
	episode := sc.Settings().Episode
	return env.Evaluation{Phase: env.Training, Episodes: min(max(users/(episode.Warmup+episode.Users), 1), most)}
}

// playTrials plays the first so many of them, and shows stepped, if it is set, each step.
func playTrials(sc *env.Scenario, episodes int, decide func(*env.State) env.Option, stepped func(*env.Outcome, *env.State)) {
	e := sc.NewEnv()
	for episode := range episodes {
		for s, over := e.Reset(env.Seed{Phase: env.Training, Episode: episode}), false; !over; {
			s, _, _, over = e.Take(decide(s))
			if stepped != nil {
				outcome := e.Outcome()
				stepped(&outcome, s)
			}
		}
	}
}

// findPricing chooses the level of the base prices. The fluid prices cannot give it: they
// know of neither bursts nor long jobs, and under those it is several times theirs.
func findPricing(sc *env.Scenario) pricing {
	p := pricing{sc.Settings().Arrivals.Rate.Mean() / nominalCapacity(sc), 1}
	atOne := p.basePrices(sc)
	p.level = bestLevel(atOne)
	// A unit of time gives the use of the whole pool, so that is worth no less.
	p.level = max(p.level, worthOfTime(atOne.times(p.level))/poolPrice(sc, atOne.bySite))
	return p
}

// bestLevel climbs a ladder of levels, or else descends it, while the cost falls.
func bestLevel(atOne basePrices) float64 {
	const first, ratio, rungs = 0.5, 1.5, 10
	cost := func(level float64) float64 {
		score, err := env.Evaluate(context.Background(), atOne.sc, atOne.times(level), trials(atOne.sc))
		if err != nil {
			return math.Inf(1) // the first validation reports it
		}
		return score.Cost().Mean
	}
	level, least := first, cost(first)
	for _, step := range [...]float64{ratio, 1 / ratio} {
		for range rungs {
			next := cost(level * step)
			if !(next < least) {
				break
			}
			level, least = level*step, next
		}
		if level != first {
			break
		}
	}
	return level
}

// worthOfTime is the slope of the untrained head's discounted rewards against its
// discounted gaps, and so the charge for time under which returns vary least. Under any
// other, bursts and lulls swing the value, and the calendar, which is full in a burst,
// takes the blame or the credit.
func worthOfTime(base basePrices) float64 {
	const discount = 0.99 // agent.gamma's default
	h := shapingOnArrival(base, 0)
	var rewards, gaps []float64
	playTrials(base.sc, trials(base.sc).Episodes, func(s *env.State) env.Option {
		h.mark(s)
		return base.Decide(s)
	}, func(o *env.Outcome, s *env.State) {
		rewards, gaps = append(rewards, h.reward(o, s)), append(gaps, min(s.Now()-o.Arrival, longestLull*h.gap))
	})
	for _, x := range [...][]float64{rewards, gaps} {
		floats.AddConst(-stat.Mean(x, nil), x)
		for i := len(x) - 2; i >= 0; i-- {
			x[i] += discount * x[i+1]
		}
	}
	// Gaps that hardly differ, as in a trace of a timer, tell nothing.
	if _, slope := stat.LinearRegression(gaps, rewards, nil, true); slope > 0 && stat.StdDev(gaps, nil) > h.gap {
		return slope
	}
	return 0
}
