package sweep

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/run"
)

// Work does what is missing of a shard, so many runs at a time, and returns the
// runs that failed. When ctx ends they all save, and it returns ctx's error.
func (s *Sweep) Work(ctx context.Context, shard Shard, workers int, c *console.Console) ([]Status, error) {
	all := shard.of(s.tasks())
	due := slices.DeleteFunc(slices.Clone(all), func(t task) bool { return !t.needed() })
	c.Notef("%s, %d to do, with %s", display.Count(len(all), "run"), len(due), display.Count(workers, "worker"))

	p := &crew{sweep: s, workers: workers, bar: c.Progress("sweep").InPercent(), runs: len(due), shares: map[string]int{}, causes: map[string]error{}}
	if busy := p.pass(ctx, due, false); len(busy) > 0 && ctx.Err() == nil {
		c.Notef("waiting for %s in other hands", display.Count(len(busy), "run"))
		p.pass(ctx, busy, true)
	}
	p.bar.Close()

	var failed []Status
	for _, t := range due {
		if cause := p.causes[t.name]; cause != nil {
			failed = append(failed, Status{Name: t.name, Label: t.label, Seed: t.seed, State: Failed, Cause: cause.Error()})
		}
	}
	return failed, errors.Join(ctx.Err(), s.Collect(ctx))
}

// crew is the workers of one process, with their one progress bar.
type crew struct {
	sweep   *Sweep
	workers int
	runs    int

	mu           sync.Mutex
	bar          *console.Progress
	shares       map[string]int // percent of each run
	total, ended int            // the sum of the shares; the runs that are over
	causes       map[string]error
}

// pass attempts each task once, and returns those that other workers have.
func (p *crew) pass(ctx context.Context, tasks []task, wait bool) (busy []task) {
	queue := make(chan task, len(tasks))
	for _, t := range tasks {
		queue <- t
	}
	close(queue)
	work := func(t task) {
		err := p.sweep.attempt(ctx, t, wait, func(step, steps int) {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.show(t, 95*step/steps) // the evaluation is still to come
		})
		p.mu.Lock()
		defer p.mu.Unlock()
		switch {
		case ctx.Err() != nil:
		case errors.Is(err, run.ErrBusy) && !wait:
			busy = append(busy, t)
		default:
			p.causes[t.name] = err
			p.ended++
			p.show(t, 100)
		}
	}
	var wg sync.WaitGroup
	for range min(p.workers, len(tasks)) {
		wg.Go(func() {
			for t := range queue {
				if ctx.Err() == nil {
					work(t)
				}
			}
		})
	}
	wg.Wait()
	return busy
}

func (p *crew) show(t task, percent int) {
	p.total += percent - p.shares[t.name]
	p.shares[t.name] = percent
	p.bar.Set(p.total/p.runs, 100, fmt.Sprintf("%d of %d runs", p.ended, p.runs))
}
