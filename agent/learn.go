package agent

import (
	"github.com/allot-rl/allot/internal/simd"
	"github.com/allot-rl/allot/models"
	"github.com/allot-rl/allot/replay"
)

// batch is the space that one update works in.
type batch struct {
	models.Batch
	samples []replay.Transition
	next    []float32 // the inputs of the next states
	mix     []float32
}

func newBatch(rows int, h head) batch {
	floats := simd.Aligned
	return batch{
		Batch: models.Batch{
			Rows: rows, X: floats(rows * h.inputs()), Mix: floats(rows * h.outputs()),
			Target: floats(rows), Weight: floats(rows), Error: floats(rows),
		},
		samples: make([]replay.Transition, rows),
		next:    floats(rows * h.inputs()),
		mix:     floats(h.outputs()),
	}
}

// learn makes one update, toward
//
//	y = r − mean reward + γ·Q_target(s′, argmax Q(s′, ·))
//
// where the argmax is the learning network's under Double DQN (van Hasselt et
// al. 2016), and the target network's otherwise.
func (t *Trainer) learn() error {
	a, b := &t.settings.Agent, &t.batch
	inputs, outputs := t.head.inputs(), t.head.outputs()
	t.buffer.Sample(t.rng, replay.Draw{Beta: t.beta(), Gamma: t.gamma, Steps: a.NStep}, b.samples)
	for i := range b.samples {
		s := &b.samples[i]
		copy(b.X[i*inputs:], s.State[:inputs])
		copy(b.next[i*inputs:], s.Next[:inputs])
		b.Weight[i] = s.Weight
	}
	t.clock.lap(&t.clock.Sample)

	valued := t.target.Forward(b.next, b.Rows)
	choosing := valued
	if a.Double {
		choosing = t.online.Forward(b.next, b.Rows)
	}
	var mean float32
	if a.Center {
		mean = float32(t.at.MeanReward)
	}
	for i := range b.samples {
		s := &b.samples[i]
		y := s.Reward - s.Span*mean
		if s.Discount > 0 {
			action := t.head.best(s.Next, choosing[i*outputs:][:outputs])
			known, scale := t.head.terms(s.Next, action, b.mix)
			y += s.Discount * (known + scale*dot(b.mix, valued[i*outputs:]))
		}
		known, scale := t.head.terms(s.State, s.Action, b.Mix[i*outputs:][:outputs])
		b.Target[i] = (y - known) / scale
	}
	loss, err := t.online.Learn(&b.Batch, &t.at.Optimizer, float32(a.LR*between(1, a.LRFinal, t.along())))
	if err != nil {
		return err
	}
	t.at.Updates++
	t.at.Losses.add(float64(loss))
	t.clock.lap(&t.clock.Learn)

	t.buffer.Prioritize(b.samples, b.Error)
	t.clock.lap(&t.clock.Sample)
	return nil
}

// beta is the exponent of the importance weights at this step.
func (t *Trainer) beta() float64 {
	r := &t.settings.Replay
	if r.BetaStep > 0 {
		return min(r.Beta+r.BetaStep*float64(t.at.Updates), 1)
	}
	return between(r.Beta, 1, t.along())
}

func dot(x, y []float32) (sum float32) {
	y = y[:len(x)]
	for i := range x {
		sum += x[i] * y[i]
	}
	return sum
}
