package env

import "math"

// An order says which of a site's waiting users come before which.
type order struct {
	// rank places a user who arrives at a site. Lower ranks come first, and among
	// equal ones the earlier arrival.
	rank func(u *User, site int) float64
	// inTurn keeps a grant from starting before that of a user who comes before it.
	// Without it, a user may fill any hole that delays none of those: conservative
	// backfilling (Mu'alem and Feitelson 2001).
	inTurn bool
}

// orders has the values of queue.order.
var orders = map[string]order{
	"fcfs":     {rank: byArrival, inTurn: true},
	"backfill": {rank: byArrival},
	"smallest": {rank: bySize},
	"deadline": {rank: byDeadline},
}

func byArrival(*User, int) float64 { return 0 }

func bySize(u *User, site int) float64 { return u.At(site).Size }

// byDeadline is earliest deadline first. Users without one come last.
func byDeadline(u *User, _ int) float64 {
	if u.Profile.Deadline == 0 {
		return math.Inf(1)
	}
	return u.Arrival + u.Profile.Deadline
}
