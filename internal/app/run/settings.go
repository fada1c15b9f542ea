package run

import (
	"reflect"
	"slices"

	"github.com/allot-rl/allot/internal/app/console"
	"github.com/allot-rl/allot/internal/app/settings"
)

// Settings are the first run's, or the defaults, as the layers change them. It warns
// of sources that do not suit them.
func Settings(layers settings.Layers, c *console.Console, sources ...Source) (settings.Settings, error) {
	base, from := settings.Default(), ""
	for _, source := range sources {
		switch {
		case source.Folder == "":
		case from == "":
			base, from = source.Settings, source.Path
		case !sameScenario(base, source.Settings):
			c.Warnf("%s was trained on another scenario than %s, whose scenario is used here", source.Path, from)
		}
	}
	changed, err := layers.Over(base)
	if !slices.Equal(changed.Env.Graphs, base.Env.Graphs) && changed.Holdout == base.Holdout {
		changed.Holdout = 0 // the run's held-out graphs were among its own
	}
	for _, source := range sources {
		if err == nil && source.Folder != "" && trainedOnHeldOut(source.Settings, changed, base) {
			c.Warnf("%s was trained on graphs that are held out here, so they are not new to it", source.Path)
		}
		if err == nil && source.Checkpoint != nil && source.Checkpoint.Meta["observation"] == "classic" && !slices.Equal(changed.Env.Graphs, base.Env.Graphs) {
			c.Warnf("%s knows a graph only by its number, so it suits only the library that it was trained on", source.Path)
		}
	}
	return changed, err
}

// trainedOnHeldOut reports whether now holds out graphs of the base library that
// a run did not. A smaller share of one seed is part of a larger.
func trainedOnHeldOut(trained, now, base settings.Settings) bool {
	return now.Holdout > 0 && slices.Equal(now.Env.Graphs, base.Env.Graphs) &&
		(now.Holdout > trained.Holdout || now.Env.GraphsSeed != trained.Env.GraphsSeed)
}

func sameScenario(a, b settings.Settings) bool {
	a.Env.Graphs, a.Env.Arrivals.Trace = b.Env.Graphs, b.Env.Arrivals.Trace
	return reflect.DeepEqual(a.Env, b.Env)
}
