// Package parallel spreads numbered jobs over the cores.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// For calls job(0) to job(n-1), several at a time. After a failure it starts no
// more, and returns the error of the lowest failed number, so that the outcome
// does not depend on the number of cores. A job's panic is raised in the caller.
func For(ctx context.Context, n int, job func(i int) error) error {
	var (
		next     atomic.Int64
		mu       sync.Mutex
		failed   = n
		firstErr error
		panicked any
	)
	work := func() {
		defer func() {
			if p := recover(); p != nil {
				next.Store(int64(n))
				mu.Lock()
				panicked = p
				mu.Unlock()
			}
		}()
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			err := ctx.Err()
			if err == nil {
				err = job(i)
			}
			if err != nil {
				next.Store(int64(n))
				mu.Lock()
				if i < failed {
					failed, firstErr = i, err
				}
				mu.Unlock()
			}
		}
	}
	var wg sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		wg.Go(work)
	}
	work()
	wg.Wait()
	if panicked != nil {
		panic(panicked)
	}
	return firstErr
}
