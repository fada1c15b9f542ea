package main

import (
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/format"
	"github.com/allot-rl/allot/graphs/plan"
	"github.com/allot-rl/allot/internal/cache"
	"github.com/allot-rl/allot/internal/nearest"
)

func newGraphs(s streams) *cobra.Command {
	return group("graphs", "Inspect, plan, generate and convert graphs",
		newGraphsInfo(s), newGraphsPlan(s), newGraphsTable(s), newGraphsGenerate(s), newGraphsConvert(s))
}

const autoLinkHelp = `An auto link speed follows from the graphs given here, unless --graphs or the
settings name a library: then it is that library's, as in its scenario.`

// libraryFlags choose graphs and the platform to plan them on. No queue is
// built, so they serve even where offloading does not pay.
type libraryFlags struct {
	scenarioFlags
	graph string
	// The command's files: those that it reads beside graphs and settings, and those that it writes.
	inputs, outputs []string
}

func (f *libraryFlags) add(cmd *cobra.Command) {
	f.scenarioFlags.add(cmd)
	f.addReading(cmd)
	cmd.Flags().StringVar(&f.graph, "graph", "", "take only the graph of this `NAME`")
}

// addReading gives each setting of the graph readers a flag that is short for --set.
func (f *scenarioFlags) addReading(cmd *cobra.Command) {
	for field := range reflect.TypeFor[format.Options]().Fields() {
		key := field.Tag.Get("yaml")
		if key == "-" {
			continue
		}
		add := cmd.Flags().Func
		if field.Type.Kind() == reflect.Bool {
			add = cmd.Flags().BoolFunc
		}
		add(strings.ReplaceAll(key, "_", "-"), field.Tag.Get("doc"), func(value string) error {
			f.Sets = append(f.Sets, key+"="+value)
			return nil
		})
	}
}

var errNoGraphs = usagef("name a file, folder or glob of graphs; allot graphs generate writes the default ones")

// selection is the graphs that a command line names, and the settings for them.
type selection struct {
	graphs   []*graphs.Graph
	settings env.Settings
	autoFrom int // the number of graphs that an auto link speed follows from, or 0
}

func (f *libraryFlags) open(s streams, paths []string) (sel selection, err error) {
	chosen, err := f.settings(s)
	if err != nil {
		return sel, err
	}
	read := chosen
	read.Env.Graphs = slices.Concat(paths, chosen.Env.Graphs)
	if err := f.checkOutputs(read, f.inputs, f.outputs...); err != nil {
		return sel, err
	}
	given := chosen.Env
	if len(given.Graphs) == 0 && given.Generate.IsDefault() {
		given.Graphs = paths
		if len(paths) == 0 {
			return sel, errNoGraphs
		}
	}
	sel.graphs, sel.settings, err = env.LoadLibrary(given, env.Options{Warn: s.console.Warn})
	if err != nil {
		return sel, err
	}
	if given.Platform.LinkSpeed == 0 {
		sel.autoFrom = len(sel.graphs)
	}
	if len(paths) > 0 && !slices.Equal(paths, given.Graphs) {
		sel.graphs, err = given.Reading.Load(paths, s.console.Warn)
		if err != nil {
			return sel, err
		}
	}
	sel.graphs, err = f.narrow(sel.graphs)
	return sel, err
}

// inspect is open for a command that scores nothing, and so takes graphs without work too.
func (f *libraryFlags) inspect(s streams, paths []string) ([]*graphs.Graph, error) {
	chosen, err := f.settings(s)
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		paths = chosen.Env.Graphs
	}
	var library []*graphs.Graph
	switch {
	case len(paths) > 0:
		library, err = chosen.Env.Reading.Inspect(paths, s.console.Warn)
	case chosen.Env.Generate.IsDefault():
		err = errNoGraphs
	default:
		library, err = chosen.Env.Generate.Graphs(chosen.Env.GraphsSeed)
	}
	if err != nil {
		return nil, err
	}
	return f.narrow(library)
}

// narrow applies --graph.
func (f *libraryFlags) narrow(library []*graphs.Graph) ([]*graphs.Graph, error) {
	if f.graph == "" {
		return library, nil
	}
	g, err := findGraph(library, f.graph)
	return []*graphs.Graph{g}, err
}

func findGraph(library []*graphs.Graph, name string) (*graphs.Graph, error) {
	var names []string
	for _, g := range library {
		if g.Name == name {
			return g, nil
		}
		names = append(names, g.Name)
	}
	return nil, usagef("there is no graph %q%s; allot graphs info lists the names", name, nearest.Hint(name, names))
}

// only is the one graph of a command that takes no more.
func (sel selection) only() (*graphs.Graph, error) {
	if len(sel.graphs) > 1 {
		return nil, usagef("there are %d graphs; choose one, as in --graph %q", len(sel.graphs), sel.graphs[0].Name)
	}
	return sel.graphs[0], nil
}

// planner says what an auto link speed came to, and returns the planner with a
// progress bar, which done takes off the screen.
func (sel selection) planner(s streams) (p plan.Planner, done func()) {
	if sel.autoFrom > 0 {
		s.console.Notef("link speed %s (auto, from %s)", display.Figure(sel.settings.Platform.LinkSpeed), display.Count(sel.autoFrom, "graph"))
	}
	if e := sel.settings; e.Sites != nil || e.Users.DeviceSpeed != nil || e.Users.LinkFactor != nil || e.Users.SNR != nil {
		s.console.Notef("these are the plans of the nominal platform; for a site or a kind of user, set platform.edge_speed, device_speed, link_speed and startup_delay")
	}
	progress := s.console.Progress("planning")
	p = sel.settings.Planner()
	p.CacheDir, p.Progress = cache.Dir(), progress.Count
	return p, progress.Close
}
