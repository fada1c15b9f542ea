package env

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/plan"
)

// Options are the parts of a scenario that no settings file can hold. All may
// be left out.
type Options struct {
	Library  []*graphs.Graph       // in place of the settings' graphs
	Arrivals ArrivalProcess        // in place of the settings' process
	Reward   func(Outcome) float64 // in place of the built-in reward; called from several goroutines

	CacheDir string                // where tables are kept between runs
	Progress func(done, total int) // told how far the tables are
	Warn     func(string)
}

func (o Options) warn(format string, args ...any) {
	if o.Warn != nil {
		o.Warn(fmt.Sprintf(format, args...))
	}
}

// Scenario is a library with its tables, a pool and an arrival process. It does
// not change, and is safe for concurrent use.
type Scenario struct {
	settings   Settings
	options    Options
	classic    bool
	noisy      bool
	offloading bool // made by [Scenario.Offloading]
	rules      rules
	nominal    plan.Platform // as plans see it
	pool       Pool          // of all sites together
	sites      []Site        // with nothing left out
	kinds      kinds
	tables     tables
	profiles   []*Profile
	trace      *Trace
	logged     int       // how many graphs at the library's end came with the trace
	only       []bool    // the graphs that users draw; nil for all
	cumulative []float64 // of their weights, for drawing; nil when all are as likely

	all, training, testing *mix // they differ only on a trace that names its graphs
	scale                  Scale
	enoughUsers            int                // for an episode to show the long run
	inputs                 func() Fingerprint // of the graphs and the trace, worked out when first needed
}

// NewScenario reads what the settings name and plans the tables. The task model plans
// only those that objective.deadline_factor needs.
func NewScenario(ctx context.Context, s Settings, o Options) (*Scenario, error) {
	return build(ctx, s, o, nil)
}

// With returns the scenario of other settings on the same library, trace and
// options. Graphs that [Scenario.Only] left out stay out. It plans again only if
// the settings change the tables.
func (sc *Scenario) With(ctx context.Context, s Settings) (*Scenario, error) {
	o := sc.options
	o.Library = sc.Library()
	return build(ctx, s, o, sc)
}

// LoadLibrary reads or generates the graphs of s, and returns them with s as it
// applies to them: an auto link speed is a number, and no grant exceeds the pool.
// [NewScenario] does this itself; it is for planning without a queue.
func LoadLibrary(s Settings, o Options) ([]*graphs.Graph, Settings, error) {
	if err := s.Validate(); err != nil {
		return nil, s, err
	}
	library, err := readLibrary(s, o)
	if err != nil {
		return nil, s, err
	}
	s.deriveLink(library)
	s.deriveGrid(o)
	s.deriveBackhaul()
	return library, s, nil
}

// loadTrace returns the library with the graphs that the trace brings. The old scenario,
// whose trace may serve again, may be nil.
func (sc *Scenario) loadTrace(library []*graphs.Graph, old *Scenario) (_ []*graphs.Graph, err error) {
	switch {
	case sc.settings.Arrivals.Process != "trace" || sc.options.Arrivals != nil:
		return library, nil
	case old != nil && old.trace != nil && sameTrace(old.settings, sc.settings):
		sc.trace = old.trace
		return library, nil
	case old == nil:
		library, err = sc.withLoggedGraphs(library)
	}
	if err == nil {
		sc.trace, err = readTrace(sc.settings, library, sc.options.Warn)
	}
	return library, err
}

func build(ctx context.Context, s Settings, o Options, old *Scenario) (*Scenario, error) {
	library, s, err := LoadLibrary(s, o)
	if err != nil {
		return nil, err
	}
	sc := &Scenario{settings: s.clone(), options: o}
	library, err = sc.loadTrace(library, old)
	if err != nil {
		return nil, err
	}
	sc.classic, sc.noisy = s.Episode.Rules == "classic", s.RuntimeNoise > 0
	sc.rules, sc.pool, sc.sites, sc.kinds = s.rules(), s.wholePool(), s.sites(), s.kinds()
	sc.nominal = s.nominalPlatform()
	if old != nil {
		sc.only = old.only
	}
	if err := sc.check(library); err != nil {
		return nil, err
	}
	sc.tables, err = sc.planTables(ctx, library, old.reusable(s))
	if err != nil {
		return nil, err
	}
	if err := sc.deriveDeadlines(); err != nil {
		return nil, err
	}
	sc.profile(library)
	sc.weigh()
	if err := sc.deriveRate(); err != nil {
		return nil, err
	}
	sc.deriveEpisode()
	if !sc.rules.tasks {
		sc.deriveDepth()
	}
	sc.warnOfRules()
	sc.inputs = sync.OnceValue(sc.hashInputs)
	return sc, nil
}

// check refuses what it can before planning, which may take long.
func (sc *Scenario) check(library []*graphs.Graph) error {
	s := &sc.settings
	if t := sc.trace; t != nil {
		if later := len(t.Times) - t.Split; later <= s.Episode.Warmup {
			return fmt.Errorf("episode.warmup is %d, but the later part of the trace has only %d arrivals", s.Episode.Warmup, later)
		}
		if t.graphs != nil && sc.only != nil {
			return errNamedGraphs
		}
		if t.Kinds != nil && s.Users.Devices > 0 {
			return errors.New("the trace names each user's kind, but under users.devices a user has its device's; leave out one of the two")
		}
	}
	return cmp.Or(sc.checkSize(len(library)), s.checkMissWeight(library), s.checkAutoLink(library))
}

// Settings are the scenario's settings with the numbers that a load and every auto
// came to. [Settings.Derived] lists those.
func (sc *Scenario) Settings() Settings { return sc.settings.clone() }

// Options are those that the scenario was made with.
func (sc *Scenario) Options() Options { return sc.options }

// Profiles are the library's graphs with their tables. Do not change them.
func (sc *Scenario) Profiles() []*Profile { return sc.profiles }

// Weights are each graph's share of the users.
func (sc *Scenario) Weights() []float64 { return slices.Clone(sc.all.weights) }

// In is the scenario as the users of one phase show it. Its weights, capacity and highest
// rate differ from sc's only on a trace that names its graphs or kinds of user.
func (sc *Scenario) In(phase Phase) *Scenario {
	part := *sc
	part.all = sc.mixIn(phase)
	return &part
}

// Library lists the graphs.
func (sc *Scenario) Library() []*graphs.Graph {
	library := make([]*graphs.Graph, len(sc.profiles))
	for i, p := range sc.profiles {
		library[i] = p.Graph
	}
	return library
}

// Trace is the scenario's trace, or nil.
func (sc *Scenario) Trace() *Trace { return sc.trace }

// Windows is how many episodes that share no arrival the later part of the trace
// holds, or 0 without a trace. Testing has no more episodes than that.
func (sc *Scenario) Windows() int {
	if sc.trace == nil {
		return 0
	}
	return (len(sc.trace.Times) - sc.trace.Split) / sc.length(Testing)
}

var errNamedGraphs = errors.New("the trace names each user's graph, so no graphs can be held out")

// Only returns the scenario in which users draw only the given graphs, at the
// same rate. Graphs keep their indexes, so one policy serves both.
func (sc *Scenario) Only(indexes []int) (*Scenario, error) {
	if sc.trace != nil && sc.trace.graphs != nil {
		return nil, errNamedGraphs
	}
	keep := make([]bool, len(sc.profiles))
	for _, i := range indexes {
		if i < 0 || i >= len(keep) {
			return nil, fmt.Errorf("there is no graph %d; the library's are 0 to %d", i, len(keep)-1)
		}
		keep[i] = true
	}
	if !slices.Contains(keep, true) {
		return nil, errors.New("no graphs are left to draw from")
	}
	part := *sc
	part.only = keep
	part.weigh()
	return &part, nil
}
