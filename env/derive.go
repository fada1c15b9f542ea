package env

import (
	"math"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/plan"
)

// LoadLibrary reads or generates the graphs of s, and returns them with s as it
// applies to them: an auto link speed is a number, and no grant exceeds the pool.
// [NewScenario] does this itself; it is for planning without a queue.
func LoadLibrary(s Settings, o Options) ([]*graphs.Graph, Settings, error) {
	err := s.Validate()
	if err != nil {
		return nil, s, err
	}
	library, err := readLibrary(s, o)
	if err != nil {
		return nil, s, err
	}
	if s.Platform.LinkSpeed == 0 {
		s.Platform.LinkSpeed = autoLinkSpeed(library, s.Platform.DeviceSpeed)
	}
	largest := s.largestGrant()
	if s.Pool.MaxCores > largest.Cores {
		o.warn("pool.max_cores is lowered from %d to the pool's %d", s.Pool.MaxCores, largest.Cores)
		s.Pool.MaxCores = largest.Cores
	}
	if s.Pool.MaxBandwidth > largest.Bandwidth {
		o.warn("pool.max_bandwidth is lowered from %d to the pool's %d", s.Pool.MaxBandwidth, largest.Bandwidth)
		s.Pool.MaxBandwidth = largest.Bandwidth
	}
	if s.Platform.LinkSpeed == plan.Unlimited && largest.Bandwidth < largest.Cores {
		o.warn("every grant takes a unit of bandwidth even on an unlimited link, so at most %d users run at once; raise pool.bandwidth to %d to lift that",
			largest.Bandwidth, largest.Cores)
	}
	return library, s, nil
}

// autoLinkSpeed makes the library's data take as long at one unit as its work
// on one device core.
func autoLinkSpeed(library []*graphs.Graph, deviceSpeed float64) float64 {
	var work, data float64
	for _, g := range library {
		work += g.TotalWork()
		data += g.TotalEdgeData()
		for _, t := range g.Tasks {
			data += t.Input + t.Output
		}
	}
	if speed := data / (work / deviceSpeed); speed > 0 && !math.IsInf(speed, 1) {
		return speed
	}
	return 1
}
