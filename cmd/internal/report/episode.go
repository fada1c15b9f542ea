package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/experiment"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/plots"
)

// Timeline draws the queue and the pool of all sites over an episode.
func (st Style) Timeline(e *experiment.Episode) (*plots.Figure, error) {
	t := timeline(e)
	t.TimeUnit = st.TimeUnit
	return plots.Episode(t)
}

func timeline(e *experiment.Episode) plots.Timeline {
	changes := []plots.Moment{{}} // what is added at each time
	for _, o := range e.Users {
		changes = append(changes,
			plots.Moment{Time: o.Arrival + o.LeadTime, Queue: 1},
			plots.Moment{Time: o.Start, Queue: -1, Cores: o.Cores, Bandwidth: o.Bandwidth},
			plots.Moment{Time: o.Start + o.HoldTime, Cores: -o.Cores, Bandwidth: -o.Bandwidth})
	}
	for _, u := range e.Unserved {
		changes = append(changes, plots.Moment{Time: u.Arrival, Queue: 1})
	}
	slices.SortFunc(changes, func(a, b plots.Moment) int { return cmp.Compare(a.Time, b.Time) })

	pool := e.Scenario.Pool()
	t := plots.Timeline{Policy: e.Policy, Cores: pool.Cores, Bandwidth: pool.Bandwidth}
	var now plots.Moment
	for i, c := range changes {
		if c.Time > e.End {
			break
		}
		now = plots.Moment{Time: c.Time, Queue: now.Queue + c.Queue, Cores: now.Cores + c.Cores, Bandwidth: now.Bandwidth + c.Bandwidth}
		if i+1 == len(changes) || changes[i+1].Time > c.Time {
			t.Moments = append(t.Moments, now)
		}
	}
	return t
}

// Stretch is a part of an episode. A NaN is chosen for the reader.
type Stretch struct{ From, Until float64 }

// Busiest is the stretch around the longest wait.
func Busiest() Stretch { return Stretch{math.NaN(), math.NaN()} }

// in gives the open ends their times.
func (s Stretch) in(e *experiment.Episode) Stretch {
	const holds = 6 // in a stretch, so that a grant is wide enough for its user's number
	var held, holders float64
	for _, o := range e.Users {
		if o.HoldTime > 0 {
			held, holders = held+o.HoldTime, holders+1
		}
	}
	length := cmp.Or(holds*held/max(holders, 1), e.End, 1)
	if math.IsNaN(s.From) && math.IsNaN(s.Until) {
		longest := slices.MaxFunc(e.Users, func(a, b env.Outcome) int { return cmp.Compare(a.Wait(), b.Wait()) })
		middle := longest.Start
		if longest.Wait() == 0 {
			middle = e.End / 2
		}
		from := max(min(middle-length/2, e.End-length), 0)
		return Stretch{from, from + length}
	}
	return s.lasting(length)
}

// Calendar draws who holds what and when, in a stretch of an episode.
func (st Style) Calendar(e *experiment.Episode, s Stretch) (*plots.Figure, error) {
	s = s.in(e)
	if s.From > e.End {
		return nil, fmt.Errorf("the episode ends at %s, before the stretch from %g", display.Figure(e.End), s.From)
	}
	b := plots.Bookings{Title: e.Policy, From: s.From, Until: s.Until, TimeUnit: st.TimeUnit}
	for _, site := range e.Scenario.Sites() {
		b.Sites = append(b.Sites, plots.SiteBookings{Name: site.Name, Cores: site.Cores, Bandwidth: site.Bandwidth})
	}
	arrived, local := 0, 0
	for _, o := range e.Users {
		if o.Arrival >= s.From && o.Arrival < s.Until {
			arrived++
			if o.Site == env.NoSite {
				local++
			}
		}
		if o.Site != env.NoSite && o.HoldTime > 0 {
			b.Sites[o.Site].Bookings = append(b.Sites[o.Site].Bookings, plots.Booking{
				User: o.ID, Ready: o.Arrival + o.LeadTime, Start: o.Start, End: o.Start + o.HoldTime, Cores: o.Cores, Bandwidth: o.Bandwidth,
			})
		}
	}
	b.Title += ": " + display.Count(arrived, "arrival") + " in this stretch"
	if local > 0 {
		b.Title += fmt.Sprintf(", of which %d ran locally", local)
	}
	return plots.Calendar(b)
}
