package results

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/env/tasks"
)

// Options say which users a comparison draws.
type Options struct {
	Seed     uint64
	Episodes int
	// Visit, if set, is shown every episode's users.
	Visit func(Played) error
	// Log, if set, is shown every run and transfer of the policies whose model has such a log.
	Log func(Played, tasks.Record)
}

// Played is one episode of one policy.
type Played struct {
	Policy   string
	Scenario *env.Scenario
	Episode  int
	Users    []env.Outcome // in the order of arrival; the slice is reused
}

// DefaultOptions are the users that eval draws unless told otherwise.
func DefaultOptions() Options { return Options{Seed: 1, Episodes: 100} }

// The limits keep the responses and the means of one policy within about 2 GB.
const maxUsers, maxEpisodes = 250_000_000, 1_000_000

// Compare scores the entries on the same testing episodes.
func Compare(ctx context.Context, sc *env.Scenario, entries []policies.Entry, o Options) (*Report, error) {
	const hour = 3600
	s, pool := sc.Settings(), sc.Pool()
	m := model.Of(s)
	if err := o.Check(s.Episode); err != nil {
		return nil, err
	}
	r := &Report{
		Rate: s.Arrivals.Rate.Mean(), Capacity: Number(sc.Capacity()), Load: Number(math.NaN()),
		LinkSpeed: s.Platform.LinkSpeed, EnergyWeight: s.Objective.EnergyWeight, Seed: o.Seed,
		MissWeight: s.Objective.MissWeight, Model: m.Facts().Name, MayRunLocally: m.UsesDevices(s), NoDevice: !s.Platform.HasDevice(),
		PoolCost: float64(pool.Cores)*pool.CorePrice + float64(pool.Bandwidth)*pool.BandwidthPrice,
	}
	if r.Capacity.Known() {
		r.Load = Number(loadOf(r.Rate, sc.Capacity()))
	}
	if trace := sc.Trace(); trace != nil {
		whole, _, later := trace.Rates()
		r.LaterRate = r.Rate * later / whole
		r.AtOnce = trace.Times[trace.Split] == trace.Times[len(trace.Times)-1]
		r.LaterLoad = loadOf(r.LaterRate, sc.In(env.Testing).Capacity())
		r.LaterCapacity = Number(sc.In(env.Testing).Capacity())
	}
	r.CostPerUser = r.PoolCost / (hour * cmp.Or(r.LaterRate, r.Rate))
	bounds, err := m.Bounds(ctx, sc, env.Evaluation{Seed: o.Seed, Episodes: o.Episodes})
	if err != nil {
		return nil, err
	}
	r.Bound, r.Hindsight = Number(bounds.Bound), Number(bounds.Hindsight)
	for _, entry := range entries {
		row, err := score(ctx, entry.Plays(sc), entry, o)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Name, err)
		}
		row.Gap, row.HindsightGap = Number(row.Cost)/r.Bound-1, Number(math.NaN())
		if row.ownSettings() {
			row.Gap = Number(math.NaN())
		} else if r.bounded(row) {
			row.HindsightGap = Number(row.Cost/r.HindsightBound() - 1)
		}
		r.Policies = append(r.Policies, row)
		r.Episodes, r.Users = len(row.Score), len(row.Responses)/len(row.Score)
	}
	r.judge()
	return r, nil
}

// loadOf rounds, so that a rate that came from a load gives that load back.
func loadOf(rate, capacity float64) float64 {
	return math.Round(rate/capacity*1e12) / 1e12
}
