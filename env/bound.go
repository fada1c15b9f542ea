package env

import (
	"cmp"
	"math"
	"slices"

	"github.com/allot-rl/allot/internal/concave"
)

// This file has the fluid model, in which nobody waits and a pool limits only the
// mean of what is out. Both its linear programs are solved by their Lagrangian duals,
// whose variables are a price for each resource of each site.

// Price is what one core, and one unit of bandwidth, costs in time per time held.
type Price struct{ Core, Unit float64 }

// Of is the price of a grant.
func (p Price) Of(g Grant) float64 {
	return p.Core*float64(g.Cores) + p.Unit*float64(g.Bandwidth)
}

// Capacity is the highest rate that the sites can serve under any policy, or +Inf when
// every graph has a grant that it does not hold. Running locally is left out. For one
// site, with c, b a grant, H its hold time, C, B the pool and E the mean over the users:
//
//	1/capacity = max over θ in [0,1] of E[min over grants of H·(θc/C + (1−θ)b/B)]
//
// In the task model it is the sum, over the sites, of the rate at which the site's cores, uplink
// or downlink would first be fully busy if every task that may leave the device ran there.
func (sc *Scenario) Capacity() float64 { return sc.all.capacity }

// Bound is a mean cost (the mean response, unless energy or misses have a weight)
// that no policy with grants beats in the long run. Above [Scenario.HighestRate] it is NaN.
// For one site, with T an option's expected cost without waiting:
//
//	max over p, q ≥ 0 of E[min over options of T + H·(pc + qb)] − (pC + qB)/rate
//
// It ignores waiting, so it is loose under load, and at light load a short
// sample can fall below it; [HindsightBounds] has neither fault. Over a range of rates
// it is their mean bound; of a trace, that of the later part, with its rate and its graphs.
// In the task model, which has a bound of its own, it is NaN.
func (sc *Scenario) Bound() float64 {
	if sc.rules.tasks {
		return math.NaN()
	}
	rates, factor, limit := sc.settings.Arrivals.Rate, 1.0, sc.testing.highestRate
	if sc.trace != nil {
		whole, _, later := sc.trace.Rates()
		factor = later / whole * (sc.replayRate(rates.High) / rates.High)
	}
	if !atMost(rates.High*factor, limit) {
		return math.NaN()
	}
	points, sum := 1, 0.0
	if rates.Low != rates.High {
		points = 16
	}
	for i := range points {
		sum += sc.boundAt(sc.testing, min(factor*rates.at((float64(i)+0.5)/float64(points)), limit)).value
	}
	return sum / float64(points)
}

// SitePrices are each site's p and q of [Scenario.Bound] at a rate: what one more core,
// and one more unit of bandwidth, would save in time per time if nobody ever
// waited. A rate above [Scenario.HighestRate] counts as just below it.
// The graphs are those of training. The task model has none.
func (sc *Scenario) SitePrices(rate float64) []Price {
	if sc.rules.tasks {
		return nil
	}
	return slices.Clone(sc.boundAt(sc.training, min(rate, 0.99*sc.training.highestRate)).prices)
}

// HighestRate is the rate above which the queue grows under any policy. It is the
// capacity, unless users may run locally. Then only those who are pinned to the edge
// limit it, and without any it is +Inf. In the task model it follows from the tasks that cannot run
// on the device, and from the cores of lasting devices.
func (sc *Scenario) HighestRate() float64 { return sc.all.highestRate }

func (m *mix) findRates() {
	m.capacity, m.theta = m.findCapacity(nil)
	m.highestRate = m.capacity
	if m.rules.local {
		m.highestRate, _ = m.findCapacity(func(*Profile, float64, float64) float64 { return 0 })
	}
}

// findCapacity lets users run locally if it is given a costFunc, which must give 0.
func (m *mix) findCapacity(free costFunc) (capacity, theta float64) {
	f, gap := m.newFluid(free), 0.0
	if len(m.sites) == 1 {
		gap, theta = concave.Between(0, 1, func(theta float64) float64 {
			return f.leastPriced(f.perPool([]float64{theta, 1 - theta}, 1))
		})
	} else {
		gap, theta = f.leastGap()
	}
	if gap == 0 {
		return math.Inf(1), 0.5
	}
	return 1 / gap, theta
}

// leastGap is 1/capacity for several sites: the greatest g(x) = leastPriced over the
// prices x of the whole resources that add up to 1. As g(kx) = k·g(x), the greatest
// g(x) − (Σx)²/2 lies in the same direction, and needs no such constraint.
func (f *fluid) leastGap() (gap, coreWeight float64) {
	x := f.evenPrices(1)
	unit := f.leastPriced(f.perPool(x, 1))
	if unit == 0 {
		return 0, 0
	}
	total := func(x []float64) (sum float64) {
		for _, price := range x {
			sum += price
		}
		return sum
	}
	x = concave.Above0(x, f.evaluations(), func(x, gradient []float64) float64 {
		value, sum := f.leastPriced(f.perPool(x, 1))/unit, total(x)
		f.shares(gradient, 1/unit, sum)
		return value - sum*sum/2
	})
	for site := range f.sites {
		coreWeight += x[2*site] / total(x)
	}
	return f.leastPriced(f.perPool(x, 1)) / total(x), coreWeight
}

// solution is the bound at one rate, with the prices that give it.
type solution struct {
	value  float64
	prices []Price
}

// boundAt keeps what it finds, since many sites take half a second.
func (sc *Scenario) boundAt(m *mix, rate float64) solution {
	if known, ok := m.bounds.Load(rate); ok {
		return known.(solution)
	}
	f := m.newFluid(m.expectedCost(sc.settings.RuntimeNoise))
	dual := func(prices []Price) float64 {
		whole := 0.0
		for site, at := range m.sites {
			whole += prices[site].Of(Grant{at.Cores, at.Bandwidth})
		}
		return f.leastPriced(prices) - whole/rate
	}
	var s solution
	if len(m.sites) == 1 {
		var p, q float64
		s.value, p, q = concave.InQuadrant(func(p, q float64) float64 {
			f.prices[0] = Price{p, q}
			return dual(f.prices)
		})
		s.prices = []Price{{p, q}}
	} else {
		// The variables are what each whole resource costs a user, in the least mean cost.
		unit := cmp.Or(dual(make([]Price, len(m.sites))), 1)
		x := concave.Above0(f.evenPrices(0.5), f.evaluations(), func(x, gradient []float64) float64 {
			value := dual(f.perPool(x, unit*rate)) / unit
			f.shares(gradient, rate, 1)
			return value
		})
		s.prices = f.perPool(x, unit*rate)
		s.value = dual(s.prices)
	}
	m.bounds.Store(rate, s)
	return s
}
