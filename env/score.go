package env

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Means sum up the users that count in one episode.
type Means struct {
	Response, Wait, RunTime, Energy float64
	Cost                            float64 // response plus weighted energy: the objective
	Return                          float64 // the sum of the rewards
	Missed                          float64 // the share of users whose response exceeds their deadline

	CoreUse, BandwidthUse float64 // the share of the pool that was out, over time
	// CoreTime and BandwidthTime are a user's grant times its hold time, as a share
	// of the pool. A policy that asks for more of either than the Gap between
	// arrivals cannot keep up.
	CoreTime, BandwidthTime, Gap float64
	WaitByThird                  [3]float64 // the mean wait of the first, middle and last third of the users
}

// Score has the means of each episode of an evaluation.
type Score []Means

// Cost is the objective: the mean response, plus weighted energy if that counts.
func (s Score) Cost() Estimate { return s.Estimate(func(m Means) float64 { return m.Cost }) }

// Response is the mean response time.
func (s Score) Response() Estimate { return s.Estimate(func(m Means) float64 { return m.Response }) }

// Estimate is the mean of any figure over the episodes.
func (s Score) Estimate(figure func(Means) float64) Estimate {
	values := make([]float64, len(s))
	for i, m := range s {
		values[i] = figure(m)
	}
	return NewEstimate(values)
}

// Minus is the paired difference in cost from a score on the same episodes.
func (s Score) Minus(other Score) Estimate {
	differences := make([]float64, len(s))
	for i := range s {
		differences[i] = s[i].Cost - other[i].Cost
	}
	return NewEstimate(differences)
}

// Estimate is a mean with its 95% interval, whose ends are NaN for one value.
type Estimate struct{ Mean, Low, High float64 }

// NewEstimate takes the interval of independent values from Student's t.
func NewEstimate(values []float64) Estimate {
	if len(values) < 2 {
		return Estimate{stat.Mean(values, nil), math.NaN(), math.NaN()}
	}
	n := float64(len(values))
	mean, deviation := stat.MeanStdDev(values, nil)
	half := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * deviation / math.Sqrt(n)
	return Estimate{mean, mean - half, mean + half}
}

// tally adds up an episode as it is played.
type tally struct {
	users, n                       int
	sum                            Means
	inThird                        [3]int
	since, coreTime, bandwidthTime float64 // the environment's, when counting began
	firstArrival, lastArrival      float64
}

func (t *tally) begin(e *Env) {
	t.since, t.coreTime, t.bandwidthTime = e.queue.state.now, e.coreTime, e.bandwidthTime
	t.firstArrival = e.queue.state.Head().Arrival
}

func (t *tally) add(o *Outcome) {
	m, wait := &t.sum, o.Wait()
	m.Wait += wait
	m.RunTime += o.RunTime
	m.Energy += o.Energy
	m.Cost += o.Cost
	m.Return += o.Reward
	if deadline := o.Profile.Deadline; deadline > 0 && !atMost(o.Response(), deadline) {
		m.Missed++
	}
	m.CoreTime += float64(o.Cores) * o.HoldTime
	m.BandwidthTime += float64(o.Bandwidth) * o.HoldTime
	third := uint32(3*t.n) / uint32(t.users)
	m.WaitByThird[third] += wait
	t.inThird[third]++
	t.lastArrival = o.Arrival
	t.n++
}

func (t *tally) means(e *Env) Means {
	m, n := t.sum, float64(max(t.n, 1))
	cores, bandwidth := float64(e.sc.settings.Pool.Cores), float64(e.sc.settings.Pool.Bandwidth)
	m.Response, m.Cost = (m.Wait+m.RunTime)/n, (m.Wait+m.Cost)/n
	m.Wait, m.RunTime, m.Energy, m.Missed = m.Wait/n, m.RunTime/n, m.Energy/n, m.Missed/n
	m.CoreTime, m.BandwidthTime = m.CoreTime/n/cores, m.BandwidthTime/n/bandwidth
	m.Gap = 1 / e.source.rate
	if t.n > 1 {
		m.Gap = (t.lastArrival - t.firstArrival) / (n - 1)
	}
	if span := e.queue.state.now - t.since; span > 0 {
		m.CoreUse = min((e.coreTime-t.coreTime)/span/cores, 1)
		m.BandwidthUse = min((e.bandwidthTime-t.bandwidthTime)/span/bandwidth, 1)
	}
	for i, users := range t.inThird {
		m.WaitByThird[i] /= float64(max(users, 1))
	}
	return m
}
