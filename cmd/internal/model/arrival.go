package model

import (
	"cmp"
	"math"
	"slices"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/models"
)

// onArrival chooses a site and a grant for each user as it comes, and books them.
type onArrival struct{ grants }

func (onArrival) Facts() Facts {
	f := grantFacts
	f.Name, f.WeighsMisses, f.Books = "arrival", true, true
	f.Figures = append(slices.Clone(f.Figures), "prices")
	return f
}

func (onArrival) Describe(sc *env.Scenario) string {
	queue := sc.Settings().Queue
	text := "decides on arrival, in the order " + queue.Order
	if queue.Local {
		text += ", with running locally"
	}
	return text
}

// Pretrained is that of the preset that is most like the settings.
func (onArrival) Pretrained(s env.Settings) (*models.Checkpoint, error) {
	preset := "booking"
	switch {
	case s.Objective.MissWeight > 0:
		preset = "deadlines"
	case len(s.SiteNames()) > 1:
		preset = "campus"
	}
	return pretrainedOn(preset)
}

func (onArrival) Inputs(sc *env.Scenario) (pool, user int) {
	return len(sc.Sites()) * env.SiteInputs, 1
}

// Observe gives each site, and the user's deadline from -1 to 1, with the mean cost at 0 and none at 1.
func (onArrival) Observe(sc *env.Scenario, s *env.State, pool, user []float32) {
	sc.ObserveSites(s, pool, env.SiteInputs)
	unit, deadline := sc.Scale().Time, cmp.Or(s.Head().Profile.Deadline, math.Inf(1))
	user[0] = float32(1 - 2*unit/(deadline+unit))
}

// Stage books the others before the user, at the sites in turn, with the grants that the
// fluid model gives them.
func (onArrival) Stage(sc *env.Scenario, d *env.Dispatcher, waiting int, user func(int, bool) env.User) {
	prices := sc.SitePrices(sc.Settings().Arrivals.Rate.Mean())
	for place := range waiting {
		u, site := user(place, false), place%len(prices)
		priced := func(c env.Choice) float64 { return c.Cost + c.HoldTime*prices[site].Of(c.Grant) }
		cheapest := slices.MinFunc(u.At(site).Useful, func(a, b env.Choice) int { return cmp.Compare(priced(a), priced(b)) })
		d.Arrive(u)
		if d.Book(env.Option{Site: site, Grant: cheapest.Grant}).HoldTime == 0 {
			d.Start() // it needs nothing of the pool
		}
	}
	d.Arrive(user(waiting, true))
}
