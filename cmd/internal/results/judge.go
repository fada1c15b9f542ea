package results

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/env"
)

// Costs that differ by no more than this share are the same.
const roundingError = 1e-9

// judge sets each row against the best baseline, and the agents against each other.
func (r *Report) judge() {
	var rival *Row
	var agents []float64
	for i := range r.Policies {
		switch row := &r.Policies[i]; {
		case row.Kind == policies.Agent:
			agents = append(agents, row.Cost)
		case row.Kind == policies.Baseline && (rival == nil || row.Cost < rival.Cost):
			rival, r.Rival = row, row.Name
		}
	}
	for i := range r.Policies {
		if row := &r.Policies[i]; rival != nil && row != rival {
			row.Versus = NewDifference(row.Score.Minus(rival.Score), row.Cost/rival.Cost)
		}
	}
	r.Groups = pooledGroups(r.Policies)
	if n := len(agents); n > 1 {
		slices.Sort(agents)
		e := env.NewEstimate(agents)
		r.Spread = &Spread{
			Runs: n, Mean: e.Mean, CI95: CostInterval(e), Deviation: stat.StdDev(agents, nil),
			Best: agents[0], Median: (agents[(n-1)/2] + agents[n/2]) / 2, Worst: agents[n-1],
		}
	}
}

// The verdicts.
const (
	better    = "better"
	worse     = "worse"
	undecided = "not distinguishable"
)

// NewDifference judges a paired difference between two means, which have that ratio.
func NewDifference(d env.Estimate, ratio float64) *Difference {
	verdict := Verdict(d)
	if math.Abs(ratio-1) <= roundingError {
		verdict = undecided
	}
	return &Difference{d.Mean, IntervalOf(d), Number(ratio), verdict}
}

// Verdict words a paired difference in cost.
func Verdict(difference env.Estimate) string {
	switch {
	case difference.High < 0:
		return better
	case difference.Low > 0:
		return worse
	}
	return undecided
}

// Demand is the share of the pool's scarcer resource that a policy's grants ask
// for at the rate at which its users came.
func Demand(s env.Score) float64 {
	var cores, bandwidth, gap float64
	for _, m := range s {
		cores, bandwidth, gap = cores+m.CoreTime, bandwidth+m.BandwidthTime, gap+m.Gap
	}
	return max(cores, bandwidth) / gap
}

// Unstable reports whether a policy asks for more than the pool has, or its
// queue keeps growing. In a queue that grows steadily, the last third of the
// users wait 5/3 as long as the middle third; in one that has settled, as long.
// So the test is that they wait at least a quarter longer, by the lower end of
// the interval, and that the wait matters beside the run time.
func Unstable(s env.Score) bool {
	growth := s.Estimate(func(m env.Means) float64 { return m.WaitByThird[2] - 1.25*m.WaitByThird[1] })
	excess := s.Estimate(func(m env.Means) float64 { return m.WaitByThird[2] - m.RunTime/4 })
	// A policy that runs users locally when the wait is long can keep the pool full for
	// good. Its demand is then 1, plus the bookings that are left when the episode ends.
	demand, sheds := Demand(s), slices.ContainsFunc(s, func(m env.Means) bool { return m.Local > 0 })
	if math.IsInf(demand, 1) { // users who all come at once wait ever longer, but their queue ends
		return false
	}
	return demand > 1 && !sheds || growth.Low > 0 && excess.Mean > 0
}
