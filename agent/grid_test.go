package agent_test

import (
	"context"
	"strings"
	"testing"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/env"
)

func TestPlainHeadRefusesAnotherGridOfTheSameSize(t *testing.T) {
	c := must(agent.NewTrainer(scenario(env.Options{}), brief(head("plain")), agent.Options{})).Last()
	turned := scenario(env.Options{}, func(s *env.Settings) { s.Pool.MaxCores, s.Pool.MaxBandwidth = 4, 3 })
	if _, err := agent.NewPolicy(c, turned, nil); err == nil {
		t.Error("outputs for a grid of 3 by 4 are played on one of 4 by 3")
	}
	if _, err := agent.NewTrainer(turned, brief(head("plain")), agent.Options{Init: c}); err == nil {
		t.Error("outputs for a grid of 3 by 4 start a run on one of 4 by 3")
	}
}

func TestDivergenceIsSaidOnce(t *testing.T) {
	trainer := must(agent.NewTrainer(scenario(env.Options{}), brief(func(s *agent.Settings) { s.Agent.LR = 1e30 }), agent.Options{}))
	if err := trainer.Train(context.Background()); err == nil || strings.Count(err.Error(), "diverged") != 1 {
		t.Errorf("got %v", err)
	}
}
