package env

import (
	"errors"
	"fmt"
	"math"
)

// NoSite is the site of a user who runs locally.
const NoSite = -1

// Option is one way to serve the head user: a grant at a site, or running locally.
// Site and Grant say which. The rest is what that is planned to come to, and is
// only for policies to choose by.
type Option struct {
	Site  int // from 0, or NoSite
	Grant     // zero when running locally

	// Cost is the user's own: its wait and its run time, its weighted energy, and the
	// miss weight if it is late.
	Cost                        float64
	Wait                        float64 // from now or the end of the lead time, until the grant starts
	LeadTime, HoldTime, RunTime float64
}

// Local reports whether the user runs everything on its device.
func (o Option) Local() bool { return o.Site == NoSite }

// Options lists the head user's useful options: site by site the grants of its
// [Profile.Useful], and last running locally if it may. The slice is reused.
func (s *State) Options() []Option {
	s.options = s.options[:0]
	for site := range s.sites {
		for _, c := range s.Head().At(site).Useful {
			s.options = append(s.options, s.Option(site, c.Grant))
		}
	}
	if s.MayRunLocally() {
		s.options = append(s.options, s.Local())
	}
	return s.options
}

// Option is any grant of the grid at a site, for the head user. A grant that is
// larger than the site is cut to it, and on an unlimited link to one unit.
func (s *State) Option(site int, g Grant) Option {
	u := s.undecided.at(0)
	g = s.cut(site, g)
	cell, wait := u.cell(site, g), 0.0
	switch {
	case site == NoSite && u.Profile.pinned:
		wait = math.Inf(1)
	case site != NoSite:
		wait = s.wait(site, g, cell.LeadTime, cell.HoldTime)
	}
	cost := wait + cell.Cost + u.Profile.penalty(wait+cell.RunTime, s.missWeight)
	return Option{site, g, cost, wait, cell.LeadTime, cell.HoldTime, cell.RunTime}
}

// wait is how long the head user's grant would wait at a site.
func (s *State) wait(site int, g Grant, lead, hold float64) float64 {
	switch {
	case !s.onArrival:
		return s.sites[site].whenFree(s.now, g) - s.now
	case hold > 0:
		ready := max(s.undecided.at(0).Arrival+lead, s.now)
		return s.facing(site).earliestStart(s.now, ready, g, hold) - ready
	}
	return 0
}

// Local is the option of running locally; see [State.MayRunLocally]. For a user who is
// pinned to the edge its wait and its cost are +Inf.
func (s *State) Local() Option { return s.Option(NoSite, Grant{}) }

// MayRunLocally reports whether [State.Local] is among the head user's options. It is
// if queue.local is on, and none of the user's tasks is pinned to the edge.
func (s *State) MayRunLocally() bool { return s.mayRunLocally(s.undecided.at(0).Profile) }

// Place gives a grant the place where it costs least: a site or, if the user may, its
// device. Of equal ones it is the first. Only the option's site and grant are sure to be set.
func (s *State) Place(g Grant) Option {
	if len(s.sites) == 1 && !s.local || !s.pool.Allows(g) { // there is no choice, or [State.Check] refuses the grant
		return Option{Grant: g}
	}
	best := s.Option(0, g)
	for site := 1; site < len(s.sites); site++ {
		if o := s.Option(site, g); o.Cost < best.Cost {
			best = o
		}
	}
	if s.MayRunLocally() {
		if o := s.Local(); o.Cost < best.Cost {
			return o
		}
	}
	return best
}

// cut is the grant that a user really gets at a site.
func (s *State) cut(site int, g Grant) Grant {
	if site == NoSite {
		return Grant{}
	}
	size := s.sites[site].size
	if s.oneUnit {
		size.Bandwidth = 1
	}
	return Grant{min(g.Cores, size.Cores), min(g.Bandwidth, size.Bandwidth)}
}

// Check says why the head user cannot take an option, if it cannot.
func (s *State) Check(o Option) error {
	switch head, pool := s.Head().Profile, &s.pool; {
	case o.Local() && head.pinned:
		return fmt.Errorf("the policy chose to run %q locally, but a task of it is pinned to the edge", head.Graph.Name)
	case o.Local() && s.local:
		return nil
	case o.Local():
		return errors.New("the policy chose to run locally, which only queue.local allows")
	case o.Site < 0 || o.Site >= len(s.sites):
		return fmt.Errorf("the policy chose site %d, but the sites are 0 to %d", o.Site, len(s.sites)-1)
	case !pool.Allows(o.Grant):
		return fmt.Errorf("the policy chose %d cores and %d units, but a grant has 1 to %d cores and 1 to %d units",
			o.Cores, o.Bandwidth, pool.MaxCores, pool.MaxBandwidth)
	}
	return nil
}

// Actions is the number of options, for learners that need them numbered: each
// site's grants in turn, as [Pool.Action] numbers them, and then running locally if
// that is allowed.
func (sc *Scenario) Actions() int {
	if sc.rules.local {
		return len(sc.sites)*sc.pool.Actions() + 1
	}
	return len(sc.sites) * sc.pool.Actions()
}

// Action is an option's number.
func (sc *Scenario) Action(o Option) int {
	if o.Local() {
		return len(sc.sites) * sc.pool.Actions()
	}
	return o.Site*sc.pool.Actions() + sc.pool.Action(o.Grant)
}

// Option is the inverse of Action. It has only a site and a grant.
func (sc *Scenario) Option(action int) Option {
	grants := sc.pool.Actions()
	if action == len(sc.sites)*grants {
		return Option{Site: NoSite}
	}
	return Option{Site: action / grants, Grant: sc.pool.Grant(action % grants)}
}
