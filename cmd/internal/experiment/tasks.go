package experiment

import (
	"context"
	"fmt"
	"slices"

	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/env/tasks"
)

// TaskLog is every run and transfer of one episode that one policy played, warm-up included.
type TaskLog struct {
	Policy   string
	Scenario *env.Scenario
	Records  []tasks.Record // in the order of their starts
}

// LogTasks is [Experiment.Play] for a policy that places tasks.
func (e Experiment) LogTasks(ctx context.Context, n int) (*TaskLog, error) {
	entry, err := e.first(ctx, n)
	if err != nil {
		return nil, err
	}
	log := &TaskLog{Policy: entry.Name, Scenario: entry.Plays(e.Setup.Scenario)}
	logger, ok := model.Of(log.Scenario.Settings()).(model.Logger)
	if !ok {
		return nil, fmt.Errorf("%s gives grants and places no tasks; set queue.decide to tasks, or draw --kind calendar", entry.Name)
	}
	err = logger.Log(ctx, log.Scenario, entry.Policy, env.Seed{Value: e.Seed, Episode: n}, func(r tasks.Record) { log.Records = append(log.Records, r) })
	return log, err
}

// LogsTasks reports whether any policy of the experiment plays in a model that has such a log.
func (e Experiment) LogsTasks() bool {
	sc, names := e.Setup.Scenario, e.Baselines
	if names == nil {
		names = policies.Default(sc)
	}
	return slices.ContainsFunc(append(slices.Clone(names), ""), func(name string) bool {
		_, logs := policies.ModelOf(name, sc.Settings()).(model.Logger)
		return logs
	})
}
