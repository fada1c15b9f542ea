package run

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/env"
)

const boundLevel = "bound"

// levels finds the baselines' levels, the slow ones while the agent trains.
type levels struct {
	mu    sync.Mutex
	known []Level
	err   error
	done  sync.WaitGroup
	stop  context.CancelFunc
}

// findLevels returns once it has the bound and the plainest of the strong rivals, in that order.
func findLevels(ctx context.Context, su *Setup) (*levels, error) {
	least, err := su.Model().Bound(ctx, su.Scenario)
	if err != nil {
		return nil, err
	}
	unknown := results.Number(math.NaN())
	bound := Level{Name: boundLevel, Response: unknown, Wait: unknown, Cost: results.Number(least)}
	// A trace's bound is that of its later part, which says nothing of validation.
	if o := su.Settings.Env.Objective; o.EnergyWeight == 0 && o.MissWeight == 0 && su.Scenario.Trace() == nil {
		bound.Response = bound.Cost
	}
	l := &levels{known: []Level{bound}}
	rivals := policies.Strong(su.Settings.Env)
	slices.Reverse(rivals)
	l.add(ctx, su, rivals[0])
	if l.err != nil {
		return nil, l.err
	}
	ctx, l.stop = context.WithCancel(ctx)
	l.done.Go(func() {
		for _, name := range rivals[1:] {
			l.add(ctx, su, name)
		}
	})
	return l, nil
}

func (l *levels) add(ctx context.Context, su *Setup, name string) {
	var score env.Score
	entry, err := su.Baseline(ctx, name)
	if err == nil {
		score, err = entry.Evaluate(ctx, su.Scenario, su.Settings.Agent.Train.Validation())
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if err != nil {
		l.err = err
		return
	}
	l.known = append(l.known, Level{
		Name: name, Response: results.Number(score.Response().Mean), Cost: results.Number(score.Cost().Mean),
		Wait: results.Number(score.Estimate(func(m env.Means) float64 { return m.Wait }).Mean),
	})
}

// soFar returns the levels that are known.
func (l *levels) soFar() []Level {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.known)
}

// wait returns when all are known.
func (l *levels) wait() error {
	l.done.Wait()
	return l.err
}

func (l *levels) close() {
	l.stop()
	l.done.Wait()
}
