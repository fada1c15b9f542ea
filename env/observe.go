package env

import (
	"cmp"
	"math"
)

// Scale holds the units in which a learner measures a scenario, so that seconds
// or hours, and a small or a large pool, look alike. It follows from the graphs
// of training and the pool alone: a policy is not told the arrival rate.
//
// A graph's reference grant is the one that takes least of the pool among those
// that gain at least half of what the largest gains over the smallest.
//
// In the task model Time and Hold are the mean critical path on a mean core of the sites,
// and Gap is that at capacity.
type Scale struct {
	Time float64 // the mean cost over all cells of all tables
	Hold float64 // the mean hold time of the reference grants
	Gap  float64 // the gap between arrivals at which the reference grants fill the pool
	// CoreWeight is the θ of [Scenario.Capacity]: how far it is the cores, and not
	// the bandwidth, that limit capacity.
	CoreWeight float64
}

// Scale returns the scenario's units. The three times are above 0.
func (sc *Scenario) Scale() Scale { return sc.scale }

func (m *mix) scale() Scale {
	time := cmp.Or(m.mean(func(p *Profile) float64 {
		sum := 0.0
		for _, cell := range p.Table.Cells {
			sum += cell.Cost
		}
		return sum / float64(len(p.Table.Cells))
	}), 1)
	return Scale{
		Time: time,
		Hold: cmp.Or(m.mean(func(p *Profile) float64 { return p.reference.HoldTime }), time),
		Gap:  cmp.Or(m.mean(func(p *Profile) float64 { return p.demand }), time),

		CoreWeight: m.theta,
	}
}

// The sizes of the two parts of an observation.
const (
	PoolInputs  = 32
	GraphInputs = 16
)

// horizons are when the observation looks at what is still held, in Scale.Hold.
var horizons = [...]float64{0.06, 0.15, 0.3, 0.6, 1.2, 2.4}

// ObservePool describes the queue and the pool, but not the head user's graph,
// in the first PoolInputs numbers of dst. All are from -1 to 1:
//
//	 0,  1  free share of the cores, of the bandwidth
//	 2,  3  free cores and bandwidth, against the largest grant
//	 4 - 6  users behind the head, at three scales
//	 7      what those users will ask of the pool
//	 8 -19  share of the cores and of the bandwidth still held, at six horizons
//	20, 21  remaining core time and bandwidth time
//	22 -24  waits for three small grants
//	25 -31  rate of the last 2, 4, ... 128 arrivals
func (sc *Scenario) ObservePool(s *State, dst []float32) {
	x := (*[PoolInputs]float32)(dst)
	cores, bandwidth := float64(s.sites[0].size.Cores), float64(s.sites[0].size.Bandwidth)
	free, q := s.Site(0).Free(), float64(s.Behind())
	x[0], x[1] = signed(float64(free.Cores)/cores), signed(float64(free.Bandwidth)/bandwidth)
	x[2], x[3] = squash(float64(free.Cores), float64(s.pool.MaxCores)/2), squash(float64(free.Bandwidth), float64(s.pool.MaxBandwidth)/2)
	x[4], x[5], x[6] = part(q, 2), part(q, 10), part(q, 60)
	x[7] = 0
	if q > 0 {
		x[7] = part(max(s.backlog-s.Head().Profile.demand, 0), 10*sc.scale.Gap)
	}

	// From the latest release back to the soonest, adding up what is held.
	held := s.Site(0).Holdings()
	i := len(held) - 1
	var still Grant
	var coreTime, bandwidthTime float64
	for h := len(horizons) - 1; h >= -1; h-- {
		after := 0.0
		if h >= 0 {
			after = horizons[h] * sc.scale.Hold
		}
		for ; i >= 0 && held[i].Until-s.now > after; i-- {
			still.Cores += held[i].Cores
			still.Bandwidth += held[i].Bandwidth
			coreTime += float64(held[i].Cores) * (held[i].Until - s.now)
			bandwidthTime += float64(held[i].Bandwidth) * (held[i].Until - s.now)
		}
		if h >= 0 {
			x[8+2*h], x[9+2*h] = signed(float64(still.Cores)/cores), signed(float64(still.Bandwidth)/bandwidth)
		}
	}
	x[20], x[21] = squash(coreTime/cores, sc.scale.Hold), squash(bandwidthTime/bandwidth, sc.scale.Hold)

	var forCores, forBandwidth [6]float64
	s.Site(0).Waits(forCores[:], forBandwidth[:])
	for k, g := range [...]Grant{{1, 1}, {2, 3}, {4, 6}} {
		x[22+k] = part(max(forCores[g.Cores-1], forBandwidth[g.Bandwidth-1]), 2*sc.scale.Gap)
	}
	sc.observeRates(s, x[25:])
}

const rateInputs = 7

func (sc *Scenario) observeRates(s *State, x []float32) {
	for k := range rateInputs {
		n := 2 << k
		x[k] = -squash(s.span(n, sc.scale.Gap), float64(n)*sc.scale.Gap)
	}
}

// ObserveGraph describes a graph in the first GraphInputs numbers of dst: for
// seven grants from the smallest to the largest, its cost and its hold time,
// then the cost of not offloading and what the graph asks of the pool.
func (sc *Scenario) ObserveGraph(p *Profile, dst []float32) {
	x := (*[GraphInputs]float32)(dst)
	pool := sc.pool
	for k, at := range [...][2]float64{{0, 0}, {0, 0.12}, {0.12, 0.12}, {0, 0.45}, {0.12, 0.45}, {0.34, 0.34}, {1, 1}} {
		cell := p.Table.At(1+int(math.Round(at[0]*float64(pool.MaxCores-1))), 1+int(math.Round(at[1]*float64(pool.MaxBandwidth-1))))
		x[2*k], x[2*k+1] = squash(cell.Cost, sc.scale.Time), squash(cell.HoldTime, sc.scale.Hold)
	}
	x[14], x[15] = squash(p.Table.Local.Cost, 2*sc.scale.Time), squash(p.demand, sc.scale.Gap)
}

// part maps [0, ∞) to [0, 1), and half to 1/2. Bounded inputs keep a network
// sane in queues longer than any it was trained on.
func part(x, half float64) float32 { return float32(x / (x + half)) }

// squash maps [0, ∞) to [-1, 1), and middle to 0.
func squash(x, middle float64) float32 { return 2*part(x, middle) - 1 }

// signed maps a share to [-1, 1].
func signed(share float64) float32 { return float32(2*min(share, 1) - 1) }
