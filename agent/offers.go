package agent

import (
	"math"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/simd"
)

// holding is the features φ of holding a grant, which the price head puts prices
// on. They come in pairs, for the cores and the bandwidth: the share of the pool
// times the hold time; the same up to three horizons, as the near future may be
// dearer than the far; and one that grows with the square of the grant.
type holding [10]float32

func (b *board) features(g env.Grant, hold float64) (f holding) {
	unit := b.scale.Hold
	for r, size := range [2][3]int{{g.Cores, b.pool.Cores, b.pool.MaxCores}, {g.Bandwidth, b.pool.Bandwidth, b.pool.MaxBandwidth}} {
		share, ofLargest := float64(size[0])/float64(size[1])/b.scale.Gap, float64(size[0])/float64(size[2])
		f[r] = float32(share * hold)
		f[2+r] = float32(share * min(hold, 0.15*unit))
		f[4+r] = float32(share * min(hold, 0.5*unit))
		f[6+r] = float32(share * min(hold, 4*unit))
		f[8+r] = float32(ofLargest) * f[4+r]
	}
	return f
}

// offer is all that the price head knows of one grant for one graph.
type offer struct {
	holding
	needs
	cost float32 // above the graph's typical
}

// needs says where a state has the waits for a grant's two parts, from atWaits.
type needs struct{ cores, bandwidth uint16 }

// offers are a menu's grants, laid out for the price head.
type offers struct {
	byAction []offer
	// rows has a row for each feature and one for the cost, with a column for each
	// action of the menu, padded for the SIMD kernels with grants that never win.
	rows    []float32
	columns int
	needs   []needs // of each action of the menu
}

func (b *board) newOffers(m *menu) offers {
	const features = len(holding{})
	o := offers{byAction: make([]offer, b.pool.Actions()), columns: (len(m.actions) + 15) / 16 * 16}
	for action, cell := range m.profile.Table.Cells {
		g := b.pool.Grant(action)
		o.byAction[action] = offer{
			b.features(g, cell.HoldTime),
			needs{uint16(g.Cores - 1), uint16(b.pool.MaxCores + g.Bandwidth - 1)},
			float32(cell.Cost/b.scale.Time) - m.typical,
		}
	}
	o.rows = simd.Aligned((features + 1) * o.columns)
	costs := o.rows[features*o.columns:]
	for j := range costs {
		costs[j] = 1e30
	}
	for j, action := range m.actions {
		for k, f := range o.byAction[action].holding {
			o.rows[k*o.columns+j] = f
		}
		costs[j] = o.byAction[action].cost
		o.needs = append(o.needs, o.byAction[action].needs)
	}
	return o
}

// wait is the time until the grant is free. Waits are not negative, so their bits
// compare as they do, and without a branch.
func (n needs) wait(state []float32) float32 {
	return math.Float32frombits(max(math.Float32bits(state[atWaits+int(n.cores)]), math.Float32bits(state[atWaits+int(n.bandwidth)])))
}
