package agent

import (
	"math"

	"github.com/allot-rl/allot/env"
)

// basePrices are what the untrained calendar head charges at each site, at any time. The
// network learns the rest. As a policy they are that untrained head.
type basePrices struct {
	sc     *env.Scenario
	bySite []env.Price
	local  bool // is an option
}

// pricing is what a checkpoint keeps of its base prices, and gives them on any scenario.
type pricing struct {
	load float64 // of training
	// level is the price of the whole pool. At 1, a user's share of the pool costs as
	// much as a mean run.
	level float64
}

// basePrices divides the level among the sites and the resources as the fluid prices
// of a busy spell do. Those of the mean rate are 0 until the pool is full on average.
func (p pricing) basePrices(sc *env.Scenario) basePrices {
	const (
		busySpell = 1.6 // times the mean rate; that of a burst of the bursty process
		evenShare = 0.1 // is divided by size alone, so that nothing is free
	)
	prices, pool := sc.SitePrices(busySpell*p.load*nominalCapacity(sc)), sc.Pool()
	whole := p.level * costUnit(sc) / sc.Scale().Gap
	byFluid, even := 0.0, whole
	if fluid := poolPrice(sc, prices); fluid > 0 {
		byFluid, even = (1-evenShare)*whole/fluid, evenShare*whole
	}
	for i, fluid := range prices {
		prices[i] = env.Price{Core: byFluid*fluid.Core + even/2/float64(pool.Cores), Unit: byFluid*fluid.Unit + even/2/float64(pool.Bandwidth)}
	}
	return basePrices{sc, prices, sc.Settings().Queue.Local}
}

// nominalCapacity is the rate that counts as load 1, and is finite.
func nominalCapacity(sc *env.Scenario) float64 {
	if capacity := sc.In(env.Training).Capacity(); !math.IsInf(capacity, 1) {
		return capacity
	}
	return 1 / sc.Scale().Gap
}

// times gives the prices of a level so many times as high.
func (b basePrices) times(factor float64) basePrices {
	scaled := make([]env.Price, len(b.bySite))
	for i, p := range b.bySite {
		scaled[i] = env.Price{Core: factor * p.Core, Unit: factor * p.Unit}
	}
	return basePrices{b.sc, scaled, b.local}
}

// pricedCost is an option's own cost, and the price of its hold.
func (b *basePrices) pricedCost(o *env.Option) float64 {
	if o.Local() {
		return o.Cost
	}
	return o.Cost + o.HoldTime*b.bySite[o.Site].Of(o.Grant)
}

// referenceCost is the least priced cost that a user could have without a wait.
func (b *basePrices) referenceCost(u env.User) float64 {
	missWeight := b.sc.MissWeight()
	cost := func(cost, runTime float64) float64 {
		if missWeight > 0 && u.Profile.Late(runTime) {
			return cost + missWeight
		}
		return cost
	}
	least := math.Inf(1)
	if cell := &u.At(0).Table.Local; b.local && u.Profile.CanRunLocally() {
		least = cost(cell.Cost, cell.RunTime)
	}
	for site, price := range b.bySite {
		useful := u.At(site).Useful
		for i := range useful {
			c := &useful[i]
			if priced := cost(c.Cost, c.RunTime) + c.HoldTime*price.Of(c.Grant); priced < least {
				least = priced
			}
		}
	}
	return least
}

func (b basePrices) Decide(s *env.State) env.Option {
	best, least := s.Cheapest(b.bySite, 0, math.Inf(1))
	if s.MayRunLocally() && s.Local().Cost < least {
		return s.Local()
	}
	return best
}
