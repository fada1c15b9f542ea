package env

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/allot-rl/allot/graphs/plan"
	"github.com/allot-rl/allot/internal/check"
)

// Site is one server: an edge site, or a cloud. What is zero or nil comes from the
// settings' pool and platform.
type Site struct {
	Name         string   `yaml:"name"`
	Cores        int      `yaml:"cores"`
	Bandwidth    int      `yaml:"bandwidth"`
	EdgeSpeed    float64  `yaml:"edge_speed" unit:"speed"`
	LinkFactor   float64  `yaml:"link_factor"` // on platform.link_speed
	StartupDelay *float64 `yaml:"startup_delay"`
}

const (
	maxSites    = 64
	maxPoolSize = 1_000_000 // cores, or units, of one site

	onlySite = "edge" // the name of the site of settings that list none
)

// sites lists the sites with nothing left out.
func (s Settings) sites() []Site {
	sites := slices.Clone(s.Sites)
	if sites == nil {
		sites = []Site{{Name: onlySite}}
	}
	for i := range sites {
		at := &sites[i]
		at.Name = cmp.Or(at.Name, fmt.Sprint("site", i+1))
		at.Cores, at.Bandwidth = cmp.Or(at.Cores, s.Pool.Cores), cmp.Or(at.Bandwidth, s.Pool.Bandwidth)
		at.Bandwidth = s.units(at.Cores, at.Bandwidth)
		at.EdgeSpeed, at.LinkFactor = cmp.Or(at.EdgeSpeed, s.Platform.EdgeSpeed), cmp.Or(at.LinkFactor, 1)
		at.StartupDelay = new(*cmp.Or(at.StartupDelay, &s.Platform.StartupDelay))
	}
	return sites
}

// SiteNames lists the names that the sites will have.
func (s Settings) SiteNames() (names []string) {
	for _, at := range s.sites() {
		names = append(names, at.Name)
	}
	return names
}

func (s Settings) validateSites() error {
	switch {
	case s.Sites == nil:
		return nil
	case len(s.Sites) == 0:
		return errors.New("sites is an empty list; give at least one site")
	case len(s.Sites) > maxSites:
		return fmt.Errorf("sites has %d sites; the limit is %d", len(s.Sites), maxSites)
	}
	var names []string
	for _, at := range s.sites() {
		if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, at.Name) }) {
			return fmt.Errorf("sites has two sites with the name %q", at.Name)
		}
		names = append(names, at.Name)
		err := cmp.Or(
			check.Between("cores", at.Cores, 1, maxPoolSize),
			check.Between("bandwidth", at.Bandwidth, 1, maxPoolSize),
			check.Positive("edge_speed", at.EdgeSpeed),
			check.Positive("link_factor", at.LinkFactor),
			check.Between("startup_delay", *at.StartupDelay, 0, huge),
		)
		if err != nil {
			return fmt.Errorf("sites has a fault in %q: %w", at.Name, err)
		}
	}
	return nil
}

// warnOfUnusedPool tells of a pool that departs from the default, though no site takes from it.
func (sc *Scenario) warnOfUnusedPool() {
	s, usual := &sc.settings, DefaultSettings().Pool
	takes := func(leftOut func(Site) bool) bool { return s.Sites == nil || slices.ContainsFunc(s.Sites, leftOut) }
	if s.Pool.Cores != usual.Cores && !takes(func(at Site) bool { return at.Cores == 0 }) {
		sc.options.warn("pool.cores changes nothing, since every site has its own cores")
	}
	if s.Pool.Bandwidth != usual.Bandwidth && !takes(func(at Site) bool { return at.Bandwidth == 0 }) {
		sc.options.warn("pool.bandwidth changes nothing, since every site has its own bandwidth")
	}
}

// wholePool is the settings' pool with the cores and units of all sites together.
func (s Settings) wholePool() Pool {
	pool := s.Pool
	pool.Cores, pool.Bandwidth = 0, 0
	if s.Platform.LinkSpeed == plan.Unlimited {
		pool.BandwidthPrice = 0 // nobody buys units that limit nothing
	}
	for _, at := range s.sites() {
		pool.Cores, pool.Bandwidth = pool.Cores+at.Cores, pool.Bandwidth+at.Bandwidth
	}
	return pool
}

// largestGrant is the most that any site could give one user. It is at least 1 of each,
// so that a fault in the sites is not taken for one in the largest grant.
func (s Settings) largestGrant() Grant {
	g := Grant{1, 1}
	for _, at := range s.sites() {
		g = Grant{max(g.Cores, at.Cores), max(g.Bandwidth, at.Bandwidth)}
	}
	return g
}

// Sites lists the sites with nothing left out. Settings without any have one, named edge.
func (sc *Scenario) Sites() []Site {
	sites := slices.Clone(sc.sites)
	for i := range sites {
		sites[i].StartupDelay = new(*sites[i].StartupDelay)
	}
	return sites
}

// Pool is the settings' pool with the cores and units of all sites together.
func (sc *Scenario) Pool() Pool { return sc.pool }
