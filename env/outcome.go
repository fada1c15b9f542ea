package env

import "github.com/allot-rl/allot/graphs/plan"

// Outcome is what came of one decision for a grant, or of one user of the task model. There
// a user has no grant, site, lead time or hold time. Its wait is the time that its critical
// path spent waiting for cores and links, Start is its arrival plus that, and the rest of its
// response is its run time.
type Outcome struct {
	User
	Grant            // zero for a user who ran locally
	Site     int     // or NoSite
	Start    float64 // when the grant left the pool
	RunTime  float64 // this and the next four include the user's noise
	LeadTime float64
	HoldTime float64
	Energy   float64
	Cost     float64 // run time plus weighted energy
	Penalty  float64 // the miss weight, if the user missed its deadline

	// Waiting is what waiting cost all users, from this decision until the next. At the
	// head that is the integral of the number who wait. On arrival it is the rise of
	// their expected waits and penalties, this user's included.
	Waiting float64
	// Settled is, in the last step of an episode that decides on arrival, what those
	// waits and penalties turned out to be beyond the expected ones.
	Settled float64
	Reward  float64
}

// Wait is the time for which the user was ready and did not have its grant.
func (o *Outcome) Wait() float64 { return o.Start - (o.Arrival + o.LeadTime) }

// Response is the user's wait plus its run time.
func (o *Outcome) Response() float64 { return o.Wait() + o.RunTime }

// Missed reports whether the user's response was longer than its deadline.
func (o *Outcome) Missed() bool { return o.Profile.Late(o.Response()) }

// TotalCost is the user's part of the objective: its response, its weighted energy
// and its penalty.
func (o *Outcome) TotalCost() float64 { return o.Wait() + o.Cost + o.Penalty }

// Planned is the option's cell of the table, without the user's noise. The task model has none.
func (o *Outcome) Planned() plan.Cell {
	if o.Profile.Table == nil {
		return plan.Cell{}
	}
	return *o.cell(o.Site, o.Grant)
}

// fill sets what follows from a booking's option and its user's noise.
func (o *Outcome) fill(b *Booking) {
	cell, noise := b.planned, b.noise
	o.User, o.Grant, o.Site = b.User, b.Grant, b.Site
	o.RunTime, o.LeadTime, o.HoldTime = noise*cell.RunTime, float64(noise*cell.LeadTime), float64(noise*cell.HoldTime)
	o.Energy, o.Cost = noise*cell.Energy, noise*cell.Cost
}

func (o *Outcome) startAt(start, missWeight float64) {
	o.Start = start
	if ready := o.Arrival + o.LeadTime; start < ready { // a booking knows only the planned lead time
		o.Start = ready
	}
	o.Penalty = 0
	if missWeight > 0 && o.Missed() {
		o.Penalty = missWeight
	}
}
