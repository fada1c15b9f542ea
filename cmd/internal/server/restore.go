package server

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/plan"
)

// restore makes the allocator that goes on from a saved state, perhaps under another
// scenario and policy. A job that was told its option keeps it. The grant of a job at
// the head was never shown to anybody, so it is not saved but decided again.
func restore(c Config, saved header, jobs []*job, m *metrics) *allocator {
	a := &allocator{
		config: c, sites: c.Scenario.Sites(), books: model.Of(c.Scenario.Settings()).Facts().Books, metrics: m, queue: c.Scenario.NewDispatcher(),
		clock: steadyClock{source: c.clock, last: saved.Time}, nextNumber: saved.NextNumber,
		live: map[int]*job{}, users: map[int]*job{}, byID: map[string]*job{}, byKey: map[string]*job{},
	}
	for _, j := range jobs {
		a.index(j)
		if j.State.ended() {
			a.ended = append(a.ended, j)
			a.localBytes += len(j.Payload)
		}
	}
	slices.SortStableFunc(a.ended, func(x, y *job) int { return cmp.Compare(x.EndedAt, y.EndedAt) })
	a.forget()

	// The clock is read only now, so that planning has taken nothing off the leases.
	a.now = a.clock.now()
	a.queue.Advance(a.now)
	for _, j := range jobs {
		a.takeUp(j)
	}
	if a.clock.ahead > 1 {
		c.Warn(fmt.Sprintf("the clock is %.0f s behind the state file; the server's times go on from the file's", a.clock.ahead))
	}
	a.warnOfOverdraft()
	a.dispatch()
	return a
}

// takeUp puts a saved job back. Nobody could renew while the server was down, and
// the job may well be running, so it gets a whole lease.
func (a *allocator) takeUp(j *job) {
	j.site = siteNamed(a.sites, j.Site)
	if j.Site == "" { // it is from a server that decided at the head
		j.site = max(siteNamed(a.sites, "edge"), 0)
	}
	if !j.State.ended() {
		a.extend(j)
	}
	switch {
	case j.State != queued:
		a.recall(j)
	case j.hasOption():
		a.bookAgain(j)
	default:
		a.charge(j, len(j.Payload))
		a.behindPlanning = append(a.behindPlanning, j)
		a.replanned(j)
		if !a.books {
			a.moveUp()
		}
	}
}

// recall passes a job that waits no more through the queue, because a policy sees the
// rate of recent arrivals.
func (a *allocator) recall(j *job) {
	a.number(j)
	a.queue.Arrive(env.User{ID: j.user, Arrival: j.SubmittedAt, Profile: a.config.Scenario.Profiles()[0]})
	a.queue.Cancel(j.user)
	switch {
	case j.State != granted:
		delete(a.users, j.user)
	case j.site == env.NoSite:
		a.config.Warn(fmt.Sprintf("job %s keeps its grant at the site %q, which is gone; it counts against no other site", j.ID, j.Site))
	default:
		a.queue.Hold(j.site, env.Holding{Grant: a.grantOf(j), User: j.user, Until: j.GrantedAt + j.HoldTime})
	}
}

// bookAgain needs no planning, since the job has its plan.
func (a *allocator) bookAgain(j *job) {
	if j.site == env.NoSite {
		a.drop(j, fmt.Sprintf("its site %q is gone after a restart", j.Site))
		return
	}
	if at := a.sites[j.site]; j.Cores > at.Cores || a.grantOf(j).Bandwidth > at.Bandwidth {
		a.drop(j, fmt.Sprintf("after a restart its site %q has %d cores and %d units, too few for its grant", j.Site, at.Cores, at.Bandwidth))
		return
	}
	cell := plan.Cell{RunTime: j.RunTime, Cost: j.RunTime, HoldTime: j.HoldTime, LeadTime: j.ReadyAt - j.SubmittedAt}
	j.graph = &planned{profile: bookedProfile(a.grantOf(j), cell, j.Deadline, j.Size)}
	if j.Inline {
		a.charge(j, len(j.Payload))
	}
	// Nobody starts before all are booked, or the order would not be kept.
	a.join(j)
	if a.books {
		a.decide()
	}
}

// drop cancels a queued job that the new scenario cannot serve.
func (a *allocator) drop(j *job, reason string) {
	j.Reason = reason
	a.config.Warn(fmt.Sprintf("job %s is cancelled: %s", j.ID, reason))
	a.end(j, cancelled)
}

func (a *allocator) warnOfOverdraft() {
	for site, at := range a.sites {
		pool := "the pool"
		if a.books {
			pool = fmt.Sprintf("the site %q", at.Name)
		}
		if out := a.held(site); out.Cores > at.Cores || out.Bandwidth > at.Bandwidth {
			a.config.Warn(fmt.Sprintf("%d cores and %d units are out, but %s has %d and %d; those jobs keep their grants, and the queue waits for them",
				out.Cores, out.Bandwidth, pool, at.Cores, at.Bandwidth))
		}
	}
}

// bookedProfile lets a job that was told its option be booked again without planning its graph.
func bookedProfile(g env.Grant, cell plan.Cell, deadline, size float64) *env.Profile {
	table := &plan.Table{MaxCores: g.Cores, MaxBandwidth: g.Bandwidth, Cells: make([]plan.Cell, g.Cores*g.Bandwidth)}
	table.Cells[len(table.Cells)-1] = cell
	return &env.Profile{Index: -1, Graph: new(graphs.Graph), Table: table, Deadline: deadline, Size: size}
}
