package models

import (
	"errors"
	"fmt"
	"math"

	"github.com/allot-rl/allot/internal/simd"
)

// ErrDiverged is what Learn wraps when the loss or its gradient is not finite.
var ErrDiverged = errors.New("training diverged")

// Batch is what one update learns from. The prediction for row i is
// Σₖ Mix[i,k]·output[i,k], which covers a one-hot action, a dueling head and prices alike.
type Batch struct {
	Rows   int
	X      []float32 // Rows × Inputs
	Mix    []float32 // Rows × Outputs
	Target []float32 // one a row
	Weight []float32 // one a row
	Error  []float32 // one a row; Learn sets it to prediction − Target

	// Parts, if above 1, makes each row so many sets of inputs, one after another. The
	// network runs on each, and the row's prediction is the sum of theirs. X and Mix are
	// then so many times as long.
	Parts int
}

// Optimizer holds the settings and the state of gradient descent. Its exported
// fields are all there is: restored with the weights, they continue a run exactly.
type Optimizer struct {
	// Kind is "adam" (β 0.9 and 0.999, ε 1e-8) or "rmsprop" (as in TensorFlow 1:
	// decay 0.9, ε 1e-10 under the root, a mean square that starts at 1).
	Kind    string
	Huber   float32 // beyond this error h the loss is 2h|e| − h², not e²; 0 is off
	MaxNorm float32 // a longer gradient is scaled to this length; 0 is off

	Steps        int       // taken so far
	Mean, Square []float32 // running averages, one a weight; made at first use
}

// Learn takes one step down the mean over rows of Weight·Error², and returns that
// loss as it was before the step. After an error, weights and optimiser are unchanged.
func (n *Network) Learn(b *Batch, o *Optimizer, rate float32) (loss float32, err error) {
	if err := b.check(&n.spec); err != nil {
		return 0, err
	}
	if err := o.check(len(n.weights), rate); err != nil {
		return 0, err
	}
	if n.grad == nil {
		n.grad = simd.Aligned(len(n.weights))
	}
	loss, err = n.engine.gradient(n.grad, b, o.Huber)
	if err != nil {
		return 0, err
	}
	if !finite(loss) {
		return loss, fmt.Errorf("%w: the loss is %v", ErrDiverged, loss)
	}
	norm := float32(math.Sqrt(float64(simd.SumSquares(n.grad))))
	if !finite(norm) {
		return loss, fmt.Errorf("%w: the gradient's length is %v", ErrDiverged, norm)
	}
	o.step(n.weights, n.grad, norm, rate)
	return loss, nil
}

// passes is the number of times that the network runs.
func (b *Batch) passes() int { return b.Rows * max(b.Parts, 1) }

func (b *Batch) check(s *Spec) error {
	switch {
	case b.Rows < 1:
		return fmt.Errorf("a batch needs at least 1 row, not %d", b.Rows)
	case min(len(b.Target), len(b.Weight), len(b.Error)) < b.Rows:
		return fmt.Errorf("a batch of %d rows has %d targets, %d weights and room for %d errors", b.Rows, len(b.Target), len(b.Weight), len(b.Error))
	case len(b.X) < b.passes()*s.Inputs:
		return fmt.Errorf("a batch of %d rows needs %d numbers in X, not %d", b.Rows, b.passes()*s.Inputs, len(b.X))
	case len(b.Mix) < b.passes()*s.Outputs:
		return fmt.Errorf("a batch of %d rows needs %d numbers in Mix, not %d", b.Rows, b.passes()*s.Outputs, len(b.Mix))
	}
	return nil
}

func (o *Optimizer) check(weights int, rate float32) error {
	fresh := o.Steps == 0 && len(o.Mean) == 0 && len(o.Square) == 0
	switch {
	case o.Kind != "adam" && o.Kind != "rmsprop":
		return fmt.Errorf("unknown optimiser %q: choose adam or rmsprop", o.Kind)
	case !finite(rate) || rate < 0:
		return fmt.Errorf("the learning rate must be finite and at least 0, not %v", rate)
	case !finite(o.Huber) || o.Huber < 0:
		return fmt.Errorf("the Huber threshold must be finite and at least 0, not %v", o.Huber)
	case !finite(o.MaxNorm) || o.MaxNorm < 0:
		return fmt.Errorf("the gradient's greatest length must be finite and at least 0, not %v", o.MaxNorm)
	case !fresh && (o.Steps < 0 || len(o.Mean) != weights || len(o.Square) != weights):
		return fmt.Errorf("the optimiser's state (%d means and %d squares at step %d) does not fit a network of %d weights", len(o.Mean), len(o.Square), o.Steps, weights)
	}
	return nil
}

func (o *Optimizer) step(weights, grad []float32, norm, rate float32) {
	if len(o.Mean) == 0 {
		o.Mean, o.Square = simd.Aligned(len(weights)), simd.Aligned(len(weights))
		if o.Kind == "rmsprop" {
			repeat(o.Square, []float32{1})
		}
	}
	o.Steps++
	s := simd.Step{Scale: 1, SquareDecay: 0.9, Rate: rate, Inside: 1e-10}
	if o.Kind == "adam" {
		// Kingma and Ba's bias corrections, folded into the rate and ε. exp, unlike
		// math.Pow, takes the same time at any step.
		t := float64(o.Steps)
		mean := 1 - math.Exp(t*math.Log(0.9))
		root := math.Sqrt(1 - math.Exp(t*math.Log(0.999)))
		s = simd.Step{Scale: 1, MeanDecay: 0.9, SquareDecay: 0.999, Rate: rate * float32(root/mean), Outside: float32(1e-8 * root)}
	}
	if o.MaxNorm > 0 && norm > o.MaxNorm {
		s.Scale = o.MaxNorm / norm
	}
	simd.Descend(weights, o.Mean, o.Square, grad, &s)
}
