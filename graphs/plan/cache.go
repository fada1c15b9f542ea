package plan

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"strings"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/internal/cache"
)

// Version must rise with every change that can alter a plan, and with every change
// to the fields of a solution, which an entry holds by name.
const Version = 6

// A graph of fewer than smallTasks tasks is planned in about the time that it
// takes to store a file, so batchSize of them share a cache entry.
const (
	smallTasks = 10
	batchSize  = 16
)

// batch groups the library's indices into cache entries.
func batch(library []*graphs.Graph) [][]int {
	var batches [][]int
	open := -1
	for i, g := range library {
		if len(g.Tasks) >= smallTasks {
			batches = append(batches, []int{i})
			continue
		}
		if open < 0 || len(batches[open]) == batchSize {
			open, batches = len(batches), append(batches, nil)
		}
		batches[open] = append(batches[open], i)
	}
	return batches
}

// solveCached solves the graphs of one cache entry.
func (p Planner) solveCached(ctx context.Context, members []*graphs.Graph, keepSequencings bool, progress *progress) ([]solution, error) {
	kind := "tables"
	if keepSequencings {
		kind = "plans"
	}
	problems := make([]*problem, len(members))
	for i, g := range members {
		pr, err := p.problem(g)
		if err != nil {
			return nil, err
		}
		problems[i] = pr
	}
	cached := true
	solutions, err := cache.Get(ctx, p.CacheDir, kind, p.key(members), func() ([]solution, error) {
		cached = false
		solutions := make([]solution, len(members))
		for i, pr := range problems {
			solved, err := p.solve(ctx, pr, keepSequencings, progress.step)
			if err != nil {
				return nil, err
			}
			solutions[i] = solved
		}
		return solutions, nil
	})
	if cached {
		progress.skip(len(members) * p.MaxCores * p.MaxBandwidth)
	}
	return solutions, err
}

// key holds all that the graphs' plans depend on, and so no names.
func (p Planner) key(members []*graphs.Graph) []byte {
	platform := strings.Replace(fmt.Sprintf("%#v", p.Platform), " Kappa:0,", "", 1) // no part of plans that do not use it
	key := fmt.Appendf(nil, "%d %s %v %d %d\n", Version, platform, p.EnergyWeight, p.MaxCores, p.MaxBandwidth)
	add := func(numbers ...float64) {
		for _, x := range numbers {
			key = binary.LittleEndian.AppendUint64(key, math.Float64bits(x))
		}
	}
	for _, g := range members {
		add(float64(len(g.Tasks)), float64(len(g.Edges)))
		for _, t := range g.Tasks {
			add(t.Work, t.Input, t.Output)
			key = append(append(key, t.Pin...), 0)
		}
		for _, e := range g.Edges {
			add(float64(e.From), float64(e.To), e.Data)
		}
	}
	return key
}
