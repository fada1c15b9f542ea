package sweep

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/env"
)

// A sweep keeps the defaults that it began with, so that its earlier and later runs are alike.

const overlapKey = "agent.overlap"

// lastWithoutBase is the last format in which each cell derived its own rate, link and deadlines.
const lastWithoutBase = 2

// oldDefaults are the values that every preset had in a format, of the keys whose default has
// changed in some preset since.
func oldDefaults(format int) map[string]string {
	values := map[string]string{}
	if format <= 2 {
		values["queue.depth"] = "100"
	}
	if format == 1 {
		maps.Copy(values, map[string]string{
			overlapKey:               "0",
			"episode.users":          "1000",
			"episode.warmup":         "0",
			"platform.compute_power": "0.9",
			"platform.send_power":    "1.3",
			"platform.receive_power": "1",
		})
	}
	return values
}

// inFormat returns the spec as a sweep of that format means it.
func (s *Spec) inFormat(format int) (*Spec, error) {
	if format == manifestFormat {
		return s, nil
	}
	root, err := settings.Parse(s.text, s.path)
	if err != nil {
		return nil, err
	}
	var given specParser
	if err := given.readParts(root); err != nil {
		return nil, err
	}
	if given.derive == fromBase {
		return nil, fmt.Errorf("the spec says derive: %s, but in a sweep of format %d each cell derives its own; choose another --out", fromBase, format)
	}
	old := *s
	old.cells = slices.Clone(s.cells)
	for i := range old.cells {
		c, sets := &old.cells[i], slices.Concat(given.base, given.grid)
		if s.variants > 0 {
			sets = append(sets, given.variants[i*s.variants/len(s.cells)].sets...)
		}
		for key, value := range oldDefaults(format) {
			if find(sets, key) != nil {
				continue
			}
			if err := c.settings.Assign(key + "=" + value); err != nil {
				return nil, err
			}
		}
		c.base = nil
	}
	return &old, nil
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
