package env

import (
	"cmp"
	"math"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/plan"
)

// Profile is a graph with all that a policy needs to know of it. It is shared
// and must not be changed. Where sites or users differ, a user's Profile is that of
// the nominal platform, and [User.At] gives the one that holds at a site. In the task model
// it has no table and no grants.
type Profile struct {
	Index int // in the scenario's library, or -1 for a graph from elsewhere
	Graph *graphs.Graph
	Table *plan.Table
	// Useful is the action mask, in the order of the actions: it leaves out a
	// grant when a smaller one costs no more and is held only within its time.
	Useful []Choice
	// Deadline is the longest response that is in time, or 0 for none.
	Deadline float64
	// Size is what the order smallest ranks by: the least, over the grants, of the hold
	// time times the summed shares of the pool.
	Size float64

	pinned    bool    // to the edge, in some task
	reference Choice  // see [Scale]
	demand    float64 // the reference grant's share of the pool times its hold time

	atSites [][]*Profile // by site and kind of user; nil if all are this one
}

// Choice is a grant with its cell of the table.
type Choice struct {
	Grant
	Cost, HoldTime    float64
	LeadTime, RunTime float64
}

// At is the user's graph as it runs at a site, with the user's own device and link.
func (u User) At(site int) *Profile {
	if u.Profile.atSites == nil {
		return u.Profile
	}
	return u.Profile.atSites[site][u.table(site)]
}

// cell has the planned figures of the user's option.
func (u *User) cell(site int, g Grant) *plan.Cell {
	p := u.Profile
	if p.atSites != nil {
		p = p.atSites[max(site, 0)][u.table(max(site, 0))]
	}
	if site == NoSite {
		return &p.Table.Local
	}
	return &p.Table.Cells[(g.Cores-1)*p.Table.MaxBandwidth+g.Bandwidth-1]
}

// CanRunLocally is [graphs.Graph.CanRunLocally], without a look at every task.
func (p *Profile) CanRunLocally() bool { return !p.pinned }

// Late reports whether a response misses the deadline.
func (p *Profile) Late(response float64) bool {
	return p.Deadline > 0 && !atMost(response, p.Deadline)
}

func (p *Profile) penalty(response, missWeight float64) float64 {
	if missWeight > 0 && p.Late(response) {
		return missWeight
	}
	return 0
}

// deadline takes bestRun for a graph whose best run time the settings lack.
func (sc *Scenario) deadline(index int, g *graphs.Graph, bestRun float64) float64 {
	o := &sc.settings.Objective
	if o.BestRunTimes != nil && index >= 0 {
		bestRun = o.BestRunTimes[index]
	}
	return cmp.Or(g.Deadline, o.Deadline, o.DeadlineFactor*bestRun)
}

// ProfileFrom profiles a graph that is not in the library, from tables that the caller
// has planned. tableOn is asked for the nominal platform, and for that of every site
// and kind of user. For kinds that will not use the profile it may give any table.
func (sc *Scenario) ProfileFrom(g *graphs.Graph, tableOn func(plan.Platform) *plan.Table) *Profile {
	return sc.newProfile(-1, g, tableOn)
}

func (sc *Scenario) newProfile(index int, g *graphs.Graph, tableOn func(plan.Platform) *plan.Table) *Profile {
	type variant struct {
		table *plan.Table
		pool  Pool
	}
	nominal := variant{tableOn(sc.nominal), sc.pool}
	deadline := sc.deadline(index, g, bestRunTime(nominal.table))

	made, pinned := map[variant]*Profile{}, !g.CanRunLocally()
	profile := func(v variant) *Profile {
		if made[v] == nil {
			made[v] = &Profile{Index: index, Graph: g, Table: v.table, Deadline: deadline, pinned: pinned}
			made[v].measure(v.pool, sc.rules.missWeight > 0)
		}
		return made[v]
	}
	p, atSites := profile(nominal), make([][]*Profile, len(sc.sites))
	for site, at := range sc.sites {
		pool := sc.pool
		pool.Cores, pool.Bandwidth = at.Cores, at.Bandwidth
		for kind := range sc.kinds.count() {
			atSites[site] = append(atSites[site], profile(variant{tableOn(sc.platform(site, kind)), pool}))
		}
	}
	if len(made) > 1 {
		p.atSites = atSites
	}
	return p
}

// measure works out what follows from the profile's table in a pool.
func (p *Profile) measure(pool Pool, missesCost bool) {
	p.Useful = useful(pool, p.Table, missesCost)
	leastCost := math.Inf(1)
	for _, cell := range p.Table.Cells {
		leastCost = min(leastCost, cell.Cost)
	}
	halfway := (p.Table.Cells[0].Cost + leastCost) / 2
	p.demand, p.Size = math.Inf(1), math.Inf(1)
	for _, c := range p.Useful {
		if demand := pool.share(c.Grant) * c.HoldTime; atMost(c.Cost, halfway) && !atMost(p.demand, demand) {
			p.reference, p.demand = c, demand
		}
		p.Size = min(p.Size, c.HoldTime*(float64(c.Cores)/float64(pool.Cores)+float64(c.Bandwidth)/float64(pool.Bandwidth)))
	}
}

// useful lists the grants that the pool can give and that no smaller one dominates.
func useful(pool Pool, table *plan.Table, missesCost bool) []Choice {
	var kept []Choice
grants:
	for action, cell := range table.Cells {
		c := Choice{pool.Grant(action), cell.Cost, cell.HoldTime, cell.LeadTime, cell.RunTime}
		if c.Cores > pool.Cores || c.Bandwidth > pool.Bandwidth {
			continue
		}
		for i := len(kept) - 1; i >= 0; i-- {
			if kept[i].Bandwidth <= c.Bandwidth && kept[i].dominates(c, missesCost) {
				continue grants
			}
		}
		kept = append(kept, c)
	}
	return kept
}

// dominates reports whether, whenever other starts, c could be held within other's
// time and cost no more. If c is ready sooner it waits, and if later it starts later.
func (c Choice) dominates(other Choice, missesCost bool) bool {
	wait, later := max(other.LeadTime-c.LeadTime, 0), max(c.LeadTime-other.LeadTime, 0)
	if c.HoldTime == 0 {
		wait, later = 0, 0
	}
	return atMost(c.Cost+wait, other.Cost) && atMost(c.HoldTime+later, other.HoldTime) &&
		(!missesCost || atMost(c.RunTime+wait, other.RunTime))
}

// atMost compares times, of which those within a relative 1e-9 are equal.
func atMost(a, b float64) bool { return a <= b*(1+1e-9) }
