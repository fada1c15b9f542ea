package model

import (
	"context"
	"math"
	"slices"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/env/tasks"
)

// Needs are what a scenario's users ask of a pool of any size.
type Needs struct {
	// Floor is a p95 response that no pool and no policy gets below. Premise says what
	// it assumes, and Cure what lowers it.
	Floor         float64
	Premise, Cure string
	// A mean user that never waits holds no more than Most of a site, for no longer than Hold.
	Most env.Grant
	Hold float64
	// Whole, if set, is the smallest pool that needs no tables of its own. From there on
	// capacity grows in proportion to the pool.
	Whole env.Grant
	// Choice is false where all policies are the same.
	Choice bool
}

// Carrier gives a policy on other pools than its own, or nil for one that it does not fit.
type Carrier func(*env.Scenario) Policy

// Carry takes a tuned rule, and gives it with the same numbers on other pools. It is nil for
// one that must be tuned anew on each.
func Carry(p Policy) Carrier {
	switch rule := p.(type) {
	case interface {
		CarryTo(*env.Scenario) env.Policy
	}:
		return func(sc *env.Scenario) Policy { return rule.CarryTo(sc) }
	case interface {
		CarryTo(*env.Scenario) tasks.Policy
	}:
		return func(sc *env.Scenario) Policy { return rule.CarryTo(sc) }
	}
	return nil
}

// Needs takes a user to run one thing at a time for Hold, and all its tasks at once for Most.
func (placing) Needs(ctx context.Context, sc *env.Scenario) (n Needs, err error) {
	s, speed, link := sc.Settings(), math.Inf(1), math.Inf(1)
	for _, at := range sc.Sites() {
		speed = min(speed, at.EdgeSpeed)
		link = min(link, s.Platform.LinkSpeed*at.LinkFactor*slices.Min(sc.LinkFactors()))
	}
	weights := sc.Weights()
	for i, g := range sc.Library() {
		data := g.TotalEdgeData()
		for _, t := range g.Tasks {
			data += t.Input + t.Output
		}
		n.Hold += weights[i] * (g.TotalWork()/speed + data/link)
		n.Most.Cores = max(n.Most.Cores, len(g.Tasks))
	}
	n.Most.Bandwidth = n.Most.Cores * s.Pool.MaxBandwidth
	n.Choice = tasks.HasChoice(sc)
	n.Premise, n.Cure = "with no wait on any graph's longest path", "faster cores or links"
	n.Floor, err = taskFloor(ctx, sc)
	return n, err
}

// taskFloor is the p95 of the users' bounds. Each task has noise of its own, so there is no
// formula. It draws users, and errs low by three standard errors of the percentile's rank.
func taskFloor(ctx context.Context, sc *env.Scenario) (float64, error) {
	const users = 5000
	s := sc.Settings()
	s.Episode.Users, s.Episode.Warmup = 1, 0
	alone, err := sc.With(ctx, s)
	if err != nil {
		return 0, err
	}
	bounds, err := tasks.Bounds(ctx, alone, env.Evaluation{Phase: env.Testing, Episodes: users})
	if err != nil {
		return 0, err
	}
	slices.Sort(bounds)
	n := float64(len(bounds))
	return bounds[int(0.95*n-3*math.Sqrt(0.95*0.05*n))], nil
}
