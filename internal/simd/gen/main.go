// Command gen writes the amd64 assembly of package simd: run go generate there.
// It is a module of its own so that allot's users do not depend on avo.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	ramp := GLOBL("ramp", RODATA|NOPTR)
	for i := range 32 {
		DATA(4*i, I32(i/16-1))
	}
	avx2 := isa{name: "AVX2", bytes: 32, ramp: ramp, heights: [][]int{{8, 4}, {6, 4}}}
	avx512 := isa{name: "AVX512", bytes: 64, ramp: ramp, heights: [][]int{{8, 4}, {8, 4}, {4}, {4}}}
	for _, s := range []isa{avx2, avx512} {
		s.multiply()
		s.combine()
		s.argMax()
		s.rowDots()
		s.scaleRows()
		s.descend()
		s.peak()
	}
	avx2.transpose()
	Generate()
}

// An isa is an instruction set. Its methods hide the width of vectors and how they are masked.
type isa struct {
	name  string
	bytes int // in a vector
	ramp  Mem // 16 lanes of all ones, then 16 of zeros
	// heights[v-1] lists the rows of the tiles that are v vectors wide. A tile
	// needs 8 sums to hide the latency of FMA, and must fit the registers.
	heights [][]int
}

func (s isa) wide() bool { return s.bytes == 64 }

// vec returns the i-th vector register. On AVX2 the last one, 15, holds the mask.
func (s isa) vec(i int) reg.Register {
	if s.wide() {
		return reg.Vector.Lookup(reg.Index(i), reg.S512)
	}
	return ymm(i)
}

func ymm(i int) reg.Register { return reg.Vector.Lookup(reg.Index(i), reg.S256) }
func xmm(i int) reg.Register { return reg.Vector.Lookup(reg.Index(i), reg.S128) }

func (s isa) zero(i int) { VXORPS(s.vec(i), s.vec(i), s.vec(i)) }

// setMask makes masked loads and stores touch only so many bytes, up to one vector.
func (s isa) setMask(bytes reg.Register) {
	at := GP64()
	LEAQ(s.ramp.Offset(64), at)
	SUBQ(bytes, at)
	VMOVUPS(Mem{Base: at}, s.vec(15))
	if s.wide() {
		VPTESTMD(s.vec(15), s.vec(15), reg.K1)
	}
}

func (s isa) load(from Mem, to reg.Register, masked bool) {
	switch {
	case !masked:
		VMOVUPS(from, to)
	case s.wide():
		VMOVUPS_Z(from, reg.K1, to)
	default:
		VMASKMOVPS(from, s.vec(15), to)
	}
}

func (s isa) store(from reg.Register, to Mem, masked bool) {
	switch {
	case !masked:
		VMOVUPS(from, to)
	case s.wide():
		VMOVUPS(from, reg.K1, to)
	default:
		VMASKMOVPS(from, s.vec(15), to)
	}
}

// Predicates of VCMPPS; both are false for NaN.
const (
	equal = U8(0x00)
	less  = U8(0x11)
)

// keepWhereLess zeroes the lanes of x in which low < high does not hold. It may overwrite high.
func (s isa) keepWhereLess(x, low, high reg.Register) {
	if s.wide() {
		VCMPPS(less, high, low, reg.K2)
		VMOVAPS_Z(x, reg.K2, x)
		return
	}
	VCMPPS(less, high, low, high)
	VANDPS(high, x, x)
}

// reduce folds the lanes of register 0 into its first with op. It overwrites register 1.
func (s isa) reduce(op func(...Op)) {
	if s.wide() {
		VEXTRACTF64X4(U8(1), s.vec(0), ymm(1))
		op(ymm(1), ymm(0), ymm(0))
	}
	VEXTRACTF128(U8(1), ymm(0), xmm(1))
	op(xmm(1), xmm(0), xmm(0))
	VMOVHLPS(xmm(0), xmm(0), xmm(1))
	op(xmm(1), xmm(0), xmm(0))
	VMOVSHDUP(xmm(0), xmm(1))
	op(xmm(1), xmm(0), xmm(0))
}

var labels int

func newLabel(name string) LabelRef {
	labels++
	return LabelRef(fmt.Sprint(name, labels))
}

// while emits: for ; left >= step; left -= step { body }.
func while(left reg.Register, step int, body func()) {
	loop, done := newLabel("loop"), newLabel("done")
	SUBQ(U32(step), left)
	JL(done)
	Label(string(loop))
	body()
	SUBQ(U32(step), left)
	JGE(loop)
	Label(string(done))
	ADDQ(U32(step), left)
}

// unlessZero emits: if r != 0 { body }.
func unlessZero(r reg.Register, body func()) {
	skip := newLabel("skip")
	TESTQ(r, r)
	JZ(skip)
	body()
	Label(string(skip))
}

// get loads a word, or copies a register, into a new register.
func get(from Op) reg.Register {
	r := GP64()
	MOVQ(from, r)
	return r
}

// toBytes turns a count of float32 into one of bytes.
func toBytes(r reg.Register) reg.Register {
	SHLQ(U8(2), r)
	return r
}

func base(slice string) reg.Register   { return Load(Param(slice).Base(), GP64()) }
func length(slice string) reg.Register { return Load(Param(slice).Len(), GP64()) }

func finish() {
	VZEROUPPER()
	RET()
}
