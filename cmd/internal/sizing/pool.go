package sizing

import (
	"math"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/env"
)

// largestPool is the most cores or units that the settings allow.
const largestPool = 1_000_000

// Pool is one size of pool.
type Pool struct {
	Cores     int `json:"cores"`
	Bandwidth int `json:"bandwidth"` // 0 on an unlimited link
}

func (p Pool) String() string {
	if p.Bandwidth == 0 {
		return display.Count(p.Cores, "core")
	}
	return display.Grant(p.Cores, p.Bandwidth)
}

func (p Pool) plus(cores, bandwidth int) Pool { return Pool{p.Cores + cores, p.Bandwidth + bandwidth} }

func (p Pool) within(most Pool) Pool {
	return Pool{min(max(p.Cores, 1), most.Cores), min(max(p.Bandwidth, 1), most.Bandwidth)}
}

// amplePool is so large that next to nobody waits, whatever the grants: with n users
// holding one on average at twice the rate, it has n + 6√n + 6 of the largest.
func amplePool(sc *env.Scenario) Pool {
	s, hold := sc.Settings(), 0.0
	for _, c := range classesOf(sc) {
		longest := 0.0
		for _, cell := range c.table.Cells {
			longest = max(longest, cell.HoldTime)
		}
		hold += c.share * longest
	}
	n := 2 * s.Arrivals.Rate.High * hold
	if sc.Trace() != nil {
		n *= 10 // recorded bursts are far above the mean rate
	}
	grants := math.Ceil(n + 6*math.Sqrt(n) + 6)
	return Pool{int(min(grants*float64(s.Pool.MaxCores), largestPool)), int(min(grants*float64(s.Pool.MaxBandwidth), largestPool))}
}

// prices order the pools. Those of the resources that pools have are above 0.
type prices struct{ core, unit float64 }

// newPrices gives a free resource a price that only breaks ties.
func newPrices(core, unit float64, most Pool) prices {
	if core == 0 {
		core = unit / float64(2*most.Cores)
	} else if unit == 0 && most.Bandwidth > 0 {
		unit = core / float64(2*most.Bandwidth)
	}
	return prices{core, unit}
}

func (c prices) of(p Pool) float64 { return c.core*float64(p.Cores) + c.unit*float64(p.Bandwidth) }

// under is the most of a resource that costs less than budget, up to a limit.
func under(budget, price float64, limit int) int {
	const tie = 1e-6 // so that rounding makes no equal cost a lower one
	return int(max(min(math.Ceil(budget/price-tie)-1, float64(limit)), 0))
}
