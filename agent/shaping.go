package agent

import (
	"math"

	"github.com/allot-rl/allot/env"
)

// shaping rewrites the built-in reward for the learner, so that TD targets are far less
// noisy and the discount loses less of what an option will cost others. It has three terms:
//
//   - a baseline: what any such user costs is added back, as the luck of the draw is no news;
//   - potential-based shaping (Ng et al. 1999): the potential is minus the price of all
//     that is held or booked, so a hold is paid for at once and refunded as it runs out;
//   - a control variate for the gaps: a long one drains the pool, which is luck too, so
//     time is charged and each arrival is credited with a mean gap.
//
// Summed over an episode, the first is the same under every policy and the second is the
// last potential. So is the third, but for lulls longer than longestLull. On arrival those
// are gaps between arrivals. At the head of the queue they begin when it empties, so a
// policy that empties it sooner is spared a little more of the charge.
type shaping struct {
	onArrival bool
	prices    []env.Price            // by site
	baseline  func(env.User) float64 // a user's reference cost
	perTime   float64                // what a unit of time is charged
	gap       float64                // the mean gap between arrivals

	now, owed float64 // at the last decision: the time, and minus the potential
	arrived   int
}

// At the head of the queue, time is charged at this share of the whole pool's price. All of it
// suits a pool that is always busy; under bursts the lulls then swing the value the other way.
const chargedShare = 0.5

// A lull counts for at most so many mean gaps, as a trace may pause for days.
const longestLull = 6

func newShaping(sc *env.Scenario, a architecture) *shaping {
	if a.model == arrivalModel {
		base := a.basePrices(sc)
		return shapingOnArrival(base, worthOfTime(base))
	}
	rate, e := sc.Settings().Arrivals.Rate.Mean(), newEncoder(sc, a)
	prices := []env.Price{holdingPrice(sc, rate)}
	return &shaping{
		prices: prices, perTime: chargedShare * poolPrice(sc, prices), gap: 1 / rate,
		baseline: func(u env.User) float64 { return float64(e.actionSets[u.Profile.Index].referenceCost) * e.scale.Time },
	}
}

func shapingOnArrival(base basePrices, perTime float64) *shaping {
	return &shaping{onArrival: true, prices: base.bySite, baseline: base.referenceCost, perTime: perTime, gap: 1 / base.sc.Settings().Arrivals.Rate.Mean()}
}

// poolPrice is that of all sites' pools together.
func poolPrice(sc *env.Scenario, prices []env.Price) (sum float64) {
	for i, site := range sc.Sites() {
		sum += prices[i].Of(env.Grant{Cores: site.Cores, Bandwidth: site.Bandwidth})
	}
	return sum
}

// holdingPrice is the fluid price, unless that is low. It ignores that the load swings,
// and stays near 0 until the pool is full on average; a very long hold would then look
// free. So a low one is raised toward that of a busy spell.
func holdingPrice(sc *env.Scenario, rate float64) env.Price {
	const (
		busySpell = 1.3 // times the mean rate; halfway to a burst of the bursty process
		lowShare  = 0.3 // of a mean run time, for a user's share of the pool
	)
	low := lowShare * sc.Scale().Time / sc.Scale().Gap
	if fluid := sc.SitePrices(rate); poolPrice(sc, fluid) >= low {
		return fluid[0]
	}
	busy := sc.SitePrices(busySpell * rate)
	cut := min(low/poolPrice(sc, busy), 1)
	return env.Price{Core: cut * busy[0].Core, Unit: cut * busy[0].Unit}
}

// mark notes the state of a decision.
func (h *shaping) mark(s *env.State) {
	h.now, h.owed, h.arrived = s.Now(), 0, s.Arrived()
	if !h.onArrival {
		for _, held := range s.Site(0).Holdings() {
			if left := held.Until - h.now; left > 0 {
				h.owed += left * h.prices[0].Of(held.Grant)
			}
		}
		return
	}
	for site, price := range h.prices {
		var booked [1]env.Use
		s.Site(site).Booked([]float64{math.Inf(1)}, booked[:])
		h.owed += price.Core*booked[0].Cores + price.Unit*booked[0].Bandwidth
	}
}

// reward is that of the step which had outcome o and led to s.
func (h *shaping) reward(o *env.Outcome, s *env.State) float64 {
	then, owed, arrived := h.now, h.owed, h.arrived
	h.mark(s)

	// The planned cost is the mean of the noisy one.
	cost := o.Planned().Cost - h.baseline(o.User)
	cost += h.owed - owed
	lullFrom := o.Start
	if h.onArrival {
		lullFrom = then
	}
	elapsed := lullFrom - then + min(h.now-lullFrom, longestLull*h.gap)
	cost += h.perTime * (elapsed - h.gap*float64(h.arrived-arrived))
	return -(cost + o.Waiting)
}
