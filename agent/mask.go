package agent

import "github.com/allot-rl/allot/env"

// eachOption visits the useful options of the user to decide for, or without the mask all of them.
func eachOption(sc *env.Scenario, s *env.State, mask bool, visit func(site int, g env.Grant)) {
	user, pool := s.Head(), sc.Pool()
	for site := range s.Sites() {
		if mask {
			for _, c := range user.At(site).Useful {
				visit(site, c.Grant)
			}
			continue
		}
		size := s.Site(site).Size()
		for action := range pool.Actions() {
			if g := pool.Grant(action); g.Cores <= size.Cores && g.Bandwidth <= size.Bandwidth {
				visit(site, g)
			}
		}
	}
	if s.MayRunLocally() {
		visit(env.NoSite, env.Grant{})
	}
}
