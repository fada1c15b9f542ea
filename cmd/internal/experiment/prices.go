package experiment

import (
	"cmp"
	"errors"
	"slices"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/env"
)

// PriceCurve is the mean of an agent's prices for one site, over some of its decisions.
type PriceCurve struct {
	Booked float64 // the mean share of the site's scarcer resource that was taken over the next mean hold time
	Bins   []agent.PriceBin
}

// ErrNoPrices is the error for an agent that has no prices over future time.
var ErrNoPrices = errors.New("only an agent with the price head that decides on arrival has prices over future time")

// Prices plays episode n with the first agent, and gives three curves for each site:
// for the third of the decisions at which it was least booked, the middle third, and
// the third at which it was most booked.
func (e Experiment) Prices(n int) ([][]PriceCurve, error) {
	policy, err := e.Agent()
	if err := cmp.Or(err, e.checkEpisode(n)); err != nil {
		return nil, err
	}
	if !slices.Contains(e.Setup.Model().Facts().Figures, "prices") {
		return nil, ErrNoPrices
	}
	const mostDecisions = 3000 // keeps a very long episode quick and small
	sc := e.Setup.Scenario
	episode, horizon := sc.Settings().Episode, []float64{cmp.Or(sc.Scale().Hold, 1)}
	every, sites := (episode.Warmup+episode.Users)/mostDecisions+1, make([][]PriceCurve, len(sc.Sites()))
	_, err = play(sc, policy, env.Seed{Value: e.Seed, Episode: n}, func(s *env.State) {
		if (s.Arrived()-1)%every != 0 {
			return
		}
		for i, bins := range policy.Explain(s).Calendars {
			var use [1]env.Use
			site := s.Site(i)
			site.Booked(horizon, use[:])
			booked := max(use[0].Cores/float64(site.Size().Cores), use[0].Bandwidth/float64(site.Size().Bandwidth)) / horizon[0]
			sites[i] = append(sites[i], PriceCurve{booked, bins})
		}
	})
	if err == nil && sites[0] == nil {
		err = ErrNoPrices
	}
	if err != nil {
		return nil, err
	}
	for i, decisions := range sites {
		slices.SortStableFunc(decisions, func(a, b PriceCurve) int { return cmp.Compare(a.Booked, b.Booked) })
		sites[i] = nil
		for third := range slices.Chunk(decisions, (len(decisions)+2)/3) {
			sites[i] = append(sites[i], meanCurve(third))
		}
	}
	return sites, nil
}

// meanCurve takes curves with the same bins.
func meanCurve(curves []PriceCurve) (mean PriceCurve) {
	for _, bin := range curves[0].Bins {
		mean.Bins = append(mean.Bins, agent.PriceBin{From: bin.From, Until: bin.Until})
	}
	n := float64(len(curves))
	for _, c := range curves {
		mean.Booked += c.Booked / n
		for i, bin := range c.Bins {
			mean.Bins[i].Core += bin.Core / n
			mean.Bins[i].Unit += bin.Unit / n
		}
	}
	return mean
}
