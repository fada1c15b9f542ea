package agent

import (
	"math"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/models"
)

// calendarHead is the price head when deciding on arrival. An option's own cost is known
// exactly, so the network learns only what its booking costs others. With c, b and H its
// grant and hold time, and φ its features:
//
//	Q(s, a) = −cost − H·(base prices · (c, b)) − θ(site)·φ + Σ over sites of V(site)
//
// One network runs once for each site, and gives that site's V and θ. So it serves any
// number of sites, any grid of grants, and graphs that it never saw.
//
// A state has each site's inputs, the two scales, and a shortlist of the options that
// were best when it was observed. The head's actions are places on that list.
type calendarHead struct {
	sc           *env.Scenario
	mask         bool
	sites        int
	unit, hold   float64 // of cost, and of time
	base         basePrices
	perShare     [2]float32        // turn cores and units into shares of the pool, times the users served at once
	perLargest   [2]float32        // turn them into shares of the largest grant
	meanFeatures []bookingFeatures // by site, over early decisions

	q [shortlist]float32
}

const (
	calendarInputs = env.SiteInputs + 2 // and the site's base prices

	// The target's maximum is over so many options. It is nearly always the first or the
	// second, so a stored state need not grow with the grid.
	shortlist = 4

	// The outputs are θ and V. Their gains make all of them about 1. With less gain on V,
	// the prices stand in for the part of it that the network has not yet fitted.
	outSiteValue    = len(bookingFeatures{})
	calendarOutputs = outSiteValue + 1
	siteValueGain   = 8

	// So many mean hold times of the whole pool, booked, double the size of TD errors.
	doublingBacklog = 2
	// A temperature of 1 stands for this share of the user's cost. It is less than in the
	// price head, since all options on a shortlist are nearly as good.
	temperatureShare = 0.3
)

func newCalendarHead(sc *env.Scenario, a architecture) *calendarHead {
	pool, scale, sites := sc.Pool(), sc.Scale(), len(sc.Sites())
	atOnce := float32(scale.Hold / scale.Gap)
	return &calendarHead{
		sc: sc, mask: a.mask, sites: sites, unit: a.costUnit(sc), hold: scale.Hold, base: a.basePrices(sc),
		perShare:     [2]float32{atOnce / float32(pool.Cores), atOnce / float32(pool.Bandwidth)},
		perLargest:   [2]float32{1 / float32(pool.MaxCores), 1 / float32(pool.MaxBandwidth)},
		meanFeatures: make([]bookingFeatures, sites),
	}
}

func (h *calendarHead) fork() scenarioHead { return new(*h) }
func (h *calendarHead) inputs() int        { return calendarInputs }
func (h *calendarHead) outputs() int       { return calendarOutputs }
func (h *calendarHead) parts() int         { return h.sites }
func (h *calendarHead) width() int         { return h.sites*calendarInputs + 2 + shortlist*candidateWidth }

func (h *calendarHead) errorScale(state []float32) float32 { return state[h.sites*calendarInputs] }

func (h *calendarHead) temperatureScale(state []float32) float32 {
	return state[h.sites*calendarInputs+1]
}

func (h *calendarHead) candidate(state []float32, i int) *candidate {
	return (*candidate)(state[h.sites*calendarInputs+2+i*candidateWidth:])
}

func (h *calendarHead) envAction(state []float32, action int) int {
	return int(h.candidate(state, action)[atAction])
}

func (h *calendarHead) observe(s *env.State, net *models.Network, state []float32) {
	reference := h.observeSites(s, state)
	h.list(s, reference, state, forward(net, h, state))
}

// observeSites writes all of a state but the shortlist, and returns the user's reference cost.
func (h *calendarHead) observeSites(s *env.State, state []float32) (reference float64) {
	backlog := h.sc.ObserveSites(s, state, calendarInputs)
	for site, price := range h.base.bySite {
		x := state[site*calendarInputs+env.SiteInputs:]
		x[0], x[1] = float32(price.Core*h.hold/h.unit)/h.perShare[0], float32(price.Unit*h.hold/h.unit)/h.perShare[1]
	}
	reference = h.base.referenceCost(s.Head())
	scales := state[h.sites*calendarInputs:]
	scales[0], scales[1] = float32(1+backlog/h.hold/doublingBacklog), float32(temperatureShare*max(reference/h.unit, 1e-6))
	return reference
}

// list keeps the best options in the state, best first.
func (h *calendarHead) list(s *env.State, reference float64, state, out []float32) {
	for i := range shortlist {
		*h.candidate(state, i) = candidate{atAction: -1}
	}
	listed := 0
	var c candidate
	eachOption(h.sc, s, h.mask, func(site int, g env.Grant) {
		o := s.Option(site, g)
		h.describe(&o, reference, &c)
		q, i := h.advantage(&c, out), listed
		for ; i > 0 && q > h.q[i-1]; i-- {
			if i < shortlist {
				h.q[i], *h.candidate(state, i) = h.q[i-1], *h.candidate(state, i-1)
			}
		}
		if i < shortlist {
			c[atAction] = float32(h.sc.Action(o))
			h.q[i], *h.candidate(state, i), listed = q, c, min(listed+1, shortlist)
		}
	})
}

// advantage is Q but for what is the same for all options of a state.
func (h *calendarHead) advantage(c *candidate, out []float32) float32 {
	if c[atSite] < 0 {
		return c[atKnown]
	}
	var f bookingFeatures
	h.features(c, &f)
	return c[atKnown] - priceGain*f.dot((*bookingFeatures)(out[int(c[atSite])*calendarOutputs:]))
}

var places = allActions(shortlist)

// values leaves out what is the same for all options.
func (h *calendarHead) values(state, out []float32) ([]int32, []float32) {
	n := 0
	for ; n < shortlist && h.candidate(state, n)[atAction] >= 0; n++ {
		h.q[n] = h.advantage(h.candidate(state, n), out)
	}
	return places[:n], h.q[:n]
}

func (h *calendarHead) argmax(state, out []float32) int {
	return argmaxAmong(h.values(state, out))
}

// linearQ measures features from their mean, so that the prices learn from how options
// differ, and do not stand in for the state's value.
func (h *calendarHead) linearQ(state []float32, action int, coefficients []float32) (offset, scale float32) {
	c, scale := h.candidate(state, action), h.errorScale(state)
	per := priceGain / scale
	for site := range h.sites {
		terms := (*[calendarOutputs]float32)(coefficients[site*calendarOutputs:])
		var f bookingFeatures
		if site == int(c[atSite]) {
			h.features(c, &f)
		}
		for k, mean := range &h.meanFeatures[site] {
			terms[k] = per * (mean - f[k])
		}
		terms[outSiteValue] = siteValueGain / float32(h.sites)
	}
	return c[atKnown], scale
}

// centre finds the mean features of the options that an untrained network takes.
func (h *calendarHead) centre() {
	decisions := 0
	playTrials(h.sc, min(trials(h.sc).Episodes, 4), func(s *env.State) env.Option {
		o := h.base.Decide(s)
		decisions++
		if !o.Local() {
			var c candidate
			var f bookingFeatures
			o = s.Option(o.Site, o.Grant)
			h.describe(&o, 0, &c)
			h.features(&c, &f)
			for k := range f {
				h.meanFeatures[o.Site][k] += f[k]
			}
		}
		return o
	}, nil)
	for site := range h.meanFeatures {
		for k := range h.meanFeatures[site] {
			h.meanFeatures[site][k] /= float32(decisions)
		}
	}
}

// allValues is values for all options, by the environment's actions.
func (h *calendarHead) allValues(s *env.State, state, out []float32) (actions []int32, q []float32) {
	reference := h.observeSites(s, state)
	eachOption(h.sc, s, h.mask, func(site int, g env.Grant) {
		var c candidate
		o := s.Option(site, g)
		h.describe(&o, reference, &c)
		actions, q = append(actions, int32(h.sc.Action(o))), append(q, h.advantage(&c, out))
	})
	return actions, q
}

// prices gives what the smallest grant is charged at each site, over future time.
func (h *calendarHead) prices(out []float32) [][]PriceBin {
	calendars := make([][]PriceBin, h.sites)
	for site, base := range h.base.bySite {
		theta, from := out[site*calendarOutputs:], 0.0
		for bin, end := range binEnds {
			until, per := float64(end)*h.hold, priceGain*h.unit/h.hold
			if bin == len(binEnds)-1 {
				until, per = math.Inf(1), per*lastBinGain
			}
			price := env.Price{
				Core: base.Core + per*float64(h.perShare[0]*theta[2*bin]),
				Unit: base.Unit + per*float64(h.perShare[1]*theta[2*bin+1]),
			}
			calendars[site], from = append(calendars[site], PriceBin{from, until, price}), until
		}
	}
	return calendars
}
