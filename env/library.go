package env

import (
	"errors"
	"fmt"

	"github.com/allot-rl/allot/graphs"
)

// readLibrary takes the graphs of the options, or reads or generates those of the settings.
func readLibrary(s Settings, o Options) ([]*graphs.Graph, error) {
	switch {
	case o.Library != nil:
		return o.Library, validateLibrary(o.Library)
	case len(s.Graphs) > 0:
		return s.Reading.Load(s.Graphs, o.Warn)
	}
	if key := s.Generate.Unused(); key != "" {
		o.warn("generate.%s changes nothing, since the kind is %s", key, s.Generate.Kind)
	}
	return s.Generate.Graphs(s.GraphsSeed)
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
