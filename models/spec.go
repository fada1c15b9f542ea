package models

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gorgonia.org/gorgonia"
)

// Limits, so that a slip in a setting or a file is an error and not all of memory.
const (
	maxWeights = 1 << 24
	maxLayers  = 64
)

// Spec describes a network: dense layers with a ReLU after all but the last.
type Spec struct {
	Inputs  int
	Hidden  []int // widths; may be empty
	Outputs int

	// LastScale multiplies the last layer's initial weights; 0 means 1. The last
	// layer of a custom network is the last matrix that it makes, biases aside.
	LastScale float32

	// Custom replaces the built-in layers, and Hidden is ignored.
	Custom *Custom
}

// Custom is a network written as a gorgonia expression.
type Custom struct {
	// Name is stored in checkpoints, which load only into a network of that name.
	Name string

	// Build turns x, a float32 matrix of rows × inputs, into one of rows × outputs.
	// It is called for each number of rows in use, never fewer than 2, and may be
	// called from several goroutines at once.
	//
	// param returns the trainable matrix of that name. A matrix of one row is a
	// bias and starts at 0; others start uniform within ±1/√rows, from the seed.
	// Every call of Build must make the same matrices, and use them all. gorgonia
	// seeds its random nodes, such as Dropout, from the clock: they make runs vary.
	Build func(x *gorgonia.Node, outputs int, param func(name string, rows, cols int) *gorgonia.Node) (*gorgonia.Node, error)
}

func (s Spec) clone() Spec {
	s.Hidden = slices.Clone(s.Hidden)
	if s.Custom != nil {
		custom := *s.Custom
		s.Custom = &custom
	}
	return s
}

func (s Spec) check() error {
	switch {
	case s.Inputs < 1 || s.Outputs < 1:
		return fmt.Errorf("a network needs at least 1 input and 1 output, not %d and %d", s.Inputs, s.Outputs)
	case s.Inputs > maxWeights || s.Outputs > maxWeights:
		return errTooLarge
	case len(s.Hidden) > maxLayers:
		return fmt.Errorf("a network has at most %d hidden layers, not %d", maxLayers, len(s.Hidden))
	case !finite(s.LastScale):
		return fmt.Errorf("the last layer's scale is %v", s.LastScale)
	case s.Custom != nil && s.Custom.Name == "":
		return errors.New("a custom network needs a name")
	}
	return nil
}

var errTooLarge = fmt.Errorf("the network is too large: the limit is %d weights", maxWeights)

// A matrix is a named, row-major part of a network's flat weights.
type matrix struct {
	name               string
	rows, cols, offset int
}

// in returns the matrix's part of flat weights, or of their gradient.
func (m *matrix) in(flat []float32) []float32 {
	end := m.offset + m.rows*m.cols
	return flat[m.offset:end:end]
}

// A layout lists the matrices in the order of the flat weights.
type layout []matrix

func (l layout) size() int {
	if len(l) == 0 {
		return 0
	}
	last := l[len(l)-1]
	return last.offset + last.rows*last.cols
}

func (l layout) index(name string) int {
	return slices.IndexFunc(l, func(m matrix) bool { return m.name == name })
}

func (l *layout) add(name string, rows, cols int) error {
	switch {
	case rows < 1 || cols < 1:
		return fmt.Errorf("matrix %q is %d×%d, but sizes must be at least 1", name, rows, cols)
	case rows > (maxWeights-l.size())/cols:
		return errTooLarge
	}
	*l = append(*l, matrix{name, rows, cols, l.size()})
	return nil
}

// denseLayout lists each built-in layer's weight, then its bias.
func denseLayout(s Spec) (layout, error) {
	var l layout
	in := s.Inputs
	for i, out := range append(slices.Clone(s.Hidden), s.Outputs) {
		if out < 1 {
			return nil, fmt.Errorf("a hidden layer needs at least 1 unit, not %d", out)
		}
		if err := l.add(fmt.Sprintf("layers.%d.weight", i), in, out); err != nil {
			return nil, err
		}
		if err := l.add(fmt.Sprintf("layers.%d.bias", i), 1, out); err != nil {
			return nil, err
		}
		in = out
	}
	return l, nil
}

// initialize draws each weight uniformly within ±1/√fan-in.
func initialize(weights []float32, s Spec, l layout, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0x6d6f64656c73))
	var lastLayer []float32
	for i, m := range l {
		fanIn := m.rows
		switch {
		case s.Custom == nil && i%2 == 1:
			fanIn = l[i-1].rows
			lastLayer = weights[l[i-1].offset:]
		case s.Custom != nil && m.rows == 1:
			continue
		default:
			lastLayer = m.in(weights)
		}
		part := m.in(weights)
		for j := range part {
			part[j] = float32((2*random.Float64() - 1) / math.Sqrt(float64(fanIn)))
		}
	}
	if s.LastScale != 0 {
		for j := range lastLayer {
			lastLayer[j] *= s.LastScale
		}
	}
}

func finite(x float32) bool { return x-x == 0 }

// checkWeights says whether w can be the weights of a network of that layout.
func checkWeights(w []float32, l layout) error {
	if len(w) != l.size() {
		return fmt.Errorf("the network has %d weights, not %d", l.size(), len(w))
	}
	for _, m := range l {
		for _, v := range m.in(w) {
			if !finite(v) {
				return fmt.Errorf("the weights are not finite: %q holds %v", m.name, v)
			}
		}
	}
	return nil
}
