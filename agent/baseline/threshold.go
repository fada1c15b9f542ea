package baseline

import (
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs/plan"
)

// threshold gives each graph a share of the grant past which one more core, and
// then one more unit, gains it nothing.
type threshold struct {
	factor float64
	// classic takes the greatest such number of cores, plus 1, and the greatest
	// such number of units, as the 2018 program did, in place of the least.
	classic bool
}

func (t threshold) on(sc *env.Scenario) env.Policy {
	known := make(map[*plan.Table]env.Grant)
	for _, p := range sc.Profiles() {
		known[p.Table] = t.grant(p.Table)
	}
	return env.PolicyFunc(func(s *env.State) env.Grant {
		table := s.Head().Profile.Table
		if g, ok := known[table]; ok {
			return g
		}
		return t.grant(table)
	})
}

func (t threshold) grant(table *plan.Table) env.Grant {
	cores := t.flat(table.MaxCores, func(c int) float64 { return table.At(c, 1).Cost })
	if t.classic {
		cores = min(cores+1, table.MaxCores)
	}
	bandwidth := t.flat(table.MaxBandwidth, func(b int) float64 { return table.At(cores, b).Cost })
	return env.Grant{Cores: t.share(cores, table.MaxCores), Bandwidth: t.share(bandwidth, table.MaxBandwidth)}
}

// flat finds n with cost(n) = cost(n+1), or most where there is none.
func (t threshold) flat(most int, cost func(int) float64) int {
	found := most
	for n := 1; n < most; n++ {
		if same(cost(n), cost(n+1)) {
			found = n
			if !t.classic {
				break
			}
		}
	}
	return found
}

func (t threshold) share(n, most int) int {
	// The nudge keeps a product such as 0.29 × 100 from rounding down to 28.
	return max(int(min(t.factor*float64(n)+1e-9, float64(most))), 1)
}
