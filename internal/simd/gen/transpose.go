package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// transpose does the whole 8×8 blocks of a matrix of rows×cols.
func (s isa) transpose() {
	TEXT("transpose"+s.name, NOSPLIT, "func(dst, src []float32, rows, cols int)")
	dst, src := base("dst"), base("src")
	rows, cols := Load(Param("rows"), GP64()), Load(Param("cols"), GP64())
	dstStride, srcStride := toBytes(get(rows)), toBytes(get(cols))
	while(rows, 8, func() {
		to, block, left := get(dst), get(src), get(cols)
		while(left, 8, func() {
			from := get(block)
			for i := range 8 {
				VMOVUPS(Mem{Base: from}, ymm(i))
				ADDQ(srcStride, from)
			}
			// Interleave single lanes, then pairs, then halves.
			for i := 0; i < 8; i += 2 {
				VUNPCKLPS(ymm(i+1), ymm(i), ymm(8+i))
				VUNPCKHPS(ymm(i+1), ymm(i), ymm(9+i))
			}
			for i := range 4 {
				pair := 8 + i/2*4 + i%2
				VUNPCKLPD(ymm(pair+2), ymm(pair), ymm(2*i))
				VUNPCKHPD(ymm(pair+2), ymm(pair), ymm(2*i+1))
			}
			for i := range 8 {
				VPERM2F128([]U8{0x20, 0x31}[i/4], ymm(4+i%4), ymm(i%4), ymm(8))
				VMOVUPS(ymm(8), Mem{Base: to})
				ADDQ(dstStride, to)
			}
			ADDQ(U8(32), block)
		})
		ADDQ(U8(32), dst)
		LEAQ(Mem{Base: src, Index: srcStride, Scale: 8}, src)
	})
	finish()
}
