package models

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"gorgonia.org/gorgonia"
)

type (
	node      = *gorgonia.Node
	paramFunc = func(string, int, int) node
)

var must = gorgonia.Must

// branching uses one node and one matrix several times, so that gradients must be summed.
var branching = &Custom{Name: "branching", Build: func(x node, outputs int, param paramFunc) (node, error) {
	const width = 6
	h := must(gorgonia.Mul(x, param("x", x.Shape()[1], width)))
	h = must(gorgonia.Tanh(must(gorgonia.BroadcastAdd(h, param("bias", 1, width), nil, []byte{0}))))
	sum := h
	for i := range 3 {
		branch := must(gorgonia.Sigmoid(must(gorgonia.Mul(h, param(fmt.Sprint("branch", i), width, width)))))
		sum = must(gorgonia.Add(sum, must(gorgonia.Mul(branch, param("shared", width, width)))))
	}
	return gorgonia.Mul(sum, param("out", width, outputs))
}}

func TestCustomGradientsMatchFiniteDifferences(t *testing.T) {
	s := Spec{Inputs: 3, Outputs: 2, Custom: branching}
	for _, rows := range []int{1, 5} {
		n, b := mustNew(t, s, "auto"), randomBatch(rand.New(rand.NewPCG(6, 6)), s, rows)
		grad, _ := gradientOf(t, n, b, 0)
		want := make([]float32, len(grad))
		for i, w := range n.Weights() {
			const step = 0.01
			n.weights[i] = w + step
			_, above := gradientOf(t, n, b, 0)
			n.weights[i] = w - step
			_, below := gradientOf(t, n, b, 0)
			n.weights[i], want[i] = w, (above-below)/(2*step)
		}
		near(t, "gradient", grad, want, 1e-3)
	}
}

func TestCustomInitialWeights(t *testing.T) {
	s := Spec{Inputs: 3, Outputs: 2, Custom: branching}
	want := mustNew(t, s, "auto").Weights()
	s.LastScale = 0.5
	n := mustNew(t, s, "auto")
	for i := n.layout[n.layout.index("out")].offset; i < len(want); i++ {
		want[i] /= 2
	}
	near(t, "weights", n.Weights(), want, 0)
	near(t, "bias", n.layout[n.layout.index("bias")].in(n.weights), make([]float32, 6), 0)
}

func TestFaultyCustomNetworks(t *testing.T) {
	for want, build := range map[string]func(node, int, paramFunc) (node, error){
		"no Build":         nil,
		"my own error":     func(node, int, paramFunc) (node, error) { return nil, errors.New("my own error") },
		"my own panic":     func(node, int, paramFunc) (node, error) { panic("my own panic") },
		"no node":          func(node, int, paramFunc) (node, error) { return nil, nil },
		"nothing to train": func(x node, _ int, _ paramFunc) (node, error) { return x, nil },
		"not (2, 3)":       func(x node, _ int, p paramFunc) (node, error) { return gorgonia.Mul(x, p("w", 3, 4)) },
		"at least 1":       func(x node, _ int, p paramFunc) (node, error) { return gorgonia.Mul(x, p("w", 3, 0)) },
		"too large":        func(x node, _ int, p paramFunc) (node, error) { return gorgonia.Mul(x, p("w", 1<<30, 1<<30)) },
		"cannot be named":  func(x node, _ int, p paramFunc) (node, error) { return gorgonia.Mul(x, p("", 3, 3)) },
		"some calls only":  func(x node, _ int, p paramFunc) (node, error) { return gorgonia.Add(x, p("w", x.Shape()[0], 3)) },
		"both 3×3 and 3×2": func(_ node, _ int, p paramFunc) (node, error) { return gorgonia.Mul(p("w", 3, 3), p("w", 3, 2)) },
		"every matrix used": func(x node, _ int, p paramFunc) (node, error) {
			p("spare", 2, 2)
			return gorgonia.Mul(x, p("w", 3, 3))
		},
	} {
		_, err := New(Spec{Inputs: 3, Outputs: 3, Custom: &Custom{"mine", build}}, "auto", 1)
		wantError(t, err, `custom network "mine"`)
		wantError(t, err, want)
	}
}

func TestLateFailureGivesNaNAndThenAnError(t *testing.T) {
	s := Spec{Inputs: 2, Outputs: 2, Custom: &Custom{"mine", func(x node, outputs int, p paramFunc) (node, error) {
		if x.Shape()[0] > 10 {
			return nil, errors.New("too many rows")
		}
		return gorgonia.Mul(x, p("w", 2, outputs))
	}}}
	n := mustNew(t, s, "auto")
	if out := n.Forward(ones(22), 11); slices.ContainsFunc(out, finite) {
		t.Errorf("got %v", out)
	}
	_, err := n.Learn(randomBatch(rand.New(rand.NewPCG(1, 1)), s, 4), &Optimizer{Kind: "adam"}, 0.1)
	wantError(t, err, "too many rows")
}
