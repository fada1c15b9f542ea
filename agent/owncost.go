package agent

import (
	"math"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/env/tasks"
)

// A deadline is a cliff, on which nothing can be learned by gradients, so the learner rounds it off.
// Each width is a share of the deadline.
const (
	estimateWidth = 0.03 // for an estimated response
	outcomeWidth  = 0.02 // for a true one
)

// ownCost reckons what a user of the task model costs itself.
type ownCost struct{ env.Objective }

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// deadline is the user's if a choice can still decide whether it is met at a cost, and otherwise 0.
func (c *ownCost) deadline(s *tasks.State) float64 {
	if d := s.User().Profile.Deadline; c.MissWeight > 0 && s.Bound() <= d {
		return d
	}
	return 0
}

// penalty is the rounded-off miss weight of a response.
func (c *ownCost) penalty(response, deadline, width float64) float64 {
	if deadline == 0 {
		return 0
	}
	return c.MissWeight * logistic((response/deadline-1)/width)
}

// estimate is the user's cost as it looks if the task takes an option, or with nil, before it has a place.
func (c *ownCost) estimate(s *tasks.State, o *tasks.Option) (time, penalty float64) {
	arrival, horizon, energy := s.User().Arrival, s.Horizon(), s.Energy()
	if o != nil {
		horizon, energy = horizon+o.Lateness, energy+o.Energy
	}
	return max(horizon, s.Balance(o)) - arrival + c.EnergyWeight*energy, c.penalty(horizon-arrival, c.deadline(s), estimateWidth)
}

// final is the counterpart of the estimate for a user who has ended.
func (c *ownCost) final(out *env.Outcome, deadline float64) float64 {
	return out.TotalCost() - out.Penalty + c.penalty(out.Response(), deadline, outcomeWidth)
}

// urgency is what a unit of delay cost a user who has ended: the slope of final.
func (c *ownCost) urgency(out *env.Outcome, deadline float64) float64 {
	if deadline == 0 {
		return 1
	}
	missed := logistic((out.Response()/deadline - 1) / outcomeWidth)
	return 1 + c.MissWeight*missed*(1-missed)/(outcomeWidth*deadline)
}

// stake is how much larger values are for a user whose deadline comes into sight, which it does at
// about 80% of it.
func (c *ownCost) stake(s *tasks.State) float64 {
	deadline := c.deadline(s)
	if deadline == 0 {
		return 0
	}
	return usualMisses * c.MissWeight / s.Unit() * logistic(((s.Horizon()-s.User().Arrival)/deadline-0.8)/0.06)
}
