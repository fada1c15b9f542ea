package sizing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/allot-rl/allot/env"
)

// site is the entry of sites whose size the search varies.
type site struct {
	name   string
	index  int
	copies int
	others bool // there are more entries
}

// chooseSite makes the named site the only one that takes its size from pool, which is
// what the search varies. One that stands alone needs no name.
func chooseSite(s *env.Settings, name string) (site, error) {
	listed := *s
	listed.Sites = slices.Clone(s.Sites)
	for i := range listed.Sites {
		listed.Sites[i].Count = 0
	}
	names := listed.SiteNames()
	if len(names) == 1 {
		name = cmp.Or(name, names[0])
	}
	index, all := slices.Index(names, name), strings.Join(names, ", ")
	switch {
	case name == "":
		return site{}, fmt.Errorf("size varies one site and leaves the others as they are; name it with --site: %s", all)
	case index < 0:
		return site{}, fmt.Errorf("sites has no entry %q for --site; it has %s", name, all)
	case s.Sites == nil:
		return site{name: name, copies: 1}, nil
	}
	s.Sites = slices.Clone(s.Sites)
	for i := range s.Sites {
		at := &s.Sites[i]
		at.Name, at.Cores, at.Bandwidth = names[i], cmp.Or(at.Cores, s.Pool.Cores), cmp.Or(at.Bandwidth, s.Pool.Bandwidth)
	}
	at := &s.Sites[index]
	s.Pool.Cores, s.Pool.Bandwidth = at.Cores, at.Bandwidth
	at.Cores, at.Bandwidth = 0, 0
	return site{name, index, max(at.Count, 1), len(names) > 1}, nil
}

// resize gives the site a pool. The zero Pool leaves the site out.
func (at site) resize(s *env.Settings, p Pool) {
	s.FollowPool()
	if p == (Pool{}) {
		s.Queue.Decide = s.Model() // which may have followed from this site's latency
		s.Sites = slices.Delete(slices.Clone(s.Sites), at.index, at.index+1)
		return
	}
	s.Pool.Cores, s.Pool.Bandwidth = p.Cores, cmp.Or(p.Bandwidth, p.Cores)
}
