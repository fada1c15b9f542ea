package sizing

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/allot-rl/allot/env"
)

// floor is the least p95 response of any pool and policy: nobody waits, and each
// user runs its graph's fastest plan. With noise σ, a user whose plan takes T is done
// by t with the chance Φ(ln(t/T)/σ + σ/2).
func floor(sc *env.Scenario) float64 {
	sigma, classes := sc.Settings().RuntimeNoise, classesOf(sc)
	fastest := fastestPlans(sc, classes)
	doneBy := func(t float64) (share float64) {
		for i, runTime := range fastest {
			if sigma > 0 && runTime > 0 {
				share += classes[i].share * distuv.UnitNormal.CDF(math.Log(t/runTime)/sigma+sigma/2)
			} else if runTime <= t {
				share += classes[i].share
			}
		}
		return share
	}
	low, high := 0.0, slices.Max(fastest)*math.Exp(2*sigma)
	for range 200 {
		if middle := (low + high) / 2; doneBy(middle) >= 0.95-1e-12 {
			high = middle
		} else {
			low = middle
		}
	}
	return high
}

// fastestPlans has the least run time of each class.
func fastestPlans(sc *env.Scenario, classes []class) []float64 {
	local, fastest := sc.Settings().Queue.Local, make([]float64, len(classes))
	ofGraph := slices.Repeat([]float64{math.Inf(1)}, len(sc.Profiles()))
	for i, c := range classes {
		fastest[i] = math.Inf(1)
		if local && c.profile.CanRunLocally() {
			fastest[i] = c.table.Local.RunTime
		}
		for _, cell := range c.table.Cells {
			fastest[i] = min(fastest[i], cell.RunTime)
		}
		ofGraph[c.profile.Index] = min(ofGraph[c.profile.Index], fastest[i])
	}
	// Where a trace names devices and links the classes' shares do not hold, and all may have the best.
	if trace := sc.Trace(); trace != nil && trace.Kinds != nil {
		for i, c := range classes {
			fastest[i] = ofGraph[c.profile.Index]
		}
	}
	return fastest
}
