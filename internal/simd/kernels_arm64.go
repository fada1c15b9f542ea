package simd

// The kernels of kernels_arm64.s, which gen/neon writes.

func peakNEON(rounds int)

//go:noescape
func transposeNEON(dst, src []float32, rows, cols int)

//go:noescape
func multiplyNEON(p *product)

//go:noescape
func combineNEON(dst, coef, rows []float32)

//go:noescape
func argMaxNEON(x []float32) int

//go:noescape
func rowDotsNEON(dst, a, b []float32, cols int)

//go:noescape
func scaleRowsNEON(dst, scale, src []float32, cols int)

//go:noescape
func descendNEON(weight, mean, square, gradient []float32, s *Step)
