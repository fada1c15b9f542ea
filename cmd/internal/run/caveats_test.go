package run

import (
	"context"
	"errors"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/cmd/internal/results"
)

// interrupted starts a run and stops it after one stride.
func interrupted(t *testing.T, su *Setup) Folder {
	t.Helper()
	f := Folder(t.TempDir())
	ctx, cancel := context.WithCancel(t.Context())
	if err := Start(ctx, f, su, Job{Progress: func(int, int) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	return f
}

func TestCaveats(t *testing.T) {
	su := prepare(t)
	f := interrupted(t, su)
	if got := must(Open(string(f))).Caveats(); len(got) == 0 || !strings.Contains(got[0], "is unfinished, at step 1000 of 3000") {
		t.Errorf("an interrupted run has %q", got)
	}
	if got := must(Open(f.path(bestFile))).Caveats(); got != nil {
		t.Errorf("a bare checkpoint has %q", got)
	}
	must(Resume(t.Context(), f, su.console, Job{}))
	for cost, want := range map[results.Number][]string{
		1.6: {"the agent of " + string(f) + " validates 25.00% worse than static-price (2.000 against 1.600)"},
		2:   nil,
	} {
		levels := []Level{{Name: "bound", Cost: 1}, {Name: "best-fixed", Cost: 3}, {Name: "static-price", Cost: cost}, {Name: "other", Cost: results.Number(math.NaN())}}
		// The log ends early, as one does that could not be written.
		if err := errors.Join(f.writeLevels(levels), f.writeMetrics([]agent.Metrics{{Cost: 4}, {Step: 1, Cost: 2}, {Step: 2, Cost: 5}})); err != nil {
			t.Fatal(err)
		}
		if got := must(Open(string(f))).Caveats(); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if err := os.Remove(f.path(lastFile)); err != nil || !strings.Contains(f.Unfinished(), "at step 2 of") {
		t.Errorf("without the latest weights: %q, %v", f.Unfinished(), err)
	}
}
