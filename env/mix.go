package env

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
)

// mix is how often users have each graph, with the capacity that follows from that.
type mix struct {
	sites                 []Site
	profiles              []*Profile
	weights               []float64 // by profile; they add up to 1
	classes               []class
	rules                 rules
	capacity, highestRate float64
	theta                 float64  // see [Scale.CoreWeight]
	bounds                sync.Map // a solution by its rate
}

// class is the users with one graph and one device.
type class struct {
	weight  float64
	profile *Profile
	atSites [][]*Profile // what each site may be for such a user, all as likely
}

// newMix takes weights of any sum above 0.
func (sc *Scenario) newMix(weights []float64) *mix {
	m := &mix{sites: sc.sites, profiles: sc.profiles, weights: weights, rules: sc.rules}
	total := 0.0
	for _, w := range weights {
		total += w
	}
	for i, p := range sc.profiles {
		weights[i] /= total
		if weights[i] > 0 && !sc.rules.tasks {
			m.classes = append(m.classes, sc.classesOf(p, weights[i])...)
		}
	}
	if sc.rules.tasks {
		m.capacity, m.highestRate = sc.taskCapacity(m), sc.highestTaskRate(m)
	} else {
		m.findRates()
	}
	return m
}

func (sc *Scenario) classesOf(p *Profile, weight float64) []class {
	if p.atSites == nil {
		return []class{{weight, p, slices.Repeat([][]*Profile{{p}}, len(sc.sites))}}
	}
	classes, links := make([]class, len(sc.kinds.deviceSpeeds)), len(sc.kinds.linkFactors)
	for device := range classes {
		c := &classes[device]
		c.weight, c.profile = weight/float64(len(classes)), p
		for _, kinds := range p.atSites {
			c.atSites = append(c.atSites, kinds[device*links:][:links])
		}
	}
	return classes
}

// mean is the mean of f over the graphs as users have them.
func (m *mix) mean(f func(*Profile) float64) float64 {
	sum := 0.0
	for i, p := range m.profiles {
		if m.weights[i] > 0 {
			sum += m.weights[i] * f(p)
		}
	}
	return sum
}

// weigh sets how often each graph is drawn, and all that follows from that. The
// two parts of a trace that names its graphs each have a mix of their own.
func (sc *Scenario) weigh() {
	if t := sc.trace; t != nil && t.graphs != nil {
		sc.all = sc.mixOf(t.graphs)
		sc.training, sc.testing = sc.all, sc.all
		sc.cumulative = floats.CumSum(make([]float64, len(sc.profiles)), sc.all.weights) // for a trace that is scored whole
		if t.Split > 0 {
			sc.training, sc.testing = sc.mixOf(t.graphs[:t.Split]), sc.mixOf(t.graphs[t.Split:])
		}
	} else {
		sc.all = sc.drawnMix()
		sc.training, sc.testing = sc.all, sc.all
	}
	if sc.rules.tasks {
		sc.scale = sc.taskScale(sc.training)
		return
	}
	if sc.trace != nil && sc.trace.Kinds != nil {
		sc.testing = sc.withNamedKinds(sc.testing)
	}
	sc.scale = sc.training.scale()
}

func (sc *Scenario) mixOf(graphs []int) *mix {
	counts := make([]float64, len(sc.profiles))
	for _, graph := range graphs {
		counts[graph]++
	}
	return sc.newMix(counts)
}

// drawnMix is the mix of users who draw their graphs by weight.
func (sc *Scenario) drawnMix() *mix {
	weights := make([]float64, len(sc.profiles))
	sc.cumulative = make([]float64, len(sc.profiles))
	total, even := 0.0, true
	for i, p := range sc.profiles {
		if sc.only == nil || sc.only[i] {
			weights[i] = cmp.Or(p.Graph.Weight, 1)
		}
		total += weights[i]
		sc.cumulative[i] = total
		even = even && weights[i] == weights[0]
	}
	if even {
		sc.cumulative = nil
	}
	return sc.newMix(weights)
}

func (sc *Scenario) mixIn(phase Phase) *mix {
	if phase == Testing {
		return sc.testing
	}
	return sc.training
}

// unlimited reports whether every graph has a grant that it never holds.
func (m *mix) unlimited() bool { return math.IsInf(m.capacity, 1) }
