package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// descend follows simd.descendGo.
func (s isa) descend() {
	TEXT("descend"+s.name, NOSPLIT, "func(weight, mean, square, gradient []float32, s *struct{})")
	weight, mean, square, gradient := base("weight"), base("mean"), base("square"), base("gradient")
	bytes, step := toBytes(length("weight")), Load(Param("s"), GP64())
	field := func(i int) reg.Register { // the i-th of simd.Step
		VBROADCASTSS(Mem{Base: step, Disp: 4 * i}, s.vec(i))
		return s.vec(i)
	}
	scale, meanDecay, squareDecay, rate, inside, outside := field(0), field(1), field(2), field(3), field(4), field(5)
	meanGain, squareGain := s.constant(6, math.Float32bits(1)), s.constant(7, math.Float32bits(1))
	VSUBPS(meanDecay, meanGain, meanGain)
	VSUBPS(squareDecay, squareGain, squareGain)
	leastMean, leastSquare := s.constant(8, math.Float32bits(1e-16)), s.constant(9, math.Float32bits(1e-36))
	magnitude := s.constant(10, 1<<31-1)
	g, m, v, t := s.vec(11), s.vec(12), s.vec(13), s.vec(14)
	flush := func(x, least reg.Register) {
		VANDPS(magnitude, x, t)
		s.keepWhereLess(x, least, t)
	}
	s.maskTail(bytes)
	s.sweep(bytes, func(masked bool) {
		s.load(Mem{Base: gradient}, g, masked)
		VMULPS(scale, g, g)
		flush(g, leastMean)

		s.load(Mem{Base: mean}, m, masked)
		VMULPS(meanDecay, m, m)
		VFMADD231PS(meanGain, g, m)
		flush(m, leastMean)
		s.store(m, Mem{Base: mean}, masked)

		s.load(Mem{Base: square}, v, masked)
		VMULPS(squareDecay, v, v)
		VMULPS(squareGain, g, t)
		VFMADD231PS(t, g, v)
		flush(v, leastSquare)
		s.store(v, Mem{Base: square}, masked)

		VADDPS(inside, v, v)
		VSQRTPS(v, v)
		VADDPS(outside, v, v)
		VDIVPS(v, m, m)
		s.load(Mem{Base: weight}, t, masked)
		VFNMADD231PS(rate, m, t)
		s.store(t, Mem{Base: weight}, masked)
	}, weight, mean, square, gradient)
	finish()
}
