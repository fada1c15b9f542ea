package env_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/allot-rl/allot/env"
)

// booking is the preset of that name, on a pool that is soon empty.
func booking() env.Settings {
	s := small()
	s.Queue.Order, s.Queue.Local, s.Platform.Hold = "backfill", true, "use"
	s.Arrivals.Rate, s.Episode.Users = env.Exactly(2), 80
	return s
}

// campus adds unequal sites and users to booking.
func campus() env.Settings {
	s := booking()
	s.Sites = []env.Site{{Name: "near"}, {Name: "tiny", Cores: 2, Bandwidth: 3, EdgeSpeed: 8, StartupDelay: new(0.1)}}
	s.Users.DeviceSpeed, s.Users.LinkFactor = []float64{0.5, 1}, []float64{1, 2}
	return s
}

// anyOption draws from all actions.
type anyOption struct {
	env.Policy
	sc  *env.Scenario
	rng *rand.Rand
}

func (p anyOption) Fork(seed env.Seed) env.Policy { return anyOption{sc: p.sc, rng: seed.Rand()} }

func (p anyOption) Decide(s *env.State) env.Option {
	o := p.sc.Option(p.rng.IntN(p.sc.Actions()))
	return s.Option(o.Site, o.Grant)
}

// bookedEpisode is all that came of one, with the users in order of arrival.
type bookedEpisode struct {
	options []env.Option
	steps   []env.Outcome
	users   []env.Outcome
	last    *env.State
}

// playOptions draws options, and shows look each state before its decision.
func playOptions(t *testing.T, sc *env.Scenario, seed env.Seed, look func(*env.State)) (ep bookedEpisode) {
	e, policy, over := sc.NewEnv(), anyOption{sc: sc}.Fork(seed), false
	for ep.last = e.Reset(seed); !over; {
		if look != nil {
			look(ep.last)
		}
		option := policy.Decide(ep.last)
		ep.last, _, _, over = e.Take(option)
		ep.options, ep.steps, ep.users = append(ep.options, option), append(ep.steps, e.Outcome()), append(ep.users, e.Served()...)
	}
	slices.SortFunc(ep.users, func(a, b env.Outcome) int { return a.ID - b.ID })
	if !slices.EqualFunc(ep.users, ep.steps, func(u, step env.Outcome) bool {
		return u.User == step.User && u.Site == step.Site && u.Grant == step.Grant
	}) {
		t.Fatalf("the %d users who were served are not the %d who were decided for", len(ep.users), len(ep.steps))
	}
	return ep
}

func (ep bookedEpisode) jobs() (jobs []job) {
	for i, u := range ep.users {
		o := ep.options[i]
		jobs = append(jobs, job{
			User: u.User, Grant: u.Grant, site: u.Site, lead: o.LeadTime, hold: o.HoldTime, trueLead: u.LeadTime, trueHold: u.HoldTime,
			cancel: math.Inf(1), start: u.Start, promised: u.Arrival + o.LeadTime + o.Wait,
		})
	}
	// The episode ends as one more user arrives, who is not served.
	end := ep.last.Head()
	return append(jobs, job{User: end, start: end.Arrival, promised: end.Arrival})
}

// bookingVariety calls test in every order, with energy and deadlines that cost, at
// one site and at two.
func bookingVariety(t *testing.T, test func(*testing.T, *env.Scenario)) {
	for sites, s := range []env.Settings{booking(), campus()} {
		s.Objective = env.Objective{EnergyWeight: 0.3, DeadlineFactor: 2, MissWeight: 5}
		base := scenario(t, s, env.Options{})
		for _, order := range orders {
			for _, depth := range []int{3, 100} {
				for _, noise := range []float64{0, 0.7} {
					t.Run(fmt.Sprint(sites+1, " sites ", order, " depth ", depth, " noise ", noise), func(t *testing.T) {
						test(t, with(t, base, func(s *env.Settings) { s.Queue.Order, s.Queue.Depth, s.RuntimeNoise = order, depth, noise }))
					})
				}
			}
		}
	}
}

func TestEpisodesAgreeWithBruteForce(t *testing.T) {
	bookingVariety(t, func(t *testing.T, sc *env.Scenario) {
		if s := sc.Settings(); s.RuntimeNoise > 0 && s.Queue.Depth < s.Episode.Users {
			return // the model leaves open whether moving up books the overdue again
		}
		jobs := playOptions(t, sc, env.Seed{Value: 1}, nil).jobs()
		if !slices.ContainsFunc(jobs, func(j job) bool { return j.lead > 0 && j.start > j.Arrival+j.trueLead }) {
			t.Fatal("nobody has both a lead time and a wait")
		}
		sameStarts(t, jobs, bruteForceStarts(sc, jobs))
	})
}

func TestEpisodesOverdrawNoPool(t *testing.T) {
	bookingVariety(t, func(t *testing.T, sc *env.Scenario) {
		ep, sites := playOptions(t, sc, env.Seed{Value: 2}, nil), sc.Sites()
		for i, u := range ep.users {
			planned := u.Planned()
			factor := u.RunTime / planned.RunTime
			near(t, "the lead time", u.LeadTime, factor*planned.LeadTime, 1e-12)
			near(t, "the hold time", u.HoldTime, factor*planned.HoldTime, 1e-12)
			if u.Wait() < 0 || u.HoldTime == 0 && u.Wait() > 0 {
				t.Fatalf("user %d waits %v to hold for %v", i, u.Wait(), u.HoldTime)
			}
			var out env.Grant
			for _, o := range ep.users {
				if o.Site == u.Site && o.Start <= u.Start && u.Start < o.Start+o.HoldTime {
					out.Cores, out.Bandwidth = out.Cores+o.Cores, out.Bandwidth+o.Bandwidth
				}
			}
			if u.Site != env.NoSite && (out.Cores > sites[u.Site].Cores || out.Bandwidth > sites[u.Site].Bandwidth) {
				t.Fatalf("at %v site %d has %v out", u.Start, u.Site, out)
			}
		}
	})
}

// totalCost is the objective, by its definition.
func totalCost(sc *env.Scenario, u env.Outcome) float64 {
	objective, response := sc.Settings().Objective, u.Start-u.Arrival-u.LeadTime+u.RunTime
	if response > u.Profile.Deadline {
		return response + objective.EnergyWeight*u.Energy + objective.MissWeight
	}
	return response + objective.EnergyWeight*u.Energy
}

func TestRewardsAddUpToMinusTheTotalCost(t *testing.T) {
	bookingVariety(t, func(t *testing.T, sc *env.Scenario) {
		sc = with(t, sc, func(s *env.Settings) { s.Episode.MaxQueue, s.Arrivals.Rate = 8, env.Exactly(6) })
		for _, phase := range []env.Phase{env.Testing, env.Training} {
			ep := playOptions(t, sc, env.Seed{Phase: phase, Value: 3}, nil)
			if cut := len(ep.steps) < sc.Settings().Episode.Users; cut != (phase == env.Training) {
				t.Fatalf("in phase %d the episode has %d steps", phase, len(ep.steps))
			}
			var got, want float64
			for i, u := range ep.users {
				got, want = got+ep.steps[i].Reward, want-totalCost(sc, u)
				near(t, "a user's total cost", u.TotalCost(), totalCost(sc, u), 1e-12)
			}
			near(t, "the return", got, want, 1e-9)
		}
	})
}

func TestAUserPastTheDepthIsChargedItsEstimatedWait(t *testing.T) {
	// All come at once to one core, and each holds it for 2.
	s := cluster(1, 1, 1)
	s.Queue.Depth, s.Episode.Users = 2, 8
	ep := playOptions(t, scenario(t, s, every(0), bag("one", 2)), env.Seed{}, nil)
	for i, step := range ep.steps[:len(ep.steps)-1] {
		if o, wait := ep.options[i], ep.users[i].Wait(); step.Reward != -o.Cost || wait != float64(2*i) || o.Wait > wait || o.Wait < wait-2 {
			t.Errorf("user %d is told a wait of %v, waits %v, and has the reward %v", i, o.Wait, wait, step.Reward)
		}
	}
}

func TestATruncatedEpisodeShowsTheNextDecision(t *testing.T) {
	bookingVariety(t, func(t *testing.T, sc *env.Scenario) {
		describe := func(s *env.State) string {
			seen := make([]float32, s.Sites()*env.SiteInputs)
			sc.ObserveSites(s, seen, env.SiteInputs)
			return fmt.Sprint(s.Now(), s.Head().ID, s.Queued(), s.Options(), seen)
		}
		const users = 30
		var want string
		playOptions(t, sc, env.Seed{Value: 4}, func(s *env.State) {
			if s.Head().ID == users {
				want = describe(s)
			}
		})
		short := with(t, sc, func(s *env.Settings) { s.Episode.Users = users })
		if got := describe(playOptions(t, short, env.Seed{Value: 4}, nil).last); got != want {
			t.Errorf("the last state is\n%s, want\n%s", got, want)
		}
	})
}

func TestUsersAreScoredByTheirTrueCompletion(t *testing.T) {
	bookingVariety(t, func(t *testing.T, sc *env.Scenario) {
		const warmup = 10
		sc = with(t, sc, func(s *env.Settings) { s.Episode.Warmup = warmup })
		ep := playOptions(t, sc, env.Seed{Value: 5}, nil)
		users := ep.users[warmup:]
		var visited []env.Outcome
		score, err := env.Evaluate(context.Background(), sc, anyOption{sc: sc}, env.Evaluation{
			Seed: 5, Episodes: 1, Visit: func(_ int, users []env.Outcome) error { visited = slices.Clone(users); return nil },
		})
		if err != nil || len(visited) != len(users) {
			t.Fatal(len(visited), err)
		}
		var want env.Means
		n := float64(len(users))
		for i, u := range users {
			if v := visited[i]; v.ID != u.ID || v.Start != u.Start || v.Penalty != u.Penalty {
				t.Fatalf("the evaluation shows %+v, want %+v", v, u)
			}
			completion := u.Start - u.LeadTime + u.RunTime
			want.Cost, want.Response = want.Cost+totalCost(sc, u)/n, want.Response+(completion-u.Arrival)/n
			if completion > u.Arrival+u.Profile.Deadline {
				want.Missed += 1 / n
			}
			if u.Site == env.NoSite {
				want.Local += 1 / n
			}
		}
		near(t, "the cost", score[0].Cost, want.Cost, 1e-9)
		near(t, "the response", score[0].Response, want.Response, 1e-9)
		near(t, "the missed share", score[0].Missed, want.Missed, 1e-9)
		near(t, "the local share", score[0].Local, want.Local, 1e-9)

		from, to, use := users[0].Arrival, ep.last.Now(), make([]float64, len(sc.Sites()))
		for _, u := range ep.users {
			if u.Site != env.NoSite {
				use[u.Site] += float64(u.Cores) * max(min(u.Start+u.HoldTime, to)-max(u.Start, from), 0)
			}
		}
		for i, at := range sc.Sites() {
			near(t, "a site's use of cores", score.Sites()[i].CoreUse, use[i]/(to-from)/float64(at.Cores), 1e-9)
		}
	})
}

func TestUnderBackfillNoBookingMoves(t *testing.T) {
	s := campus()
	s.Objective = env.Objective{EnergyWeight: 0.3, DeadlineFactor: 2, MissWeight: 5}
	sc, booked := scenario(t, s, env.Options{}), map[int][]float64{}
	ep := playOptions(t, sc, env.Seed{Value: 6}, func(s *env.State) {
		for site := range s.Sites() {
			for _, b := range s.Site(site).Bookings() {
				booked[b.ID] = append(booked[b.ID], b.Start)
			}
		}
	})
	overtakes := false
	for i, u := range ep.users {
		if slices.ContainsFunc(booked[i], func(start float64) bool { return start != u.Start }) {
			t.Errorf("user %d was booked for %v, and started at %v", i, booked[i], u.Start)
		}
		near(t, "the option's wait", ep.options[i].Wait, u.Wait(), 1e-12)
		near(t, "the option's cost", ep.options[i].Cost, totalCost(sc, u), 1e-12)
		near(t, "the step's reward", ep.steps[i].Reward, -totalCost(sc, u), 1e-9)
		overtakes = overtakes || u.HoldTime > 0 && slices.ContainsFunc(ep.users[:i], func(o env.Outcome) bool { return o.Site == u.Site && o.Start > u.Start })
	}
	if !overtakes || len(booked) < len(ep.users)/2 {
		t.Errorf("%d users were seen to wait, and overtaking is %v", len(booked), overtakes)
	}
}

func TestBookedAddsUpHoldingsAndBookings(t *testing.T) {
	bookingVariety(t, func(t *testing.T, sc *env.Scenario) {
		ends := []float64{0.1, 1, 1.5, 6, 1e9}
		playOptions(t, sc, env.Seed{Value: 7}, func(s *env.State) {
			at := s.Site(s.Head().ID % s.Sites())
			got, from := make([]env.Use, len(ends)), s.Now()
			at.Booked(ends, got)
			for i, end := range ends {
				var want env.Use
				add := func(g env.Grant, start, until float64) {
					span := max(min(until, s.Now()+end)-max(start, from), 0)
					want.Cores, want.Bandwidth = want.Cores+span*float64(g.Cores), want.Bandwidth+span*float64(g.Bandwidth)
				}
				for _, h := range at.Holdings() {
					add(h.Grant, from, h.Until)
				}
				for _, b := range at.Bookings() {
					add(b.Grant, b.Start, b.Start+b.HoldTime)
				}
				near(t, "the booked cores", got[i].Cores, want.Cores, 1e-9)
				near(t, "the booked bandwidth", got[i].Bandwidth, want.Bandwidth, 1e-9)
				from = s.Now() + end
			}
		})
	})
}

func TestFirstComeFirstServedOnArrivalIsTheQueueAtTheHead(t *testing.T) {
	variety(t, func(t *testing.T, head *env.Scenario) {
		want := visit(t, head, fixed(2, 3))
		if slices.ContainsFunc(want, func(u env.Outcome) bool { return u.HoldTime == 0 }) {
			t.Fatal("a grant is never held")
		}
		for _, depth := range []int{2, 100} {
			got := visit(t, with(t, head, func(s *env.Settings) { s.Queue.Decide, s.Queue.Depth = "arrival", depth }), fixed(2, 3))
			for i, u := range got {
				if u.Start != want[i].Start || u.Response() != want[i].Response() {
					t.Fatalf("at depth %d user %d starts at %v, and at the head at %v", depth, i, u.Start, want[i].Start)
				}
			}
		}
	})
}

// visit lists the users of an evaluation's first episode.
func visit(t *testing.T, sc *env.Scenario, policy env.Policy) (all []env.Outcome) {
	t.Helper()
	_, err := env.Evaluate(context.Background(), sc, policy, env.Evaluation{
		Seed: 1, Episodes: 1, Visit: func(_ int, users []env.Outcome) error { all = slices.Clone(users); return nil },
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestEvaluatedEpisodesDoNotDependOnEarlierOnes(t *testing.T) {
	bookingVariety(t, func(t *testing.T, sc *env.Scenario) {
		ev := env.Evaluation{Seed: 3, Episodes: 5}
		ev.Visit = func(episode int, users []env.Outcome) error {
			alone := playOptions(t, sc, env.Seed{Value: ev.Seed, Episode: episode}, nil).users[sc.Settings().Episode.Warmup:]
			if !slices.EqualFunc(users, alone, func(a, b env.Outcome) bool {
				return a.Profile == b.Profile && a.Start == b.Start && sc.LinkFactor(a.User, 0) == sc.LinkFactor(b.User, 0)
			}) {
				return fmt.Errorf("episode %d is not what a new Env plays", episode)
			}
			return nil
		}
		visited, err := env.Evaluate(context.Background(), sc, anyOption{sc: sc}, ev)
		if err != nil {
			t.Fatal(err)
		}
		ev.Visit = nil
		if score, err := env.Evaluate(context.Background(), sc, anyOption{sc: sc}, ev); err != nil || !reflect.DeepEqual(score, visited) {
			t.Fatalf("without a visit the score is %v, not %v (%v)", score, visited, err)
		}
	})
}

// With priorities that do not preempt, class k waits W₀ / ((1 − σₖ₋₁)(1 − σₖ)), where W₀ is
// λ·E[S²]/2 and σₖ is the load of the classes up to k (Cobham 1954).
func TestSmallestOnOneCoreFollowsCobham(t *testing.T) {
	const rate, users = 0.3, 150_000
	works := []float64{1, 2, 4}
	s := cluster(1, 1, rate)
	s.Queue.Order, s.Episode.Users = "smallest", users
	for _, noise := range []float64{0, 0.3} {
		s.RuntimeNoise = noise
		var waits, counts [3]float64
		for _, u := range visit(t, scenario(t, s, env.Options{}, bag("a", works[0]), bag("b", works[1]), bag("c", works[2])), fixed(1, 1)) {
			waits[u.Profile.Index] += u.Wait()
			counts[u.Profile.Index]++
		}
		residual, load := rate*(1+4+16)/3*math.Exp(noise*noise)/2, 0.0
		for k, work := range works {
			want := residual / ((1 - load) * (1 - load - rate/3*work))
			near(t, fmt.Sprint("the wait of class ", k, " with noise ", noise), waits[k]/counts[k], want, 0.04)
			load += rate / 3 * work
		}
	}
}

func TestWarmStepsOnArrivalDoNotAllocate(t *testing.T) {
	bookingVariety(t, func(t *testing.T, sc *env.Scenario) {
		e, booked := sc.NewEnv(), make([]env.Use, 2)
		run := func() {
			for s, over := e.Reset(env.Seed{Episode: 1}), false; !over; {
				s.Site(0).Booked([]float64{1, math.Inf(1)}, booked)
				options := s.Options()
				s, _, _, over = e.Take(options[s.Head().ID*7%len(options)])
			}
		}
		run()
		first := e.Outcome()
		run() // buffers change places, so the second episode may still grow one
		if n := testing.AllocsPerRun(3, run); n > 0 {
			t.Errorf("%v allocations in an episode", n)
		}
		if e.Outcome() != first {
			t.Error("a used environment plays otherwise than a new one")
		}
	})
}

// Times may be so large that holds vanish beside them, or that they overflow.
func TestExtremeTimesEndTheEpisode(t *testing.T) {
	for _, c := range []struct {
		gap, work float64
		overflows bool
	}{{1e17, 1, false}, {1, 1e-17, false}, {1e307, 1, true}, {1, 1e307, true}} {
		threes := env.Options{Arrivals: func(*rand.Rand, float64) func() float64 {
			n := 0
			return func() float64 { n++; return c.gap * float64(n%3/2) }
		}}
		for _, order := range orders {
			for _, noise := range []float64{0, 0.5} {
				s := cluster(2, 2, 1)
				s.Queue.Decide, s.Queue.Order, s.Queue.Depth, s.Episode.Users, s.RuntimeNoise = "arrival", order, 5, 200, noise
				sc := scenario(t, s, threes, bag("extreme", c.work, c.work), bag("plain", 20))
				_, err := env.Evaluate(context.Background(), sc, anyOption{sc: sc}, env.Evaluation{Episodes: 1})
				if (err != nil) != c.overflows {
					t.Errorf("%+v in order %s gives the error %v", c, order, err)
				}
			}
		}
	}
}
