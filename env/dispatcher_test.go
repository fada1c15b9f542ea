package env_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs/plan"
)

var orders = []string{"fcfs", "backfill", "smallest", "deadline"}

// twoSites calls test in every order and at these depths. The second site is smaller
// than the largest grant.
func twoSites(t *testing.T, depths []int, test func(*testing.T, *env.Scenario, *rand.Rand)) {
	s := cluster(4, 3, 1)
	s.Pool.MaxBandwidth, s.Queue.Local = 3, true
	s.Sites = []env.Site{{Cores: 5, Bandwidth: 4}, {Cores: 2, Bandwidth: 3}}
	base := scenario(t, s, env.Options{}, bag("one", 1))
	for _, order := range orders {
		for _, depth := range depths {
			t.Run(fmt.Sprint(order, " depth ", depth), func(t *testing.T) {
				sc := with(t, base, func(s *env.Settings) { s.Queue.Order, s.Queue.Depth = order, depth })
				for seed := range uint64(40) {
					test(t, sc, rand.New(rand.NewPCG(seed, uint64(depth))))
				}
			})
		}
	}
}

// randomJobs have whole numbers for times, so that many things happen at once.
func randomJobs(sc *env.Scenario, rng *rand.Rand) []job {
	pool, sites := sc.Pool(), sc.Sites()
	profiles := make([]*env.Profile, 5)
	for i := range profiles {
		table := &plan.Table{MaxCores: pool.MaxCores, MaxBandwidth: pool.MaxBandwidth, Local: plan.Cell{RunTime: 9, Cost: 9}}
		for range pool.Actions() {
			var c plan.Cell
			if rng.IntN(20) > 0 {
				c.LeadTime, c.HoldTime = float64(rng.IntN(2)*rng.IntN(6)), float64(1+rng.IntN(6))
			}
			c.RunTime = c.LeadTime + c.HoldTime + 1
			c.Cost = c.RunTime
			table.Cells = append(table.Cells, c)
		}
		g := bag("any", 1)
		g.Deadline = float64(4 * rng.IntN(4))
		profiles[i] = sc.ProfileFrom(g, func(plan.Platform) *plan.Table { return table })
	}
	jobs, now, gaps := make([]job, 40), 0.0, 2+rng.IntN(3)
	for i := range jobs {
		now += float64(rng.IntN(gaps))
		j := job{User: env.User{ID: i, Arrival: now, Profile: profiles[rng.IntN(len(profiles))]}, site: env.NoSite, cancel: math.Inf(1)}
		if rng.IntN(10) > 0 {
			j.site, j.Grant = rng.IntN(len(sites)), pool.Grant(rng.IntN(pool.Actions()))
			j.Cores = min(j.Cores, sites[j.site].Cores)
			cell := j.Profile.Table.At(j.Cores, j.Bandwidth)
			j.lead, j.hold, j.trueLead, j.trueHold = cell.LeadTime, cell.HoldTime, cell.LeadTime, cell.HoldTime
		}
		jobs[i] = j
	}
	return jobs
}

// driver plays jobs through a dispatcher as a server would, and fails if a pool is
// overdrawn, a user starts too soon or twice, or the queue stalls.
type driver struct {
	*testing.T
	d      *env.Dispatcher
	jobs   []job
	awaits bool // users say when they are ready
	free   []env.Grant

	now          float64
	waiting, out []*job
}

func drive(t *testing.T, sc *env.Scenario, jobs []job, awaits bool) []job {
	v := &driver{T: t, d: sc.NewDispatcher(), jobs: slices.Clone(jobs), awaits: awaits}
	for _, at := range sc.Sites() {
		v.free = append(v.free, env.Grant{Cores: at.Cores, Bandwidth: at.Bandwidth})
	}
	for coming, events := v.jobs, 0; len(coming)+len(v.waiting)+len(v.out) > 0; events++ {
		v.now = v.nextEvent(coming)
		if math.IsInf(v.now, 1) || events > 20*len(jobs) {
			t.Fatalf("%d users still wait at %v, after %d events", len(v.waiting), v.now, events)
		}
		v.d.Advance(v.now)
		v.tell()
		v.startDue()
		for ; len(coming) > 0 && coming[0].Arrival == v.now; coming = coming[1:] {
			v.arrive(&coming[0])
			v.startDue()
		}
	}
	for site, free := range v.free {
		if at := v.d.State().Site(site); at.Free() != free || at.Queued() > 0 || !math.IsInf(v.d.NextDue(), 1) {
			t.Fatalf("in the end site %d has %v free and %d users", site, at.Free(), at.Queued())
		}
	}
	return v.jobs
}

func (v *driver) nextEvent(coming []job) float64 {
	next := v.d.NextDue()
	if next <= v.now {
		v.Fatalf("at %v the next booking is due at %v", v.now, next)
	}
	if len(coming) > 0 {
		next = min(next, coming[0].Arrival)
	}
	for _, j := range v.out {
		next = min(next, j.start+j.trueHold)
	}
	for _, j := range v.waiting {
		if ready := j.Arrival + j.trueLead; v.awaits && ready > v.now {
			next = min(next, ready)
		}
		next = min(next, j.cancel)
	}
	return next
}

// tell passes on the releases, readinesses and cancellations of this instant.
func (v *driver) tell() {
	v.out = slices.DeleteFunc(v.out, func(j *job) bool {
		if j.start+j.trueHold > v.now {
			return false
		}
		if !v.d.Release(j.site, j.ID) || v.d.Release(j.site, j.ID) || v.d.Cancel(j.ID) {
			v.Fatalf("user %d must give back its grant once, and no longer wait", j.ID)
		}
		v.free[j.site].Cores += j.Cores
		v.free[j.site].Bandwidth += j.Bandwidth
		return true
	})
	v.waiting = slices.DeleteFunc(v.waiting, func(j *job) bool {
		if v.awaits && j.Arrival+j.trueLead == v.now && !v.d.Ready(j.site, j.ID, v.now) {
			v.Fatalf("user %d is ready, but is not known", j.ID)
		}
		if j.cancel > v.now {
			return false
		}
		if !v.d.Cancel(j.ID) || v.d.Cancel(j.ID) || v.d.Ready(j.site, j.ID, v.now) {
			v.Fatalf("user %d must leave once", j.ID)
		}
		j.start = math.NaN()
		return true
	})
}

func (v *driver) arrive(j *job) {
	v.d.Arrive(j.User)
	s := v.d.State()
	if v.waiting = append(v.waiting, j); !v.d.Undecided() || s.Queued() != len(v.waiting) || len(s.Waiting()) != len(v.waiting) {
		v.Fatalf("user %d makes %d who wait, but the state has %d and lists %d", j.ID, len(v.waiting), s.Queued(), len(s.Waiting()))
	}
	option := s.Option(j.site, j.Grant)
	j.promised = j.Arrival + option.LeadTime + option.Wait
	if b := v.d.Book(option); b.ID != j.ID || math.Abs(b.Start-j.promised) > 1e-9 {
		v.Fatalf("user %d is offered %v, and user %d booked for %v", j.ID, j.promised, b.ID, b.Start)
	}
	if v.awaits && j.trueLead > 0 && !v.d.Await(j.site, j.ID) {
		v.Fatalf("user %d is booked, but is not known", j.ID)
	}
}

func (v *driver) startDue() {
	for b := v.d.Start(); b != nil; b = v.d.Start() {
		j := &v.jobs[b.ID]
		i := slices.Index(v.waiting, j)
		if i < 0 || b.Start != v.now || b.Site != j.site || b.Grant != j.Grant || v.now < j.Arrival+j.trueLead {
			v.Fatalf("at %v %+v starts as %+v", v.now, *j, *b)
		}
		if j.start, v.waiting = v.now, slices.Delete(v.waiting, i, i+1); j.hold == 0 {
			continue
		}
		v.out = append(v.out, j)
		free := &v.free[j.site]
		if free.Cores, free.Bandwidth = free.Cores-j.Cores, free.Bandwidth-j.Bandwidth; free.Cores < 0 || free.Bandwidth < 0 {
			v.Fatalf("user %d leaves site %d with %v", j.ID, j.site, *free)
		}
	}
}

func sameStarts(t *testing.T, got, want []job) {
	t.Helper()
	for i, j := range got {
		if w := want[i]; j.start != w.start && (!math.IsNaN(j.start) || !math.IsNaN(w.start)) {
			t.Fatalf("user %d starts at %v, want %v", i, j.start, w.start)
		} else if math.Abs(j.promised-w.promised) > 1e-9 { // never so past the depth
			t.Fatalf("user %d is promised %v, want %v", i, j.promised, w.promised)
		}
	}
}

func TestDispatcherAgreesWithBruteForce(t *testing.T) {
	twoSites(t, []int{1, 3, 100}, func(t *testing.T, sc *env.Scenario, rng *rand.Rand) {
		jobs := randomJobs(sc, rng)
		sameStarts(t, drive(t, sc, jobs, rng.IntN(2) == 0), bruteForceStarts(sc, jobs))
	})
}

func TestCancellationsAgreeWithBruteForce(t *testing.T) {
	twoSites(t, []int{1, 3, 100}, func(t *testing.T, sc *env.Scenario, rng *rand.Rand) {
		jobs := randomJobs(sc, rng)
		for i := range jobs {
			if rng.IntN(3) == 0 {
				jobs[i].cancel = jobs[i].Arrival + float64(1+rng.IntN(8))
			}
		}
		sameStarts(t, drive(t, sc, jobs, false), bruteForceStarts(sc, jobs))
	})
}

func TestUnplannedTimesAgreeWithBruteForce(t *testing.T) {
	twoSites(t, []int{100}, func(t *testing.T, sc *env.Scenario, rng *rand.Rand) {
		jobs := randomJobs(sc, rng)
		for i := range jobs {
			j, factor := &jobs[i], math.Exp(0.7*rng.NormFloat64())
			j.Arrival += (float64(i) + rng.Float64()) / 50 // the model does not say which of two events at once is first
			if j.trueLead, j.trueHold = factor*j.lead, factor*j.hold; rng.IntN(5) == 0 {
				j.cancel = j.Arrival + 8*rng.Float64()
			}
		}
		sameStarts(t, drive(t, sc, jobs, true), bruteForceStarts(sc, jobs))
	})
}

// Here some times are as planned and some are not, and many coincide. The driver checks.
func TestNoPoolIsOverdrawnAndEverybodyIsServed(t *testing.T) {
	twoSites(t, []int{1, 3, 100}, func(t *testing.T, sc *env.Scenario, rng *rand.Rand) {
		jobs := randomJobs(sc, rng)
		for i := range jobs {
			switch j := &jobs[i]; rng.IntN(5) {
			case 0:
				j.trueLead = j.lead * float64(rng.IntN(4))
			case 1:
				j.trueHold = float64(1 + rng.IntN(20))
			case 2:
				j.cancel = j.Arrival + float64(1+rng.IntN(8))
			}
		}
		for _, j := range drive(t, sc, jobs, true) {
			if math.IsNaN(j.start) && math.IsInf(j.cancel, 1) {
				t.Fatalf("user %d is never served", j.ID)
			}
		}
	})
}

func TestALocalUserIsAtNoSite(t *testing.T) {
	d := scenario(t, booking(), env.Options{}).NewDispatcher()
	if d.Await(env.NoSite, 0) || d.Ready(env.NoSite, 0, 1) || d.Release(env.NoSite, 0) {
		t.Error("a user is found at no site")
	}
}

func TestAPlanThatUsesNoneOfItsGrantRunsLocally(t *testing.T) {
	for _, local := range []bool{true, false} {
		s := booking()
		s.Queue.Local, s.Platform.Placement = local, "device"
		sc := scenario(t, s, env.Options{})
		d := sc.NewDispatcher()
		d.Arrive(env.User{Profile: sc.Profiles()[0]})
		if b := d.Book(env.Option{Grant: env.Grant{Cores: 1, Bandwidth: 1}}); (b.Site == env.NoSite) != local {
			t.Errorf("with queue.local %v the user is at site %d", local, b.Site)
		}
	}
}

func TestTheHeadWaitsForItsGrantAndItsUser(t *testing.T) {
	sc := scenario(t, cluster(1, 1, 0.1), env.Options{}, bag("one", 5))
	d, one := sc.NewDispatcher(), env.Option{Grant: env.Grant{Cores: 1, Bandwidth: 1}}
	for id := range 3 {
		d.Arrive(env.User{ID: id, Profile: sc.Profiles()[0]})
	}
	d.Book(one)
	d.Start()
	if d.Book(one); d.Undecided() || d.Start() != nil || len(d.State().Waiting()) != 2 {
		t.Fatal("the second user must hold up the queue")
	}
	if !d.Cancel(1) || !d.Undecided() || d.Book(one).ID != 2 || !d.Await(0, 2) {
		t.Fatal("the third user must move up")
	}
	if d.Release(0, 0); d.Start() != nil || !d.Ready(0, 2, 3) || d.Start() != nil || d.NextDue() != 3 {
		t.Fatalf("the third user is ready at 3, and is due at %v", d.NextDue())
	}
	d.Advance(3)
	if b := d.Start(); b == nil || b.ID != 2 || d.State().Queued() != 0 {
		t.Errorf("%+v starts", b)
	}
}
