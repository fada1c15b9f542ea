package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Offsets of the fields of simd.product.
const (
	fieldC, fieldA, fieldB, fieldBias, fieldGate = 0, 24, 48, 72, 96
	fieldM, fieldN, fieldK                       = 120, 128, 136
	fieldARow, fieldAInner, fieldReLU            = 144, 152, 160
)

// A product is cut into panels of columns and those into tiles of rows. A tile's
// sums stay in registers from the bias to the store. Strides and offsets are in bytes.
type product struct {
	isa
	p                   Mem
	stride              reg.Register // of b, c and gate
	aRow, aRow3, aInner reg.Register
	column              reg.Register // offset of the panel in a row
	a, c                reg.Register // the tile's first row of a, and its offset in c
	vectors             int          // the panel's width
	masked              bool         // whether its last vector is
}

func (s isa) multiply() {
	TEXT("multiply"+s.name, NOSPLIT, "func(p *struct{})")
	m := product{isa: s, p: Mem{Base: Load(Param("p"), GP64())}, column: GP64(), aRow3: GP64()}
	m.stride, m.aRow, m.aInner = toBytes(m.field(fieldN)), toBytes(m.field(fieldARow)), toBytes(m.field(fieldAInner))
	LEAQ(Mem{Base: m.aRow, Index: m.aRow, Scale: 2}, m.aRow3)
	XORQ(m.column, m.column)
	left, widest := get(m.stride), len(s.heights)
	while(left, widest*s.bytes, func() {
		m.panel(widest, false)
		ADDQ(U32(widest*s.bytes), m.column)
	})
	unlessZero(left, func() {
		for vectors := 1; vectors <= widest; vectors++ {
			wider := newLabel("wider")
			CMPQ(left, U32(s.bytes))
			JG(wider)
			s.setMask(left)
			m.panel(vectors, true)
			finish()
			Label(string(wider))
			SUBQ(U32(s.bytes), left)
		}
	})
	finish()
}

func (m product) field(offset int) reg.Register { return get(m.p.Offset(offset)) }

// Register 15 is the mask; the tile's sums start at 0 on AVX2 and at 16 on AVX-512.
func (m product) sumIndex(row, v int) int {
	if m.wide() {
		return 16 + row*m.vectors + v
	}
	return row*m.vectors + v
}
func (m product) sum(row, v int) reg.Register { return m.vec(m.sumIndex(row, v)) }
func (m product) temp(v int) reg.Register     { return m.vec(13 - v) }
func (m product) maskedAt(v int) bool         { return m.masked && v == m.vectors-1 }

const scalar = 14 // the register for a broadcast element of a

func (m product) panel(vectors int, masked bool) {
	m.vectors, m.masked = vectors, masked
	m.a, m.c = m.field(fieldA), get(m.column)
	rows := m.field(fieldM)
	for _, height := range m.heights[vectors-1] {
		while(rows, height, func() { m.tile(height) })
	}
	while(rows, 1, m.row)
}

func (m product) tile(height int) {
	m.start(height)
	top, b, k := get(m.a), m.field(fieldB), m.field(fieldK)
	ADDQ(m.column, b)
	halves := []reg.Register{top}
	if height > 4 {
		halves = append(halves, GP64())
		LEAQ(Mem{Base: top, Index: m.aRow, Scale: 4}, halves[1])
	}
	loop := newLabel("inner")
	Label(string(loop))
	m.loadRow(b)
	for row := range height {
		a := halves[row/4]
		m.accumulate(row, []Mem{
			{Base: a}, {Base: a, Index: m.aRow, Scale: 1},
			{Base: a, Index: m.aRow, Scale: 2}, {Base: a, Index: m.aRow3, Scale: 1},
		}[row%4])
	}
	for _, a := range halves {
		ADDQ(m.aInner, a)
	}
	DECQ(k)
	JNZ(loop)
	m.end(height)
}

// row is a tile of one row. It has too few sums to hide the latency of FMA, so
// successive terms go to different ones, which are added up at the end.
func (m product) row() {
	ways := []int{8, 4, 4, 2}[m.vectors-1]
	m.start(1)
	for i := m.sumIndex(1, 0); i < m.sumIndex(ways, 0); i++ {
		m.zero(i)
	}
	a, b, k := get(m.a), m.field(fieldB), m.field(fieldK)
	ADDQ(m.column, b)
	for _, terms := range []int{ways, 1} {
		while(k, terms, func() {
			for way := range terms {
				m.loadRow(b)
				m.accumulate(way, Mem{Base: a})
				ADDQ(m.aInner, a)
			}
		})
	}
	for half := ways / 2; half > 0; half /= 2 {
		for way := range half {
			for v := range m.vectors {
				VADDPS(m.sum(half+way, v), m.sum(way, v), m.sum(way, v))
			}
		}
	}
	m.end(1)
}

// loadRow loads the panel's part of a row and moves the pointer to the next.
func (m product) loadRow(at reg.Register) {
	for v := range m.vectors {
		m.load(Mem{Base: at, Disp: v * m.bytes}, m.temp(v), m.maskedAt(v))
	}
	ADDQ(m.stride, at)
}

func (m product) accumulate(row int, a Mem) {
	VBROADCASTSS(a, m.vec(scalar))
	for v := range m.vectors {
		VFMADD231PS(m.temp(v), m.vec(scalar), m.sum(row, v))
	}
}

// start sets the sums to the bias.
func (m product) start(height int) {
	for v := range m.vectors {
		m.zero(m.sumIndex(0, v))
	}
	bias := m.field(fieldBias)
	unlessZero(bias, func() {
		for v := range m.vectors {
			m.load(Mem{Base: bias, Index: m.column, Scale: 1, Disp: v * m.bytes}, m.sum(0, v), m.maskedAt(v))
		}
	})
	for row := 1; row < height; row++ {
		for v := range m.vectors {
			VMOVAPS(m.sum(0, v), m.sum(row, v))
		}
	}
}

// end applies the ReLU and the gate, stores the sums and moves to the next tile.
func (m product) end(height int) {
	m.zero(scalar)
	zero, relu := m.vec(scalar), GP64()
	MOVBQZX(m.p.Offset(fieldReLU), relu)
	unlessZero(relu, func() {
		for i := m.sumIndex(0, 0); i < m.sumIndex(height, 0); i++ {
			VMAXPS(m.vec(i), zero, m.vec(i)) // in this order a NaN survives
		}
	})
	gate := m.field(fieldGate)
	unlessZero(gate, func() {
		ADDQ(m.c, gate)
		for row := range height {
			m.loadRow(gate)
			for v := range m.vectors {
				m.keepWhereLess(m.sum(row, v), zero, m.temp(v))
			}
		}
	})
	c := m.field(fieldC)
	for row := range height {
		for v := range m.vectors {
			m.store(m.sum(row, v), Mem{Base: c, Index: m.c, Scale: 1, Disp: v * m.bytes}, m.maskedAt(v))
		}
		ADDQ(m.stride, m.c)
		ADDQ(m.aRow, m.a)
	}
}
