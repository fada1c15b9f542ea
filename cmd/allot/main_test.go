package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(withOneCache{m}, map[string]func(){"allot": main, "own-agent": ownAgent})
}

// withOneCache gives the tests one cache, so that each scenario is planned and tuned once.
// Servers keep their state there too, and not in the home folder.
type withOneCache struct{ *testing.M }

func (m withOneCache) Run() int {
	cache, err := os.MkdirTemp("", "allot-cache")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(cache) }()
	_ = os.Setenv("ALLOT_CACHE", cache)
	_ = os.Setenv("XDG_STATE_HOME", cache)
	return m.M.Run()
}

// TestScripts runs testdata/*.txtar. "exits N ARG..." runs allot and demands that status.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(e *testscript.Env) error {
			e.Setenv("ALLOT_CACHE", os.Getenv("ALLOT_CACHE"))
			e.Setenv("XDG_STATE_HOME", filepath.Join(e.WorkDir, ".state"))
			tiny, err := os.ReadFile(filepath.Join("testdata", "tiny.yaml"))
			if err != nil {
				return err
			}
			return os.WriteFile(filepath.Join(e.WorkDir, "tiny.yaml"), tiny, 0o666)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := "exit status 0"
	if err := ts.Exec("allot", args[1:]...); err != nil {
		got = err.Error()
	}
	if got != "exit status "+args[0] {
		ts.Fatalf("%s, want %s", got, args[0])
	}
}
