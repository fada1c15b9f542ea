package plots

import (
	"image/color"
	"slices"
	"testing"
)

// In a pool of 4, user 2 waits for three cores, and user 3 goes ahead with one.
func TestACalendarShowsWhoWaitedAndEveryCoreOnce(t *testing.T) {
	site := SiteBookings{Cores: 4, Bookings: []Booking{
		{User: 0, End: 2, Cores: 1},
		{User: 1, End: 9, Cores: 1},
		{User: 2, Ready: 1, Start: 2, End: 5, Cores: 3},
		{User: 3, Ready: 1.5, Start: 1.5, End: 2, Cores: 1},
		{User: 4, Ready: 8, Start: 8, End: 9, Cores: 1},
	}}
	f := must(Calendar(Bookings{Sites: []SiteBookings{site}, Until: 6}))
	if users := each(f.rows[1:], func(row []string) string { return row[1] }); !slices.Equal(users, []string{"0", "1", "3", "2"}) {
		t.Errorf("it shows the users %v", users)
	}
	colours := each(site.Bookings[:4], func(b Booking) color.NRGBA { return b.colour(site.Bookings) })
	if !slices.Equal(colours, []color.NRGBA{taskColour, taskColour, waitedColour, overtookColour}) {
		t.Errorf("the colours are %v", colours)
	}
	bars, top := stack(each(site.Bookings[:4], func(b Booking) bar { return bar{start: b.Start, end: b.End, high: float64(b.Cores)} }), 4)
	got := each(bars, func(b bar) interval { return interval{b.low, b.high} })
	if want := []interval{{0, 1}, {1, 2}, {2, 3}, {0, 1}, {2, 4}}; !slices.Equal(got, want) || top != 4 {
		t.Errorf("bars %v up to %v, want %v", got, top, want)
	}
}
