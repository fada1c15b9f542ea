package simd

// The kernels of kernels_amd64.s, which gen writes.

func peakAVX2(rounds int)
func peakAVX512(rounds int)

//go:noescape
func transposeAVX2(dst, src []float32, rows, cols int)

//go:noescape
func multiplyAVX2(p *product)

//go:noescape
func multiplyAVX512(p *product)

//go:noescape
func combineAVX2(dst, coef, rows []float32)

//go:noescape
func combineAVX512(dst, coef, rows []float32)

//go:noescape
func argMaxAVX2(x []float32) int

//go:noescape
func argMaxAVX512(x []float32) int

//go:noescape
func rowDotsAVX2(dst, a, b []float32, cols int)

//go:noescape
func rowDotsAVX512(dst, a, b []float32, cols int)

//go:noescape
func scaleRowsAVX2(dst, scale, src []float32, cols int)

//go:noescape
func scaleRowsAVX512(dst, scale, src []float32, cols int)

//go:noescape
func descendAVX2(weight, mean, square, gradient []float32, s *Step)

//go:noescape
func descendAVX512(weight, mean, square, gradient []float32, s *Step)
