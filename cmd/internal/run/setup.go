// Package run joins the public packages into what the commands do: it builds a
// scenario from settings, trains into a run folder, and scores what is there.
package run

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/cache"
	"github.com/allot-rl/allot/internal/nearest"
)

// Setup is settings with their scenario.
type Setup struct {
	Settings settings.Settings // with the numbers that auto and load came to
	Whole    *env.Scenario     // the whole library
	Scenario *env.Scenario     // the graphs that are not held out
	HeldOut  *env.Scenario     // the others, or nil

	console *console.Console
}

// Prepare reads the graphs and the trace, and plans the tables.
func Prepare(ctx context.Context, s settings.Settings, c *console.Console) (*Setup, error) {
	if err := cmp.Or(s.Validate(), s.CheckGraphs()); err != nil {
		return nil, err
	}
	planning := c.Progress("planning tables")
	defer planning.Close()
	whole, err := env.NewScenario(ctx, s.Env, env.Options{CacheDir: cache.Dir(), Progress: planning.Count, Warn: c.Warn})
	if err != nil {
		return nil, err
	}
	return newSetup(s, whole, c)
}

// With is Prepare for other settings on the same graphs and trace, which it does
// not read again, nor plan again unless their tables change.
func (su *Setup) With(ctx context.Context, s settings.Settings) (*Setup, error) {
	whole, err := su.Whole.With(ctx, s.Env)
	if err != nil {
		return nil, err
	}
	return newSetup(s, whole, su.console)
}

func newSetup(s settings.Settings, whole *env.Scenario, c *console.Console) (_ *Setup, err error) {
	su := &Setup{Settings: s, Whole: whole, Scenario: whole, console: c}
	su.Settings.Env = whole.Settings()
	if s.Holdout == 0 {
		return su, nil
	}
	n := len(whole.Profiles())
	if n < 2 {
		return nil, fmt.Errorf("holdout needs at least 2 graphs, but the library has %d", n)
	}
	// By graphs_seed, so that all training seeds hold out the same graphs.
	order := rand.New(rand.NewPCG(s.Env.GraphsSeed, 0)).Perm(n)
	out := min(max(int(math.Round(s.Holdout*float64(n))), 1), n-1)
	su.Scenario, err = whole.Only(order[out:])
	if err != nil {
		return nil, err
	}
	su.HeldOut, err = whole.Only(order[:out])
	return su, err
}

// heldOutNames lists the graphs that are held out.
func (su *Setup) heldOutNames() (names []string) {
	for i, weight := range su.HeldOut.Weights() {
		if weight > 0 {
			names = append(names, su.Whole.Profiles()[i].Graph.Name)
		}
	}
	slices.Sort(names)
	return names
}

// Model is how the setup's users are served.
func (su *Setup) Model() model.Model { return model.Of(su.Settings.Env) }

// Console is where the setup tells what it does.
func (su *Setup) Console() *console.Console { return su.console }

// YAML writes s, which are the setup's settings but for their paths, with notes
// on what auto and load came to.
func (su *Setup) YAML(s settings.Settings) []byte {
	notes := map[string]string{"arrivals.rate": fmt.Sprintf("users in a unit of time: %s; give load in its place to follow capacity", load(s.Env.Arrivals.Rate, 1, su.Whole.Capacity()))}
	return s.YAML(notes)
}

// FindGraph returns the library's graph of that name, or its first for "".
func (su *Setup) FindGraph(name string) (*env.Profile, error) {
	var names []string
	for _, p := range su.Whole.Profiles() {
		if name == "" || p.Graph.Name == name {
			return p, nil
		}
		names = append(names, p.Graph.Name)
	}
	return nil, fmt.Errorf("the library has no graph %q%s", name, nearest.Hint(name, names))
}
