package display

import (
	"math"
	"testing"
)

func TestFigures(t *testing.T) {
	for x, want := range map[float64]string{0: "0", 2.78249: "2.782", -0.012345: "-0.01235", 9.99996: "10.00", 12345.6: "12346", 1e-7: "0.0000001000", 2.5e9: "2500000000", math.Inf(1): "-"} {
		if got := Figure(x); got != want {
			t.Errorf("%v is written %s, want %s", x, got, want)
		}
	}
}

func TestHalfAnIntervalIsAPlainDecimal(t *testing.T) {
	for pair, want := range map[[2]float64]string{
		{0.0123, 1.5}: "0.012", {2e-5, 1}: "0.00002", {0, 1}: "0.000", {-2e-16, 1}: "0.000",
		{3.2e6, 2.5e9}: "3200000", {0.04, 12345}: "0.04", {2e-8, 1.5e-6}: "0.000000020",
	} {
		if got := FigureLike(pair[0], pair[1]); got != want {
			t.Errorf("%v beside %v is written %s, want %s", pair[0], pair[1], got, want)
		}
	}
}
