package sweep

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func readSpecText(t *testing.T, text string) (*Spec, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "spec.yaml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return ReadSpec(path)
}

func TestCommasThatMayBeDecimalAreRefused(t *testing.T) {
	for _, axis := range []string{
		"objective.energy_weight: [0,5, 1,2]", "arrivals.load: [0,5, 0,7]", "objective.energy_weight: [1, 2,5]",
		"objective.energy_weight: [0,05]", "objective.energy_weight: [0,5,\n    1,2]", "train.steps: [10,500, 20,600]",
		"platform.link_speed: [1,5MB/s, 2,5MB/s]",
	} {
		if _, err := readSpecText(t, "grid:\n  "+axis); err == nil || !strings.Contains(err.Error(), "is ambiguous") {
			t.Errorf("%s: %v", axis, err)
		}
	}
}

func TestOtherCommasSeparateValues(t *testing.T) {
	for axis, cells := range map[string]int{
		"objective.energy_weight: [0,5,1,2]":      4,
		"objective.energy_weight: [0, 5, 1, 2]":   4,
		"objective.energy_weight: [0.5,1, 2]":     3,
		"objective.energy_weight: ['0,5', '1,2']": 2,
		"pool.cores: [8,16, 32]":                  3,
		"agent.hidden: [[64,64], [128,128]]":      2,
	} {
		if spec, err := readSpecText(t, "grid:\n  "+axis); err != nil || len(spec.cells) != cells {
			t.Errorf("%s: %v, want %d cells", axis, err, cells)
		}
	}
}

func TestStoredSweepWithAnAmbiguousListStillOpens(t *testing.T) {
	if spec := parse(t, "grid: {objective.energy_weight: [0,5, 1,2]}"); len(spec.cells) != 4 {
		t.Errorf("it has %d cells", len(spec.cells))
	}
}
