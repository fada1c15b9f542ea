package env

import "slices"

// maxLinkSets bounds the work of the fluid model, which grows with its classes.
const maxLinkSets = 64

// group is the rows of a trace that name the same listed values; -1 is for one that is drawn.
type group struct {
	graph, device int
	links         [maxSites]int8
}

// withNamedKinds is a mix of the later part with the kinds that its rows name. With
// equally likely kinds, the bound would not hold for users who are better off.
func (sc *Scenario) withNamedKinds(drawn *mix) *mix {
	m := &mix{sites: drawn.sites, profiles: drawn.profiles, weights: drawn.weights, rules: drawn.rules}
	groups, rows := sc.groupRows(false)
	if groups == nil {
		groups, rows = sc.groupRows(true)
	}
	for _, g := range groups {
		share := float64(rows[g]) / float64(len(sc.trace.Times)-sc.trace.Split)
		if g.graph >= 0 {
			m.classes = append(m.classes, sc.classesIn(g, sc.profiles[g.graph], share)...)
			continue
		}
		for i, p := range sc.profiles {
			if m.weights[i] > 0 {
				m.classes = append(m.classes, sc.classesIn(g, p, share*m.weights[i])...)
			}
		}
	}
	m.findRates()
	return m
}

// groupRows counts the later part's rows by group, or gives nil past maxLinkSets. With
// bestLink every user has its best link to all sites, which can only lower the bound.
func (sc *Scenario) groupRows(bestLink bool) (groups []group, rows map[group]int) {
	t, k := sc.trace, sc.kinds
	rows, linkSets := map[group]int{}, map[[maxSites]int8]bool{}
	for row := t.Split; row < len(t.Times); row++ {
		g := group{graph: -1, device: nearestOrDrawn(k.deviceSpeeds, t.deviceSpeed(row))}
		if t.graphs != nil {
			g.graph = t.graphs[row]
		}
		factors := make([]float64, len(sc.sites))
		for site := range factors {
			factors[site] = t.linkFactor(row, site)
		}
		if bestLink {
			best := slices.Max(factors)
			if slices.Contains(factors, 0) {
				best = slices.Max(k.linkFactors)
			}
			factors = slices.Repeat([]float64{best}, len(factors))
		}
		for site, factor := range factors {
			g.links[site] = int8(nearestOrDrawn(k.linkFactors, factor))
		}
		linkSets[g.links] = true
		if len(linkSets) > maxLinkSets {
			return nil, nil
		}
		rows[g]++
		if rows[g] == 1 {
			groups = append(groups, g)
		}
	}
	return groups, rows
}

func nearestOrDrawn(values []float64, x float64) int {
	if x == 0 {
		return -1
	}
	return nearestIndex(values, x)
}

// classesIn narrows a graph's classes to what a group names.
func (sc *Scenario) classesIn(g group, p *Profile, weight float64) []class {
	classes := sc.classesOf(p, weight)
	if p.atSites == nil {
		return classes
	}
	if g.device >= 0 {
		classes = classes[g.device:][:1]
		classes[0].weight = weight
	}
	for _, c := range classes {
		for site, links := range c.atSites {
			if link := g.links[site]; link >= 0 {
				c.atSites[site] = links[link:][:1]
			}
		}
	}
	return classes
}
