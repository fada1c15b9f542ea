package datafile

import "fmt"

// The bounds on input, of which docs/formats.md states the main ones. They lie well above
// real use, and stop a wrong file before it fills the memory.
const (
	MaxFileBytes    = 256 << 20  // of one file, before and after gzip
	MaxExpansion    = 250        // bytes out of gzip for each byte in, past the first ExpansionFree
	MaxNesting      = 100        // of JSON, XML and DOT
	MaxTasks        = 1_000_000  // in one graph
	MaxEdges        = 5_000_000  // in one graph
	MaxAttributes   = 1000       // of one node or edge
	MaxGraphs       = 100_000    // in one library
	MaxLibraryParts = 10_000_000 // tasks and edges together, in one library
	MaxArrivals     = 10_000_000 // in one trace
	MaxLineBytes    = 1 << 20    // of one line of CSV

	ExpansionFree = 16 << 20 // small files may pack as well as they like
)

// Exceeded is the error for more than bound things.
func Exceeded(bound int, things string) error {
	return fmt.Errorf("more than %d %s, which is the limit", bound, things)
}
