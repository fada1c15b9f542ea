package gym

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/env"
)

// Pairs are a figure of two policies in the same episodes.
type Pairs struct{ First, Second []float64 }

// Difference is the first policy's mean less the second's. Lower is better.
func (p Pairs) Difference() *results.Difference {
	differences := floats.SubTo(make([]float64, len(p.First)), p.First, p.Second)
	return results.NewDifference(env.NewEstimate(differences), stat.Mean(p.First, nil)/stat.Mean(p.Second, nil))
}
