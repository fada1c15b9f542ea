package simd

import (
	"math"
	"slices"
	"testing"
)

// Callers notice a divergence only if NaN and infinities come through the kernels.
var specials = []float32{nan, float32(math.Inf(1)), float32(math.Inf(-1)), 0, float32(math.Copysign(0, -1))}

// twins runs a kernel in the rig's set and in plain Go, on equal slices of these
// lengths with a few special values among them, and compares all the slices.
func (r *rig) twins(what string, lengths []int, kernel func(s [][]float32)) {
	r.Helper()
	var got, want [][]float32
	for _, n := range lengths {
		x := r.random(n)
		for range r.IntN(3) {
			x[r.IntN(n)] = specials[r.IntN(len(specials))]
		}
		got, want = append(got, x), append(want, slices.Clone(x))
	}
	kernel(got)
	set := active
	active = plain
	kernel(want)
	active = set
	for i := range got {
		for j, v := range got[i] {
			g, w := float64(v), float64(want[i][j])
			near := !math.IsInf(w, 0) && math.Abs(g-w) <= 1e-5*(1+math.Abs(w))
			if same := g == w || math.IsNaN(g) && math.IsNaN(w); !same && !near {
				r.Fatalf("%s of lengths %v: element %d of slice %d is %v, and %v in plain Go", what, lengths, j, i, g, w)
			}
		}
	}
}

func TestKernelsMatchTheirTwinsOnSpecialValues(t *testing.T) {
	eachSet(t, func(r *rig) {
		if active == plain {
			r.Skip("these are the twins")
		}
		for trial := range 420 {
			m, n, k, relu := 1+r.IntN(19), 1+trial%70, 1+r.IntN(11), r.IntN(2) == 0
			r.twins("Layer", []int{m * n, m * k, k * n, n}, func(s [][]float32) { Layer(s[0], s[1], s[2], s[3], m, k, relu) })
			r.twins("LayerGradient", []int{m * n, n, k * m, k * n}, func(s [][]float32) { LayerGradient(s[0], s[1], s[2], s[3], k, m) })
			r.twins("InputGradient", []int{m * n, m * n, n * k, m * k, n * k}, func(s [][]float32) {
				InputGradient(s[0], s[1], s[2], s[3], s[4], m, n, k)
			})
			r.twins("RowDots", []int{k, k * n, k * n}, func(s [][]float32) { RowDots(s[0], s[1], s[2], n) })
			r.twins("ScaleRows", []int{k * n, k, k * n}, func(s [][]float32) { ScaleRows(s[0], s[1], s[2], n) })
			blocks := (n + 15) &^ 15
			r.twins("Combine", []int{blocks, k, k * blocks}, func(s [][]float32) { Combine(s[0], s[1], s[2]) })

			x, kinds := r.random(blocks), r.Perm(len(specials))[r.IntN(len(specials)):]
			for i := range x {
				x[i] = specials[kinds[r.IntN(len(kinds))]]
			}
			if got, want := ArgMax(x), argMaxGo(x); got != want {
				r.Fatalf("ArgMax is %d, and %d in plain Go, in %v", got, want, x)
			}
		}
	})
}

func TestCombineGivesEqualColumnsEqualSums(t *testing.T) {
	const terms, n = 13, 112
	eachSet(t, func(r *rig) {
		var rows []float32
		for _, v := range r.random(terms) {
			rows = append(rows, slices.Repeat([]float32{v}, n)...)
		}
		dst := r.random(n)
		Combine(dst, r.random(terms), rows)
		if slices.Min(dst) != slices.Max(dst) {
			r.Errorf("the sums differ: %v", dst)
		}
	})
}
