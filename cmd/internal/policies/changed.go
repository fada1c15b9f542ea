package policies

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/env"
)

// This file has the baselines that are named NAME@KEY=VALUE[@…].

// Changed reports whether a name gives a baseline settings of its own.
func Changed(name string) bool { return strings.Contains(spelledOut(name), "@") }

// spelledOut puts what a name such as shared stands for in its place.
func spelledOut(name string) string {
	plain, _, _ := strings.Cut(name, "@")
	return cmp.Or(ruleOf(plain).Means, plain) + name[len(plain):]
}

// Change lays the assignments of a name over s, and returns the name without them.
func Change(name string, s *settings.Settings) (plain string, _ error) {
	parts := strings.Split(spelledOut(name), "@")
	if parts[0] == DQN {
		return "", fmt.Errorf("%s: only a baseline takes settings of its own; train an agent with them instead", name)
	}
	for _, assignment := range parts[1:] {
		key, _, _ := strings.Cut(assignment, "=")
		key = settings.Canonical(key)
		if why := refusal(key); why != "" {
			return "", fmt.Errorf("%s: %s %s", name, key, why)
		}
		if err := s.Assign(assignment); err != nil {
			return "", fmt.Errorf("%s: %w", name, err)
		}
	}
	return parts[0], nil
}

// refusal says why one row cannot have its own value of a setting, or is "".
func refusal(key string) string {
	const forAll = "; change it for all policies instead"
	switch section, _, _ := strings.Cut(key, "."); section {
	case "graphs", "generate", "graphs_seed", "holdout", "preset", "arrivals", "episode", "users", "runtime_noise":
		return "would change the users" + forAll
	case "objective":
		return "would change the users' deadlines or what their cost means" + forAll
	case "agent", "replay", "train":
		return "means nothing to a baseline"
	}
	if key == "platform.device_speed" || key == "platform.device_cores" {
		return "would change the users' devices" + forAll
	}
	return ""
}

// changedSettings are those that the baseline of that name plays, where the others play e.
func changedSettings(name string, e env.Settings, b baseline.Settings) (plain string, s settings.Settings, err error) {
	s = settings.Default()
	s.Env, s.Baseline = e, b
	// The same users need the same episodes, whatever the pool.
	s.Env.MarkDerived("episode.users", false)
	s.Env.MarkDerived("episode.warmup", false)
	plain, err = Change(name, &s)
	if err != nil {
		return "", s, err
	}
	if err := s.Validate(); err != nil {
		return "", s, fmt.Errorf("%s: %w", name, err)
	}
	if !slices.Equal(s.Env.SiteNames(), e.SiteNames()) {
		return "", s, fmt.Errorf("%s: other sites would change the users, who have a link to each; keep the sites' names and order", name)
	}
	return plain, s, nil
}

func newChanged(ctx context.Context, name string, sc *env.Scenario, b baseline.Settings) (Entry, error) {
	plain, s, err := changedSettings(name, sc.Settings(), b)
	if err != nil {
		return Entry{}, err
	}
	own := sc
	if s.Env.Fingerprint().Difference(sc.Settings().Fingerprint()) != "" {
		own, err = sc.With(ctx, s.Env)
		if err != nil {
			return Entry{}, fmt.Errorf("%s: %w", name, err)
		}
	}
	entry, err := New(ctx, plain, own, s.Baseline)
	if err != nil {
		return Entry{}, fmt.Errorf("%s: %w", name, err)
	}
	entry.Name = name
	if own != sc {
		entry.Kind, entry.Scenario = Reference, entry.Plays(own)
	}
	return entry, nil
}

// ModelOf is the model that a baseline plays in, where the others play s.
func ModelOf(name string, s env.Settings) model.Model {
	if _, own, err := changedSettings(name, s, baseline.DefaultSettings()); err == nil {
		s = own.Env
	}
	return model.Of(s)
}
