package sizing

import (
	"strings"
	"testing"
)

const adaptive, fixed = "adaptive-price", "best-fixed"

func TestTextComparesTheCosts(t *testing.T) {
	trial := func(policy string, cost float64) *Trial { return &Trial{Policy: policy, Pool: Pool{1, 1}, Cost: cost} }
	r := Result{Rate: 1, Chosen: trial(dqn, 60), Fixed: trial(fixed, 80), Adaptive: trial(adaptive, 50), scout: adaptive, fixed: fixed}
	for _, want := range []string{"25.0% less than the 1 core and 1 unit that best-fixed", "20.0% more than the 1 core and 1 unit that adaptive-price"} {
		if !strings.Contains(r.Text(), want) {
			t.Errorf("%q is not in\n%s", want, r.Text())
		}
	}
}

func TestShortfallNamesTheBestStableTrial(t *testing.T) {
	r := Result{Target: 2, Floor: 1, Trials: []Trial{
		{Policy: adaptive, Pool: Pool{2, 2}, Measurement: Measurement{P95: 2.5, CI95: []float64{2.4, 2.6}, Unstable: true}},
		{Policy: adaptive, Pool: Pool{9, 9}, Measurement: Measurement{P95: 3, CI95: []float64{2.9, 3.1}}},
		{Policy: adaptive, Pool: Pool{4, 4}, Measurement: Measurement{P95: 4, CI95: []float64{3.9, 4.1}}},
	}}
	if err := r.Shortfall(); err == nil || !strings.Contains(err.Error(), "3.000 (2.900 to 3.100), by adaptive-price on 9 cores") {
		t.Errorf("got %v", err)
	}
}

func TestTextGivesBothPartsOfATrace(t *testing.T) {
	trial := func(stage Stage, p95 float64) Trial {
		return Trial{Policy: dqn, Stage: stage, Pool: Pool{2, 2}, Measurement: Measurement{P95: p95, Rate: 3}, Cost: 5400}
	}
	r := Result{Rate: 5, LaterRate: 3, Trace: true, Trials: []Trial{trial(Validation, 9), trial(Confirmation, 4)}}
	r.Chosen = &r.Trials[1]
	for _, want := range []string{"or 0.5000 a user", "later part, whose rate is 3.000", "earlier part the chosen pool has a p95 of 9.000"} {
		if !strings.Contains(r.Text(), want) {
			t.Errorf("%q is not in\n%s", want, r.Text())
		}
	}
}
