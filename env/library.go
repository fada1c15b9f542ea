package env

import (
	"errors"
	"fmt"

	"github.com/allot-rl/allot/graphs"
)

// generatedGraphs is the size of the library when the settings name no files.
const generatedGraphs = 50

// readLibrary takes the graphs of the options, or reads or generates those of the settings.
func readLibrary(s Settings, o Options) ([]*graphs.Graph, error) {
	switch {
	case o.Library != nil:
		return o.Library, validateLibrary(o.Library)
	case len(s.Graphs) > 0:
		return s.Reading.Load(s.Graphs, o.Warn)
	}
	return graphs.Generate(generatedGraphs, s.GraphsSeed), nil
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
