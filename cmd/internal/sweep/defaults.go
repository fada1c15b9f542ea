package sweep

import (
	"math"

	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/env"
)

// A sweep keeps the defaults that it began with, so that its earlier and later runs are alike.

const overlapKey = "agent.overlap"

// lastWithoutBase is the last format in which each cell derived its own rate, link and deadlines.
const lastWithoutBase = 2

// lastWithOneLearner is the last format in which the defaults of learning did not follow the model.
const lastWithOneLearner = 2

// oldDefaults are the values that every preset had in a format, of the keys whose default has
// changed in some preset since.
func oldDefaults(format int) (sets []settings.Assignment) {
	for _, old := range []struct {
		lastFormat int
		key, value string
	}{
		{2, "queue.depth", "100"},
		{1, overlapKey, "0"},
		{1, "episode.users", "1000"},
		{1, "episode.warmup", "0"},
		{1, "platform.compute_power", "0.9"},
		{1, "platform.send_power", "1.3"},
		{1, "platform.receive_power", "1"},
	} {
		if format <= old.lastFormat {
			sets = append(sets, settings.Assignment{Key: old.key, Value: textNode(old.value)})
		}
	}
	return sets
}

// inFormat returns the spec as a sweep of that format means it.
func (s *Spec) inFormat(format int) (*Spec, error) {
	if format == manifestFormat {
		return s, nil
	}
	return parseSpec(s.text, s.name, s.path, format)
}

// oldAutoLink is what auto comes to up to the format lastWithoutBase: the data of all graphs,
// whatever their weights, takes as long at one unit as their work on one device core.
func oldAutoLink(s env.Settings) (float64, error) {
	library, _, err := env.LoadLibrary(s, env.Options{})
	var work, data float64
	for _, g := range library {
		work += g.TotalWork()
		data += g.TotalEdgeData()
		for _, t := range g.Tasks {
			data += t.Input + t.Output
		}
	}
	speed := data / (work / s.Platform.DeviceSpeed)
	if !(speed > 0) || math.IsInf(speed, 1) {
		speed = 1
	}
	return speed, err
}
