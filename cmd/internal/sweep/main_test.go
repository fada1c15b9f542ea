package sweep

import (
	"os"
	"testing"
)

// TestMain gives the tests one cache, so that the baselines are tuned once.
func TestMain(m *testing.M) {
	cache, err := os.MkdirTemp("", "allot-cache")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(cache) }()
	_ = os.Setenv("ALLOT_CACHE", cache)
	m.Run()
}
