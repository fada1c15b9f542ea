package simd

const neon = plain + 1

var names = [...]string{"go", "neon"}

// Go itself requires NEON on arm64.
func widest() int { return neon }

func transpose(dst, src []float32, rows, cols int) {
	if active == plain {
		transposeGo(dst, src, rows, cols, 0, 0)
		return
	}
	transposeNEON(dst, src, rows, cols)
	transposeGo(dst, src, rows, cols, rows&^3, 0)
	transposeGo(dst, src, rows, cols, 0, cols&^3)
}

func argMax(x []float32) int {
	if active == neon {
		return argMaxNEON(x)
	}
	return argMaxGo(x)
}

func multiply(p *product) {
	if active == neon {
		multiplyNEON(p)
	} else {
		multiplyGo(p)
	}
}

func combine(dst, coef, rows []float32) {
	if active == neon {
		combineNEON(dst, coef, rows)
	} else {
		combineGo(dst, coef, rows)
	}
}

func rowDots(dst, a, b []float32, cols int) {
	if active == neon {
		rowDotsNEON(dst, a, b, cols)
	} else {
		rowDotsGo(dst, a, b, cols)
	}
}

func scaleRows(dst, scale, src []float32, cols int) {
	if active == neon {
		scaleRowsNEON(dst, scale, src, cols)
	} else {
		scaleRowsGo(dst, scale, src, cols)
	}
}

func descend(weight, mean, square, gradient []float32, s *Step) {
	if active == neon {
		descendNEON(weight, mean, square, gradient, s)
	} else {
		descendGo(weight, mean, square, gradient, s)
	}
}
