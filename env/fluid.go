package env

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/allot-rl/allot/graphs/plan"
)

// fluid lets the users of a mix each take their cheapest option at given prices.
type fluid struct {
	*mix
	byClass []classOptions
	size    int   // the number of options in them
	use     []Use // by site: what a mean user took in the last leastPriced

	prices   []Price // scratch space
	cheapest []siteOption
	left     []int
}

// classOptions are the options of one class of users.
type classOptions struct {
	local   float64           // the cost of running locally, or +Inf
	atSites [][][]fluidOption // by site and link, the cheapest first
}

// fluidOption is an option as the fluid model sees it.
type fluidOption struct{ cost, hold, cores, units float64 }

// siteOption is the cheapest option of one site, under one of the links to it.
type siteOption struct {
	value  float64
	site   int
	option *fluidOption
}

// costFunc gives the cost of a graph's option from its planned cost and run time.
type costFunc func(p *Profile, cost, runTime float64) float64

// newFluid takes a nil costOf for users who pay only for what they hold, and never run locally.
func (m *mix) newFluid(costOf costFunc) *fluid {
	n := len(m.sites)
	f := &fluid{mix: m, byClass: make([]classOptions, len(m.classes)), use: make([]Use, n), prices: make([]Price, n), left: make([]int, n)}
	// Sites that can give the same grants of one table have the same options.
	type key struct {
		graph   *Profile
		table   *plan.Table
		largest Grant
	}
	known := map[key][]fluidOption{}
	for i, c := range m.classes {
		options := &f.byClass[i]
		options.local, options.atSites = math.Inf(1), make([][][]fluidOption, n)
		if cell := c.atSites[0][0].Table.Local; costOf != nil && m.rules.mayRunLocally(c.profile) {
			options.local = costOf(c.profile, cell.Cost, cell.RunTime)
		}
		for site, links := range c.atSites {
			for _, p := range links {
				k := key{c.profile, p.Table, Grant{min(m.sites[site].Cores, p.Table.MaxCores), min(m.sites[site].Bandwidth, p.Table.MaxBandwidth)}}
				if known[k] == nil {
					known[k] = m.fluidOptions(c.profile, p.Useful, costOf)
				}
				options.atSites[site], f.size = append(options.atSites[site], known[k]), f.size+len(known[k])
			}
		}
	}
	return f
}

// fluidOptions leaves out an option if one that costs no more takes no more of either resource.
func (m *mix) fluidOptions(p *Profile, useful []Choice, costOf costFunc) []fluidOption {
	all := make([]fluidOption, len(useful))
	for i, c := range useful {
		all[i] = fluidOption{0, c.HoldTime, float64(c.Cores), float64(c.Bandwidth)}
		if costOf != nil {
			all[i].cost = costOf(p, c.Cost, c.RunTime)
		}
	}
	slices.SortStableFunc(all, func(a, b fluidOption) int {
		return cmp.Or(cmp.Compare(a.cost, b.cost), cmp.Compare(a.hold*a.cores, b.hold*b.cores))
	})
	if len(m.sites) == 1 {
		return all // quick as it is, and dropping any could change how its prices round
	}
	kept := all[:0]
	for _, s := range all {
		if !slices.ContainsFunc(kept, func(k fluidOption) bool { return k.hold*k.cores <= s.hold*s.cores && k.hold*k.units <= s.hold*s.units }) {
			kept = append(kept, s)
		}
	}
	return kept
}

// expectedCost is the cost of an option that does not wait. Under noise a miss is a
// matter of chance, whichever side of the deadline the planned run time is on.
func (m *mix) expectedCost(noise float64) costFunc {
	weight := m.rules.missWeight
	return func(p *Profile, cost, runTime float64) float64 {
		if weight == 0 || noise == 0 || p.Deadline == 0 {
			return cost + p.penalty(runTime, weight)
		}
		return cost + weight*distuv.UnitNormal.CDF(math.Log(runTime/p.Deadline)/noise-noise/2)
	}
}

// evaluations is how often a search for several sites' prices may call leastPriced. The
// budget takes about half a second, and the least number leaves an error near 1e-4.
func (f *fluid) evaluations() int {
	const budget = 50_000_000 // options looked at
	return max(budget/f.size, 200+12*len(f.sites))
}

// evenPrices is an x of perPool at which all sites ask the same, and all together a total.
func (f *fluid) evenPrices(total float64) (x []float64) {
	var whole Grant
	for _, at := range f.sites {
		whole = Grant{whole.Cores + at.Cores, whole.Bandwidth + at.Bandwidth}
	}
	for _, at := range f.sites {
		x = append(x, total/2*float64(at.Cores)/float64(whole.Cores), total/2*float64(at.Bandwidth)/float64(whole.Bandwidth))
	}
	return x
}

// perPool gives the prices at which site i's cores cost factor × x[2i] in all, and its
// bandwidth factor × x[2i+1].
func (f *fluid) perPool(x []float64, factor float64) []Price {
	for i, at := range f.sites {
		f.prices[i] = Price{factor * x[2*i] / float64(at.Cores), factor * x[2*i+1] / float64(at.Bandwidth)}
	}
	return f.prices
}

// shares sets x, in the order of perPool, to factor × the use's share of each resource − less.
func (f *fluid) shares(x []float64, factor, less float64) {
	for i, at := range f.sites {
		x[2*i], x[2*i+1] = factor*f.use[i].Cores/float64(at.Cores)-less, factor*f.use[i].Bandwidth/float64(at.Bandwidth)-less
	}
}

// leastPriced is E[min over options of T + H·(pc + qb)].
func (f *fluid) leastPriced(prices []Price) float64 {
	clear(f.use)
	sum := 0.0
	for i := range f.byClass {
		// Nobody pays more than for running locally, or for one site over its worst link.
		most := f.byClass[i].local
		f.cheapest = f.cheapest[:0]
		for site, links := range f.byClass[i].atSites {
			f.left[site] = len(links)
			worst := 0.0
			for _, options := range links {
				value, option := cheapest(options, prices[site])
				worst = max(worst, value)
				if value <= most {
					f.cheapest = append(f.cheapest, siteOption{value, site, option})
				}
			}
			most = min(most, worst)
		}
		f.cheapest = slices.DeleteFunc(f.cheapest, func(o siteOption) bool { return o.value > most })
		sum += f.classes[i].weight * f.expectedLeast(i)
	}
	return sum
}

// cheapest needs prices of at least 0.
func cheapest(options []fluidOption, price Price) (least float64, best *fluidOption) {
	least, best = math.Inf(1), &options[0]
	for i := range options {
		s := &options[i]
		if s.cost >= least {
			break
		}
		if value := s.hold*(price.Core*s.cores+price.Unit*s.units) + s.cost; value < least {
			least, best = value, s
		}
	}
	return least, best
}

// expectedLeast is the mean of a class's cheapest option, over all the ways in which a user
// can draw its links. Taken from the cheapest up, one is the least if its link is
// drawn, and at the other sites one of those that are left.
func (f *fluid) expectedLeast(class int) float64 {
	slices.SortFunc(f.cheapest, func(a, b siteOption) int { return cmp.Compare(a.value, b.value) })
	sum, unserved := 0.0, 1.0
	for _, o := range f.cheapest {
		chance := unserved / float64(f.left[o.site])
		sum, unserved = sum+chance*o.value, unserved-chance
		use, held := &f.use[o.site], f.classes[class].weight*chance*o.option.hold
		use.Cores, use.Bandwidth = use.Cores+held*o.option.cores, use.Bandwidth+held*o.option.units
		f.left[o.site]--
		if f.left[o.site] == 0 {
			return sum
		}
	}
	return sum + unserved*f.byClass[class].local
}
