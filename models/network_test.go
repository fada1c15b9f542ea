package models

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

var (
	small = Spec{Inputs: 5, Hidden: []int{7}, Outputs: 3}
	nan   = float32(math.NaN())
)

// A variant is a kind of network on an engine that runs it.
type variant struct {
	name, engine string
	spec         Spec
}

func variants(s Spec) []variant {
	custom := s
	custom.Custom = branching
	return []variant{{"fused", "fused", s}, {"gorgonia", "gorgonia", s}, {"custom", "auto", custom}}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v, want one with %q", err, part)
	}
}

func TestNewRefuses(t *testing.T) {
	for _, c := range []struct {
		spec         Spec
		engine, want string
	}{
		{Spec{Outputs: 1}, "auto", "at least 1 input"},
		{Spec{Inputs: 1, Hidden: []int{4, -1}, Outputs: 1}, "auto", "at least 1 unit, not -1"},
		{Spec{Inputs: 2, Hidden: []int{math.MaxInt}, Outputs: 1}, "auto", "too large"},
		{Spec{Inputs: 1, Hidden: []int{4096, 4096}, Outputs: 1}, "auto", "too large"},
		{Spec{Inputs: 1, Hidden: slices.Repeat([]int{1}, 65), Outputs: 1}, "auto", "at most 64"},
		{Spec{Inputs: 1, Outputs: 1, LastScale: nan}, "auto", "NaN"},
		{small, "cuda", `unknown engine "cuda"`},
		{Spec{Inputs: 1, Outputs: 1, Custom: branching}, "fused", "cannot run the custom network"},
	} {
		_, err := New(c.spec, c.engine, 1)
		wantError(t, err, c.want)
	}
}

func TestInitialWeightsSpanTheirBounds(t *testing.T) {
	s := Spec{Inputs: 16, Hidden: []int{100}, Outputs: 200, LastScale: 0.01}
	n := mustNew(t, s, "auto")
	for i, bound := range []float32{0.25, 0.25, 0.001, 0.001} {
		w := n.layout[i].in(n.Weights())
		near(t, n.layout[i].name, []float32{slices.Min(w) / bound, slices.Max(w) / bound}, []float32{-0.95, 0.95}, 0.0257)
	}
	if other, _ := New(s, "auto", 2); slices.Equal(other.Weights(), n.Weights()) {
		t.Error("the seed makes no difference")
	}
}

func TestSetAndCopyWeights(t *testing.T) {
	for _, v := range variants(small) {
		n, x := mustNew(t, v.spec, v.engine), ones(small.Inputs)
		from, _ := New(v.spec, v.engine, 2)
		start, first := n.Weights(), slices.Clone(n.Forward(x, 1))
		want := from.Weights()
		n.CopyWeights(from)
		near(t, v.name+": a copy", n.Forward(x, 1), from.Forward(x, 1), 0)

		if err := n.SetWeights(start); err != nil {
			t.Fatal(err)
		}
		wantError(t, n.SetWeights(start[1:]), "weights, not")
		wantError(t, n.SetWeights(append(want[1:], nan)), "NaN")
		near(t, v.name+": restored", n.Forward(x, 1), first, 0)
	}
}

func TestClonesRunAtOnce(t *testing.T) {
	for _, v := range variants(small) {
		n, b := mustNew(t, v.spec, v.engine), randomBatch(rand.New(rand.NewPCG(1, 1)), small, 20)
		run := func(c *Network) (all []float32) {
			for rows := 1; rows <= b.Rows; rows++ {
				all = append(all, c.Forward(b.X, rows)...)
			}
			return all
		}
		want := run(n)
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() {
				c := n.Clone()
				if !slices.Equal(run(c), want) {
					t.Errorf("%s: a clone differs", v.name)
				}
				clear(c.weights)
			})
		}
		group.Wait()
		near(t, v.name+": the original", run(n), want, 0)
	}
}

func TestDroppedClonesAreFreed(t *testing.T) {
	for _, v := range variants(small) {
		c := mustNew(t, v.spec, v.engine).Clone()
		c.Forward(ones(small.Inputs), 1)
		freed := make(chan struct{})
		runtime.AddCleanup(&c.weights[0], func(c chan struct{}) { close(c) }, freed)
		deadline := time.After(30 * time.Second)
		for waiting := true; waiting; {
			runtime.GC()
			select {
			case <-freed:
				waiting = false
			case <-deadline:
				t.Fatalf("%s: the weights are still held", v.name)
			case <-time.After(time.Millisecond):
			}
		}
	}
}

func TestFusedAllocatesNothingOnceWarm(t *testing.T) {
	eachKernelSet(t, func(set string) {
		n, b, o := mustNew(t, usual, "fused"), randomBatch(rand.New(rand.NewPCG(1, 1)), usual, 64), &Optimizer{Kind: "adam", MaxNorm: 1}
		target := n.Clone()
		allocations := testing.AllocsPerRun(5, func() {
			n.Forward(b.X, 1)
			n.Forward(b.X, b.Rows)
			learn(t, n, b, o, 1e-3)
			target.CopyWeights(n)
		})
		if allocations != 0 {
			t.Errorf("%s: %v allocations", set, allocations)
		}
	})
}
