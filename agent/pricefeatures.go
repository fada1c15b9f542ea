package agent

import (
	"math"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/simd"
)

// holdFeatures are the features φ of holding a grant, which the price head puts prices
// on. They come in pairs, for the cores and the bandwidth: the share of the pool
// times the hold time; the same up to three horizons, as the near future may be
// dearer than the far; and one that grows with the square of the grant.
type holdFeatures [10]float32

// The horizons, in mean hold times: the next few arrivals, half a turnover of the
// pool, and as long as a burst lasts.
const nearHorizon, middleHorizon, farHorizon = 0.15, 0.5, 4

func (e *encoder) holdFeatures(g env.Grant, hold float64) (f holdFeatures) {
	unit := e.scale.Hold
	for r, size := range [2][3]int{{g.Cores, e.pool.Cores, e.pool.MaxCores}, {g.Bandwidth, e.pool.Bandwidth, e.pool.MaxBandwidth}} {
		share, ofLargest := float64(size[0])/float64(size[1])/e.scale.Gap, float64(size[0])/float64(size[2])
		f[r] = float32(share * hold)
		f[2+r] = float32(share * min(hold, nearHorizon*unit))
		f[4+r] = float32(share * min(hold, middleHorizon*unit))
		f[6+r] = float32(share * min(hold, farHorizon*unit))
		f[8+r] = float32(ofLargest) * f[4+r]
	}
	return f
}

// grantFeatures are all that the price head knows of one grant for one graph.
type grantFeatures struct {
	hold holdFeatures
	waitIndex
	cost float32 // above the graph's reference cost
}

// waitIndex says where a state has the waits for a grant's two parts, from atWaits.
type waitIndex struct{ cores, bandwidth uint16 }

// actionFeatures are an action set's grants, laid out for the price head.
type actionFeatures struct {
	byAction []grantFeatures
	// rows has a row for each feature and one for the cost, with a column for each
	// action of the set, padded for the SIMD kernels with grants that never win.
	rows    []float32
	columns int
	waits   []waitIndex // of each action of the set
}

func (e *encoder) newActionFeatures(set *actionSet) actionFeatures {
	const features = len(holdFeatures{})
	a := actionFeatures{byAction: make([]grantFeatures, e.pool.Actions()), columns: (len(set.actions) + 15) / 16 * 16}
	for action := range a.byAction {
		g := e.pool.Grant(action)
		cell := set.profile.Table.At(g.Cores, g.Bandwidth)
		a.byAction[action] = grantFeatures{
			e.holdFeatures(g, cell.HoldTime),
			waitIndex{uint16(g.Cores - 1), uint16(e.pool.MaxCores + g.Bandwidth - 1)},
			float32(cell.Cost/e.scale.Time) - set.referenceCost,
		}
	}
	a.rows = simd.Aligned((features + 1) * a.columns)
	costs := a.rows[features*a.columns:]
	for j := range costs {
		costs[j] = 1e30
	}
	for j, action := range set.actions {
		for k, f := range a.byAction[action].hold {
			a.rows[k*a.columns+j] = f
		}
		costs[j] = a.byAction[action].cost
		a.waits = append(a.waits, a.byAction[action].waitIndex)
	}
	return a
}

// wait is the time until the grant is free. Waits are not negative, so their bits
// compare as they do, and without a branch.
func (i waitIndex) wait(state []float32) float32 {
	return math.Float32frombits(max(math.Float32bits(state[atWaits+int(i.cores)]), math.Float32bits(state[atWaits+int(i.bandwidth)])))
}
