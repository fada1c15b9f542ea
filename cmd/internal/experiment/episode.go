package experiment

import (
	"context"
	"fmt"
	"slices"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/env"
)

// Episode is what happened while one policy played one episode, warm-up included.
type Episode struct {
	Policy   string
	Scenario *env.Scenario
	Users    []env.Outcome // in the order of their starts
	Unserved []env.User    // those who still wait when the episode ends
	// End is when the next decision would be made. After it the episode no longer shows the traffic.
	End float64
}

// Play plays episode n of the evaluation with the first of the baselines, if the
// experiment names any, and otherwise with its first agent.
func (e Experiment) Play(ctx context.Context, n int) (*Episode, error) {
	entry, err := e.first(ctx, n)
	if err != nil {
		return nil, err
	}
	policy, ok := entry.Policy.(env.Policy)
	if !ok {
		return nil, fmt.Errorf("%s places tasks and gives no grants; --kind tasks draws it", entry.Name)
	}
	sc := entry.Plays(e.Setup.Scenario)
	if s := sc.Settings(); entry.Kind == policies.Local && !s.Queue.Local {
		// Only Evaluate lets a yardstick break the rules.
		s.Queue.Local, s.Queue.Decide = true, "auto"
		sc, err = sc.With(ctx, s)
		if err != nil {
			return nil, err
		}
	}
	played, err := play(sc, policy, env.Seed{Value: e.Seed, Episode: n}, func(*env.State) {})
	played.Policy = entry.Name
	return played, err
}

func (e Experiment) checkEpisode(n int) error {
	if windows := e.Setup.Scenario.Windows(); windows > 0 && n >= windows {
		return fmt.Errorf("there is no episode %d: the later part of the trace holds %s, counted from 0", n, display.Count(windows, "episode"))
	}
	return nil
}

// first is the policy to play episode n with.
func (e Experiment) first(ctx context.Context, n int) (policies.Entry, error) {
	if err := e.checkEpisode(n); err != nil {
		return policies.Entry{}, err
	}
	if len(e.Baselines) > 0 {
		return e.Setup.Baseline(ctx, e.Baselines[0])
	}
	return run.Agents(e.Sources...)[0].On(e.Setup.Scenario)
}

// play shows look each state before the policy decides in it.
func play(sc *env.Scenario, policy env.Policy, seed env.Seed, look func(*env.State)) (*Episode, error) {
	played := &Episode{Scenario: sc}
	if f, ok := policy.(env.Forker); ok {
		policy = f.Fork(seed)
	}
	e := sc.NewEnv()
	state := e.Reset(seed)
	for terminated, truncated := false, false; !terminated && !truncated; {
		look(state)
		state, _, terminated, truncated = e.Take(policy.Decide(state))
		played.Users = append(played.Users, e.Served()...)
	}
	last := e.Outcome().ID
	played.End = state.Now()
	played.Unserved = slices.DeleteFunc(slices.Clone(state.Waiting()), func(u env.User) bool { return u.ID <= last || u.Arrival >= played.End })
	return played, nil
}
