package agent

import (
	"github.com/allot-rl/allot/internal/simd"
	"github.com/allot-rl/allot/models"
	"github.com/allot-rl/allot/replay"
)

// batch is all that one update needs. It shares no memory with the replay buffer.
type batch struct {
	models.Batch
	samples       []replay.Transition
	offset, scale []float32 // of each sample's Q; see head.linearQ
	next          []float32 // the next states of the samples that have a future
	nextInputs    []float32 // and their inputs alone
}

func newBatch(rows, width int, h head) batch {
	floats, inputs, outputs := simd.Aligned, h.parts()*h.inputs(), h.parts()*h.outputs()
	return batch{
		Batch: models.Batch{
			Rows: rows, Parts: h.parts(), X: floats(rows * inputs), Mix: floats(rows * outputs),
			Target: floats(rows), Weight: floats(rows), Error: floats(rows),
		},
		samples: make([]replay.Transition, rows),
		offset:  floats(rows), scale: floats(rows),
		next: floats(rows * width), nextInputs: floats(rows * inputs),
	}
}

// sample fills a batch from the replay buffer.
func (t *Trainer) sample(b *batch) {
	width, inputs, outputs := len(t.state), len(b.X)/b.Rows, len(b.Mix)/b.Rows
	t.buffer.Sample(t.rng, replay.Draw{Beta: t.beta(), Gamma: t.gamma, Steps: t.settings.Agent.NStep}, b.samples)
	b.next, b.nextInputs = b.next[:0], b.nextInputs[:0]
	for i := range b.samples {
		s := &b.samples[i]
		b.Weight[i] = s.Weight
		b.offset[i], b.scale[i] = t.head.linearQ(s.State, s.Action, b.Mix[i*outputs:][:outputs])
		copy(b.X[i*inputs:], s.State[:inputs])
		if s.Discount > 0 {
			b.next, b.nextInputs = append(b.next, s.Next...), append(b.nextInputs, s.Next[:inputs]...)
		}
		s.State, s.Next = nil, b.next[max(len(b.next)-width, 0):]
	}
}

// beta is the exponent of the importance weights at this step.
func (t *Trainer) beta() float64 {
	r := &t.settings.Replay
	if r.BetaStep > 0 {
		return min(r.Beta+r.BetaStep*float64(t.at.Updates), 1)
	}
	return between(r.Beta, 1, t.along())
}
