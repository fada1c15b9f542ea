package env

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/allot-rl/allot/graphs"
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
	StartupDelay *float64 `yaml:"startup_delay" unit:"time"`
	Latency      *float64 `yaml:"latency" unit:"time" json:",omitempty"` // only the task model has one
	Count        int      `yaml:"count" json:",omitempty"`               // of copies, named NAME-1, NAME-2 and so on if more than one
}

const (
	maxSites     = 64 // with grants
	maxTaskSites = 1024
	maxPoolSize  = 1_000_000 // cores, or units, of one site

	onlySite = "edge" // the name of the site of settings that list none
)

// sites lists the sites with nothing left out, and each copy by itself.
func (s Settings) sites() (sites []Site) {
	given, tasks := s.Sites, s.Model() == taskModel
	if given == nil {
		given = []Site{{Name: onlySite}}
	}
	for i, at := range given {
		at.Name = cmp.Or(at.Name, fmt.Sprint("site", i+1))
		at.Cores, at.Bandwidth = cmp.Or(at.Cores, s.Pool.Cores), cmp.Or(at.Bandwidth, s.Pool.Bandwidth)
		at.Bandwidth = s.units(at.Cores, at.Bandwidth)
		at.EdgeSpeed, at.LinkFactor = cmp.Or(at.EdgeSpeed, s.Platform.EdgeSpeed), cmp.Or(at.LinkFactor, 1)
		at.StartupDelay = new(*cmp.Or(at.StartupDelay, &s.Platform.StartupDelay))
		if tasks {
			at.Latency = new(*cmp.Or(at.Latency, &s.Platform.Latency))
		}
		sites = append(sites, at.copies()...)
	}
	return sites
}

func (at Site) copies() []Site {
	count := min(max(at.Count, 1), maxTaskSites) // settings that are not yet validated may ask for any number
	at.Count = 0
	copies := slices.Repeat([]Site{at}, count)
	for i := 0; i < count && count > 1; i++ {
		copies[i].Name = fmt.Sprint(at.Name, "-", i+1)
	}
	return copies
}

// SiteNames lists the names that the sites will have.
func (s Settings) SiteNames() (names []string) {
	for _, at := range s.sites() {
		names = append(names, at.Name)
	}
	return names
}

func (s Settings) validateSiteCount() error {
	count := 0
	for _, at := range s.Sites {
		if err := check.Between("a site's count", cmp.Or(at.Count, 1), 1, maxTaskSites); err != nil {
			return fmt.Errorf("sites has a fault: %w", err)
		}
		count += max(at.Count, 1)
	}
	switch {
	case s.Sites != nil && count == 0:
		return errors.New("sites is an empty list; give at least one site")
	case count > maxTaskSites || count > maxSites && s.Model() != taskModel:
		return fmt.Errorf("sites has %d sites; the limit is %d with grants, and %d in the task model", count, maxSites, maxTaskSites)
	}
	return nil
}

func (s Settings) validateSites() error {
	if s.Sites == nil {
		return nil
	}
	taken, tasks := map[string]bool{}, s.Model() == taskModel
	for _, at := range s.sites() {
		name := strings.ToLower(at.Name)
		switch {
		case taken[name]:
			return fmt.Errorf("sites has two sites with the name %q", at.Name)
		case tasks && name == string(graphs.OnDevice):
			return fmt.Errorf("sites has a site with the name %q, which in the task model is the user's own place", at.Name)
		}
		taken[name] = true
		err := cmp.Or(
			check.Between("cores", at.Cores, 1, maxPoolSize),
			check.Between("bandwidth", at.Bandwidth, 1, maxPoolSize),
			check.Positive("edge_speed", at.EdgeSpeed),
			check.Positive("link_factor", at.LinkFactor),
			check.Between("startup_delay", *at.StartupDelay, 0, huge),
			check.Between("latency", *cmp.Or(at.Latency, new(0.0)), 0, huge),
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

// Sites lists the sites with nothing left out, and each copy by itself. Settings without any
// have one, named edge.
func (sc *Scenario) Sites() []Site {
	sites := slices.Clone(sc.sites)
	for i, at := range sites {
		sites[i].StartupDelay = new(*at.StartupDelay)
		if at.Latency != nil {
			sites[i].Latency = new(*at.Latency)
		}
	}
	return sites
}

// Pool is the settings' pool with the cores and units of all sites together.
func (sc *Scenario) Pool() Pool { return sc.pool }
