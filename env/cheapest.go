package env

import (
	"math"
	"slices"
)

// Cheapest finds the head user's useful grant of least
//
//	cost + hold time × the price of the grant at its site + perWait × wait
//
// and gives that value, or the limit if none is below it. Only the option's site and grant are set.
func (s *State) Cheapest(prices []Price, perWait, limit float64) (best Option, least float64) {
	// Finding an option's wait is what takes time, and a wait only makes it dearer. So the cheapest
	// without one is tried first, and then only those that could beat it.
	u, first, sites := s.undecided.at(0), 0, len(prices)
	s.priced = slices.Grow(s.priced[:0], sites)[:sites]
	for site, price := range prices {
		if s.priced[site].set(u, site, price, s.missWeight); s.priced[site].least < s.priced[first].least {
			first = site
		}
	}
	best.Grant, least = Grant{1, 1}, limit
	for n, site := 0, first; n < sites; n, site = n+1, next(site, sites) {
		useful, p := u.At(site).Useful, &s.priced[site]
		for k, i := 0, p.first; k < len(useful) && p.least <= least; k, i = k+1, next(i, len(useful)) {
			if p.values[i] > least {
				continue
			}
			c := &useful[i]
			wait := s.wait(site, c.Grant, c.LeadTime, c.HoldTime)
			value := wait + c.Cost + u.Profile.penalty(wait+c.RunTime, s.missWeight) + c.HoldTime*prices[site].Of(c.Grant) + perWait*wait
			if value < least || value == least && site < best.Site {
				best.Site, best.Grant, least = site, c.Grant, value
			}
			if least == p.least {
				break
			}
		}
	}
	return best, least
}

// priced has the values of a user's useful grants at one site, were there no wait.
type priced struct {
	values []float64
	first  int // of the least
	least  float64
}

func (p *priced) set(u *User, site int, price Price, missWeight float64) {
	useful := u.At(site).Useful
	values, first, least := slices.Grow(p.values[:0], len(useful))[:len(useful)], 0, math.Inf(1)
	for i := range useful {
		c := &useful[i]
		value := c.Cost + u.Profile.penalty(c.RunTime, missWeight) + c.HoldTime*price.Of(c.Grant)
		if values[i] = value; value < least {
			first, least = i, value
		}
	}
	*p = priced{values, first, least}
}

// next goes round a circle of n.
func next(i, n int) int {
	if i+1 == n {
		return 0
	}
	return i + 1
}
