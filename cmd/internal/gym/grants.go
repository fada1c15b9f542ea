package gym

import (
	"errors"

	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/env"
)

// grantGame has a step for each user. An observation has the pool or each site, then the head
// user's graph as it runs at each site, and lastly what else the model shows of that user.
type grantGame struct {
	sc    *env.Scenario
	model model.Grants
	pool  env.Pool
	sites int
	// The sizes of an observation's parts before and after the head user's graph.
	poolInputs, userInputs int
	views                  map[*env.Profile]*view
}

// view is what a step shows of one graph at one site, for one kind of user.
type view struct {
	observation [env.GraphInputs]float32
	mask        []bool // by grant
}

func newGrantGame(sc *env.Scenario, m model.Grants) *grantGame {
	g := &grantGame{sc: sc, model: m, pool: sc.Pool(), sites: len(sc.Sites()), views: map[*env.Profile]*view{}}
	g.poolInputs, g.userInputs = m.Inputs(sc)
	return g
}

func (g *grantGame) describe(s *Summary) {
	s.Inputs, s.PoolInputs, s.InputLimit = g.poolInputs+g.sites*env.GraphInputs+g.userInputs, g.poolInputs, 1
	s.Actions, s.Info, s.State = g.sc.Actions(), columns("user graph behind", "wait response"), grantParts
}

func (g *grantGame) newQueue(part *env.Scenario, o BatchOptions) (queue, error) {
	if o.GraphView {
		return nil, errors.New("the graph view needs the task model; with grants, scenario.graph gives a user's graph")
	}
	return &grantQueue{grantGame: g, env: part.NewEnv()}, nil
}

func (*grantGame) leastGroup() int { return 0 }

func (g *grantGame) view(p *env.Profile) *view {
	if v := g.views[p]; v != nil {
		return v
	}
	v := &view{mask: make([]bool, g.pool.Actions())}
	g.sc.ObserveGraph(p, v.observation[:])
	for _, choice := range p.Useful {
		v.mask[g.pool.Action(choice.Grant)] = true
	}
	g.views[p] = v
	return v
}

type grantQueue struct {
	*grantGame
	env     *env.Env
	now     *env.State
	stepped bool // since the reset
}

func (q *grantQueue) reset(seed env.Seed) bool {
	q.now, q.stepped = q.env.Reset(seed), false
	return true
}

func (q *grantQueue) step(action int) (reward float64, terminated, truncated bool, _ error) {
	q.now, reward, terminated, truncated = q.env.Act(action)
	q.stepped = true
	return reward, terminated, truncated, nil
}

// show measures held-out graphs in the units of the others, which are those that a policy has learned.
func (q *grantQueue) show(observation []float32, mask []bool, info []float64) {
	head, graphs := q.now.Head(), observation[q.poolInputs:]
	q.model.Observe(q.sc, q.now, observation, graphs[q.sites*env.GraphInputs:])
	for site := range q.sites {
		v := q.view(head.At(site))
		copy(graphs[site*env.GraphInputs:], v.observation[:])
		copy(mask[site*len(v.mask):], v.mask)
	}
	if local := q.sites * q.pool.Actions(); local < len(mask) {
		mask[local] = q.now.MayRunLocally()
	}
	info[0], info[1], info[2], info[3], info[4] = float64(head.ID), float64(head.Profile.Index), float64(q.now.Behind()), 0, 0
	if q.stepped {
		last := q.env.Outcome()
		info[3], info[4] = last.Wait(), last.Response()
	}
}

func (q *grantQueue) expected() env.Outcome { return q.env.Outcome() }

func (q *grantQueue) settled() []env.Outcome {
	if !q.stepped {
		return nil
	}
	return q.env.Served()
}

func (q *grantQueue) state(r *records, part int) { grantParts[part].write(r, q.sc, q.now) }

func (g *grantGame) replay(r replay) model.Policy { return &grantReplay{r, g.sc} }

type grantReplay struct {
	replay
	sc *env.Scenario
}

func (r *grantReplay) Fork(seed env.Seed) env.Policy { return &grantReplay{r.of(seed), r.sc} }

// Decide treats an action as [env.Env.Act] does.
func (r *grantReplay) Decide(s *env.State) env.Option {
	option := r.sc.Option(r.next(s.Head()))
	if option.Local() && !s.MayRunLocally() {
		return s.Place(env.Grant{Cores: 1, Bandwidth: 1})
	}
	return option
}
