package run

import (
	"context"
	"fmt"
	"slices"

	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/cache"
)

// Settings are the first run's, or the defaults, as the layers change them. It tells
// of sources that do not suit them.
func Settings(layers settings.Layers, c *console.Console, sources ...Source) (settings.Settings, error) {
	base, from, first := settings.Default(), "", Folder("")
	for _, source := range sources {
		switch {
		case source.Folder == "":
		case from == "":
			base, from, first = source.Settings, source.Path, source.Folder
		case !sameScenario(first, source.Folder):
			c.Warnf("%s was trained on another scenario than %s, whose scenario is used here", source.Path, from)
		}
	}
	if from != "" && (layers.Preset != "" || len(layers.Configs)+len(layers.Sets) > 0) {
		if err := addBestRunTimes(&base.Env); err != nil {
			return base, err
		}
	}
	changed, err := layers.Over(base)
	if own := base.Env.Arrivals; from != "" && changed.Env.Arrivals.TrainShare == 0 && own.TrainShare > 0 {
		changed.Env.TuneOn = &env.Traffic{Arrivals: own, Episode: base.Env.Episode}
	}
	if !slices.Equal(changed.Env.Graphs, base.Env.Graphs) && changed.Holdout == base.Holdout {
		changed.Holdout = 0 // the run's held-out graphs were among its own
	}
	for _, source := range sources {
		if err == nil && source.Folder != "" && trainedOnHeldOut(source.Settings, changed, base) {
			return changed, fmt.Errorf("%s was trained on graphs that are held out here, so they are not new to it; --set holdout=0 scores on the whole library", source.Path)
		}
		if err == nil && source.Checkpoint != nil && source.Checkpoint.Meta["observation"] == "classic" && !slices.Equal(changed.Env.Graphs, base.Env.Graphs) {
			c.Warnf("%s knows a graph only by its number, so it suits only the library that it was trained on", source.Path)
		}
	}
	return changed, err
}

// addBestRunTimes finds what settings of format 1 lack to keep their deadlines on another platform.
func addBestRunTimes(s *env.Settings) error {
	if s.Objective.DeadlineFactor == 0 || s.Objective.BestRunTimes != nil {
		return nil
	}
	sc, err := env.NewScenario(context.Background(), *s, env.Options{CacheDir: cache.Dir()})
	if err == nil {
		*s = sc.Settings()
	}
	return err
}

// trainedOnHeldOut reports whether now holds out graphs of the base library that
// a run did not. A smaller share of one seed is part of a larger.
func trainedOnHeldOut(trained, now, base settings.Settings) bool {
	return now.Holdout > 0 && slices.Equal(now.Env.Graphs, base.Env.Graphs) &&
		(now.Holdout > trained.Holdout || now.Env.GraphsSeed != trained.Env.GraphsSeed)
}

// sameScenario leaves a run whose files cannot be read to those who need them.
func sameScenario(a, b Folder) bool {
	first, err1 := a.Fingerprint()
	second, err2 := b.Fingerprint()
	return err1 != nil || err2 != nil || first.Difference(second) == ""
}
