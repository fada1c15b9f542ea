package agent

import "github.com/allot-rl/allot/env"

// shaping rewrites the built-in reward for the learner. Whatever it adds either
// depends on the arriving users alone or cancels over an episode, so the policy of
// least mean cost stays the same; but the targets are far less noisy, and the
// discount loses less of what a grant will cost others.
type shaping struct {
	board            *board
	perCore, perUnit float64 // what a held grant is charged
	perTime          float64 // what a unit of time is charged
	gap              float64 // the mean gap between arrivals

	now, debt float64 // at the last decision
	latest    int     // the last user to have arrived by then
}

// Time is charged at this share of the whole pool's price. All of it suits a pool
// that is always busy; under bursts the lulls then swing the value the other way.
const chargedShare = 0.5

// A lull counts for at most so many mean gaps, as a trace may pause for days.
const longestLull = 6

func newShaping(b *board) *shaping {
	rate := b.sc.Settings().Arrivals.Rate.Mean()
	h := &shaping{board: b, gap: 1 / rate}
	h.perCore, h.perUnit = holdingPrices(b, rate)
	h.perTime = chargedShare * poolPrice(b, h.perCore, h.perUnit)
	return h
}

func poolPrice(b *board, perCore, perUnit float64) float64 {
	return perCore*float64(b.pool.Cores) + perUnit*float64(b.pool.Bandwidth)
}

// holdingPrices are the fluid prices, unless those are low. They ignore that the
// load swings, and stay near 0 until the pool is full on average; a very long
// hold would then look free. So low ones are raised toward those of a busy spell.
func holdingPrices(b *board, rate float64) (perCore, perUnit float64) {
	const busySpell = 1.3 // times the mean rate
	low := 0.3 * b.scale.Time / b.scale.Gap
	if perCore, perUnit = b.sc.FluidPrices(rate); poolPrice(b, perCore, perUnit) >= low {
		return perCore, perUnit
	}
	perCore, perUnit = b.sc.FluidPrices(busySpell * rate)
	cut := min(low/poolPrice(b, perCore, perUnit), 1)
	return cut * perCore, cut * perUnit
}

// mark notes the state of a decision.
func (h *shaping) mark(s *env.State) {
	waiting := s.Waiting()
	h.now, h.debt, h.latest = s.Now(), 0, waiting[len(waiting)-1].ID
	for _, held := range s.Holdings() {
		if left := held.Until - h.now; left > 0 {
			h.debt += left * (h.perCore*float64(held.Cores) + h.perUnit*float64(held.Bandwidth))
		}
	}
}

// reward is that of the step which had outcome o and led to s.
func (h *shaping) reward(o *env.Outcome, s *env.State) float64 {
	b, then, debt, latest := h.board, h.now, h.debt, h.latest
	h.mark(s)

	// The planned cost, which is the mean of the noisy one, less what any user of
	// this graph costs: the luck of the draw is no news.
	cost := o.Profile.Table.Cells[b.pool.Action(o.Grant)].Cost - float64(b.menus[o.Profile.Index].typical)*b.scale.Time
	// A grant is paid for in full at once, and refunded as it runs out, so that the
	// discount cannot hide the end of a long hold.
	cost += h.debt - debt
	// A long gap lets the pool drain, which is luck too: charge for time, and credit
	// each arrival with a mean gap.
	elapsed := o.Start - then + min(h.now-o.Start, longestLull*h.gap)
	cost += h.perTime * (elapsed - h.gap*float64(h.latest-latest))
	return -(cost + o.Waiting)
}
