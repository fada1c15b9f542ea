// Package limit holds the bounds on input, which docs/formats.md states. They
// lie well above real use, and stop a wrong file before it fills the memory.
package limit

import "fmt"

// The bounds.
const (
	FileBytes    = 256 << 20  // of one file, before and after gzip
	Expansion    = 250        // bytes out of gzip for each byte in, past the first ExpansionFree
	Nesting      = 100        // of JSON, XML and DOT
	Tasks        = 1_000_000  // in one graph
	Edges        = 5_000_000  // in one graph
	Graphs       = 100_000    // in one library
	LibraryParts = 10_000_000 // tasks and edges together, in one library
	Arrivals     = 10_000_000 // in one trace
	LineBytes    = 1 << 20    // of one line of CSV

	ExpansionFree = 16 << 20 // small files may pack as well as they like
)

// Exceeded is the error for more than bound things.
func Exceeded(bound int, things string) error {
	return fmt.Errorf("more than %d %s, which is the limit", bound, things)
}
