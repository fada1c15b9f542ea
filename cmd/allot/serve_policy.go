package main

import (
	"context"
	"fmt"
	"time"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/env"
)

// scoreWait is how long a start is silent about scoring, and how long a restart waits
// for it. That is enough to read the scores from the cache.
const scoreWait = 500 * time.Millisecond

// choice is the policy to serve.
type choice struct {
	policy       env.Policy
	name, reason string
	err          error
}

func (o *serveOptions) needsAgent() bool { return o.policy == "" || o.policy == policies.DQN }

func (o *serveOptions) warnOfAgent(s streams, source run.Source) {
	if o.policy == policies.DQN {
		for _, caveat := range source.Caveats() {
			s.console.Warn(caveat)
		}
	} else if source.Folder != "" {
		source.Folder.WarnIfUnfinished(s.console)
	}
}

// choose sets the scenario and the policy to start with. Saved jobs have clients who wait,
// so with those it starts with the agent, and the scoring's choice comes on the channel.
func (o *serveOptions) choose(ctx context.Context, s streams, savedJobs bool) (<-chan choice, error) {
	if !o.needsAgent() {
		return nil, o.chooseBaseline(ctx)
	}
	agent, err := o.source.Learner().Network(o.setup.Whole)
	if err != nil {
		return nil, err
	}
	o.config.Scenario, o.config.Policy, o.serving = o.setup.Whole, agent, policies.DQN
	if o.policy == policies.DQN {
		return nil, nil
	}
	scored := make(chan choice, 1)
	go func() { scored <- o.agentOrRule(ctx, o.source) }()
	var c choice
	select {
	case c = <-scored:
	case <-time.After(scoreWait):
		if savedJobs {
			s.console.Notef("the agent decides until it is scored against %s", model.AdaptivePrice)
			return scored, nil
		}
		s.console.Notef("tuning %s and scoring the agent against it; the result is kept for next time, and --policy %s skips this", model.AdaptivePrice, policies.DQN)
		c = <-scored
	}
	if c.err != nil {
		return nil, fmt.Errorf("scoring the agent against %s: %w; --policy names the one to serve", model.AdaptivePrice, c.err)
	}
	s.console.Notef("%s", c.reason)
	o.config.Policy, o.serving = c.policy, c.name
	return nil, nil
}

func (o *serveOptions) chooseBaseline(ctx context.Context) error {
	sc := o.setup.Whole
	if err := policies.Check(o.policy, sc.Settings()); err != nil {
		return usageError{err}
	}
	entry, err := policies.New(ctx, o.policy, sc, o.setup.Settings.Baseline)
	if err != nil {
		return err
	}
	if entry.Kind == policies.Local && !sc.Settings().Queue.Local {
		return usagef("the policy %s runs every job on its device, which only queue.local allows", o.policy)
	}
	if entry.Kind == policies.Reference { // any other gets the planner's own plans, which are what clients run
		sc = entry.Plays(sc)
	}
	o.config.Scenario, o.config.Policy, o.serving = sc, entry.Policy.(env.Policy), o.policy
	return nil
}

// agentOrRule chooses the source's agent, unless it may be scored and the tuned rule beats it.
func (o *serveOptions) agentOrRule(ctx context.Context, source run.Source) choice {
	agent, err := source.Learner().Network(o.setup.Whole)
	switch {
	case err != nil:
		return choice{err: err}
	case o.policy == policies.DQN:
		return choice{agent, policies.DQN, "the agent is served, as --policy asks", nil}
	case !o.rated:
		return choice{agent, policies.DQN, "no graph needs the pool, so there is no load to score the agent at; arrivals.rate gives one", nil}
	}
	trial, err := o.setup.Try(ctx, source.Learner())
	if err != nil {
		return choice{err: err}
	}
	c := choice{policy: agent, name: policies.DQN}
	if trial.RuleCost < trial.AgentCost {
		c.policy, c.name = trial.Rule.Policy.(env.Policy), trial.Rule.Name
	}
	c.reason = fmt.Sprintf("on validation users %s has a mean cost of %s and %s of %s, so %s is served",
		policies.DQN, display.Figure(trial.AgentCost), trial.Rule.Name, display.Figure(trial.RuleCost), c.name)
	return c
}
