package sweep

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/internal/parallel"
)

// Work does what is missing of a shard, with a worker for each core that Go has, and returns
// the runs that failed. When ctx ends they all save, and it returns ctx's error.
func (s *Sweep) Work(ctx context.Context, shard Shard, c *console.Console) (failed []Status, _ error) {
	all := shard.of(s.runs())
	due := slices.DeleteFunc(slices.Clone(all), func(r cellRun) bool { return !r.needed() })
	c.Notef("%s, %d to do, with %s", display.Count(len(all), "run"), len(due), display.Count(runtime.GOMAXPROCS(0), "worker"))

	p := &progress{bar: c.Progress("sweep").InPercent(), runs: len(due), shares: map[string]int{}}
	busy, failed := s.pass(ctx, due, false, p)
	if len(busy) > 0 && ctx.Err() == nil {
		c.Notef("waiting for %s in other hands", display.Count(len(busy), "run"))
		_, later := s.pass(ctx, busy, true, p)
		failed = append(failed, later...)
	}
	p.bar.Close()
	return failed, errors.Join(ctx.Err(), s.Collect(ctx))
}

// pass attempts each run once. Unless it waits, it returns those that other workers have.
func (s *Sweep) pass(ctx context.Context, runs []cellRun, wait bool, p *progress) (busy []cellRun, failed []Status) {
	causes := make([]error, len(runs))
	isBusy := func(cause error) bool { return !wait && errors.Is(cause, run.ErrBusy) }
	_ = parallel.For(ctx, len(runs), func(i int) error {
		r := runs[i]
		causes[i] = s.attempt(ctx, r, wait, func(step, steps int) { p.show(r, 95*step/steps) }) // the evaluation is still to come
		if ctx.Err() == nil && !isBusy(causes[i]) {
			p.show(r, 100)
		}
		return nil // a failed run stops no other
	})
	for i, r := range runs {
		if isBusy(causes[i]) {
			busy = append(busy, r)
		} else if causes[i] != nil {
			failed = append(failed, Status{Label: r.label, Seed: r.seed, State: Failed, Cause: causes[i].Error()})
		}
	}
	return busy, failed
}

// progress is the one bar of a process's workers.
type progress struct {
	mu                 sync.Mutex
	bar                *console.Progress
	shares             map[string]int // percent of each run
	total, ended, runs int            // total is the sum of the shares
}

func (p *progress) show(r cellRun, percent int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.total += percent - p.shares[r.name]
	p.shares[r.name] = percent
	p.ended += percent / 100
	p.bar.Set(p.total/p.runs, 100, fmt.Sprintf("%d of %d runs", p.ended, p.runs))
}
