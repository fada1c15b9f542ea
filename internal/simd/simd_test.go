package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var nan = float32(math.NaN())

// A rig makes slices with a guard on both sides. The guards are NaN, so that
// reading one spoils the result, and are checked for writes when the test ends.
type rig struct {
	*testing.T
	*rand.Rand
	guards [][]float32
}

const guardBits = 0x7fc12345

func eachSet(t *testing.T, test func(r *rig)) {
	defer func(was int) { active = was }(active)
	for _, set := range Sets() {
		t.Run(set, func(t *testing.T) {
			if err := Use(set); err != nil {
				t.Fatal(err)
			}
			r := &rig{T: t, Rand: rand.New(rand.NewPCG(1, 2))}
			test(r)
			for _, guard := range r.guards {
				if slices.ContainsFunc(guard, func(v float32) bool { return math.Float32bits(v) != guardBits }) {
					t.Fatal("a kernel wrote outside its slice")
				}
			}
		})
	}
}

// random returns n numbers within ±1, at any alignment.
func (r *rig) random(n int) []float32 {
	margin := 64 + r.IntN(16)
	all := slices.Repeat([]float32{math.Float32frombits(guardBits)}, n+2*margin)
	r.guards = append(r.guards, all[:margin], all[margin+n:])
	x := all[margin : margin+n : margin+n]
	for i := range x {
		x[i] = 2*r.Float32() - 1
	}
	return x
}

func (r *rig) expect(what string, got []float32, want func(i int) float64) {
	r.Helper()
	for i, v := range got {
		if w := want(i); !(math.Abs(float64(v)-w) <= 1e-5*(1+math.Abs(w))) {
			r.Fatalf("%s: element %d of %d is %v, want %v", what, i, len(got), v, w)
		}
	}
}

func dot(n int, a []float32, aStep int, b []float32, bStep int) (sum float64) {
	for i := range n {
		sum += float64(a[i*aStep]) * float64(b[i*bStep])
	}
	return sum
}

func TestLayerAndItsGradients(t *testing.T) {
	eachSet(t, func(r *rig) {
		for trial := range 600 {
			rows, in, out, relu := 1+r.IntN(21), 1+r.IntN(80), 1+trial%150, r.IntN(2) == 0
			x, w, bias, y := r.random(rows*in), r.random(in*out), r.random(out), r.random(rows*out)
			Layer(y, x, w, bias, rows, in, relu)
			r.expect("y", y, func(i int) float64 {
				sum := dot(in, x[i/out*in:], 1, w[i%out:], out) + float64(bias[i%out])
				if relu {
					return max(sum, 0)
				}
				return sum
			})
			dy, dw, dbias, dx := r.random(len(y)), r.random(len(w)), r.random(out), r.random(len(x))
			LayerGradient(dw, dbias, x, dy, rows, in)
			r.expect("dw", dw, func(i int) float64 { return dot(rows, x[i/out:], in, dy[i%out:], out) })
			r.expect("dbias", dbias, func(i int) float64 { return dot(rows, []float32{1}, 0, dy[i:], out) })
			x[r.IntN(len(x))] = 0
			InputGradient(dx, x, w, dy, r.random(len(w)), rows, in, out)
			r.expect("dx", dx, func(i int) float64 {
				if x[i] <= 0 {
					return 0
				}
				return dot(out, dy[i/in*out:], 1, w[i%in*out:], 1)
			})
		}
	})
}

func TestReLUKeepsNaN(t *testing.T) {
	eachSet(t, func(r *rig) {
		y := r.random(1)
		Layer(y, []float32{nan}, r.random(1), r.random(1), 1, 1, true)
		if !math.IsNaN(float64(y[0])) {
			r.Errorf("got %v, which hides a divergence", y[0])
		}
	})
}

func TestVectorKernels(t *testing.T) {
	eachSet(t, func(r *rig) {
		for cols := 1; cols < 150; cols++ {
			rows := r.IntN(5)
			a, b, dots := r.random(rows*cols), r.random(rows*cols), r.random(rows)
			RowDots(dots, a, b, cols)
			r.expect("RowDots", dots, func(i int) float64 { return dot(cols, a[i*cols:], 1, b[i*cols:], 1) })
			r.expect("SumSquares", []float32{SumSquares(a)}, func(int) float64 { return dot(len(a), a, 1, a, 1) })
			ScaleRows(b, dots, a, cols)
			r.expect("ScaleRows", b, func(i int) float64 { return float64(dots[i/cols] * a[i]) })
		}
	})
}

func TestCombine(t *testing.T) {
	eachSet(t, func(r *rig) {
		for n := 0; n <= 160; n += 16 {
			for terms := range 20 {
				dst, coef, rows := r.random(n), r.random(terms), r.random(terms*n)
				Combine(dst, coef, rows)
				r.expect("Combine", dst, func(j int) float64 { return dot(terms, coef, 1, rows[min(j, len(rows)):], n) })
			}
		}
	})
}

func TestArgMaxTakesTheFirstOfTheGreatest(t *testing.T) {
	eachSet(t, func(r *rig) {
		for range 2000 {
			x := r.random(16 + 16*r.IntN(8))
			for range r.IntN(4) {
				x[r.IntN(len(x))] = slices.Max(x)
			}
			want := slices.Index(x, slices.Max(x))
			if i := r.IntN(len(x)); i != want {
				x[i] = nan
			}
			if got := ArgMax(x); got != want {
				r.Fatalf("got %d, want %d, in %v", got, want, x)
			}
		}
		for _, v := range []float32{nan, float32(math.Inf(-1)), float32(math.Inf(1))} {
			if got := ArgMax(slices.Repeat([]float32{v}, 32)); got != 0 {
				r.Errorf("all %v: got %d, want 0", v, got)
			}
		}
	})
}

func TestDescendFollowsItsFormula(t *testing.T) {
	s := Step{Scale: 0.5, MeanDecay: 0.75, SquareDecay: 0.875, Rate: 0.25, Inside: 1, Outside: 2}
	eachSet(t, func(r *rig) {
		for n := range 70 {
			w, mean, square, g := r.random(n), r.random(n), r.random(n), r.random(n)
			for i := range square {
				square[i] *= square[i]
			}
			w0, mean0, square0 := slices.Clone(w), slices.Clone(mean), slices.Clone(square)
			Descend(w, mean, square, g, &s)
			r.expect("mean", mean, func(i int) float64 { return float64(0.75*mean0[i] + 0.25*g[i]/2) })
			r.expect("square", square, func(i int) float64 { return float64(0.875*square0[i] + 0.125*g[i]*g[i]/4) })
			r.expect("weight", w, func(i int) float64 {
				return float64(w0[i]) - 0.25*float64(mean[i])/(math.Sqrt(float64(square[i])+1)+2)
			})
		}
	})
}

func TestAveragesReachZeroWithoutDenormals(t *testing.T) {
	s := Step{Scale: 1, MeanDecay: 0.9, SquareDecay: 0.9, Rate: 1e-3, Inside: 1e-10}
	eachSet(t, func(r *rig) {
		w, mean, square := r.random(19), r.random(19), slices.Repeat([]float32{1}, 19)
		for range 1200 {
			Descend(w, mean, square, slices.Repeat([]float32{1e-20}, 19), &s)
			for _, v := range slices.Concat(mean, square) {
				if v != 0 && math.Abs(float64(v)) < 0x1p-126 {
					r.Fatalf("%v is denormal", v)
				}
			}
		}
		if slices.ContainsFunc(slices.Concat(mean, square), func(v float32) bool { return v != 0 }) {
			r.Errorf("not all 0: %v, %v", mean, square)
		}
	})
}

func TestWrongLengthsPanic(t *testing.T) {
	x := make([]float32, 16)
	for name, call := range map[string]func(){
		"Layer":         func() { Layer(x, x, x[:15], x[:4], 4, 4, false) },
		"LayerGradient": func() { LayerGradient(x[:15], x[:4], x, x, 4, 4) },
		"InputGradient": func() { InputGradient(x, x, x, x, x[:15], 4, 4, 4) },
		"Combine":       func() { Combine(x, x[:2], x) },
		"ArgMax":        func() { ArgMax(x[:15]) },
		"RowDots":       func() { RowDots(x[:2], x, x[:8], 8) },
		"ScaleRows":     func() { ScaleRows(x[:8], x[:2], x, 8) },
		"Descend":       func() { Descend(x, x, x[:8], x, &Step{}) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			call()
		})
	}
}

func TestUnknownSetIsRefused(t *testing.T) {
	was := Active()
	if err := Use("mmx"); err == nil || !strings.Contains(err.Error(), `"mmx"`) || Active() != was {
		t.Errorf("got %v, and set %s", err, Active())
	}
}

func BenchmarkCombineArgMax(b *testing.B) {
	const terms, n = 16, 48
	dst, coef, rows := Aligned(n), Aligned(terms), Aligned(terms*n)
	for b.Loop() {
		Combine(dst, coef, rows)
		ArgMax(dst)
	}
}
