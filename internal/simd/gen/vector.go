package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// constant fills the i-th register with the bits of one float32.
func (s isa) constant(i int, bits uint32) reg.Register {
	r := GP32()
	MOVL(U32(bits), r)
	VMOVD(r, xmm(i))
	VBROADCASTSS(xmm(i), s.vec(i))
	return s.vec(i)
}

// sweep emits body for each vector of so many bytes, a last partial one masked.
// The mask must have been set by maskTail.
func (s isa) sweep(bytes reg.Register, body func(masked bool), pointers ...reg.Register) {
	while(bytes, s.bytes, func() {
		body(false)
		for _, p := range pointers {
			ADDQ(U8(s.bytes), p)
		}
	})
	unlessZero(bytes, func() {
		body(true)
		for _, p := range pointers {
			ADDQ(bytes, p)
		}
	})
}

func (s isa) maskTail(bytes reg.Register) {
	tail := get(bytes)
	ANDQ(U8(s.bytes-1), tail)
	s.setMask(tail)
}

func (s isa) combine() {
	TEXT("combine"+s.name, NOSPLIT, "func(dst, coef, rows []float32)")
	dst, coef, rows, terms, stride := base("dst"), base("coef"), base("rows"), length("coef"), toBytes(length("dst"))
	left := get(stride)
	for _, vectors := range []int{4, 2, 1} {
		while(left, vectors*s.bytes, func() {
			for v := range vectors {
				s.zero(v)
			}
			c, row, k := get(coef), get(rows), get(terms)
			while(k, 1, func() {
				VBROADCASTSS(Mem{Base: c}, s.vec(8))
				for v := range vectors {
					VFMADD231PS(Mem{Base: row, Disp: v * s.bytes}, s.vec(8), s.vec(v))
				}
				ADDQ(U8(4), c)
				ADDQ(stride, row)
			})
			for v := range vectors {
				VMOVUPS(s.vec(v), Mem{Base: dst, Disp: v * s.bytes})
			}
			ADDQ(U32(vectors*s.bytes), dst)
			ADDQ(U32(vectors*s.bytes), rows)
		})
	}
	finish()
}

// argMax finds the greatest value, then looks for it from the end: no branch depends on the data.
func (s isa) argMax() {
	TEXT("argMax"+s.name, NOSPLIT, "func(x []float32) int")
	x, index, lanes := base("x"), length("x"), s.bytes/4
	best := s.constant(0, math.Float32bits(float32(math.Inf(-1))))
	at := get(x)
	while(get(index), lanes, func() {
		VMOVUPS(Mem{Base: at}, s.vec(1))
		VMAXPS(best, s.vec(1), best) // in this order a NaN is passed over
		ADDQ(U8(s.bytes), at)
	})
	s.reduce(VMAXPS)
	VBROADCASTSS(xmm(0), best)
	found, hits := GP64(), GP64()
	XORQ(found, found)
	while(index, lanes, func() {
		if vector := (Mem{Base: x, Index: index, Scale: 4}); s.wide() {
			VCMPPS(equal, vector, best, reg.K2)
			KMOVW(reg.K2, hits.As32())
		} else {
			VCMPPS(equal, vector, best, s.vec(1))
			VMOVMSKPS(s.vec(1), hits.As32())
		}
		TZCNTQ(hits, hits) // sets the carry if there is none
		LEAQ(Mem{Base: index, Index: hits, Scale: 1}, hits)
		CMOVQCC(hits, found)
	})
	Store(found, ReturnIndex(0))
	finish()
}

func (s isa) rowDots() {
	TEXT("rowDots"+s.name, NOSPLIT, "func(dst, a, b []float32, cols int)")
	dst, a, b, stride := base("dst"), base("a"), base("b"), toBytes(Load(Param("cols"), GP64()))
	term := func(v int, masked bool) {
		s.load(Mem{Base: a, Disp: v * s.bytes}, s.vec(8), masked)
		s.load(Mem{Base: b, Disp: v * s.bytes}, s.vec(9), masked)
		VFMADD231PS(s.vec(8), s.vec(9), s.vec(v))
	}
	s.maskTail(stride)
	while(length("dst"), 1, func() {
		left, long := get(stride), get(stride)
		s.zero(0)
		ANDQ(I32(-4*s.bytes), long)
		unlessZero(long, func() { // four sums at once, for long rows
			for v := 1; v < 4; v++ {
				s.zero(v)
			}
			while(left, 4*s.bytes, func() {
				for v := range 4 {
					term(v, false)
				}
				ADDQ(U32(4*s.bytes), a)
				ADDQ(U32(4*s.bytes), b)
			})
			for v := 1; v < 4; v++ {
				VADDPS(s.vec(v), s.vec(0), s.vec(0))
			}
		})
		s.sweep(left, func(masked bool) { term(0, masked) }, a, b)
		s.reduce(VADDPS)
		VMOVSS(xmm(0), Mem{Base: dst})
		ADDQ(U8(4), dst)
	})
	finish()
}

func (s isa) scaleRows() {
	TEXT("scaleRows"+s.name, NOSPLIT, "func(dst, scale, src []float32, cols int)")
	dst, scale, src, stride := base("dst"), base("scale"), base("src"), toBytes(Load(Param("cols"), GP64()))
	s.maskTail(stride)
	while(length("scale"), 1, func() {
		VBROADCASTSS(Mem{Base: scale}, s.vec(0))
		ADDQ(U8(4), scale)
		s.sweep(get(stride), func(masked bool) {
			s.load(Mem{Base: src}, s.vec(1), masked)
			VMULPS(s.vec(0), s.vec(1), s.vec(1))
			s.store(s.vec(1), Mem{Base: dst}, masked)
		}, dst, src)
	})
	finish()
}

// peak does 12 independent FMAs a round and nothing else: the most that a core can do.
func (s isa) peak() {
	TEXT("peak"+s.name, NOSPLIT, "func(rounds int)")
	for i := range 14 {
		s.constant(i, math.Float32bits(0.1+float32(i)/7))
	}
	while(Load(Param("rounds"), GP64()), 1, func() {
		for i := range 12 {
			VFMADD231PS(s.vec(12), s.vec(13), s.vec(i))
		}
	})
	finish()
}
