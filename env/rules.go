package env

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/plan"
	"github.com/allot-rl/allot/internal/check"
)

// Queueing says when users are decided for, and in what order they are served.
type Queueing struct {
	Decide string `yaml:"decide" oneof:"auto head arrival tasks" optional:"" doc:"a grant at the head or on arrival, or a place for each task; auto is head unless another setting needs more"`
	Order  string `yaml:"order" oneof:"fcfs backfill smallest deadline ready" optional:"" doc:"which waiting users come first; ready is for the task model"`
	Local  bool   `yaml:"local" doc:"running everything on the device is an option"`
	Depth  int    `yaml:"depth" zero:"auto" doc:"waiting users of a site that hold a booking; auto is 100, and more in a large pool"`
}

const defaultDepth, maxDepth = 100, 100_000

// rules are what a dispatcher needs of the settings.
type rules struct {
	onArrival  bool
	tasks      bool // there are no grants
	order      order
	local      bool
	depth      int
	oneUnit    bool // is all that a grant takes of an unlimited link
	missWeight float64
}

func (s Settings) rules() rules {
	q := s.Queue
	return rules{
		onArrival: s.OnArrival(), tasks: s.Model() == taskModel, order: orders[cmp.Or(q.Order, "fcfs")], local: q.Local,
		oneUnit: s.Platform.LinkSpeed == plan.Unlimited, missWeight: s.Objective.MissWeight,
	}
}

func (r *rules) mayRunLocally(p *Profile) bool { return r.local && !p.pinned }

// OnArrival reports whether the policy chooses a grant when a user arrives, and not when it
// reaches the head of the queue.
func (s Settings) OnArrival() bool { return s.Model() == arrivalModel }

// needsArrival names the first setting that has no meaning at the head, if any.
func (s Settings) needsArrival() string {
	q, k := s.Queue, s.kinds()
	switch {
	case q.Order != "" && q.Order != "fcfs":
		return "queue.order"
	case q.Local:
		return "queue.local"
	case q.Depth != 0 && q.Depth != defaultDepth && !s.IsDerived(keyDepth):
		return "queue.depth"
	case s.Platform.Hold == "use":
		return "platform.hold"
	case s.Sites != nil:
		return "sites"
	case !slices.Equal(k.deviceSpeeds, []float64{s.Platform.DeviceSpeed}):
		return "users.device_speed"
	case s.Users.SNR != nil:
		return "users.snr_db"
	case !slices.Equal(k.linkFactors, []float64{1}):
		return "users.link_factor"
	case s.Objective.MissWeight != 0:
		return "objective.miss_weight"
	}
	return ""
}

func (s Settings) validateQueue() error {
	q := s.Queue
	err := check.Between("queue.depth", cmp.Or(q.Depth, defaultDepth), 1, maxDepth)
	if key := s.needsArrival(); err == nil && key != "" && q.Decide == "head" {
		return fmt.Errorf("queue.decide is head, but %s, as it is set, needs deciding on arrival; set queue.decide to auto", key)
	}
	return err
}

// checkMissWeight refuses one that could cost nobody anything.
func (s Settings) checkMissWeight(library []*graphs.Graph) error {
	o := s.Objective
	if o.MissWeight == 0 || o.Deadline > 0 || o.DeadlineFactor > 0 || slices.ContainsFunc(library, func(g *graphs.Graph) bool { return g.Deadline > 0 }) {
		return nil
	}
	return errors.New("objective.miss_weight is set, but no user has a deadline; set objective.deadline or objective.deadline_factor, or give the graphs their own")
}

// warnOfRules tells of the faults that show only with the tables.
func (sc *Scenario) warnOfRules() {
	s := &sc.settings
	if s.Queue.Order == "deadline" && !sc.HasDeadlines() {
		sc.options.warn("queue.order is deadline, but no user has one, so it is the same as backfill; set objective.deadline or objective.deadline_factor")
	}
	if s.Queue.Local && !s.Platform.HasDevice() && !sc.rules.tasks {
		sc.options.warn("queue.local lets jobs run on a device, though this platform is a cluster without any")
	}
	if s.Users.SNR == nil && cmp.Or(s.Users.FadingLevels, defaultFadingLevels) != defaultFadingLevels {
		sc.options.warn("users.fading_levels changes nothing without users.snr_db")
	}
	sc.warnOfUnusedPool()
}

// HasDeadlines reports whether any graph of the library has a deadline.
func (sc *Scenario) HasDeadlines() bool {
	return slices.ContainsFunc(sc.profiles, func(p *Profile) bool { return p.Deadline > 0 })
}

// AtHead returns the scenario that decides at the head of one first-come-first-served
// queue, with hold last-use in place of use and no running locally. It has the same
// users at the same rate, and the same objective, so it shows what deciding on
// arrival gains. It needs one site and one kind of user.
func (sc *Scenario) AtHead(ctx context.Context) (*Scenario, error) {
	if sc.rules.tasks {
		return nil, errNoGrants
	}
	if len(sc.sites) > 1 || sc.kinds.count() > 1 {
		return nil, errors.New("deciding at the head needs one site and one kind of user")
	}
	s, at := sc.settings, sc.sites[0]
	s.Platform = sc.platform(0, 0)
	s.MarkDerived(keyLink, false)
	if s.Platform.Hold == "use" {
		s.Platform.Hold = "last-use"
	}
	s.Pool.Cores, s.Pool.Bandwidth = at.Cores, at.Bandwidth
	s.Queue, s.Sites, s.Users, s.Objective.MissWeight = DefaultSettings().Queue, nil, DefaultSettings().Users, 0
	s.Queue.Decide = "head" // with a miss weight, auto would stand for another scenario
	quiet := *sc
	quiet.options.Warn = nil
	head, err := quiet.With(ctx, s)
	if err != nil {
		return nil, err
	}
	head.rules.missWeight, head.sites[0].Name = sc.rules.missWeight, at.Name
	return head, nil
}

// MissWeight is what a missed deadline adds to a user's cost.
func (sc *Scenario) MissWeight() float64 { return sc.rules.missWeight }
