package server

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"sync"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/plan"
)

// entry is a graph of the catalog, with its plans on the platforms that it has met.
// It is safe for concurrent use.
type entry struct {
	scenario *env.Scenario
	graph    *graphs.Graph
	source   json.RawMessage // the native form
	profile  *env.Profile    // nil for an inline graph

	turn chan struct{} // is full while somebody plans, so that nothing is planned twice

	mu    sync.Mutex
	plans map[plan.Platform]*plan.Plans
}

// planned is a graph that is ready for any option of one kind of user.
type planned struct {
	profile *env.Profile
	kind    *env.Kind
	plans   []*plan.Plans // by site
	source  json.RawMessage
}

func newEntry(sc *env.Scenario, g *graphs.Graph, source json.RawMessage) *entry {
	return &entry{scenario: sc, graph: g, source: source, turn: make(chan struct{}, 1), plans: map[plan.Platform]*plan.Plans{}}
}

func (e *entry) inline() bool { return e.profile == nil }

func (e *entry) platforms() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return len(e.plans)
}

func (e *entry) plansOn(p plan.Platform) *plan.Plans {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.plans[p]
}

// planners are those of a kind of user, by site.
func (e *entry) planners(kind *env.Kind) []plan.Planner {
	planners := make([]plan.Planner, len(e.scenario.Sites()))
	for site := range planners {
		planners[site] = e.scenario.Planner(env.User{Kind: kind}, site)
	}
	return planners
}

// planned returns nil while a plan for that kind of user is missing.
func (e *entry) planned(kind *env.Kind) *planned {
	p := &planned{profile: e.profile, kind: kind, source: e.source}
	for _, planner := range e.planners(kind) {
		p.plans = append(p.plans, e.plansOn(planner.Platform))
	}
	if slices.Contains(p.plans, nil) {
		return nil
	}
	if e.inline() {
		nominal := e.plansOn(e.scenario.Settings().Platform)
		p.profile = e.scenario.ProfileFrom(e.graph, func(on plan.Platform) *plan.Table { return cmp.Or(e.plansOn(on), nominal).Table() })
	}
	return p
}

// plan makes what planned needs.
func (e *entry) plan(ctx context.Context, kind *env.Kind) error {
	planners := e.planners(kind)
	if e.inline() {
		planners = slices.Insert(planners, 0, e.scenario.Settings().Planner())
	}
	for _, planner := range planners {
		if err := e.planOn(ctx, planner); err != nil {
			return err
		}
	}
	return nil
}

// planAllKinds needs no mixed link factors, as each site's plans depend on its own alone.
func (e *entry) planAllKinds(ctx context.Context) error {
	sc := e.scenario
	for _, speed := range sc.DeviceSpeeds() {
		for _, factor := range sc.LinkFactors() {
			kind, err := sc.NearestKind(speed, slices.Repeat([]float64{factor}, len(sc.Sites())))
			if err == nil {
				err = e.plan(ctx, kind)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *entry) planOn(ctx context.Context, planner plan.Planner) error {
	select {
	case e.turn <- struct{}{}:
		defer func() { <-e.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if e.plansOn(planner.Platform) != nil {
		return nil
	}
	if !e.inline() { // clients could fill the disk with the others
		planner.CacheDir = e.scenario.Options().CacheDir
	}
	plans, err := planner.Plans(ctx, e.graph)
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		return refuse(http.StatusUnprocessableEntity, "bad_graph", "%v", err)
	}
	if runTime := plans.Table().At(1, 1).RunTime; e.inline() && runTime > maxRunTime {
		return refuse(http.StatusUnprocessableEntity, "graph_too_large", "the graph would run for %.3g s on the smallest grant; the limit is %.0e", runTime, maxRunTime)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.plans[planner.Platform] = plans
	return nil
}

// inlineBytes is the size of a graph that only its jobs keep in memory.
func (p *planned) inlineBytes() int {
	if p.profile.Index >= 0 {
		return 0
	}
	return len(p.source)
}

// planOf is the plan behind a booking, as clients get it.
func (p *planned) planOf(b *env.Booking) (json.RawMessage, error) {
	if b.Site == env.NoSite {
		return json.Marshal(p.plans[0].Local())
	}
	return json.Marshal(p.plans[b.Site].At(b.Cores, b.Bandwidth))
}
