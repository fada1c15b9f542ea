package env_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/allot-rl/allot/env"
)

func TestPartsOfATraceHaveTheirOwnMix(t *testing.T) {
	var rows strings.Builder
	rows.WriteString("time,graph\n")
	for i := range 100 {
		fmt.Fprintf(&rows, "%d,%s\n", i, map[bool]string{true: "long", false: "short"}[i < 60])
	}
	s := cluster(20, 1, 1)
	s.Arrivals.Process, s.Arrivals.Trace, s.Episode.Users = "trace", filepath.Join(t.TempDir(), "t.csv"), 40
	if err := os.WriteFile(s.Arrivals.Trace, []byte(rows.String()), 0o666); err != nil {
		t.Fatal(err)
	}
	sc := scenario(t, s, env.Options{}, bag("long", 10), bag("short", 1))
	near(t, "the bound", sc.Bound(), 1, 1e-6)
	near(t, "the response", evaluate(t, sc, fixed(1, 1), 1).Response().Mean, 1, 0)
	near(t, "the scale of training", sc.Scale().Time, 10, 0)
	near(t, "the whole trace's capacity", sc.Capacity(), 20/6.4, 1e-6)
	near(t, "the later part's capacity", sc.In(env.Testing).Capacity(), 20, 1e-6)
	if got := sc.In(env.Training).Weights(); !slices.Equal(got, []float64{1, 0}) {
		t.Errorf("training has the weights %v", got)
	}
}

func TestHeldOutGraphsStayOut(t *testing.T) {
	whole := scenario(t, cluster(20, 1, 1), env.Options{}, bag("long", 10), bag("short", 1))
	part, err := whole.Only([]int{1})
	if err != nil {
		t.Fatal(err)
	}
	part = with(t, part, func(s *env.Settings) { s.Platform.EdgeSpeed = 2 })
	near(t, "the response", evaluate(t, part, fixed(1, 1), 1).Response().Mean, 0.5, 0)
	if _, err := whole.Only([]int{2}); err == nil {
		t.Error("a graph past the library's end was kept")
	}
}
