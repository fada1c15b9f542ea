package sizing

import (
	"math"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/model"
)

// largestPool is the most cores or units that the settings allow.
const largestPool = 1_000_000

// Pool is one size of a site, or of each of its copies. The zero Pool is no site.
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

// amplePool is so large that next to nobody waits, whatever the policy: with n users
// holding something on average at twice the rate, it has the most that n + 6√n + 6 can hold.
func amplePool(r *Result, needs model.Needs) Pool {
	n := 2 * r.Rate * needs.Hold
	if r.Trace {
		n *= 10 // recorded bursts are far above the mean rate
	}
	users := math.Ceil(n + 6*math.Sqrt(n) + 6)
	amount := func(each int) int { return int(min(users*float64(each), largestPool)) }
	if r.CoresOnly() {
		return Pool{Cores: amount(needs.Most.Cores)}
	}
	return Pool{amount(needs.Most.Cores), amount(needs.Most.Bandwidth)}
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
