package baseline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/nearest"
)

// placed gives every user the same grant, at a site that does not depend on the load.
type placed struct {
	grant Fixed
	site  int // or inTurn
}

const inTurn = -1

func (p placed) Decide(s *env.State) env.Option {
	o := env.Option{Site: p.site, Grant: env.Grant(p.grant)}
	if p.site == inTurn {
		o.Site = (s.Arrived() - 1) % s.Sites()
	}
	return o
}

// String gives the tuned grant.
func (p placed) String() string { return p.grant.String() }

// NamesPlaces is true of the baselines that say where each user runs, whatever it costs. They do so
// on [env.Scenario.Offloading]. Elsewhere a user whose plan has no use for the site stays on its device.
func NamesPlaces(name string, s env.Settings) bool {
	return name == roundRobin || strings.HasPrefix(name, sitePrefix) || name == "random" && s.Queue.Local
}

// siteOf is the number of the site that a policy site:NAME names.
func siteOf(policy string, s env.Settings) (int, error) {
	name, names := strings.TrimPrefix(policy, sitePrefix), s.SiteNames()
	if i := slices.IndexFunc(names, func(known string) bool { return strings.EqualFold(known, name) }); i >= 0 {
		return i, nil
	}
	return 0, fmt.Errorf("there is no site %q%s; there are %s", name, nearest.Hint(name, names), strings.Join(names, ", "))
}
