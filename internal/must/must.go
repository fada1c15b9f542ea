// Package must ends a program at its first error. It is for the programs that make
// the manual's figures, which are of no use without all their parts.
package must

import "log"

// Do ends the program if there is an error.
func Do(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Get is Do for a call that also returns a value.
func Get[T any](value T, err error) T {
	Do(err)
	return value
}
