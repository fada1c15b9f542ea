package agent

import (
	"time"

	"github.com/allot-rl/allot/models"
)

// learner turns sampled batches into gradient steps. It reads neither the environment
// nor the replay buffer, so it can work while the trainer acts (Horgan et al. 2018).
type learner struct {
	online, target *models.Network
	head           head // with scratch space of its own
	double         bool
	targetEvery    int
	optimizer      *models.Optimizer
	losses         *sum
	coefficients   []float32
	timed          bool
	busy           time.Duration
}

// learn makes a round's updates. Each is a gradient step on a batch's squared TD errors,
// under their importance weights. It leaves the errors and the new weights in the round.
func (l *learner) learn(r *round) {
	if l.timed {
		defer func(began time.Time) { l.busy += time.Since(began) }(time.Now())
	}
	r.err = nil
	for i := range r.batches {
		b := &r.batches[i]
		l.setTDTargets(b, r.meanReward)
		loss, err := l.online.Learn(&b.Batch, l.optimizer, r.learningRate)
		if err != nil {
			r.err = err
			return
		}
		l.losses.add(float64(loss))
		if l.optimizer.Steps%l.targetEvery == 0 {
			l.target.CopyWeights(l.online)
		}
	}
	r.weights.CopyWeights(l.online)
}

// setTDTargets gives each sample the target
//
//	y = r − mean reward + γ·Q_target(s′, argmax Q(s′, ·))
//
// where the argmax is the online network's under Double DQN (van Hasselt et al. 2016),
// and the target network's otherwise. Taking off the mean is reward centring (Naik et
// al. 2024).
func (l *learner) setTDTargets(b *batch, meanReward float32) {
	outputs, passes, row := len(l.coefficients), len(b.nextInputs)/l.head.inputs(), 0
	targetOut := l.target.Forward(b.nextInputs, passes)
	argmaxOut := targetOut
	if l.double {
		argmaxOut = l.online.Forward(b.nextInputs, passes)
	}
	for i := range b.samples {
		s := &b.samples[i]
		y := s.Reward - s.Span*meanReward
		if s.Discount > 0 { // γ, or 0 after termination
			nextAction := l.head.argmax(s.Next, argmaxOut[row:][:outputs])
			y += s.Discount * l.q(s.Next, nextAction, targetOut[row:])
			row += outputs
		}
		// The network is fitted to the part of y that the head does not know.
		b.Target[i] = (y - b.offset[i]) / b.scale[i]
	}
}

// q is Q(state, action) by a network's outputs for that state.
func (l *learner) q(state []float32, action int, out []float32) float32 {
	offset, scale := l.head.linearQ(state, action, l.coefficients)
	return offset + scale*dot(l.coefficients, out)
}

func dot(x, y []float32) (sum float32) {
	y = y[:len(x)]
	for i := range x {
		sum += x[i] * y[i]
	}
	return sum
}
