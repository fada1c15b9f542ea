package env

import (
	"context"
	"fmt"
	"slices"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/plan"
)

// Every graph has a table for each distinct pair of a site's platform and a kind of
// user, and a list of useful grants for each site and kind. The last two limits are
// each about 1 GB, and maxCells is some minutes of planning small graphs.
const (
	maxPlatforms = 1024
	maxCells     = 20_000_000
	maxProfiles  = 1_000_000
)

// platform is what a user of one kind meets at a site.
func (sc *Scenario) platform(site, kind int) plan.Platform {
	p, at, links := sc.nominal, sc.sites[site], sc.kinds.linkFactors
	p.EdgeSpeed, p.StartupDelay, p.DeviceSpeed = at.EdgeSpeed, *at.StartupDelay, sc.kinds.deviceSpeeds[kind/len(links)]
	if p.LinkSpeed != plan.Unlimited {
		p.LinkSpeed *= at.LinkFactor * links[kind%len(links)]
	}
	return p
}

// Planner makes the plans of a user's kind at a site. For NoSite it is that of the
// first site, whose local plan is the user's.
func (sc *Scenario) Planner(u User, site int) plan.Planner {
	site = max(site, 0)
	planner := sc.settings.Planner()
	planner.Platform = sc.platform(site, u.table(site))
	return planner
}

// Platforms lists the distinct platforms that a user may meet at a site, the nominal one first.
func (sc *Scenario) Platforms() []plan.Platform {
	platforms := []plan.Platform{sc.nominal}
	seen := map[plan.Platform]bool{platforms[0]: true}
	for site := range sc.sites {
		for kind := range sc.kinds.count() {
			if p := sc.platform(site, kind); !seen[p] {
				platforms, seen[p] = append(platforms, p), true
			}
		}
	}
	return platforms
}

// tables has a library's tables on each platform.
type tables map[plan.Platform][]*plan.Table

// planned lists the platforms whose tables the scenario needs.
func (sc *Scenario) planned() []plan.Platform {
	switch {
	case !sc.rules.tasks:
		return sc.Platforms()
	case sc.settings.Objective.DeadlineFactor > 0:
		return []plan.Platform{sc.nominal}
	}
	return nil
}

func (sc *Scenario) checkSize(graphs int) error {
	if sc.rules.tasks {
		return nil
	}
	if n, cells := len(sc.Platforms()), graphs*sc.pool.Actions(); n > maxPlatforms || n > 1 && n*cells > maxCells {
		return fmt.Errorf("the sites and kinds of user make %d platforms, which for %d graphs are %d tables of %d cells in all; "+
			"the limits are %d platforms and %d cells", n, graphs, n*graphs, n*cells, maxPlatforms, maxCells)
	}
	if n := len(sc.sites) * sc.kinds.count(); n > 1 && n*graphs > maxProfiles {
		return fmt.Errorf("%d sites, %d kinds of user and %d graphs make %d combinations; the limit is %d",
			len(sc.sites), sc.kinds.count(), graphs, n*graphs, maxProfiles)
	}
	return nil
}

// planTables plans the library's tables that known lacks.
func (sc *Scenario) planTables(ctx context.Context, library []*graphs.Graph, known tables) (tables, error) {
	all, o := tables{}, sc.options
	missing := slices.DeleteFunc(sc.planned(), func(p plan.Platform) bool {
		all[p] = known[p]
		return all[p] != nil
	})
	for i, platform := range missing {
		planner := sc.settings.Planner()
		planner.Platform, planner.CacheDir = platform, o.CacheDir
		if o.Progress != nil {
			planner.Progress = func(done, total int) { o.Progress(i*total+done, len(missing)*total) }
		}
		var err error
		all[platform], err = planner.Tables(ctx, library)
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// reusable gives the old scenario's tables if they hold under other settings.
func (sc *Scenario) reusable(s Settings) tables {
	if sc == nil {
		return nil
	}
	a, b := sc.settings.Planner(), s.Planner()
	if a.EnergyWeight != b.EnergyWeight || a.MaxCores != b.MaxCores || a.MaxBandwidth != b.MaxBandwidth {
		return nil
	}
	return sc.tables
}

// profile makes the library's profiles from the scenario's tables.
func (sc *Scenario) profile(library []*graphs.Graph) {
	sc.profiles = make([]*Profile, len(library))
	for i, g := range library {
		if sc.rules.tasks {
			sc.profiles[i] = &Profile{Index: i, Graph: g, Deadline: sc.deadline(i, g, 0), pinned: !g.CanRunLocally()}
			continue
		}
		sc.profiles[i] = sc.newProfile(i, g, func(p plan.Platform) *plan.Table { return sc.tables[p][i] })
	}
}
