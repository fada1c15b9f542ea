package server

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs/plan"
)

// dispatch asks the policy and starts jobs, for as long as the dispatcher has any. As in
// the simulator, a newcomer is decided for before anybody starts.
func (a *allocator) dispatch() {
	a.moveUp()
	for {
		if a.queue.Undecided() {
			a.decide()
		} else if b := a.queue.Start(); b != nil {
			a.start(a.users[b.ID], b)
		} else {
			break
		}
	}
	a.followBookings()
	a.nextDue = a.queue.NextDue()
}

// decide books the dispatcher's head user.
func (a *allocator) decide() {
	state := a.queue.State()
	j := a.users[state.Head().ID]
	if j.hasOption() { // from before a restart
		a.tellReadiness(j, a.queue.Book(env.Option{Site: j.site, Grant: a.grantOf(j)}))
		return
	}
	began := time.Now()
	option := a.config.Policy.Decide(state)
	if option.Local() && !state.MayRunLocally() { // the policy local, of an inline graph that is pinned
		option = state.Place(env.Grant{Cores: 1, Bandwidth: 1})
	}
	b := a.queue.Book(option)
	a.metrics.decision.Observe(time.Since(began).Seconds())
	// At the head, nobody is told of a grant before it starts.
	if a.books && !a.runsLocally(b) {
		a.promise(j, b)
	}
}

// runsLocally is false of a pinned graph even if it holds its grant for no time, as its
// client needs a site.
func (a *allocator) runsLocally(b *env.Booking) bool {
	return b.Site == env.NoSite || a.books && b.HoldTime == 0 && b.Profile.CanRunLocally()
}

// grantOf is what a saved job's grant takes of the pool. On an unlimited link that is one
// unit, whatever an earlier server gave it.
func (a *allocator) grantOf(j *job) env.Grant {
	if a.config.Scenario.Settings().Platform.LinkSpeed == plan.Unlimited {
		return env.Grant{Cores: j.Cores, Bandwidth: 1}
	}
	return env.Grant{Cores: j.Cores, Bandwidth: j.Bandwidth}
}

// promise gives a job its option for good.
func (a *allocator) promise(j *job, b *env.Booking) {
	if err := j.take(b); err != nil {
		a.end(j, cancelled)
		return
	}
	sc := a.config.Scenario
	j.Site, j.RunTime, j.Size, j.Deadline = a.sites[b.Site].Name, b.RunTime, b.At(b.Site).Size, b.Profile.Deadline
	j.DeviceSpeed, j.LinkFactor = sc.DeviceSpeed(b.User), sc.LinkFactor(b.User, b.Site)
	j.ReadyAt, j.PlannedStart, j.ExpectedStart = b.Ready, b.Start, b.Start
	j.Awaited = j.Awaited && b.Ready > b.Arrival // without a lead time there is nothing to be late with
	j.Inline = j.bytes > 0
	if j.Inline {
		a.charge(j, max(j.bytes, len(j.Payload)))
	}
	j.graph = nil
	a.extend(j)
	a.tellReadiness(j, b)
}

// take copies a booking's grant and plan. After an error the job has its reason.
func (j *job) take(b *env.Booking) error {
	payload, err := j.graph.planOf(b)
	if err != nil {
		j.Reason = fmt.Sprintf("its plan cannot be written: %v", err)
		return err
	}
	j.site, j.Cores, j.Bandwidth, j.HoldTime, j.Payload = b.Site, b.Cores, b.Bandwidth, b.HoldTime, payload
	return nil
}

// tellReadiness tells the dispatcher where a job departs from its new booking.
func (a *allocator) tellReadiness(j *job, b *env.Booking) {
	if !a.books {
		return
	}
	if j.ReadyAt != b.Ready {
		a.queue.Ready(j.site, j.user, j.ReadyAt)
	}
	if j.Awaited {
		a.queue.Await(j.site, j.user)
	}
}

// start gives a job its grant, or sends it to its device.
func (a *allocator) start(j *job, b *env.Booking) {
	a.charge(j, 0)
	holds := !a.runsLocally(b)
	switch {
	case !j.hasOption() && j.take(b) != nil:
		if holds {
			a.queue.Release(b.Site, b.ID)
		}
		a.retire(j, cancelled)
	case !holds:
		j.Cores, j.Bandwidth, j.DeviceSpeed = 0, 0, a.config.Scenario.DeviceSpeed(b.User)
		a.retire(j, local)
	default:
		j.graph, j.GrantedAt, j.Awaited = nil, a.now, false
		a.enter(j, granted)
		a.extend(j)
		a.metrics.granted(j)
		if j.Site != "" {
			j.ExpectedStart = a.now
		}
	}
}

// followBookings makes a new version of each job whose booking has moved.
func (a *allocator) followBookings() {
	for site := 0; a.books && site < len(a.sites); site++ {
		bookings := a.queue.State().Site(site).Bookings()
		for i := range bookings {
			if j := a.users[bookings[i].ID]; j.ExpectedStart != bookings[i].Start {
				j.ExpectedStart = bookings[i].Start
				a.followStart(j)
				a.change(j)
			}
		}
	}
}

// ready takes a client's word that it can use its grant in so many seconds.
func (a *allocator) ready(j *job, in float64) error {
	switch {
	case j.State.ended():
		return refuse(http.StatusConflict, "job_ended", "job %s is %s, so it needs no grant", j.ID, j.State)
	case j.State == granted:
		return nil
	case !a.books || !j.hasOption():
		return refuse(http.StatusConflict, "not_booked", "job %s has no booking to move; only a server that decides on arrival makes them", j.ID)
	}
	a.extend(j)
	if in == 0 && !j.Awaited && j.ReadyAt <= a.now {
		return nil // it was ready already
	}
	j.ReadyAt, j.Awaited = a.now+in, j.Awaited && in > 0
	a.queue.Ready(j.site, j.user, j.ReadyAt)
	if j.Awaited {
		a.queue.Await(j.site, j.user)
	}
	j.ExpectedStart = max(j.ExpectedStart, j.ReadyAt) // for a job past queue.depth
	a.extend(j)
	a.change(j)
	a.dispatch()
	return nil
}

// siteNamed returns env.NoSite if there is none of that name.
func siteNamed(sites []env.Site, name string) int {
	if i := slices.IndexFunc(sites, func(s env.Site) bool { return strings.EqualFold(s.Name, name) }); i >= 0 {
		return i
	}
	return env.NoSite
}

func siteNames(sites []env.Site) (names []string) {
	for _, s := range sites {
		names = append(names, s.Name)
	}
	return names
}
