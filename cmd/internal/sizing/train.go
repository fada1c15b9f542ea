package sizing

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/env"
)

// sizeAgent trains an agent on each pool that it is asked about, and keeps the
// chosen one's run.
func (z *sizer) sizeAgent(ctx context.Context, start Pool, step stepper) error {
	if z.recallAgent() {
		return nil
	}
	folder := func(p Pool) run.Folder {
		return run.Folder(filepath.Join(z.draft.Scratch(), fmt.Sprintf("%dx%d", p.Cores, p.Bandwidth)))
	}
	trained := contender{dqn, dqn, func(ctx context.Context, p Pool) (model.Policy, error) {
		setup, err := z.setup(ctx, p)
		if err == nil && !folder(p).Exists() {
			err = z.train(ctx, setup, folder(p), p)
		}
		if err != nil {
			return nil, err
		}
		source, err := run.Open(string(folder(p)))
		if err != nil {
			return nil, err
		}
		entry, err := source.Learner().On(setup.Scenario)
		return entry.Policy, err
	}}
	chosen, err := z.climb(ctx, trained, start, func(ctx context.Context, p Pool, steps int) (Pool, error) {
		if steps < 0 && p != (Pool{}) {
			if smaller, err := z.leap(ctx, folder(p), p); err != nil || smaller != p {
				return smaller, err
			}
		}
		return step(ctx, p, steps)
	})
	if err != nil || chosen == nil {
		return err
	}
	z.result.Chosen, z.result.Run = chosen, string(z.draft.Folder)
	// The run and the result that names it arrive together.
	if err := z.save(folder(chosen.Pool)); err != nil {
		return err
	}
	return z.draft.Take(folder(chosen.Pool))
}

// leap is the cheapest pool on which the agent that was trained on p looks good enough.
// Where it beats the scout, single steps would use up the candidates on the way.
func (z *sizer) leap(ctx context.Context, f run.Folder, p Pool) (Pool, error) {
	source, err := run.Open(string(f))
	if err != nil {
		return p, err
	}
	carry := func(sc *env.Scenario) model.Policy {
		entry, err := source.Learner().On(sc)
		if err != nil {
			return nil // only the price head fits any grid of grants
		}
		return entry.Policy
	}
	return cheapest(p, z.ample, z.prices, func(other Pool) (bool, error) {
		// The network is slow, and the mix of cores and bandwidth is roughly known.
		if 4*other.Cores < 3*p.Cores || 4*other.Bandwidth < 3*p.Bandwidth {
			return false, nil
		}
		m, err := z.glance(ctx, dqn, carry, other)
		return err == nil && m.meets(z.Target), err
	})
}

func (z *sizer) train(ctx context.Context, setup *run.Setup, f run.Folder, p Pool) error {
	progress := z.console.Progress("training on " + p.String())
	defer progress.Close()
	return run.Start(ctx, f, setup, run.Job{Throwaway: true, Progress: progress.Count, DrawCurves: z.DrawCurves})
}
