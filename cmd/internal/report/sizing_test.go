package report

import (
	"strings"
	"testing"

	"github.com/allot-rl/allot/cmd/internal/sizing"
)

func TestSizingFigureKeepsToOnePartOfATrace(t *testing.T) {
	trial := func(stage sizing.Stage, p95 float64) sizing.Trial {
		return sizing.Trial{
			Policy: "dqn", Stage: stage, Pool: sizing.Pool{Cores: 2, Bandwidth: 3}, Cost: 5,
			Measurement: sizing.Measurement{P95: p95, CI95: []float64{p95, p95}},
		}
	}
	for trace, want := range map[bool]string{false: "dqn,2,3,5,4,", true: "dqn,2,3,5,9,"} {
		figure, err := sizingFigure(&sizing.Result{Trace: trace, Trials: []sizing.Trial{trial(sizing.Validation, 9), trial(sizing.Confirmation, 4)}})
		if err != nil {
			t.Fatal(err)
		}
		var text strings.Builder
		if err := figure.Write(&text, "csv"); err != nil || !strings.Contains(text.String(), want) {
			t.Errorf("trace %v: got %q, %v, want %q", trace, text.String(), err, want)
		}
	}
}
