package policies

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/models"
)

// Entry is a policy that is ready to play.
type Entry struct {
	Name   string
	Group  string // as in a Learner
	Kind   Kind
	Policy model.Policy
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

// Evaluate plays the entry in a comparison on sc.
func (e Entry) Evaluate(ctx context.Context, sc *env.Scenario, ev env.Evaluation) (env.Score, error) {
	return model.Evaluate(ctx, e.Plays(sc), e.Policy, ev)
}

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
	b, err := model.Of(sc.Settings()).Baseline(ctx, name, sc, s)
	entry := Entry{Name: name, Kind: Baseline, Policy: b.Policy, Scenario: b.Scenario}
	switch {
	case name == model.Local:
		entry.Kind, err = Local, cmp.Or(checkLocal(sc), err)
	case b.Reference:
		entry.Kind = Reference
	}
	return entry, err
}

// Learner is an agent under the name of its row: the built-in one, a checkpoint, or else
// a policy that was trained elsewhere.
type Learner struct {
	Name       string
	Group      string // if set, the name of its configuration, which other seeds share
	Pretrained bool
	Checkpoint *models.Checkpoint
	Policy     model.Policy
}

// CheckpointFor is the checkpoint that plays under the settings, if the agent has one.
func (l Learner) CheckpointFor(s env.Settings) (*models.Checkpoint, error) {
	if l.Pretrained {
		return model.Of(s).Pretrained(s)
	}
	return l.Checkpoint, nil
}

// On makes the agent's policy for a scenario.
func (l Learner) On(sc *env.Scenario) (Entry, error) {
	entry := Entry{Name: l.Name, Group: l.Group, Kind: Agent, Policy: l.Policy}
	if l.Policy != nil {
		return entry, nil
	}
	checkpoint, err := l.CheckpointFor(sc.Settings())
	if err == nil {
		entry.Policy, err = model.Of(sc.Settings()).Agent(checkpoint, sc)
	}
	if err != nil {
		return Entry{}, fmt.Errorf("%s: %w", l.Name, err)
	}
	return entry, nil
}

// Network is that policy, for what looks into a network that chooses grants.
func (l Learner) Network(sc *env.Scenario) (*agent.Policy, error) {
	entry, err := l.On(sc)
	if err != nil {
		return nil, err
	}
	network, ok := entry.Policy.(*agent.Policy)
	if !ok {
		return nil, fmt.Errorf("%s places tasks, and this shows an agent that chooses grants; plot --kind tasks and explain show what it does", l.Name)
	}
	return network, nil
}
