package policies

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/models"
)

// Entry is a policy that is ready to play.
type Entry struct {
	Name   string
	Group  string // as in a Learner
	Kind   Kind
	Policy env.Policy
	// Scenario, if set, is the one that it plays in place of the others'. It has the
	// same users at the same rate.
	Scenario *env.Scenario
}

// Kind says what part a policy has in a comparison.
type Kind string

// The kinds of policy. Only a Baseline can be the rival.
const (
	Agent     Kind = "agent"
	Baseline  Kind = "baseline"
	Local     Kind = "local"     // no offloading and no queue
	Reference Kind = "reference" // a baseline under other rules than the scenario's
)

// Plays is the entry's scenario in a comparison on sc.
func (e Entry) Plays(sc *env.Scenario) *env.Scenario { return cmp.Or(e.Scenario, sc) }

// Tuned says what tuning chose for a baseline, or is "".
func (e Entry) Tuned() string {
	if tuned, ok := e.Policy.(fmt.Stringer); ok && e.Kind != Agent && tuned.String() != e.Name && !strings.HasPrefix(e.Name, "fixed:") {
		return tuned.String()
	}
	return ""
}

// New makes the baseline of that name, and tunes it if it has anything to tune.
func New(ctx context.Context, name string, sc *env.Scenario, s baseline.Settings) (Entry, error) {
	if Changed(name) {
		return newChanged(ctx, name, sc, s)
	}
	if err := Check(name, sc.Settings()); err != nil {
		return Entry{}, err
	}
	switch name {
	case local:
		return Entry{Name: name, Kind: Local, Policy: env.Local{}}, checkLocal(sc)
	case fcfsPrice:
		head, err := sc.AtHead(ctx)
		if err != nil {
			return Entry{}, err
		}
		policy, err := baseline.New(ctx, AdaptivePrice, head, s)
		return Entry{Name: name, Kind: Reference, Policy: policy, Scenario: head}, err
	}
	entry := Entry{Name: name, Kind: Baseline}
	var err error
	if baseline.NamesPlaces(name, sc.Settings()) {
		if entry.Scenario, err = sc.Offloading(ctx); err != nil {
			return Entry{}, err
		}
	}
	entry.Policy, err = baseline.New(ctx, name, entry.Plays(sc), s)
	return entry, err
}

// Learner is an agent under the name of its row: the built-in one, a checkpoint, or else
// a policy that was trained elsewhere.
type Learner struct {
	Name       string
	Group      string // if set, the name of its configuration, which other seeds share
	Pretrained bool
	Checkpoint *models.Checkpoint
	Policy     env.Policy
}

// CheckpointFor is the checkpoint that plays under the settings, if the agent has one.
func (l Learner) CheckpointFor(s env.Settings) (*models.Checkpoint, error) {
	if l.Pretrained {
		return Pretrained(s)
	}
	return l.Checkpoint, nil
}

// Network plays that checkpoint on a scenario.
func (l Learner) Network(sc *env.Scenario) (*agent.Policy, error) {
	checkpoint, err := l.CheckpointFor(sc.Settings())
	if err != nil {
		return nil, err
	}
	policy, err := agent.NewPolicy(checkpoint, sc, nil)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", l.Name, err)
	}
	return policy, nil
}

// On makes the agent's policy for a scenario.
func (l Learner) On(sc *env.Scenario) (Entry, error) {
	entry := Entry{Name: l.Name, Group: l.Group, Kind: Agent, Policy: l.Policy}
	if l.Policy != nil {
		return entry, nil
	}
	policy, err := l.Network(sc)
	if err != nil {
		return Entry{}, err
	}
	entry.Policy = policy
	return entry, nil
}
