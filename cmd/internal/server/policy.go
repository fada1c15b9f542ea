package server

import (
	"context"
	"fmt"
	"time"

	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/env"
)

// scoreWait is how long a start is silent about scoring, and how long a restart waits
// for it. That is enough to read the scores from the cache.
const scoreWait = 500 * time.Millisecond

// Chooser finds the policy to serve.
type Chooser struct {
	Asked   string // policies.DQN, a baseline, or "" for the better of the agent and the tuned rule
	Setup   *run.Setup
	Source  run.Source // of the agent, if one is needed
	Rated   bool       // the scenario has a rate, so that policies can be scored on it
	Console *console.Console

	scored chan choice // of a scoring that the start did not wait for
}

type choice struct {
	policy       env.Policy
	name, reason string
	err          error
}

// NeedsAgent is false if a baseline is asked for.
func (c *Chooser) NeedsAgent() bool { return c.Asked == "" || c.Asked == policies.DQN }

// WarnOf tells what speaks against serving a source's agent.
func (c *Chooser) WarnOf(source run.Source) {
	if c.Asked == policies.DQN {
		for _, caveat := range source.Caveats() {
			c.Console.Warn(caveat)
		}
	} else if source.Folder != "" {
		source.Folder.WarnIfUnfinished(c.Console)
	}
}

// AgentOrRule returns the policy to start with. Saved jobs have clients who wait, so with
// those it returns the agent, and [Server.ReloadOn] serves the winner once that is known.
func (c *Chooser) AgentOrRule(ctx context.Context, savedJobs bool) (_ env.Policy, name string, _ error) {
	agent, err := c.Source.Learner().Network(c.Setup.Whole)
	if err != nil || c.Asked == policies.DQN {
		return agent, policies.DQN, err
	}
	scored := make(chan choice, 1)
	go func() { scored <- c.score(ctx, c.Source) }()
	var best choice
	select {
	case best = <-scored:
	case <-time.After(scoreWait):
		if savedJobs {
			c.Console.Notef("the agent decides until it is scored against %s", model.AdaptivePrice)
			c.scored = scored
			return agent, policies.DQN, nil
		}
		c.Console.Notef("tuning %s and scoring the agent against it; the result is kept for next time, and --policy %s skips this", model.AdaptivePrice, policies.DQN)
		best = <-scored
	}
	if best.err != nil {
		return nil, "", fmt.Errorf("scoring the agent against %s: %w; --policy names the one to serve", model.AdaptivePrice, best.err)
	}
	c.Console.Notef("%s", best.reason)
	return best.policy, best.name, nil
}

// score chooses the source's agent, unless it may be scored and the tuned rule beats it.
func (c *Chooser) score(ctx context.Context, source run.Source) choice {
	agent, err := source.Learner().Network(c.Setup.Whole)
	switch {
	case err != nil:
		return choice{err: err}
	case c.Asked == policies.DQN:
		return choice{agent, policies.DQN, "the agent is served, as --policy asks", nil}
	case !c.Rated:
		return choice{agent, policies.DQN, "no graph needs the pool, so there is no load to score the agent at; arrivals.rate gives one", nil}
	}
	trial, err := c.Setup.Try(ctx, source.Learner())
	if err != nil {
		return choice{err: err}
	}
	best := choice{policy: agent, name: policies.DQN}
	if trial.RuleCost < trial.AgentCost {
		best.policy, best.name = trial.Rule.Policy.(env.Policy), trial.Rule.Name
	}
	best.reason = fmt.Sprintf("on validation users %s has a mean cost of %s and %s of %s, so %s is served",
		policies.DQN, display.Figure(trial.AgentCost), trial.Rule.Name, display.Figure(trial.RuleCost), best.name)
	return best
}

// again chooses anew, with the checkpoint as it is now.
func (c *Chooser) again(ctx context.Context) choice {
	source, err := run.Open(c.Source.Path)
	if err != nil {
		return choice{err: err}
	}
	c.WarnOf(source)
	return c.score(ctx, source)
}
