package baseline

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/env/tasks"
	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/plan"
	"github.com/allot-rl/allot/internal/parallel"
)

// planned is the rule planned-price. At a user's first decision it takes the site and the
// planner's placement with the least
//
//	response alone + k·waits + the prices of its runs and transfers + weighted energy + a penalty near the deadline
//
// The waits are the queued work of those of the site's cores and links that it uses, and the backlog of a lasting device.
type planned struct {
	taskPrices
	k, deviceWait float64
	point         []float64
	*placements
	chosen []choice // by the user's slot
}

type choice struct {
	user, action int
	atSite       []bool // by task; nil until the first choice
}

// placements are the planner's, with what each comes to in the task model.
type placements struct {
	sc      *env.Scenario
	byGraph [][][]bool // for each task, whether it runs at the site
	alike   []int      // by site, the first on which a user alone fares the same

	mu     sync.RWMutex
	trials map[trialKey][]tasks.Trial // by placement
}

type trialKey struct {
	graph, site             int
	deviceSpeed, linkFactor float64
}

// The search starts from the best of these: for steady prices, and for prices that follow the backlog.
var plannedStarts = [][]float64{
	{0.07, 0.15, 0.06, 0.7, 0.35, 5, 0.01, 0.1, 1, 0.05, 0.03, 0.1, 0.3},
	{0.03, 0.15, 0.1, 0.1, 1, 1, 0.01, 0.1, 1, 0.05, 0.03, 0.3, 0.3},
}

func tunePlanned(ctx context.Context, sc *env.Scenario) (tasks.Policy, error) {
	byGraph, err := planPlacements(ctx, sc)
	if err != nil {
		return nil, err
	}
	p := newPlacements(sc, byGraph)
	return tuneForTasks(ctx, sc, plannedPrice, plannedStarts, func(x []float64) tasks.Policy { return newPlanned(p, x) })
}

// planPlacements lists each graph's distinct placements: all local, and those of all grants on the
// platforms that users meet, or on 16 of those.
func planPlacements(ctx context.Context, sc *env.Scenario) ([][][]bool, error) {
	const most = 16
	library, platforms := sc.Library(), sc.Platforms()
	byGraph, n := make([][][]bool, len(library)), min(len(platforms), most)
	err := parallel.For(ctx, len(library), func(graph int) error {
		add := func(p *plan.Plan) {
			atSite := make([]bool, len(p.Tasks))
			for i, t := range p.Tasks {
				atSite[i] = t.Place == graphs.OnEdge
			}
			if !slices.ContainsFunc(byGraph[graph], func(known []bool) bool { return slices.Equal(known, atSite) }) {
				byGraph[graph] = append(byGraph[graph], atSite)
			}
		}
		planner := sc.Settings().Planner()
		for i := range n {
			planner.Platform, planner.CacheDir = platforms[i*len(platforms)/n], sc.Options().CacheDir
			plans, err := planner.Plans(ctx, library[graph])
			if err != nil {
				return err
			}
			add(plans.Local())
			for grant := range planner.MaxCores * planner.MaxBandwidth {
				add(plans.At(1+grant/planner.MaxBandwidth, 1+grant%planner.MaxBandwidth))
			}
		}
		return nil
	})
	return byGraph, err
}

func newPlacements(sc *env.Scenario, byGraph [][][]bool) *placements {
	p, sites := &placements{sc: sc, byGraph: byGraph, trials: map[trialKey][]tasks.Trial{}}, sc.Sites()
	for _, a := range sites {
		p.alike = append(p.alike, slices.IndexFunc(sites, func(b env.Site) bool {
			return a.Cores == b.Cores && a.Bandwidth == b.Bandwidth && a.EdgeSpeed == b.EdgeSpeed &&
				a.LinkFactor == b.LinkFactor && *a.StartupDelay == *b.StartupDelay && *a.Latency == *b.Latency
		}))
	}
	return p
}

// trialsAt plays each of the user's placements alone at a site, once for all such users.
func (p *placements) trialsAt(s *tasks.State, site int) []tasks.Trial {
	user := s.User()
	key := trialKey{user.Profile.Index, p.alike[site], p.sc.DeviceSpeed(user), p.sc.LinkFactor(user, site)}
	p.mu.RLock()
	trials := p.trials[key]
	p.mu.RUnlock()
	if trials != nil {
		return trials
	}
	for _, atSite := range p.byGraph[key.graph] {
		c, g := choice{action: 1 + site, atSite: atSite}, user.Profile.Graph
		trials = append(trials, s.Try(func(task int) int { return c.place(task, g.Tasks[task].Pin != graphs.OnEdge) }))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.trials[key] = trials
	return trials
}

func (c *choice) place(task int, mayStay bool) int {
	if mayStay && !c.atSite[task] {
		return tasks.Device
	}
	return c.action
}

func newPlanned(p *placements, x []float64) *planned {
	n := numbersAt(x)
	own := n[sharedNumbers:]
	return &planned{taskPrices: newTaskPrices(p.sc, n), k: own[0], deviceWait: own[1], point: x, placements: p}
}

// CarryTo returns the rule with the same numbers and placements on another scenario of the same graphs.
func (r *planned) CarryTo(sc *env.Scenario) tasks.Policy {
	return newPlanned(newPlacements(sc, r.byGraph), r.point)
}

// String gives the tuned numbers.
func (r *planned) String() string {
	return fmt.Sprintf("%v; k %.3g, %.3g", &r.taskPrices, r.k, r.deviceWait)
}

func (r *planned) Fork(env.Seed) tasks.Policy {
	fork := *r
	fork.chosen = nil
	return &fork
}

func (r *planned) Decide(s *tasks.State) int {
	for len(r.chosen) <= s.Slot() {
		r.chosen = append(r.chosen, choice{})
	}
	c := &r.chosen[s.Slot()]
	if c.atSite == nil || c.user != s.User().ID {
		*c = r.choose(s)
	}
	return c.place(s.Task(), s.Allows(tasks.Device))
}

func (r *planned) choose(s *tasks.State) choice {
	user, device := s.User(), r.ofCore(s, tasks.Device)
	atSites := r.byGraph[user.Profile.Index]
	best, lowest := choice{user.ID, 1, atSites[0]}, math.Inf(1)
	deviceWait := 0.0
	if r.lasting {
		deviceWait = r.deviceWait * s.Cores(tasks.Device).Backlog()
	}
	for action := 1; action < s.Actions(); action++ {
		core := r.ofCore(s, action)
		up, down := r.ofLinks(s, action)
		upLoad, downLoad := s.Links(action)
		siteWait := r.k * (s.Cores(action).Queued + upLoad.Queued + downLoad.Queued)
		for i, t := range r.trialsAt(s, action-1) {
			response := t.Response
			if t.Cores > 0 {
				response += siteWait
			}
			if t.Device > 0 {
				response += deviceWait
			}
			value := response + t.Device*device + t.Cores*core + t.Up*up + t.Down*down + r.objective.EnergyWeight*t.Energy
			if value >= lowest {
				continue
			}
			value += r.penalty(response, user.Profile.Deadline)
			if value < lowest {
				best, lowest = choice{user.ID, action, atSites[i]}, value
			}
		}
	}
	return best
}
