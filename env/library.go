package env

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/format"
)

// generatedGraphs is the size of the library when the settings name no files.
const generatedGraphs = 50

// LoadLibrary reads or generates the graphs of s, and returns them with s as it
// applies to them: an auto link speed is a number, and no grant exceeds the pool.
// [NewScenario] does this itself; it is for planning without a queue.
func LoadLibrary(s Settings, o Options) ([]*graphs.Graph, Settings, error) {
	err := s.Validate()
	if err != nil {
		return nil, s, err
	}
	library := o.Library
	switch {
	case library != nil:
		err = validateLibrary(library)
	case len(s.Graphs) > 0:
		library, err = format.Load(s.Graphs, o.Warn)
	default:
		library = graphs.Generate(generatedGraphs, s.GraphsSeed)
	}
	if err != nil {
		return nil, s, err
	}
	if s.Platform.LinkSpeed == 0 {
		s.Platform.LinkSpeed = autoLinkSpeed(library, s.Platform.DeviceSpeed)
	}
	if s.Pool.MaxCores > s.Pool.Cores {
		o.warn("pool.max_cores is lowered from %d to the pool's %d", s.Pool.MaxCores, s.Pool.Cores)
		s.Pool.MaxCores = s.Pool.Cores
	}
	if s.Pool.MaxBandwidth > s.Pool.Bandwidth {
		o.warn("pool.max_bandwidth is lowered from %d to the pool's %d", s.Pool.MaxBandwidth, s.Pool.Bandwidth)
		s.Pool.MaxBandwidth = s.Pool.Bandwidth
	}
	return library, s, nil
}

func validateLibrary(library []*graphs.Graph) error {
	if len(library) == 0 {
		return errors.New("the library has no graphs")
	}
	for _, g := range library {
		if err := g.Validate(); err != nil {
			return fmt.Errorf("graph %q: %w", g.Name, err)
		}
	}
	return nil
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

// weigh sets how often each graph is drawn, and all that follows from that.
func (sc *Scenario) weigh(keep func(graph int) bool) {
	sc.weights, sc.cumulative = make([]float64, len(sc.profiles)), make([]float64, len(sc.profiles))
	total, even := 0.0, true
	for i, p := range sc.profiles {
		if keep(i) {
			sc.weights[i] = cmp.Or(p.Graph.Weight, 1)
		}
		total += sc.weights[i]
		sc.cumulative[i] = total
		even = even && sc.weights[i] == sc.weights[0]
	}
	if even {
		sc.cumulative = nil
	}
	for i := range sc.weights {
		sc.weights[i] /= total
	}
	if sc.trace != nil && sc.trace.graphs != nil {
		clear(sc.weights)
		for _, graph := range sc.trace.graphs {
			sc.weights[graph]++
		}
		for i := range sc.weights {
			sc.weights[i] /= float64(len(sc.trace.graphs))
		}
	}
	sc.scale = sc.findScale()
	sc.capacity, sc.scale.CoreWeight = sc.findCapacity()
}

// mean is the mean of f over the graphs as users draw them.
func (sc *Scenario) mean(f func(*Profile) float64) float64 {
	sum := 0.0
	for i, p := range sc.profiles {
		if sc.weights[i] > 0 {
			sum += sc.weights[i] * f(p)
		}
	}
	return sum
}
