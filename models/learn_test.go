package models

import (
	"bytes"
	"encoding/gob"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"
)

func learn(t *testing.T, n *Network, b *Batch, o *Optimizer, rate float32) {
	t.Helper()
	if _, err := n.Learn(b, o, rate); err != nil {
		t.Fatal(err)
	}
}

// reload returns what a resumed run would read back.
func reload(t *testing.T, o *Optimizer) *Optimizer {
	t.Helper()
	var file bytes.Buffer
	var back Optimizer
	if err := errors.Join(gob.NewEncoder(&file).Encode(o), gob.NewDecoder(&file).Decode(&back)); err != nil {
		t.Fatal(err)
	}
	return &back
}

// The reference is Algorithm 1 of Kingma and Ba, and TensorFlow 1's RMSProp, in float64.
func TestOptimizersFollowTheirDefinitions(t *testing.T) {
	const rate = 0.01
	eachKernelSet(t, func(set string) {
		for _, o := range []*Optimizer{{Kind: "adam"}, {Kind: "adam", MaxNorm: 0.5}, {Kind: "rmsprop"}, {Kind: "rmsprop", MaxNorm: 0.5, Huber: 1}} {
			r, n := rand.New(rand.NewPCG(3, 3)), mustNew(t, small, "fused")
			mean, square := make([]float64, len(n.weights)), make([]float64, len(n.weights))
			for step := 1.0; step <= 30; step++ {
				b, want := randomBatch(r, small, 8), n.Weights()
				grad, _ := gradientOf(t, n, b, o.Huber)
				norm, scale := 0.0, 1.0
				for _, g := range grad {
					norm = math.Hypot(norm, float64(g))
				}
				if o.MaxNorm > 0 {
					scale = min(1, float64(o.MaxNorm)/norm)
				}
				for i := range want {
					g := scale * float64(grad[i])
					if o.Kind == "adam" {
						mean[i], square[i] = 0.9*mean[i]+0.1*g, 0.999*square[i]+0.001*g*g
						want[i] -= float32(rate * mean[i] / (1 - math.Pow(0.9, step)) / (math.Sqrt(square[i]/(1-math.Pow(0.999, step))) + 1e-8))
					} else {
						square[i] = 0.9*square[i] + 0.1*g*g // the start of 1 is added below
						want[i] -= float32(rate * g / math.Sqrt(square[i]+math.Pow(0.9, step)+1e-10))
					}
				}
				learn(t, n, b, o, rate)
				near(t, set+" "+o.Kind, n.Weights(), want, 1e-6)
			}
		}
	})
}

func TestResumedRunIsIdenticalAtAnyThreadCount(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	// gonum splits a product among goroutines from about this size.
	for _, v := range variants(Spec{Inputs: 4, Hidden: []int{130, 130}, Outputs: 2}) {
		train := func(threads int, stops bool) []float32 {
			runtime.GOMAXPROCS(threads)
			r, n, o := rand.New(rand.NewPCG(4, 4)), mustNew(t, v.spec, v.engine), &Optimizer{Kind: "adam", Huber: 1, MaxNorm: 1}
			for range 8 {
				if stops {
					resumed, _ := New(v.spec, v.engine, 99)
					if err := resumed.SetWeights(n.Weights()); err != nil {
						t.Fatal(err)
					}
					n, o = resumed, reload(t, o)
				}
				learn(t, n, randomBatch(r, v.spec, 70), o, 0.01)
			}
			return n.Weights()
		}
		near(t, v.name, train(4, true), train(1, false), 0)
	}
}

func TestDivergenceChangesNothing(t *testing.T) {
	for _, v := range variants(small) {
		for name, spoil := range map[string]func(*Batch){
			"NaN input":          func(b *Batch) { b.X[3] = nan },
			"NaN target":         func(b *Batch) { b.Target[1] = nan },
			"infinite weight":    func(b *Batch) { b.Weight[2] = float32(math.Inf(1)) },
			"overflow of a norm": func(b *Batch) { b.Mix[0] = 1e25 },
		} {
			r, n, o := rand.New(rand.NewPCG(5, 5)), mustNew(t, v.spec, v.engine), &Optimizer{Kind: "adam", Huber: 1, MaxNorm: 1}
			learn(t, n, randomBatch(r, small, 4), o, 0.01)
			weights, state, b := n.Weights(), reload(t, o), randomBatch(r, small, 4)
			spoil(b)
			if _, err := n.Learn(b, o, 0.01); !errors.Is(err, ErrDiverged) {
				t.Errorf("%s, %s: got %v", v.name, name, err)
			}
			if !slices.Equal(n.Weights(), weights) || !reflect.DeepEqual(o, state) {
				t.Errorf("%s, %s: the failed step changed something", v.name, name)
			}
			learn(t, n, randomBatch(r, small, 4), o, 0.01)
		}
	}
}

func TestLearnRefuses(t *testing.T) {
	for want, spoil := range map[string]func(*Batch, *Optimizer, *float32){
		"at least 1 row":          func(b *Batch, _ *Optimizer, _ *float32) { b.Rows = 0 },
		"in X":                    func(b *Batch, _ *Optimizer, _ *float32) { b.X = b.X[1:] },
		"in Mix":                  func(b *Batch, _ *Optimizer, _ *float32) { b.Mix = nil },
		"room for 0 errors":       func(b *Batch, _ *Optimizer, _ *float32) { b.Error = nil },
		`unknown optimiser "sgd"`: func(_ *Batch, o *Optimizer, _ *float32) { o.Kind = "sgd" },
		"does not fit":            func(_ *Batch, o *Optimizer, _ *float32) { o.Mean = ones(2) },
		"Huber":                   func(_ *Batch, o *Optimizer, _ *float32) { o.Huber = -1 },
		"greatest length":         func(_ *Batch, o *Optimizer, _ *float32) { o.MaxNorm = nan },
		"learning rate":           func(_ *Batch, _ *Optimizer, rate *float32) { *rate = nan },
	} {
		b, o, rate := randomBatch(rand.New(rand.NewPCG(1, 1)), small, 4), &Optimizer{Kind: "adam"}, float32(0.1)
		spoil(b, o, &rate)
		_, err := mustNew(t, small, "auto").Learn(b, o, rate)
		wantError(t, err, want)
	}
}
