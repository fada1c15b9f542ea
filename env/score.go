package env

import (
	"math"
	"unique"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Means sum up the users that count in one episode. In the task model the shares of places count
// tasks, a grant's part is taken by what the tasks use, and bandwidth is that of the busier direction.
type Means struct {
	Response, Wait, RunTime, Energy float64
	Cost                            float64 // the objective: response, weighted energy and penalties
	Return                          float64 // the sum of the rewards
	Missed                          float64 // the share of users whose response exceeds their deadline
	Local                           float64 // the share of users who ran on their devices

	CoreUse, BandwidthUse float64 // the share of all sites' pool that was out, over time
	// CoreTime and BandwidthTime are a user's grant times its hold time, as a share
	// of the pool. A policy that asks for more of either than the Gap between
	// arrivals cannot keep up.
	CoreTime, BandwidthTime, Gap float64
	WaitByThird                  [3]float64 // the mean wait of the first, middle and last third of the users

	// Set if there are several sites. Unlike a slice, a handle leaves Means comparable.
	sites unique.Handle[siteList]
}

// SiteMeans sum up what one site did.
type SiteMeans struct {
	Share                 float64 // of all users, those who ran there
	CoreUse, BandwidthUse float64 // the share of its pool that was out, over time
}

type siteList struct {
	first SiteMeans
	rest  unique.Handle[siteList]
}

// Sites has the figures of each site, in the order of [Scenario.Sites]. Their shares
// and Local add up to 1.
func (m Means) Sites() []SiteMeans {
	if m.sites == (unique.Handle[siteList]{}) {
		return []SiteMeans{{1 - m.Local, m.CoreUse, m.BandwidthUse}}
	}
	var sites []SiteMeans
	for list := m.sites; list != (unique.Handle[siteList]{}); list = list.Value().rest {
		sites = append(sites, list.Value().first)
	}
	return sites
}

// Score has the means of each episode of an evaluation.
type Score []Means

// Cost is the objective: the mean response, plus weighted energy and the miss
// weight where those count.
func (s Score) Cost() Estimate { return s.Estimate(func(m Means) float64 { return m.Cost }) }

// Response is the mean response time.
func (s Score) Response() Estimate { return s.Estimate(func(m Means) float64 { return m.Response }) }

// Sites is the mean of [Means.Sites] over the episodes.
func (s Score) Sites() []SiteMeans {
	var sites []SiteMeans
	n := float64(len(s))
	for _, m := range s {
		for i, at := range m.Sites() {
			if i == len(sites) {
				sites = append(sites, SiteMeans{})
			}
			sites[i].Share += at.Share / n
			sites[i].CoreUse += at.CoreUse / n
			sites[i].BandwidthUse += at.BandwidthUse / n
		}
	}
	return sites
}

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

// Tally adds up the users that count in an episode, in any order. Only a simulator needs it.
type Tally struct {
	first, users int // the ID of the first user who counts, and how many do
	n            int // added so far
	sum          Means
	inThird      [3]int

	rate, firstArrival, lastArrival float64
}

// Tally returns an empty one for the source's episode.
func (s *Source) Tally() Tally {
	warmup := s.sc.settings.Episode.Warmup
	return Tally{first: warmup, users: s.users - warmup, rate: s.rate}
}

// Add counts a user.
func (t *Tally) Add(o *Outcome) {
	m, wait := &t.sum, o.Wait()
	m.Wait += wait
	m.RunTime += o.RunTime
	m.Energy += o.Energy
	m.Cost += o.Cost + o.Penalty
	if o.Missed() {
		m.Missed++
	}
	third := uint32(3*(o.ID-t.first)) / uint32(t.users)
	m.WaitByThird[third] += wait
	t.inThird[third]++
	t.n++
	if o.ID == t.first {
		t.firstArrival = o.Arrival
	}
	t.lastArrival = max(t.lastArrival, o.Arrival)
}

// Means has the figures that follow from the users' times and costs, and those given of the sites.
func (t *Tally) Means(sites []SiteMeans) Means {
	m, n := t.sum, float64(max(t.n, 1))
	m.Response, m.Cost = (m.Wait+m.RunTime)/n, (m.Wait+m.Cost)/n
	m.Wait, m.RunTime, m.Energy, m.Missed = m.Wait/n, m.RunTime/n, m.Energy/n, m.Missed/n
	m.Gap = 1 / t.rate
	if t.n > 1 {
		m.Gap = (t.lastArrival - t.firstArrival) / (n - 1)
	}
	for i, users := range t.inThird {
		m.WaitByThird[i] /= float64(max(users, 1))
	}
	for i := len(sites) - 1; i >= 0 && len(sites) > 1; i-- {
		m.sites = unique.Make(siteList{sites[i], m.sites})
	}
	return m
}

// tally also adds up the grants.
type tally struct {
	Tally
	local  int
	atSite [maxSites]int
	held   Use

	lastRelease float64

	since, end float64       // the first decision that counts, and the one after the last
	use        [maxSites]Use // each site's at the first
}

func (t *tally) begin(e *Env) {
	t.since = e.d.state.now
	e.readUse(t.use[:])
}

func (t *tally) served(o *Outcome) {
	t.Add(o)
	t.lastRelease = max(t.lastRelease, o.Start+o.HoldTime)
	if o.Site == NoSite {
		t.local++
	} else {
		t.atSite[o.Site]++
	}
	t.held.Cores += float64(o.Cores) * o.HoldTime
	t.held.Bandwidth += float64(o.Bandwidth) * o.HoldTime
}

func (t *tally) means(e *Env) Means {
	share := func(use float64, pool int) float64 {
		if t.end == t.since {
			return 0
		}
		return min(max(use/(t.end-t.since)/float64(pool), 0), 1)
	}
	var all Use
	var sites [maxSites]SiteMeans
	n, pool := float64(max(t.n, 1)), e.sc.pool
	for i, at := range e.sc.sites {
		use := e.used[i]
		cores, bandwidth := use.Cores-t.use[i].Cores, use.Bandwidth-t.use[i].Bandwidth
		sites[i] = SiteMeans{float64(t.atSite[i]) / n, share(cores, at.Cores), share(bandwidth, at.Bandwidth)}
		all = Use{all.Cores + cores, all.Bandwidth + bandwidth}
	}
	m := t.Means(sites[:len(e.used)])
	m.Local = float64(t.local) / n
	m.CoreTime, m.BandwidthTime = t.held.Cores/n/float64(pool.Cores), t.held.Bandwidth/n/float64(pool.Bandwidth)
	m.CoreUse, m.BandwidthUse = share(all.Cores, pool.Cores), share(all.Bandwidth, pool.Bandwidth)
	return m
}
