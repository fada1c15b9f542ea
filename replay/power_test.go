package replay

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestPowerAgreesWithMathPow(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 100_000 {
		x, y := math.Pow(10, 200*rng.Float64()-100), 2*rng.Float64()
		if got, want := power(x, y), math.Pow(x, y); !(math.Abs(got/want-1) < 1e-9) {
			t.Fatalf("power(%v, %v) = %v, want %v", x, y, got, want)
		}
	}
	if power(1, 0.4) != 1 || power(0.3, 0) != 1 {
		t.Error("a power of 1, or to 0, is not exactly 1")
	}
}
