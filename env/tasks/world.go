package tasks

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs/plan"
)

// Device is the action of the user's own device. Site s has the action s + 1.
const Device = 0

var errGrants = errors.New("this needs the task model, and the scenario is one of grants; set queue.decide to tasks")

func checkModel(sc *env.Scenario) error {
	if sc.Settings().Model() != "tasks" {
		return errGrants
	}
	return nil
}

// world is a scenario laid out for one simulator, which fills it in as users come.
type world struct {
	sc        *env.Scenario
	settings  env.Settings
	places    []place   // by action
	links     []float64 // by action: the speed of one unit, before the user's factor
	backhaul  float64
	mostWork  float64 // of any graph
	meanSpeed float64 // of the sites' cores
	scale     env.Scale

	whenReady, serial bool
	sameLinks         bool  // for all users
	moves             bool  // whether any transfer can take time
	byLatency         []int // the sites' actions, by rising latency
	bySpeed           []int // and by falling speed

	shapes     []*shape  // by graph, once a user has had it
	tailsKept  int       // the numbers in their tails
	onward, at []float64 // scratch space for tails
}

// place is a site. The device's has only zeros.
type place struct {
	speed, latency, delay float64
	cores, units          int
	width                 int // the units of a transfer that finds the link free
}

// speedOf makes an unlimited speed infinite, so that data takes exactly no time.
func speedOf(setting float64) float64 {
	if setting == plan.Unlimited {
		return math.Inf(1)
	}
	return setting
}

func newWorld(sc *env.Scenario) *world {
	s, factors := sc.Settings(), sc.LinkFactors()
	w := &world{
		sc: sc, settings: s, scale: sc.Scale(), places: []place{{}}, links: []float64{0}, backhaul: speedOf(s.Platform.BackhaulSpeed),
		whenReady: s.Tasks.When == "ready", serial: s.Platform.Link == "serial", sameLinks: len(factors) == 1,
		moves:  s.Platform.LinkSpeed != plan.Unlimited || s.Platform.BackhaulSpeed != plan.Unlimited,
		shapes: make([]*shape, len(sc.Profiles())),
	}
	for site, at := range sc.Sites() {
		w.places = append(w.places, place{at.EdgeSpeed, *at.Latency, *at.StartupDelay, at.Cores, at.Bandwidth, min(at.Bandwidth, s.Pool.MaxBandwidth)})
		w.links = append(w.links, speedOf(s.Platform.LinkSpeed)*at.LinkFactor)
		w.byLatency = append(w.byLatency, site+1)
		w.meanSpeed += at.EdgeSpeed * float64(at.Cores) / float64(sc.Pool().Cores)
		w.moves = w.moves || *at.Latency > 0
	}
	for _, p := range sc.Profiles() {
		w.mostWork = max(w.mostWork, p.Graph.TotalWork())
	}
	w.bySpeed = slices.SortedStableFunc(slices.Values(w.byLatency), func(a, b int) int { return cmp.Compare(w.places[b].speed, w.places[a].speed) })
	slices.SortStableFunc(w.byLatency, func(a, b int) int { return cmp.Compare(w.places[a].latency, w.places[b].latency) })
	w.onward, w.at = make([]float64, len(w.places)), make([]float64, len(w.places))
	return w
}

// summand rounds a task's work so that its sums within a graph are exact. Users with the same
// tasks left then tie, in whatever order their other tasks ended.
func (w *world) summand(work float64) float64 { return (work + 2*w.mostWork) - 2*w.mostWork }

// traits are all that a user's planned times follow from.
type traits struct {
	*shape
	deviceSpeed float64
	linkFactors []float64 // by site; only one where all users have the same links
}

func (w *world) shapeOf(p *env.Profile) *shape {
	if w.shapes[p.Index] == nil {
		w.shapes[p.Index] = w.newShape(p.Graph)
	}
	return w.shapes[p.Index]
}

// describe sets t to the user's traits.
func (w *world) describe(t *traits, u env.User) {
	t.shape, t.deviceSpeed = w.shapeOf(u.Profile), w.sc.DeviceSpeed(u)
	t.linkFactors = append(t.linkFactors[:0], w.sc.LinkFactor(u, 0))
	for site := 1; site < len(w.places)-1 && !w.sameLinks; site++ {
		t.linkFactors = append(t.linkFactors, w.sc.LinkFactor(u, site))
	}
}

func (w *world) speed(t *traits, action int) float64 {
	if action == Device {
		return t.deviceSpeed
	}
	return w.places[action].speed
}

// link is the speed of one unit between the user and a site.
func (w *world) link(t *traits, action int) float64 {
	return w.links[action] * t.linkFactors[min(action, len(t.linkFactors))-1]
}

// linkTime is how long data takes between the user and a site whose link is free.
func (w *world) linkTime(t *traits, action int, data float64) float64 {
	return data / (float64(w.places[action].width) * w.link(t, action))
}

// Interchangeable gives, for each action, the first whose place differs from it in nothing but its
// load. Where data takes time that is the action itself, since it then matters where the parents are.
func Interchangeable(sc *env.Scenario) []int {
	w := newWorld(sc)
	first := make([]int, len(w.places))
	for action, at := range w.places {
		first[action] = action
		if !w.moves {
			first[action] = slices.Index(w.places, at)
		}
	}
	return first
}
