package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/must"
)

// seen are the inputs of env.Scenario.ObservePool that the direct search weighs:
// the free pool, the queue, what is held at three horizons, and recent rates.
var seen = [...]int{0, 1, 2, 3, 4, 5, 10, 11, 14, 15, 16, 17, 20, 21, 26, 27, 28, 29, 30}

const perPrice = len(seen) + 1

// weighted is adaptive-price with each of its three prices (of a core, a unit
// and the wait) multiplied by exp(weights · inputs). With no weights it is that rule.
type weighted struct {
	sc               *env.Scenario
	p, u, v          [2]float64
	k                float64
	weights          []float64
	inputs           [env.PoolInputs]float32
	cores, bandwidth []float64
}

func (w weighted) Fork(env.Seed) env.Policy {
	pool := w.sc.Settings().Pool
	w.cores, w.bandwidth = make([]float64, pool.MaxCores), make([]float64, pool.MaxBandwidth)
	return &w
}

func (w *weighted) Decide(s *env.State) env.Option {
	w.sc.ObservePool(s, w.inputs[:])
	s.Site(0).Waits(w.cores, w.bandwidth)
	var logs [3]float64
	for i := range logs {
		row := w.weights[i*perPrice:]
		logs[i] = row[len(seen)]
		for j, input := range seen {
			logs[i] += row[j] * float64(w.inputs[input])
		}
	}
	q := float64(s.Behind())
	price := func(i int) float64 {
		return w.p[i] * math.Exp(logs[i]-w.u[i]*float64(w.inputs[i]+1)/2) * (1 + w.v[i]*q)
	}
	perCore, perUnit, perWait := price(0), price(1), w.k*math.Exp(logs[2])*(1+q)
	best, least := env.Grant{Cores: 1, Bandwidth: 1}, math.Inf(1)
	for _, c := range s.Head().Profile.Useful {
		wait := max(w.cores[c.Cores-1], w.bandwidth[c.Bandwidth-1])
		if total := c.Cost + c.HoldTime*(perCore*float64(c.Cores)+perUnit*float64(c.Bandwidth)) + perWait*wait; total < least {
			best, least = c.Grant, total
		}
	}
	return env.Option{Grant: best}
}

// directSearch runs CMA-ES from the tuned rival, and gives its cost over the rival's.
func directSearch(s scenario) float64 {
	const population, generations, averaged, episodes = 24, 200, 40, 16
	const spread = 0.1
	log.Printf("%s: CMA-ES", s.name)
	su := s.prepare()
	tuned := must.Get(baseline.New(context.Background(), rival, su.Scenario, su.Settings.Baseline))
	w := weighted{sc: su.Scenario}
	must.Get(fmt.Sscanf(fmt.Sprint(tuned), "p %g, %g; u %g, %g; v %g, %g; k %g", &w.p[0], &w.p[1], &w.u[0], &w.u[1], &w.v[0], &w.v[1], &w.k))

	// Each generation meets fresh users, so that 60 weights cannot fit a sample.
	// The answer is the mean of the last generations, not their luckiest member.
	mean, tries := make([]float64, 3*perPrice), 0
	problem := optimize.Problem{Func: func(x []float64) float64 {
		x = floats.ScaleTo(make([]float64, len(x)), spread, x) // gonum's first samples have deviation 1
		generation := tries / population
		tries++
		if generation >= generations-averaged && generation < generations {
			floats.AddScaled(mean, 1.0/(averaged*population), x)
		}
		w.weights = x
		users := env.Evaluation{Phase: env.Tuning, Seed: uint64(1 + generation), Episodes: episodes}
		return must.Get(env.Evaluate(context.Background(), su.Scenario, &w, users)).Cost().Mean
	}}
	method := &optimize.CmaEsChol{InitStepSize: 1, Population: population, StopLogDet: math.NaN(), ForgetBest: true, Src: rand.NewPCG(1, 1)}
	budget := &optimize.Settings{FuncEvaluations: population * generations, Converger: optimize.NeverTerminate{}}
	must.Get(optimize.Minimize(problem, make([]float64, len(mean)), budget, method))
	w.weights = mean
	r := score(su, []policies.Learner{{Name: "search", Policy: &w}}, rival)
	return r.Policies[0].Cost / r.Find(rival).Cost
}
