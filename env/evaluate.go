package env

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"sync"

	"github.com/allot-rl/allot/internal/parallel"
)

// Evaluation names the episodes to play: 0 to Episodes-1 of one phase and seed.
type Evaluation struct {
	Phase    Phase
	Seed     uint64
	Episodes int
	// Visit, if set, is shown the users that count, one episode at a time, and both
	// in order: users as they arrived. The slice is reused.
	Visit func(episode int, users []Outcome) error
}

// Evaluate plays episodes on all cores. The result does not depend on how many
// there are. In testing on a trace it plays at most [Scenario.Windows] episodes.
func Evaluate(ctx context.Context, sc *Scenario, policy Policy, ev Evaluation) (Score, error) {
	if sc.rules.tasks {
		return nil, errNoGrants
	}
	return ev.Play(ctx, sc, func() Player {
		e := sc.NewEnv()
		return func(seed Seed, keep *[]Outcome) (Means, error) { return e.play(ctx, policy, seed, keep) }
	})
}

// A Player plays one episode at a time. If keep is not nil, it lists there the users that count.
type Player func(seed Seed, keep *[]Outcome) (Means, error)

// Play is the loop of [Evaluate], for the simulator of any model.
func (ev Evaluation) Play(ctx context.Context, sc *Scenario, newPlayer func() Player) (Score, error) {
	if ev.Episodes < 1 {
		return nil, fmt.Errorf("the number of episodes must be at least 1, not %d", ev.Episodes)
	}
	if ev.Phase == Testing && sc.trace != nil {
		ev.Episodes = min(ev.Episodes, sc.Windows())
	}
	score := make(Score, ev.Episodes)
	round := ev.Episodes // the episodes whose users are in memory at once
	if ev.Visit != nil {
		round = runtime.GOMAXPROCS(0) * max(1, 16_000/sc.length(ev.Phase))
	}
	users := make([][]Outcome, round)
	idle := sync.Pool{New: func() any { return newPlayer() }} // making one takes longer than a short episode
	for first := 0; first < ev.Episodes; first += round {
		n := min(round, ev.Episodes-first)
		err := parallel.For(ctx, n, func(i int) (err error) {
			var keep *[]Outcome
			play := idle.Get().(Player)
			if ev.Visit != nil {
				users[i] = users[i][:0]
				keep = &users[i] // their kinds live in the player, so it is not used again
			} else {
				defer idle.Put(play)
			}
			score[first+i], err = play(Seed{ev.Phase, ev.Seed, first + i}, keep)
			if cost := score[first+i].Cost; math.IsNaN(cost) || math.IsInf(cost, 0) {
				return fmt.Errorf("the times of episode %d overflow; give work, data and the rate in units nearer to 1", first+i)
			}
			return err
		})
		for i := 0; i < n && err == nil && ev.Visit != nil; i++ {
			err = ev.Visit(first+i, users[i])
		}
		if err != nil {
			return nil, err
		}
	}
	return score, nil
}

func (e *Env) play(ctx context.Context, policy Policy, seed Seed, keep *[]Outcome) (Means, error) {
	if f, ok := policy.(Forker); ok {
		policy = f.Fork(seed)
	}
	sc, warmup := e.sc, e.sc.settings.Episode.Warmup
	_, yardstick := policy.(Local)
	e.local = yardstick || sc.rules.local
	state := e.Reset(seed)
	sums := tally{Tally: e.source.Tally()}
	for e.running {
		if e.steps == warmup {
			sums.begin(e)
		}
		option := policy.Decide(state)
		if !e.allows(option.Site, option.Grant) {
			return Means{}, state.Check(option)
		}
		state, _, _, _ = e.take(option.Site, option.Grant)
		if step := &e.last[0]; step.ID >= warmup {
			sums.sum.Return += step.Reward
			if keep != nil {
				*keep = append(*keep, *step)
			}
		}
		served := e.Served()
		for i := range served {
			if o := &served[i]; o.ID >= warmup {
				sums.served(o)
				if keep != nil {
					kept := &(*keep)[o.ID-warmup]
					kept.Start, kept.Penalty = o.Start, o.Penalty
				}
			}
		}
		if e.steps%4096 == 0 && ctx.Err() != nil {
			return Means{}, ctx.Err()
		}
	}
	sums.end = state.now
	if sc.trace.IsBatch() { // its use of the pool counts until it is done
		sums.end = sums.lastRelease
		copy(e.used, e.lent)
	}
	return sums.means(e), nil
}
