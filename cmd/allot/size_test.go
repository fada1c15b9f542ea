package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/allot-rl/allot/cmd/internal/sizing"
)

func TestSizeReplaysATraceAtItsRecordedRate(t *testing.T) {
	t.Parallel()
	rows := "time_s\n"
	for i := range 300 {
		rows += fmt.Sprintf("%d\n", 10*i)
	}
	dir := t.TempDir()
	trace, graph := filepath.Join(dir, "t.csv"), filepath.Join(dir, "g.json")
	err := errors.Join(os.WriteFile(trace, []byte(rows), 0o666),
		os.WriteFile(graph, []byte(`{"name": "g", "tasks": [{"id": "a", "work": 4, "pin": "edge"}]}`), 0o666))
	if err != nil {
		t.Fatal(err)
	}
	// A user holds one of the 40 cores for 1, which is also why the target ends the search at once.
	args := []string{"size", "--target-p95", "0.5", "--json", "--graphs", graph, "--set", "arrivals.trace=" + trace, "--out", filepath.Join(dir, "run")}
	for flags, want := range map[string]float64{"": 0.1, "--preset booking": 0.1, "--rate 3": 3, "--set arrivals.load=0.6": 24} {
		out, _ := expectStatus(t, 1, slices.Concat(args, strings.Fields(flags))...)
		var r sizing.Result
		if err := json.Unmarshal([]byte(out), &r); err != nil || math.Abs(r.Rate-want) > 1e-6 {
			t.Errorf("with %q the rate is %g, not %g (%v)", flags, r.Rate, want, err)
		}
	}
}
