package env

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/plan"
)

// traffic is what a mean user of the task model asks of the sites: work, and data each way.
type traffic struct{ work, up, down float64 }

// traffic has the tasks run at the sites if atSite says so, and on the device if onDevice does.
// A task of which neither is true counts for nothing.
func (sc *Scenario) traffic(m *mix, atSite, onDevice func(pin graphs.Place) bool) (sum traffic) {
	for i, p := range m.profiles {
		g, weight := p.Graph, m.weights[i]
		for _, t := range g.Tasks {
			if atSite(sc.settings.Pin(t)) {
				sum = traffic{sum.work + weight*t.Work, sum.up + weight*t.Input, sum.down + weight*t.Output}
			}
		}
		for _, e := range g.Edges {
			switch from, to := sc.settings.Pin(g.Tasks[e.From]), sc.settings.Pin(g.Tasks[e.To]); {
			case onDevice(from) && atSite(to):
				sum.up += weight * e.Data
			case atSite(from) && onDevice(to):
				sum.down += weight * e.Data
			}
		}
	}
	if sc.settings.Platform.LinkSpeed == plan.Unlimited {
		sum.up, sum.down = 0, 0
	}
	return sum
}

func mayLeave(pin graphs.Place) bool  { return pin != graphs.OnDevice }
func mustLeave(pin graphs.Place) bool { return pin == graphs.OnEdge }
func mustStay(pin graphs.Place) bool  { return pin == graphs.OnDevice }

// rate is that at which the traffic fills cores that do so much work, or a link that carries
// so much data each way, in a unit of time.
func (t traffic) rate(work, data float64) float64 {
	return 1 / max(t.work/work, max(t.up, t.down)/data)
}

// supply is the work that a site does and the data that it carries, at a user's link factor.
func (sc *Scenario) supply(at Site, linkFactor float64) (work, data float64) {
	return float64(at.Cores) * at.EdgeSpeed, float64(at.Bandwidth) * sc.settings.Platform.LinkSpeed * at.LinkFactor * linkFactor
}

// meanLinkFactor gives the mean time of a transfer.
func (k kinds) meanLinkFactor() float64 { return stat.HarmonicMean(k.linkFactors, nil) }

func (sc *Scenario) taskCapacity(m *mix) (capacity float64) {
	offloaded := sc.traffic(m, mayLeave, mustStay)
	for _, at := range sc.sites {
		capacity += offloaded.rate(sc.supply(at, sc.kinds.meanLinkFactor()))
	}
	return capacity
}

// highestTaskRate pools all sites, since a graph may be spread over them.
func (sc *Scenario) highestTaskRate(m *mix) float64 {
	s, linkFactor := &sc.settings, sc.kinds.meanLinkFactor()
	if len(sc.sites) > 1 { // a user may take its best link
		linkFactor = slices.Max(sc.kinds.linkFactors)
	}
	var siteWork, siteData float64
	for _, at := range sc.sites {
		work, data := sc.supply(at, linkFactor)
		siteWork, siteData = siteWork+work, siteData+data
	}
	rate := sc.traffic(m, mustLeave, mustStay).rate(siteWork, siteData)
	if s.Users.Devices == 0 || s.Platform.DeviceCores == 0 {
		return rate
	}
	deviceWork := float64(s.Users.Devices) * float64(s.Platform.DeviceCores) * stat.Mean(sc.kinds.deviceSpeeds, nil)
	kept := sc.traffic(m, mustStay, mustStay).work
	all := kept + sc.traffic(m, mayLeave, mustStay).work
	return min(rate, deviceWork/kept, (siteWork+deviceWork)/all)
}

func (sc *Scenario) taskScale(m *mix) Scale {
	speed := 0.0
	for _, at := range sc.sites {
		speed += at.EdgeSpeed * float64(at.Cores) / float64(sc.pool.Cores)
	}
	time := cmp.Or(m.mean(func(p *Profile) float64 { return p.Graph.CriticalPathWork() / speed }), 1)
	return Scale{Time: time, Hold: time, Gap: cmp.Or(1/m.capacity, time)}
}
