package agent

import (
	"math"
	"testing"

	"github.com/allot-rl/allot/env"
)

func TestOnlyLowFluidPricesAreRaised(t *testing.T) {
	s := env.DefaultSettings()
	s.Pool = env.Pool{Cores: 6, Bandwidth: 8, MaxCores: 3, MaxBandwidth: 3}
	sc, err := env.NewScenario(t.Context(), s, env.Options{})
	if err != nil {
		t.Fatal(err)
	}
	b := newBoard(sc, design{head: "price"})
	prices := func(load float64) (fluid, charged float64) {
		rate, unit := load*sc.Capacity(), b.scale.Time/b.scale.Gap
		p, q := sc.FluidPrices(rate)
		perCore, perUnit := holdingPrices(&b, rate)
		return poolPrice(&b, p, q) / unit, poolPrice(&b, perCore, perUnit) / unit
	}
	if _, charged := prices(0.01); !(charged < 1e-6) {
		t.Errorf("an idle pool is charged %v", charged)
	}
	if fluid, charged := prices(0.57); !(fluid < 0.29 && math.Abs(charged-0.3) < 1e-9) {
		t.Errorf("a fluid price of %v became %v, want 0.3", fluid, charged)
	}
	if fluid, charged := prices(0.9); charged != fluid {
		t.Errorf("a high fluid price of %v became %v", fluid, charged)
	}
}
