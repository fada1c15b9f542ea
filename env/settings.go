package env

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/allot-rl/allot/graphs/format"
	"github.com/allot-rl/allot/graphs/plan"
	"github.com/allot-rl/allot/internal/check"
)

// Settings describe a scenario. Start from [DefaultSettings]. The tags name and
// explain each field in settings files.
type Settings struct {
	Generate     Generator      `yaml:"generate" json:"-"` // before Graphs, which so win when a written file is read
	Graphs       []string       `yaml:"graphs" path:"" doc:"files, folders and globs of graphs; none means generated ones"`
	GraphsSeed   uint64         `yaml:"graphs_seed" doc:"seed of the generated graphs, and of the choice of held-out ones"`
	Reading      format.Options `yaml:",inline"`
	Platform     plan.Platform  `yaml:"platform"`
	Pool         Pool           `yaml:"pool"`
	Sites        []Site         `yaml:"sites" zero:"auto" doc:"list of {name, cores, bandwidth, edge_speed, link_factor, startup_delay, latency, count}; auto is one, from pool and platform"`
	Users        Users          `yaml:"users"`
	Queue        Queueing       `yaml:"queue"`
	Tasks        Placing        `yaml:"tasks"`
	Arrivals     Arrivals       `yaml:"arrivals"`
	Episode      Episode        `yaml:"episode"`
	Objective    Objective      `yaml:"objective"`
	RuntimeNoise float64        `yaml:"runtime_noise" doc:"deviation of the log of a factor, of mean 1, on each user's run and hold time, or in the task model on each task's"`

	// TuneOn, if set, is what rules are tuned on where arrivals.train_share is 0: the traffic
	// that the agent beside them was trained on.
	TuneOn *Traffic `yaml:"-" json:"-"`
	// Derived has the keys, such as "arrivals.rate", whose values a scenario derived.
	Derived []string `yaml:"-" json:"-"`
}

// Objective says what counts besides time.
type Objective struct {
	EnergyWeight   float64   `yaml:"energy_weight" doc:"a plan's cost is its run time plus this times the device's energy"`
	DeadlineFactor float64   `yaml:"deadline_factor" doc:"deadline of a graph without one, as a multiple of its best run time; 0 for none"`
	BestRunTimes   []float64 `yaml:"best_run_times" unit:"time" zero:"auto" doc:"what deadline_factor multiplies, for each graph; auto is its best run time on this platform"`
	Deadline       float64   `yaml:"deadline" unit:"time" zero:"none" doc:"deadline of a graph without one, as a response time; it wins over deadline_factor"`
	MissWeight     float64   `yaml:"miss_weight" doc:"added to the cost of a user who misses its deadline"`
}

// DefaultSettings are those of the default preset.
func DefaultSettings() Settings {
	return Settings{
		Generate:   defaultGenerator(),
		GraphsSeed: 1,
		Platform: plan.Platform{
			DeviceSpeed: 1, EdgeSpeed: 4, DeviceCores: 2,
			Placement: "auto", Link: "serial", Hold: "last-use",
			ComputePower: 0.9, SendPower: 1.3, ReceivePower: 1,
		},
		Pool:     Pool{Cores: 40, Bandwidth: 60, MaxCores: 10, MaxBandwidth: 10},
		Users:    Users{FadingLevels: defaultFadingLevels},
		Queue:    Queueing{Decide: "auto", Order: "fcfs"},
		Tasks:    Placing{When: "arrival", Sequence: "rank"},
		Arrivals: Arrivals{Process: "poisson", Load: Exactly(0.6), TrainShare: 0.6},
		Episode:  Episode{Users: defaultUsers, MaxQueue: defaultMaxQueue, Rules: "standard", AutoUsers: true, AutoWarmup: true, AutoMaxQueue: true},
	}
}

// huge is the limit of prices, times and weights.
const huge = 1e15

// Validate names the first setting that is impossible.
func (s Settings) Validate() error {
	const mostUsers = 10_000_000
	err := cmp.Or(
		check.Words("", s),
		check.Between("pool.cores", s.Pool.Cores, 1, maxPoolSize),
		check.Between("pool.bandwidth", s.Pool.Bandwidth, 1, maxPoolSize),
		check.Between("pool.core_price", s.Pool.CorePrice, 0, huge),
		check.Between("pool.bandwidth_price", s.Pool.BandwidthPrice, 0, huge),
		s.Arrivals.validate(),
		check.Between("episode.users", s.Episode.Users, 1, mostUsers),
		check.Between("episode.warmup", s.Episode.Warmup, 0, mostUsers),
		check.Between("episode.max_queue", s.Episode.MaxQueue, 2, mostUsers),
		check.Between("objective.deadline_factor", s.Objective.DeadlineFactor, 0, huge),
		check.Between("objective.deadline", s.Objective.Deadline, 0, huge),
		check.Between("objective.miss_weight", s.Objective.MissWeight, 0, huge),
		check.Between("runtime_noise", s.RuntimeNoise, 0, 3),
		s.Users.validate(),
		s.Generate.validate(),
		s.Reading.Validate(),
		s.validateKappa(),
		s.validateModel(),
		s.validateSiteCount(),
	)
	for _, time := range s.Objective.BestRunTimes {
		err = cmp.Or(err, check.Between(keyBestRun, time, 0, math.MaxFloat64))
	}
	if err == nil && s.Arrivals.Process == "trace" {
		err = s.traceOptions().Validate()
	}
	if err != nil {
		return err
	}
	planner := s.Planner()
	planner.Platform.LinkSpeed = cmp.Or(planner.Platform.LinkSpeed, 1)
	if err := planner.Validate(); err != nil {
		return err
	}
	return cmp.Or(s.validateSites(), s.validateQueue())
}

// validateKappa catches a kappa for speeds in GHz beside speeds in Hz.
func (s Settings) validateKappa() error {
	const megawatt = 1e6
	for _, speed := range append([]float64{s.Platform.DeviceSpeed}, s.Users.DeviceSpeed...) {
		if power := s.Platform.CorePower(speed); s.Platform.Kappa > 0 && power > megawatt {
			return fmt.Errorf("platform.kappa is %g, so a device core of speed %g would draw %.3g W; with speeds in Hz, kappa is near 1e-27", s.Platform.Kappa, speed, power)
		}
	}
	return nil
}

// Planner makes the plans of the nominal platform. The link speed must not be auto
// (0), which it never is in a scenario's settings.
func (s Settings) Planner() plan.Planner {
	largest := s.largestGrant()
	return plan.Planner{
		Platform:     s.nominalPlatform(),
		EnergyWeight: s.Objective.EnergyWeight,
		MaxCores:     min(s.Pool.MaxCores, largest.Cores),
		MaxBandwidth: min(s.Pool.MaxBandwidth, largest.Bandwidth),
	}
}

// nominalPlatform is the platform without what no plan may depend on.
func (s Settings) nominalPlatform() plan.Platform {
	p := s.Platform
	p.Latency, p.BackhaulSpeed = 0, 0
	if s.Model() == taskModel && slices.Contains([]string{"run", "compute", "use"}, p.Hold) {
		p.Hold = DefaultSettings().Platform.Hold
	}
	return p
}

// clone returns settings that share no list with these.
func (s Settings) clone() Settings {
	s.Graphs, s.Sites = slices.Clone(s.Graphs), slices.Clone(s.Sites)
	s.Derived, s.Objective.BestRunTimes = slices.Clone(s.Derived), slices.Clone(s.Objective.BestRunTimes)
	s.Users.DeviceSpeed, s.Users.LinkFactor = slices.Clone(s.Users.DeviceSpeed), slices.Clone(s.Users.LinkFactor)
	return s
}
