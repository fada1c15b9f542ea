package simd

import "math"

// Combine sets dst[j] = Σₖ coef[k]·rows[k*len(dst)+j]. len(dst) is a multiple
// of 16. Equal columns give equal sums.
func Combine(dst, coef, rows []float32) {
	need(len(dst)%16 == 0 && len(rows) >= len(coef)*len(dst))
	combine(dst, coef, rows)
}

// ArgMax returns the index of the first of the greatest elements, passing over
// NaN. len(x) is a positive multiple of 16. The index is always valid.
func ArgMax(x []float32) int {
	need(len(x)%16 == 0 && len(x) > 0)
	return argMax(x)
}

// RowDots sets dst[i] to the dot product of the i-th rows of a and b, both len(dst)×cols.
func RowDots(dst, a, b []float32, cols int) {
	need(cols > 0 && len(a) == len(dst)*cols && len(b) == len(a))
	rowDots(dst, a, b, cols)
}

// ScaleRows sets row i of dst to scale[i] times row i of src, both len(scale)×cols.
func ScaleRows(dst, scale, src []float32, cols int) {
	need(cols > 0 && len(src) == len(scale)*cols && len(dst) == len(src))
	scaleRows(dst, scale, src, cols)
}

// SumSquares returns Σ x².
func SumSquares(x []float32) float32 {
	var sum [1]float32
	rowDots(sum[:], x, x, len(x))
	return sum[0]
}

func combineGo(dst, coef, rows []float32) {
	clear(dst)
	for k, c := range coef {
		for j, r := range rows[k*len(dst):][:len(dst)] {
			dst[j] += c * r
		}
	}
}

func argMaxGo(x []float32) int {
	at, best := 0, float32(math.Inf(-1))
	for i := len(x) - 1; i >= 0; i-- {
		if x[i] >= best {
			at, best = i, x[i]
		}
	}
	return at
}

func rowDotsGo(dst, a, b []float32, cols int) {
	for i := range dst {
		var sum float32
		row := b[i*cols:][:cols]
		for j, v := range a[i*cols:][:cols] {
			sum += v * row[j]
		}
		dst[i] = sum
	}
}

func scaleRowsGo(dst, scale, src []float32, cols int) {
	for i, s := range scale {
		row := dst[i*cols:][:cols]
		for j, v := range src[i*cols:][:cols] {
			row[j] = s * v
		}
	}
}
