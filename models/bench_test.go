package models

import (
	"math/rand/v2"
	"testing"
)

var usual = Spec{Inputs: 32, Hidden: []int{64, 64}, Outputs: 16}

// BenchmarkUpdate times a Double DQN update of batch 64: a forward pass of the
// online and of the target network, and Learn with Adam.
func BenchmarkUpdate(b *testing.B) {
	const rows, all, first = 64, 32*64 + 64*64 + 64*16, 32 * 64
	// Three forward passes, the weights' gradients, and the inputs' for all layers but the first.
	const operations = 2 * rows * (5*all - first)
	for _, engine := range engines {
		b.Run(engine, func(b *testing.B) {
			r := rand.New(rand.NewPCG(1, 1))
			online, batch, next := mustNew(b, usual, engine), randomBatch(r, usual, rows), randomBatch(r, usual, rows).X
			target, o := online.Clone(), &Optimizer{Kind: "adam", MaxNorm: 10}
			update := func() {
				online.Forward(next, rows)
				target.Forward(next, rows)
				if _, err := online.Learn(batch, o, 1e-5); err != nil {
					b.Fatal(err)
				}
			}
			update()
			b.ReportAllocs()
			for b.Loop() {
				update()
			}
			b.ReportMetric(float64(b.N)*operations/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
		})
	}
}

// BenchmarkAct times a forward pass of one row.
func BenchmarkAct(b *testing.B) {
	for _, engine := range engines {
		b.Run(engine, func(b *testing.B) {
			n, x := mustNew(b, usual, engine), randomBatch(rand.New(rand.NewPCG(1, 1)), usual, 1).X
			n.Forward(x, 1)
			b.ReportAllocs()
			for b.Loop() {
				n.Forward(x, 1)
			}
		})
	}
}
