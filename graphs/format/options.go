package format

import "github.com/allot-rl/allot/graphs"

// Options settle what a file leaves in doubt. The tags name and explain each
// field in settings files.
type Options struct{}

// Load is the function [Load] with these options.
func (o Options) Load(paths []string, warn func(string)) ([]*graphs.Graph, error) {
	return Load(paths, warn)
}
