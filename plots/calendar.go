package plots

import (
	"cmp"
	"fmt"
	"image/color"
	"slices"
	"strconv"
)

// A Booking is one user's grant, out of the pool from Start to End.
type Booking struct {
	User              int // its number in the order of arrival
	Ready, Start, End float64
	Cores, Bandwidth  int
}

// SiteBookings are one site's pool and its grants.
type SiteBookings struct {
	Name             string
	Cores, Bandwidth int
	Bookings         []Booking
}

// Bookings is the data of [Calendar].
type Bookings struct {
	Title       string
	Sites       []SiteBookings
	From, Until float64 // the stretch that is shown
	TimeUnit    string
}

var waitedColour, overtookColour = rgb(0xf2b866), rgb(0x7fcfb4)

// Calendar draws who holds what and when: for each site its cores and its units of
// bandwidth against time, with a box for each grant that bears its user's number where
// that fits. A pool's cores are all alike, so a box may lie anywhere, or in several parts.
func Calendar(b Bookings) (*Figure, error) {
	if len(b.Sites) == 0 {
		b.Sites, b.From, b.Until = []SiteBookings{{}}, 0, 1
	}
	if !finite(b.From) || !finite(b.Until) || flat(b.From, b.Until) {
		return nil, fmt.Errorf("a calendar cannot be shown from %v to %v", b.From, b.Until)
	}
	f := newFigure("Who holds what and when", Options{Title: b.Title}, pageWidth, 210, 1)
	if len(b.Sites) > 1 {
		f.height, f.across = 170, []int{2}
	}
	f.record("site", "user", "ready", "start", "end", "cores", "bandwidth")
	f.legend = []entry{
		{name: "started when ready", fill: taskColour},
		{name: "waited", fill: waitedColour},
		{name: "overtook an earlier user who was waiting", fill: overtookColour},
	}
	x := spanAxis(timed("time", b.TimeUnit), b.From, b.Until)
	for _, site := range b.Sites {
		shown := slices.DeleteFunc(slices.Clone(site.Bookings), func(s Booking) bool { return !(s.End > b.From && s.Start < b.Until) })
		slices.SortStableFunc(shown, func(s, t Booking) int { return cmp.Compare(s.Start, t.Start) })
		waited := slices.DeleteFunc(slices.Clone(site.Bookings), func(s Booking) bool { return s.Start <= s.Ready || s.Ready >= b.Until })
		var cores, units []bar
		for _, s := range shown {
			f.record(site.Name, s.User, s.Ready, s.Start, s.End, s.Cores, s.Bandwidth)
			name, fill := strconv.Itoa(s.User), s.colour(waited)
			cores = append(cores, bar{name, fill, s.Start, s.End, 0, float64(s.Cores)})
			units = append(units, bar{name, fill, s.Start, s.End, 0, float64(s.Bandwidth)})
		}
		at := atSite(site.Name, len(b.Sites))
		f.panels = append(f.panels, calendarPanel("cores"+at, x, site.Cores, cores), calendarPanel("units of bandwidth"+at, x, site.Bandwidth, units))
	}
	return f.finish()
}

// colour says how a user came by its grant, among the others who waited.
func (b Booking) colour(waited []Booking) color.NRGBA {
	overtaken := func(other Booking) bool {
		return other.User < b.User && other.Ready <= b.Start && other.Start > b.Start
	}
	switch {
	case slices.ContainsFunc(waited, overtaken):
		return overtookColour
	case b.Start > b.Ready:
		return waitedColour
	}
	return taskColour
}

func calendarPanel(label string, x axis, pool int, grants []bar) panel {
	bars, top := stack(grants, float64(pool))
	p := panel{x: x, y: fromZero(label, 0, float64(pool)).whole(), draw: func(a *area) { a.bars(bars) }}
	if 3*top < float64(pool) && top > 0 { // a cloud's grants would be hairlines
		p.y, p.notes = fromZero(label, 0.1, top).whole(), []string{fmt.Sprintf("of %d in all", pool)}
	}
	return p
}
