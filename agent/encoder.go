package agent

import (
	"math"

	"github.com/allot-rl/allot/env"
)

// encoder is what the heads share when deciding at the head of the queue: the
// scenario's units, and each graph's actions. A state names its graph by number, so
// that replay need not store them.
type encoder struct {
	architecture
	sc           *env.Scenario
	pool         env.Pool
	scale        env.Scale
	poolScale    float32
	actionSets   []*actionSet // by graph
	foreign      *actionSet   // of the latest graph from outside the library
	meanFeatures holdFeatures // of the graphs' reference grants
}

// actionSet is the grants that the agent considers for one graph. Times are in units
// of the scenario's Scale.Time.
type actionSet struct {
	profile        *env.Profile
	actions        []int32
	meanCost       float32    // of the useful grants
	referenceGrant env.Choice // the cheapest at basePrice
	referenceCost  float32    // and what it comes to

	inputs   [env.GraphInputs]float32 // for the plain heads
	features actionFeatures           // for the price head
}

// basePrice is what the untrained price head charges, in mean run times, for as
// much of one resource as each user can have when the pool is full.
const basePrice = 0.1

func newEncoder(sc *env.Scenario, a architecture) encoder {
	e := encoder{sc: sc, architecture: a, pool: sc.Pool(), scale: sc.Scale(), poolScale: poolScale(sc.Scale())}
	weights := sc.In(env.Training).Weights()
	for i, p := range sc.Profiles() {
		set := e.newActionSet(p)
		e.actionSets = append(e.actionSets, set)
		for k, f := range e.holdFeatures(set.referenceGrant.Grant, set.referenceGrant.HoldTime) {
			e.meanFeatures[k] += float32(weights[i]) * f
		}
	}
	return e
}

func (e *encoder) newActionSet(p *env.Profile) *actionSet {
	set := &actionSet{profile: p, meanCost: meanCost(p, e.scale.Time), referenceCost: float32(math.Inf(1))}
	for _, c := range p.Useful {
		cost, f := float32(c.Cost/e.scale.Time), e.holdFeatures(c.Grant, c.HoldTime)
		set.actions = append(set.actions, int32(e.pool.Action(c.Grant)))
		if total := cost + basePrice*(f[0]+f[1]); total < set.referenceCost {
			set.referenceGrant, set.referenceCost = c, total
		}
	}
	if !e.mask {
		set.actions = allActions(e.pool.Actions())
	}
	if e.head == priceHeadName {
		set.features = e.newActionFeatures(set)
	} else {
		e.sc.ObserveGraph(p, set.inputs[:])
	}
	return set
}

// userWidth is the numbers that encodeUser writes.
const userWidth = 2

// encodeUser writes the number of the first user's graph and the length of the queue behind it.
func (e *encoder) encodeUser(s *env.State, user []float32) *actionSet {
	p := s.Head().Profile
	user[0], user[1] = float32(p.Index), float32(s.Behind())
	if p.Index < 0 || p.Index >= len(e.actionSets) || e.actionSets[p.Index].profile.Table != p.Table {
		user[0], e.foreign = -1, e.newActionSet(p)
	}
	return e.actionSet(user)
}

// actionSet is that of an encoded user.
func (e *encoder) actionSet(user []float32) *actionSet {
	if user[0] < 0 {
		return e.foreign
	}
	return e.actionSets[int(user[0])]
}
