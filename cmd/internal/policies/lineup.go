package policies

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/env"
)

// Lineup names the policies of a comparison.
type Lineup struct {
	Agents    []Learner
	Baselines []string // nil for the scenario's Default
}

func (l Lineup) baselines(sc *env.Scenario) []string {
	if l.Baselines == nil {
		return Default(sc)
	}
	return l.Baselines
}

// Check finds the faults of a lineup before anything is tuned.
func (l Lineup) Check(sc *env.Scenario) error {
	names := slices.Clone(l.baselines(sc))
	for _, name := range names {
		if err := Check(name, sc.Settings()); err != nil {
			return err
		}
	}
	if err := checkLocal(sc); err != nil && slices.Contains(names, model.Local) {
		return err
	}
	for _, a := range l.Agents {
		if _, err := a.On(sc); err != nil {
			return err
		}
		names = append(names, a.Name)
	}
	if len(names) == 0 {
		return errors.New("there is nothing to score: name a policy, a run or a baseline")
	}
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return fmt.Errorf("two rows have the name %q", name)
		}
	}
	return nil
}

// Entries makes the agents for the scenario whose graphs they know, and tunes the
// baselines on the one that is scored. The two differ when graphs are held out.
func (l Lineup) Entries(ctx context.Context, known, scored *env.Scenario, s baseline.Settings) (entries []Entry, _ error) {
	for _, a := range l.Agents {
		entry, err := a.On(known)
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	for _, name := range l.baselines(scored) {
		entry, err := New(ctx, name, scored, s)
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}
