package replay

import "math"

// power is x^y to a relative 1e-9, for x and a result within 1e±300. An update
// takes two for each sample, and math.Pow would be a sixth of its time.
func power(x, y float64) float64 {
	// x = m·2^e with m from √½ to √2, and ln m = 2·artanh((m−1)/(m+1)).
	const rootHalf = 0x3fe6a09e667f3bcd
	e := int64(math.Float64bits(x)-rootHalf) >> 52
	m := math.Float64frombits(math.Float64bits(x) - uint64(e)<<52)
	s := (m - 1) / (m + 1)
	s2 := s * s
	s4 := s2 * s2
	artanh := s * (1 + s2*(1.0/3) + s4*(1.0/5+s2*(1.0/7)+s4*(1.0/9+s2*(1.0/11))))

	// 2^z = 2^n·exp(r), with n the whole number nearest to z.
	z := y * (float64(e) + 2*math.Log2E*artanh)
	n := int64(z+1024.5) - 1024
	r := (z - float64(n)) * math.Ln2
	r2 := r * r
	exp := 1 + r + r2*(1.0/2+r*(1.0/6)) + r2*r2*(1.0/24+r*(1.0/120)+r2*(1.0/720+r*(1.0/5040)+r2*(1.0/40320)))
	return exp * math.Float64frombits(uint64(n+1023)<<52)
}
