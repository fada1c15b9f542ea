package main

import (
	"fmt"
	"math"
)

// four names four registers in a row, as one load or store of 16 floats wants them.
func four(first vec) string {
	return fmt.Sprintf("[%v.S4, %v.S4, %v.S4, %v.S4]", first, first+1, first+2, first+3)
}

// fold leaves in first the result of op over it and the three registers after it.
func fold(op func(d, n, m vec), first vec) {
	op(first, first, first+1)
	op(first+2, first+2, first+3)
	op(first, first, first+2)
}

// combine does a load for each FMA, so 8 sums are enough to keep the loads busy.
func combine() {
	function("combine", 72)
	dst, coef, rows := base("dst", 0), base("coef", 1), base("rows", 2)
	terms, stride := length("coef", 1), toBytes(length("dst", 0))
	const loaded, factor vec = 8, 16
	left := get(stride)
	for _, sums := range []vec{8, 4} {
		while(left, int(sums)*vector, func() {
			for v := range sums {
				zero(v)
			}
			c, row := get(coef), get(rows)
			while(get(terms), 1, func() {
				width(float).loadNext(factor, c)
				for v := range sums {
					width(vector).load(loaded+v, row, int(v)*vector)
					fmlaFirst(v, loaded+v, factor)
				}
				emit("ADD %v, %v", stride, row)
			})
			for v := range sums {
				width(vector).storeNext(v, dst)
			}
			emit("ADD $%d, %v", sums*vector, rows)
		})
	}
	emit("RET")
}

// argMax goes from the end in blocks of 16, as simd.argMaxGo goes one by one. Each of
// the 16 lanes keeps its greatest value and that value's block. The answer is the least
// index among the lanes that hold the greatest of all. No branch depends on the data.
func argMax() {
	fmt.Fprintln(&text)
	for i := range 16 {
		fmt.Fprintf(&text, "DATA lanes<>+%d(SB)/4, $%d\n", i*float, i)
	}
	fmt.Fprintln(&text, "GLOBL lanes<>(SB), RODATA|NOPTR, $64")

	function("argMax", 32)
	x, left := base("x", 0), length("x", 0)
	const best, at, loaded, mask vec = 0, 4, 8, 12 // four registers each
	const block, sixteen, greatest vec = 16, 17, 18
	constant(greatest, float32(math.Inf(-1)))
	for v := range vec(4) {
		mov(best+v, greatest)
		emit("VMOVI $255, %v.B16", at+v) // no index yet: the greatest unsigned number
	}
	r := newReg()
	emit("MOVD $16, %v", r)
	emit("VDUP %v, %v.S4", r, sixteen)
	emit("VDUP %v, %v.S4", left, block)
	emit("ADD %v<<2, %v", left, x)
	while(left, 16, func() {
		emit("SUB $%d, %v", 16*float, x)
		emit("VLD1 (%v), %s", x, four(loaded))
		sub(block, block, sixteen)
		for v := range vec(4) {
			fcmge(mask+v, loaded+v, best+v)
			bit(best+v, loaded+v, mask+v)
			bit(at+v, block, mask+v)
		}
	})
	fmax(greatest, best, best+1)
	fmax(mask, best+2, best+3)
	fmax(greatest, greatest, mask)
	fmaxv(greatest, greatest)
	spread(greatest, greatest)
	emit("MOVD $lanes<>(SB), %v", r)
	emit("VLD1 (%v), %s", r, four(loaded))
	for v := range vec(4) {
		orr(at+v, at+v, loaded+v)
		fcmeq(mask+v, best+v, greatest)
		orn(at+v, at+v, mask+v)
	}
	fold(umin, at)
	uminv(at, at)
	emit("VMOV %v.S[0], %v", at, r)
	emit("CMNW $1, %v", r) // still no index if all are NaN
	emit("CSEL EQ, ZR, %v, %v", r, r)
	emit("MOVD %v, ret+24(FP)", r)
	emit("RET")
}

func rowDots() {
	function("rowDots", 80)
	dst, a, b, stride := base("dst", 0), base("a", 1), base("b", 2), toBytes(argument("cols", 72))
	const sum, x, y vec = 0, 4, 8 // four registers each
	while(length("dst", 0), 1, func() {
		for v := range vec(4) {
			zero(sum + v)
		}
		left := get(stride)
		while(left, 4*vector, func() {
			emit("VLD1.P %d(%v), %s", 4*vector, a, four(x))
			emit("VLD1.P %d(%v), %s", 4*vector, b, four(y))
			for v := range vec(4) {
				fmla(sum+v, x+v, y+v)
			}
		})
		fold(fadd, sum)
		sweep(left, func(w width) {
			w.loadNext(x, a)
			w.loadNext(y, b)
			fmla(sum, x, y)
		})
		faddp(sum, sum, sum)
		faddp(sum, sum, sum)
		width(float).storeNext(sum, dst)
	})
	emit("RET")
}

func scaleRows() {
	function("scaleRows", 80)
	dst, scale, src, stride := base("dst", 0), base("scale", 1), base("src", 2), toBytes(argument("cols", 72))
	const factor, x vec = 0, 1
	while(length("scale", 1), 1, func() {
		emit("VLD1R.P %d(%v), [%v.S4]", float, scale, factor)
		sweep(get(stride), func(w width) {
			w.loadNext(x, src)
			fmul(x, x, factor)
			w.storeNext(x, dst)
		})
	})
	emit("RET")
}

// peak does 24 independent FMAs a round and nothing else: the most that a core can do.
func peak() {
	function("peak", 8)
	const sums = 24
	x, y := constant(sums, 0.1), constant(sums+1, 0.7)
	for v := range vec(sums) {
		mov(v, x)
	}
	while(argument("rounds", 0), 1, func() {
		for v := range vec(sums) {
			fmla(v, x, y)
		}
	})
	emit("RET")
}
