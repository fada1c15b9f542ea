package model

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/allot-rl/allot/env"
)

func (grants) Needs(_ context.Context, sc *env.Scenario) (Needs, error) {
	pool, classes := sc.Settings().Pool, classesOf(sc)
	largest := env.Grant{Cores: pool.MaxCores, Bandwidth: pool.MaxBandwidth}
	n := Needs{
		Floor: grantFloor(sc, classes), Most: largest, Whole: largest, Choice: true,
		Premise: "with no wait and every graph's fastest plan",
		Cure:    "larger grants (pool.max_cores, pool.max_bandwidth) or a faster platform",
	}
	for _, c := range classes {
		n.Hold += c.share * c.longestHold
	}
	return n, nil
}

// class is the users with one graph, one device and one link.
type class struct {
	graph                       int
	share, fastest, longestHold float64
}

func classesOf(sc *env.Scenario) (classes []class) {
	speeds, factors, weights := sc.DeviceSpeeds(), sc.LinkFactors(), sc.Weights()
	sites, local := len(sc.Sites()), sc.Settings().Queue.Local
	for _, speed := range speeds {
		for _, factor := range factors {
			kind, _ := sc.NearestKind(speed, slices.Repeat([]float64{factor}, sites)) // listed values cannot be refused
			for i, p := range sc.Profiles() {
				c := classOf(env.User{Profile: p, Kind: kind}, sites, local)
				c.share = weights[i] / float64(len(speeds)*len(factors))
				classes = append(classes, c)
			}
		}
	}
	return classes
}

func classOf(u env.User, sites int, local bool) class {
	c := class{graph: u.Profile.Index, fastest: math.Inf(1)}
	if local && u.Profile.CanRunLocally() {
		c.fastest = u.At(0).Table.Local.RunTime
	}
	for site := range sites {
		for _, cell := range u.At(site).Table.Cells {
			c.fastest, c.longestHold = min(c.fastest, cell.RunTime), max(c.longestHold, cell.HoldTime)
		}
	}
	return c
}

// grantFloor is the least p95 response of any pool and policy: nobody waits, and each
// user runs its graph's fastest plan. With noise σ, a user whose plan takes T is done
// by t with the chance Φ(ln(t/T)/σ + σ/2).
func grantFloor(sc *env.Scenario, classes []class) float64 {
	sigma, fastest := sc.Settings().RuntimeNoise, fastestPlans(sc, classes)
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
func fastestPlans(sc *env.Scenario, classes []class) (fastest []float64) {
	ofGraph := slices.Repeat([]float64{math.Inf(1)}, len(sc.Profiles()))
	for _, c := range classes {
		fastest = append(fastest, c.fastest)
		ofGraph[c.graph] = min(ofGraph[c.graph], c.fastest)
	}
	// The classes' shares do not hold where a trace names devices and links, or where
	// users have a link of their own to each site. All may then have the best.
	trace, ownLinks := sc.Trace(), len(sc.Sites()) > 1 && len(sc.LinkFactors()) > 1
	if ownLinks || trace != nil && trace.Kinds != nil {
		for i, c := range classes {
			fastest[i] = ofGraph[c.graph]
		}
	}
	return fastest
}
