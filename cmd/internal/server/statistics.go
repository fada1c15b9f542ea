package server

import (
	"cmp"
	"slices"

	"github.com/allot-rl/allot/env"
)

// usage describes one site, or all together.
type usage struct {
	Cores         int `json:"cores"`
	Bandwidth     int `json:"bandwidth"`
	FreeCores     int `json:"free_cores"`
	FreeBandwidth int `json:"free_bandwidth"`
	Queued        int `json:"queued"`
}

type statistics struct {
	usage
	Sites []siteUsage  `json:"sites,omitempty"` // when deciding on arrival
	Jobs  []runningJob `json:"jobs"`            // soonest back first, by their plans
}

type siteUsage struct {
	Name string `json:"name"`
	usage
	Running int `json:"running"`
}

type runningJob struct {
	ID        string    `json:"id"`
	Graph     string    `json:"graph"`
	Site      string    `json:"site,omitempty"`
	Cores     int       `json:"cores"`
	Bandwidth int       `json:"bandwidth"`
	HeldFor   float64   `json:"held_for"`
	HoldTime  float64   `json:"hold_time"`
	Lease     leaseView `json:"lease"`
}

func (a *allocator) statistics() statistics {
	s := statistics{Jobs: []runningJob{}}
	s.usage, s.Sites = a.usage()
	var running []*job
	for _, j := range a.live {
		if j.State == granted {
			running = append(running, j)
		}
	}
	slices.SortFunc(running, func(x, y *job) int {
		return cmp.Or(cmp.Compare(x.GrantedAt+x.HoldTime, y.GrantedAt+y.HoldTime), cmp.Compare(x.Number, y.Number))
	})
	for _, j := range running {
		s.Jobs = append(s.Jobs, runningJob{j.ID, j.Name, j.Site, j.Cores, j.Bandwidth, a.now - j.GrantedAt, j.HoldTime, leaseView{j.ExpiresAt, j.ExpiresAt - a.now}})
	}
	return s
}

// usage differs from what a policy sees in that a grant which is due is not back yet.
func (a *allocator) usage() (all usage, sites []siteUsage) {
	all.Queued = a.queued()
	for site, at := range a.sites {
		state, out := a.queue.State().Site(site), a.held(site)
		u := usage{at.Cores, at.Bandwidth, max(at.Cores-out.Cores, 0), max(at.Bandwidth-out.Bandwidth, 0), state.Queued()}
		all.Cores, all.FreeCores = all.Cores+u.Cores, all.FreeCores+u.FreeCores
		all.Bandwidth, all.FreeBandwidth = all.Bandwidth+u.Bandwidth, all.FreeBandwidth+u.FreeBandwidth
		if a.books {
			sites = append(sites, siteUsage{at.Name, u, len(state.Holdings())})
		}
	}
	return all, sites
}

// held is what is out at a site. After a restart with a smaller pool it may exceed the pool.
func (a *allocator) held(site int) (out env.Grant) {
	for _, h := range a.queue.State().Site(site).Holdings() {
		out.Cores += h.Cores
		out.Bandwidth += h.Bandwidth
	}
	return out
}
