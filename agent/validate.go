package agent

import (
	"context"
	"slices"

	"github.com/allot-rl/allot/env"
)

// Metrics is one row of the training log, written at each validation. A figure
// that there is none of is NaN.
type Metrics struct {
	Step int
	// The greedy policy's means on the validation episodes. Cost is what the best
	// weights are chosen by: the objective, or minus the return where the reward
	// or the environment is the user's own.
	Response, Wait, Cost float64
	// The means over the training episodes and the updates since the last row.
	Return, Loss float64
	Exploration  float64 // the temperature or epsilon
}

// read takes the figures of a validation.
func (m *Metrics) read(score env.Score, sc *env.Scenario) {
	m.Response, m.Cost = score.Response().Mean, score.Cost().Mean
	m.Wait = score.Estimate(func(m env.Means) float64 { return m.Wait }).Mean
	if sc.Options().Reward != nil {
		m.Cost = -score.Estimate(func(m env.Means) float64 { return m.Return }).Mean
	}
}

// Metrics returns the log so far.
func (t *Trainer) Metrics() []Metrics { return slices.Clone(t.at.Log) }

// Validations is the number of rows in the log.
func (t *Trainer) Validations() int { return len(t.at.Log) }

// validationDue is true at step 0, at the end and evenly between, once each.
func (t *Trainer) validationDue() bool {
	if len(t.at.Log) == 0 {
		return true
	}
	train, last := &t.settings.Train, t.at.Log[len(t.at.Log)-1].Step
	every := (train.Steps + train.Validations - 1) / train.Validations
	return t.at.Step > last && (t.at.Step >= last+every || t.at.Step == train.Steps)
}

func (t *Trainer) validate(ctx context.Context) error {
	if err := t.awaitLearner(); err != nil {
		return err
	}
	m := Metrics{Step: t.at.Step, Return: t.at.Returns.mean(), Loss: t.at.Losses.mean(), Exploration: t.exploration()}
	last := t.Last()
	if err := t.env.validate(ctx, last, t.acting.Spec().Custom, &m); err != nil {
		return err
	}
	if len(t.at.Log) == 0 || m.Cost <= t.at.BestCost {
		t.at.BestCost, t.at.BestStep, t.at.BestWeights, t.at.BestFit = m.Cost, t.at.Step, last.Weights, t.fit()
	}
	t.at.Log, t.at.Returns, t.at.Losses = append(t.at.Log, m), sum{}, sum{}
	t.clock.lap(&t.clock.Validate)
	return nil
}

// revalidateBest finds the cost that further training must beat. The saved one may be from a
// release whose simulator allowed what this one does not.
func (t *Trainer) revalidateBest() error {
	if len(t.at.Log) == 0 || t.Done() {
		return nil
	}
	var m Metrics
	err := t.env.validate(context.Background(), t.Best(), t.acting.Spec().Custom, &m)
	t.at.BestCost = m.Cost
	return err
}
