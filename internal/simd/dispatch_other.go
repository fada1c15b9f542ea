//go:build !amd64 && !arm64

package simd

var names = [...]string{"go"}

func widest() int { return plain }

func multiply(p *product)                           { multiplyGo(p) }
func transpose(dst, src []float32, rows, cols int)  { transposeGo(dst, src, rows, cols, 0, 0) }
func combine(dst, coef, rows []float32)             { combineGo(dst, coef, rows) }
func argMax(x []float32) int                        { return argMaxGo(x) }
func rowDots(dst, a, b []float32, cols int)         { rowDotsGo(dst, a, b, cols) }
func scaleRows(dst, scale, src []float32, cols int) { scaleRowsGo(dst, scale, src, cols) }
func descend(w, mean, square, g []float32, s *Step) { descendGo(w, mean, square, g, s) }
