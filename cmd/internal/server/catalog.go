package server

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/internal/nearest"
	"github.com/allot-rl/allot/internal/parallel"
)

type digest = [sha256.Size]byte

// catalog has the library and the recent inline graphs. What plans a job lacks are
// made on the goroutine that asks. It is safe for concurrent use.
type catalog struct {
	scenario *env.Scenario
	sites    []env.Site
	nominal  *env.Kind // of a client that says nothing of itself
	names    []string
	byName   map[string]*entry
	bySource map[digest]*entry

	// Small and large graphs have places of their own, so that the large cannot take them all.
	small, large chan struct{}

	mu     sync.Mutex
	recent map[digest]*entry
}

func newCatalog(sc *env.Scenario) (c *catalog, err error) {
	c = &catalog{
		scenario: sc, sites: sc.Sites(), byName: map[string]*entry{}, bySource: map[digest]*entry{}, recent: map[digest]*entry{},
		small: make(chan struct{}, maxSmallPlans), large: make(chan struct{}, maxLargePlans),
	}
	for _, p := range sc.Profiles() {
		source, err := json.Marshal(p.Graph)
		if err != nil {
			return nil, err
		}
		e := newEntry(sc, p.Graph, source)
		e.profile = p
		c.names, c.byName[p.Graph.Name], c.bySource[sha256.Sum256(source)] = append(c.names, p.Graph.Name), e, e
	}
	c.nominal, err = c.kindOf(client{})
	return c, err
}

func isLarge(g *graphs.Graph) bool { return len(g.Tasks)+len(g.Edges) > largeGraph }

// planLarge plans the graphs of the library for which no request should have to wait.
func (c *catalog) planLarge(ctx context.Context, progress func(done, total int)) error {
	var large []*entry
	for _, name := range c.names {
		if e := c.byName[name]; isLarge(e.graph) {
			large = append(large, e)
		}
	}
	var done atomic.Int64
	return parallel.For(ctx, len(large), func(i int) error {
		err := large[i].planAllKinds(ctx)
		progress(int(done.Add(1)), len(large))
		return err
	})
}

// planRest plans the library's other graphs, so that their first jobs need not.
func (c *catalog) planRest(ctx context.Context) {
	for _, name := range c.names {
		if c.byName[name].planAllKinds(ctx) != nil {
			return // a job that asks for the graph gets the error
		}
	}
}

// kindOf gives a client the nearest of the scenario's device speeds and link factors.
func (c *catalog) kindOf(asked client) (*env.Kind, error) {
	speed := c.scenario.Settings().Platform.DeviceSpeed
	if asked.DeviceSpeed != nil {
		speed = *asked.DeviceSpeed
	}
	factors := make([]float64, len(c.sites))
	for i := range factors {
		factors[i] = 1
	}
	for _, name := range slices.Sorted(maps.Keys(asked.LinkFactors)) {
		site := siteNamed(c.sites, name)
		if site == env.NoSite {
			return nil, refuse(http.StatusUnprocessableEntity, "no_such_site", "link_factors names the site %.80q, but the sites are %q", name, siteNames(c.sites))
		}
		factors[site] = asked.LinkFactors[name]
	}
	return c.scenario.NearestKind(speed, factors)
}

// find returns the graph that a request asks for, which may be a new one, and its client's kind.
func (c *catalog) find(r jobRequest) (*entry, *env.Kind, error) {
	kind, err := c.kindOf(r.client)
	if err != nil {
		return nil, nil, err
	}
	if r.graph == nil {
		if e, ok := c.byName[r.name]; ok {
			return e, kind, nil
		}
		return nil, nil, refuse(http.StatusUnprocessableEntity, "no_such_graph", "the library has no graph %.80q%s", r.name, nearest.Hint(r.name[:min(len(r.name), maxNameBytes)], c.names))
	}
	return cmp.Or(c.withSource(r.source), newEntry(c.scenario, r.graph, r.source)), kind, nil
}

func (c *catalog) withSource(source json.RawMessage) *entry {
	sum := sha256.Sum256(source)
	c.mu.Lock()
	defer c.mu.Unlock()
	return cmp.Or(c.bySource[sum], c.recent[sum])
}

// planWithinLimits is plan for a client.
func (c *catalog) planWithinLimits(ctx context.Context, e *entry, kind *env.Kind) (*planned, error) {
	if e.inline() {
		places := c.small
		if isLarge(e.graph) {
			places = c.large
		}
		select {
		case places <- struct{}{}:
			defer func() { <-places }()
		default:
			return nil, refuse(http.StatusTooManyRequests, "planner_busy", "%d graphs of this size are being planned already", cap(places))
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, maxPlanTime)
		defer cancel()
	}
	p, err := c.plan(ctx, e, kind)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, refuse(http.StatusUnprocessableEntity, "graph_too_large", "planning the graph took more than %v; put it in the library", maxPlanTime)
	case errors.Is(err, context.Canceled):
		return nil, errDraining // or the client has gone, and hears nothing
	}
	return p, err
}

// stored plans the graph of a saved job, which the library need not have any more.
func (c *catalog) stored(ctx context.Context, source json.RawMessage) (*planned, error) {
	e := c.withSource(source)
	if e == nil {
		e = newEntry(c.scenario, new(graphs.Graph), source)
		if err := e.graph.UnmarshalJSON(source); err != nil {
			return nil, err
		}
	}
	return c.plan(ctx, e, c.nominal)
}

// plan makes the plans that e lacks for a kind of user.
func (c *catalog) plan(ctx context.Context, e *entry, kind *env.Kind) (*planned, error) {
	if err := e.plan(ctx, kind); err != nil {
		return nil, err
	}
	if e.inline() {
		c.remember(e)
	}
	return e.planned(kind), nil
}

// remember keeps an inline graph's plans for its next job, in place of any others'.
func (c *catalog) remember(e *entry) {
	key := sha256.Sum256(e.source)
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.recent, key)
	count, plans := 1, e.platforms()
	for otherKey, other := range c.recent {
		count, plans = count+1, plans+other.platforms()
		if count > keptGraphs || plans > keptPlans {
			delete(c.recent, otherKey)
		}
	}
	c.recent[key] = e
}
