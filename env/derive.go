package env

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/plan"
)

// This file resolves every setting that may be left to follow from others, and notes it in
// [Settings.Derived]. The link and the units come first, since plans depend on them. The
// others follow from the plans.
const (
	keyLink    = "platform.link_speed"
	keyUnits   = "pool.bandwidth"
	keyBestRun = "objective.best_run_times"
	keyRate    = "arrivals.rate"
	keyUsers   = "episode.users"
	keyWarmup  = "episode.warmup"
	keyDepth   = "queue.depth"

	keyBackhaul = "platform.backhaul_speed"
	keyMaxQueue = "episode.max_queue"
)

// IsDerived reports whether the value of a key was derived, and not given.
func (s Settings) IsDerived(key string) bool { return slices.Contains(s.Derived, key) }

// MarkDerived records whether it was. Copies of the settings keep their own records.
func (s *Settings) MarkDerived(key string, derived bool) {
	var keys []string
	for _, k := range [...]string{keyLink, keyUnits, keyBestRun, keyRate, keyUsers, keyWarmup, keyDepth, keyBackhaul, keyMaxQueue} {
		if k == key && derived || k != key && s.IsDerived(k) {
			keys = append(keys, k)
		}
	}
	s.Derived = keys
}

// FollowPool lets a derived queue depth, episode and backhaul be derived again. The rate,
// the link and the deadlines stay, so that another pool meets the same traffic.
func (s *Settings) FollowPool() {
	if s.IsDerived(keyUsers) {
		s.Episode.Users, s.Episode.AutoUsers = defaultUsers, true
	}
	if s.IsDerived(keyWarmup) {
		s.Episode.Warmup, s.Episode.AutoWarmup = 0, true
	}
	if s.IsDerived(keyDepth) {
		s.Queue.Depth = 0
	}
	if s.IsDerived(keyMaxQueue) {
		s.Episode.MaxQueue, s.Episode.AutoMaxQueue = defaultMaxQueue, true
	}
	if s.IsDerived(keyBackhaul) {
		s.Platform.BackhaulSpeed = 0
	}
	for _, key := range [...]string{keyUsers, keyWarmup, keyDepth, keyMaxQueue, keyBackhaul} {
		s.MarkDerived(key, false)
	}
}

// Lend gives other settings this scenario's traffic, where they leave it open: a load
// becomes that share of this scenario's capacity, an auto link is this one's, and on the
// same graphs deadline_factor multiplies this one's best run times.
func (sc *Scenario) Lend(s Settings) Settings {
	own, a := &sc.settings, &s.Arrivals
	if s.Platform.LinkSpeed == 0 && own.IsDerived(keyLink) {
		s.Platform.LinkSpeed = own.Platform.LinkSpeed
		s.MarkDerived(keyLink, true)
	}
	if a.Rate == (Range{}) && a.Load != (Range{}) && !sc.all.unlimited() {
		a.Rate, a.Load = sc.rateAt(a.Load), Range{}
		s.MarkDerived(keyRate, true)
	}
	sameGraphs := slices.Equal(s.Graphs, own.Graphs) && (len(s.Graphs) > 0 || s.GraphsSeed == own.GraphsSeed && reflect.DeepEqual(s.Generate, own.Generate))
	if s.Objective.DeadlineFactor > 0 && s.Objective.BestRunTimes == nil && sameGraphs {
		s.Objective.BestRunTimes = slices.Clone(own.Objective.BestRunTimes)
		if s.Objective.BestRunTimes == nil {
			s.Objective.BestRunTimes = sc.bestRunTimes()
		}
	}
	return s
}

// deriveLink makes the data of the users' graphs take as long at one unit as their work
// at speed 1. A trace does not move it, so a log of arrivals is replayed on its server's link.
func (s *Settings) deriveLink(library []*graphs.Graph) {
	if s.Platform.LinkSpeed != 0 {
		return
	}
	var work, data float64
	for _, g := range library {
		weight := cmp.Or(g.Weight, 1)
		work += weight * g.TotalWork()
		data += weight * g.TotalEdgeData()
		for _, task := range g.Tasks {
			data += weight * (task.Input + task.Output)
		}
	}
	s.Platform.LinkSpeed = data / work
	if !(s.Platform.LinkSpeed > 0) || math.IsInf(s.Platform.LinkSpeed, 1) {
		s.Platform.LinkSpeed = 1
	}
	s.MarkDerived(keyLink, true)
}

// checkAutoLink refuses an auto link beside speeds in physical units, for which it
// would be thousands of times too slow.
func (s Settings) checkAutoLink(library []*graphs.Graph) error {
	const physical = 1000
	hasData := func(g *graphs.Graph) bool {
		return g.TotalEdgeData() > 0 || slices.ContainsFunc(g.Tasks, func(t graphs.Task) bool { return t.Input+t.Output > 0 })
	}
	slowest := min(s.Platform.DeviceSpeed, s.Platform.EdgeSpeed)
	if slowest < physical || !s.IsDerived(keyLink) || !slices.ContainsFunc(library, hasData) {
		return nil
	}
	return fmt.Errorf("platform.link_speed is auto, which suits speeds near 1, but the cores run at %g or more; give the link's speed, such as 100Mbit/s", slowest)
}

// units is the bandwidth of a site. On an unlimited link every grant takes one unit, so a
// unit for each core keeps nobody waiting. The settings keep the number that was given,
// which holds again on another link.
func (s Settings) units(cores, given int) int {
	if s.Platform.LinkSpeed == plan.Unlimited {
		return max(given, cores)
	}
	return given
}

// deriveGrid lowers the largest grant to the largest site.
func (s *Settings) deriveGrid(o Options) {
	largest, unlimited := s.largestGrant(), s.Platform.LinkSpeed == plan.Unlimited
	s.MarkDerived(keyUnits, unlimited)
	if s.Model() == taskModel { // it has no grid, and its ranks and backhaul follow max_bandwidth as given
		return
	}
	if s.Pool.MaxCores > largest.Cores {
		o.warn("pool.max_cores is lowered from %d to the pool's %d", s.Pool.MaxCores, largest.Cores)
	}
	s.Pool.MaxCores = min(s.Pool.MaxCores, largest.Cores)
	if s.Pool.MaxBandwidth > largest.Bandwidth && !unlimited {
		o.warn("pool.max_bandwidth is lowered from %d to the pool's %d", s.Pool.MaxBandwidth, largest.Bandwidth)
	}
	s.Pool.MaxBandwidth = min(s.Pool.MaxBandwidth, largest.Bandwidth)
}

// deriveBackhaul makes the way between two sites twice as fast as a device's whole link.
func (s *Settings) deriveBackhaul() {
	p := &s.Platform
	switch {
	case s.Model() != taskModel:
		p.BackhaulSpeed = 0
		s.MarkDerived(keyBackhaul, false)
	case p.BackhaulSpeed == 0:
		p.BackhaulSpeed = min(2*float64(s.Pool.MaxBandwidth)*p.LinkSpeed, plan.Unlimited)
		s.MarkDerived(keyBackhaul, true)
	}
}

// deriveDeadlines finds what deadline_factor multiplies. Given times that are the
// scenario's own count as derived, so that the fingerprint is the same.
func (sc *Scenario) deriveDeadlines() error {
	o, own := &sc.settings.Objective, sc.bestRunTimes()
	switch {
	case o.DeadlineFactor == 0:
		o.BestRunTimes = nil
	case o.BestRunTimes == nil:
		o.BestRunTimes = own
	case len(o.BestRunTimes)+sc.logged == len(own):
		o.BestRunTimes = slices.Concat(o.BestRunTimes, own[len(o.BestRunTimes):])
	case len(o.BestRunTimes) != len(own):
		return fmt.Errorf("%s has %d times for %d graphs; give one for each, or auto", keyBestRun, len(o.BestRunTimes), len(own))
	}
	sc.settings.MarkDerived(keyBestRun, slices.Equal(o.BestRunTimes, own))
	return nil
}

// bestRunTimes are those of the library on the nominal platform.
func (sc *Scenario) bestRunTimes() (times []float64) {
	for _, table := range sc.tables[sc.nominal] {
		times = append(times, bestRunTime(table))
	}
	return times
}

func bestRunTime(table *plan.Table) float64 {
	best := math.Inf(1)
	for _, cell := range table.Cells {
		best = min(best, cell.RunTime)
	}
	return best
}

func (sc *Scenario) deriveRate() error {
	a := &sc.settings.Arrivals
	if a.Rate == (Range{}) {
		sc.settings.MarkDerived(keyRate, true)
	}
	switch {
	case a.Rate != Range{}:
	case sc.trace.IsBatch() && sc.all.unlimited():
		a.Rate = Exactly(1)
	case a.Load == Range{} && sc.trace.IsBatch(): // which has no rate of its own
		a.Rate = sc.rateAt(DefaultSettings().Arrivals.Load)
	case a.Load == Range{} && sc.trace != nil:
		a.Rate = Exactly(rateOf(sc.trace.Times, 1))
	case a.Load == Range{}:
		return errors.New("an arrival process of one's own needs arrivals.load or arrivals.rate")
	case sc.all.unlimited() && sc.rules.tasks:
		return errors.New("no task with work or data may leave the device, so capacity is unlimited and arrivals.load means nothing; set arrivals.rate")
	case sc.all.unlimited() && sc.all.mean(func(p *Profile) float64 { return p.Graph.TotalWork() }) == 0:
		return errors.New("offloading does not pay at any platform.link_speed, since the graphs have no work, so capacity is unlimited and arrivals.load means nothing; set arrivals.rate")
	case sc.all.unlimited():
		return fmt.Errorf("offloading does not pay at platform.link_speed %.4g: every graph has a grant that it never holds, "+
			"so capacity is unlimited and arrivals.load means nothing; set a faster platform.link_speed, or arrivals.rate",
			sc.settings.Platform.LinkSpeed)
	default:
		a.Rate = sc.rateAt(a.Load)
	}
	a.Load = Range{}
	if a.Rate.High > sc.HighestRate() {
		limit := fmt.Sprintf("the capacity of %.4g", sc.Capacity())
		if sc.HighestRate() != sc.Capacity() {
			limit = fmt.Sprintf("the %.4g that sites and devices can carry together", sc.HighestRate())
		}
		sc.options.warn("the rate %.4g is above %s: the queue grows under any policy", a.Rate.High, limit)
	}
	return a.validateRate()
}

func (sc *Scenario) rateAt(load Range) Range {
	return Range{load.Low * sc.Capacity(), load.High * sc.Capacity()}
}

// The default depth and episode suit up to so many users at once: a pool of the presets' 40 cores.
const smallPool = 40

// atOnce is about how many users the pool serves at once.
func (sc *Scenario) atOnce() float64 {
	if sc.rules.tasks {
		return min(sc.HighestRate(), sc.settings.Arrivals.Rate.High) * sc.scale.Time
	}
	return min(sc.scale.Hold/sc.scale.Gap, sc.settings.Arrivals.Rate.High*sc.scale.Time)
}

// deriveEpisode makes episodes show the long run. One starts empty, so the pool must turn
// over many times in it, and a turnover is as many users as the pool serves at once.
func (sc *Scenario) deriveEpisode() {
	const (
		turnovers       = 50        // as in the presets' episodes
		warmupTurnovers = 15        // filling takes a few, and the queue of a busy pool some more to settle
		most            = 2_000_000 // keeps 100 episodes within the limit of an evaluation
	)
	users, warmup, atOnce := defaultUsers, 0, sc.atOnce()
	large := !atMost(atOnce, smallPool)
	if large {
		users, warmup = roundUp(min(turnovers*atOnce, most)), roundUp(min(warmupTurnovers*atOnce, most))
	}
	if t := sc.trace; t != nil { // most of the later part must be left to count
		warmup = min(warmup, (len(t.Times)-t.Split)/4)
	}
	sc.enoughUsers = users
	e := &sc.settings.Episode
	if t := sc.trace; t.IsBatch() { // it is scored whole, from an empty pool, and its own queue ends no episode
		users, warmup, large = min(max(defaultUsers, len(t.Times)-t.Split), most), 0, false
		e.MaxQueue = max(e.MaxQueue, t.Split+1)
	}
	if e.AutoUsers && e.Users == defaultUsers {
		e.Users = users
		sc.settings.MarkDerived(keyUsers, true)
	}
	if e.AutoWarmup && e.Warmup == 0 {
		e.Warmup = warmup
		sc.settings.MarkDerived(keyWarmup, true)
	}
	if e.AutoMaxQueue && e.MaxQueue == defaultMaxQueue && sc.rules.tasks { // there it counts those being served too
		e.MaxQueue = roundUp(min(defaultMaxQueue*max(atOnce/smallPool, 1), most))
		sc.settings.MarkDerived(keyMaxQueue, true)
	}
	e.AutoUsers, e.AutoWarmup, e.AutoMaxQueue = false, false, false
	if large && e.Warmup+e.Users < users/2 {
		sc.options.warn("the pool serves about %.0f users at once, so episodes of %d users after a warm-up of %d flatter a policy "+
			"that cannot keep up; episode.users=auto and episode.warmup=auto give %d and %d", atOnce, e.Users, e.Warmup, users, warmup)
	}
}

// deriveDepth gives a booking to all who wait in the ordinary course of things. They grow
// in number with the pool, and those in their lead time count among them.
func (sc *Scenario) deriveDepth() {
	const bursts = 3 // times the mean number in their lead time
	depth, q := defaultDepth, &sc.settings.Queue
	leading := sc.settings.Arrivals.Rate.High * sc.all.mean(func(p *Profile) float64 { return p.reference.LeadTime })
	if need := max(defaultDepth*sc.atOnce()/smallPool, bursts*leading); sc.rules.onArrival && !atMost(need, defaultDepth) {
		depth = roundUp(min(need, maxDepth))
	}
	if q.Depth == 0 {
		q.Depth = depth
		sc.settings.MarkDerived(keyDepth, true)
	}
	sc.rules.depth = q.Depth
	leading /= float64(len(sc.sites))
	if leading > float64(q.Depth)/2 {
		sc.options.warn("about %.0f users of a site are in their lead time at once, and take places of queue.depth %d, so users will wait beside a free pool; auto gives %d",
			leading, q.Depth, depth)
	}
}

// roundUp rounds up to two significant digits.
func roundUp(x float64) int {
	step := math.Pow10(int(math.Log10(x)) - 1)
	return int(math.Ceil(x/step) * step)
}
