// Package corpus finds the public input files that tests and benchmarks read.
// Their licences differ, so they are not part of the project.
package corpus

import (
	"os"
	"path/filepath"
	"testing"
)

// Path joins elem to $ALLOT_CORPUS, and skips the test when that is not set.
func Path(t testing.TB, elem ...string) string {
	t.Helper()
	dir := os.Getenv("ALLOT_CORPUS")
	if dir == "" {
		t.Skip("ALLOT_CORPUS is not set, so the public input files are not at hand")
	}
	return filepath.Join(append([]string{dir}, elem...)...)
}
