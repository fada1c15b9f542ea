// Package models holds Q-networks, their optimisers and their checkpoints.
//
// A network runs on one of two engines, which share one order of weights and
// agree up to rounding. The fused engine runs the built-in layers on SIMD
// kernels and allocates nothing once warm. The gorgonia engine takes its
// gradients from automatic differentiation, so it also runs a [Custom] network.
// On one machine, each gives the same bytes at any number of threads.
//
// Matrices are dense, row-major slices of float32.
package models

import (
	"errors"
	"fmt"
	"slices"

	"github.com/allot-rl/allot/internal/simd"
)

const (
	fusedName    = "fused"
	gorgoniaName = "gorgonia"
)

// An engine computes with the weights that it was made for.
type engine interface {
	forward(x []float32, rows int) []float32
	// gradient writes the loss's gradient to grad and the errors to b.Error.
	gradient(grad []float32, b *Batch, huber float32) (loss float32, err error)
}

// Network is a Q-network. Forward and Learn use its buffers, so each goroutine
// needs a Clone of its own; any number may clone one network at once.
type Network struct {
	spec       Spec
	layout     layout
	weights    []float32
	grad       []float32
	engineName string
	engine     engine
}

// New returns a network whose initial weights depend on spec and seed alone.
// engine is "fused", "gorgonia" or "auto", which is fused unless the network is custom.
func New(spec Spec, engine string, seed uint64) (*Network, error) {
	if err := errors.Join(simd.Err(), spec.check()); err != nil {
		return nil, err
	}
	spec = spec.clone()
	name, err := chooseEngine(engine, spec.Custom)
	if err != nil {
		return nil, err
	}
	makeLayout := denseLayout
	if spec.Custom != nil {
		makeLayout = customLayout
	}
	l, err := makeLayout(spec)
	if err != nil {
		return nil, err
	}
	n := assemble(spec, l, name)
	initialize(n.weights, spec, l, seed)
	if spec.Custom != nil {
		if err := newAutodiff(spec, l, n.weights).try(); err != nil {
			return nil, err
		}
	}
	return n, nil
}

func chooseEngine(name string, custom *Custom) (string, error) {
	switch {
	case name != "auto" && name != fusedName && name != gorgoniaName:
		return "", fmt.Errorf("unknown engine %q: choose auto, fused or gorgonia", name)
	case name == fusedName && custom != nil:
		return "", fmt.Errorf("the fused engine cannot run the custom network %q: choose auto or gorgonia", custom.Name)
	case name == gorgoniaName || custom != nil:
		return gorgoniaName, nil
	}
	return fusedName, nil
}

func assemble(spec Spec, l layout, engineName string) *Network {
	n := &Network{spec: spec, layout: l, weights: simd.Aligned(l.size()), engineName: engineName}
	if engineName == fusedName {
		n.engine = newFused(l, n.weights)
	} else {
		n.engine = newAutodiff(spec, l, n.weights)
	}
	return n
}

// Spec returns the network's description.
func (n *Network) Spec() Spec { return n.spec.clone() }

// Engine returns "fused" or "gorgonia".
func (n *Network) Engine() string { return n.engineName }

// Clone returns a copy with its own weights and buffers.
func (n *Network) Clone() *Network {
	c := assemble(n.spec, n.layout, n.engineName)
	copy(c.weights, n.weights)
	return c
}

// Weights returns a copy of the weights: each layer's matrix of inputs × outputs,
// then its bias. A custom network's come in the order in which it makes them.
func (n *Network) Weights() []float32 { return slices.Clone(n.weights) }

// SetWeights copies w, which must be finite and in the order of Weights.
func (n *Network) SetWeights(w []float32) error {
	if err := checkWeights(w, n.layout); err != nil {
		return err
	}
	copy(n.weights, w)
	return nil
}

// CopyWeights is SetWeights with those of from. It panics if the two networks differ in size.
func (n *Network) CopyWeights(from *Network) {
	if len(from.weights) != len(n.weights) {
		panic(fmt.Sprintf("models: a copy of %d weights into %d", len(from.weights), len(n.weights)))
	}
	copy(n.weights, from.weights)
}

// Forward maps x, of rows × Inputs, to a matrix of rows × Outputs that is valid
// until the next call on n. It panics if x is too short. If a custom network
// that passed New fails here, the result is NaN and Learn returns the cause.
func (n *Network) Forward(x []float32, rows int) []float32 {
	if rows < 0 || len(x) < rows*n.spec.Inputs {
		panic(fmt.Sprintf("models: Forward got %d numbers for %d rows of %d inputs", len(x), rows, n.spec.Inputs))
	}
	if rows == 0 {
		return nil
	}
	return n.engine.forward(x[:rows*n.spec.Inputs], rows)
}
