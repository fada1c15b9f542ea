package simd

import "golang.org/x/sys/cpu"

const (
	avx2 = plain + 1 + iota
	avx512
)

var names = [...]string{"go", "avx2", "avx512"}

func widest() int {
	switch x := cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA || !x.HasBMI1:
		return plain
	case !x.HasAVX512F || !x.HasAVX512DQ:
		return avx2
	}
	return avx512
}

// Kernels are chosen by a switch: through a function value their arguments would escape to the heap.

func transpose(dst, src []float32, rows, cols int) {
	if active == plain {
		transposeGo(dst, src, rows, cols, 0, 0)
		return
	}
	transposeAVX2(dst, src, rows, cols)
	transposeGo(dst, src, rows, cols, rows&^7, 0)
	transposeGo(dst, src, rows, cols, 0, cols&^7)
}

func multiply(p *product) {
	switch active {
	case avx512:
		multiplyAVX512(p)
	case avx2:
		multiplyAVX2(p)
	default:
		multiplyGo(p)
	}
}

func combine(dst, coef, rows []float32) {
	switch active {
	case avx512:
		combineAVX512(dst, coef, rows)
	case avx2:
		combineAVX2(dst, coef, rows)
	default:
		combineGo(dst, coef, rows)
	}
}

func argMax(x []float32) int {
	switch active {
	case avx512:
		return argMaxAVX512(x)
	case avx2:
		return argMaxAVX2(x)
	default:
		return argMaxGo(x)
	}
}

func rowDots(dst, a, b []float32, cols int) {
	switch active {
	case avx512:
		rowDotsAVX512(dst, a, b, cols)
	case avx2:
		rowDotsAVX2(dst, a, b, cols)
	default:
		rowDotsGo(dst, a, b, cols)
	}
}

func scaleRows(dst, scale, src []float32, cols int) {
	switch active {
	case avx512:
		scaleRowsAVX512(dst, scale, src, cols)
	case avx2:
		scaleRowsAVX2(dst, scale, src, cols)
	default:
		scaleRowsGo(dst, scale, src, cols)
	}
}

func descend(weight, mean, square, gradient []float32, s *Step) {
	switch active {
	case avx512:
		descendAVX512(weight, mean, square, gradient, s)
	case avx2:
		descendAVX2(weight, mean, square, gradient, s)
	default:
		descendGo(weight, mean, square, gradient, s)
	}
}
