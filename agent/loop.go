package agent

import (
	"cmp"
	"context"
	"fmt"
)

// Train runs to the end. When ctx ends it returns ctx's error, and the trainer
// can be saved or run further.
func (t *Trainer) Train(ctx context.Context) error { return t.Run(ctx, t.settings.Train.Steps) }

// Run is Train for at most so many more steps. How a run is cut into calls
// changes nothing.
func (t *Trainer) Run(ctx context.Context, steps int) error {
	go t.overlap.serve()
	defer t.overlap.stop()
	a, last := &t.settings.Agent, t.settings.Train.Steps
	end := t.at.Step + min(max(steps, 0), last-t.at.Step)
	t.clock.start()
	for {
		if t.validationDue() {
			if err := t.validate(ctx); err != nil {
				return err
			}
		}
		if t.at.Step == end {
			return t.awaitLearner()
		}
		if err := ctx.Err(); err != nil {
			return cmp.Or(t.awaitLearner(), err)
		}

		action := t.act()
		t.clock.lap(&t.clock.Act)

		if err := t.step(action); err != nil {
			return cmp.Or(t.awaitLearner(), t.diverged(err))
		}
		t.clock.lap(&t.clock.Step)

		if t.at.Step >= a.LearnStart && t.at.Step%a.LearnEvery == 0 && t.buffer.Len() > 0 {
			t.at.Due += a.Updates
		}
		for t.at.Due > 0 && (t.at.Due >= t.overlap.updates || t.at.Step == last) {
			if err := t.update(); err != nil {
				return err
			}
		}
	}
}

// step takes an action, and remembers what came of it.
func (t *Trainer) step(action int) (err error) {
	envAction := t.head.envAction(t.state, action)
	if t.trails != nil {
		t.trails.add(t.state, action)
	}
	next, reward, terminated, truncated := t.env.step(envAction)
	if t.trails != nil {
		err = t.trails.settle(t.along())
	} else {
		t.buffer.Add(action, float32(reward), next, terminated)
	}
	t.state = next
	t.count(envAction, reward)
	if terminated || truncated {
		t.nextEpisode()
	}
	return err
}

// update samples a round of batches for the learner. The errors that come back are the
// new priorities (Schaul et al. 2016), and the weights are those to act with.
func (t *Trainer) update() error {
	a, r := &t.settings.Agent, t.overlap.spare
	r.learningRate, r.meanReward = float32(a.LR*between(1, a.LRFinal, t.along())), 0
	if a.Center {
		r.meanReward = float32(t.at.MeanReward)
	}
	r.batches = r.batches[:min(t.at.Due, max(t.overlap.updates, 1))]
	for i := range r.batches {
		t.sample(&r.batches[i])
		t.at.Updates, t.at.Due = t.at.Updates+1, t.at.Due-1
	}
	t.clock.lap(&t.clock.Sample)

	if t.overlap.updates == 0 {
		t.learner.learn(r)
	} else {
		r = t.overlap.exchange()
	}
	if r.err != nil {
		return t.diverged(r.err)
	}
	t.clock.start()

	for i := range r.batches {
		t.buffer.Prioritize(r.batches[i].samples, r.batches[i].Error)
	}
	t.acting.CopyWeights(r.weights)
	t.clock.lap(&t.clock.Sample)
	return nil
}

// awaitLearner returns when the online network has had all its updates so far.
func (t *Trainer) awaitLearner() error {
	t.overlap.wait()
	if t.overlap.handed.err != nil {
		return t.diverged(t.overlap.handed.err)
	}
	return nil
}

func (t *Trainer) diverged(err error) error {
	return fmt.Errorf("at step %d, %w; try a lower agent.lr", t.at.Step, err)
}

// meanRate is how much of the running mean reward each step makes up: it
// remembers ten episodes, and so follows the policy as that improves.
const meanRate = 1e-4

// count notes a step.
func (t *Trainer) count(action int, reward float64) {
	t.at.Step++
	t.at.Actions = append(t.at.Actions, int32(action))
	t.at.EpisodeReturn += t.env.rawReward()
	t.at.MeanReward += (reward - t.at.MeanReward) * max(1/float64(t.at.Step), meanRate)
}

func (t *Trainer) nextEpisode() {
	t.at.Returns.add(t.at.EpisodeReturn)
	t.at.Episode, t.at.EpisodeReturn, t.at.Actions = t.at.Episode+1, 0, t.at.Actions[:0]
	t.startEpisode()
}

func (t *Trainer) startEpisode() {
	t.state = t.env.reset(t.at.Episode)
	if t.trails == nil {
		t.buffer.Begin(t.state)
	}
}

// along is the share of the steps that are taken.
func (t *Trainer) along() float64 {
	return float64(t.at.Step) / float64(max(t.settings.Train.Steps, 1))
}
