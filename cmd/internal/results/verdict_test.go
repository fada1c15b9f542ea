package results

import (
	"strings"
	"testing"

	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/env"
)

func reportOf(agent, rival []float64) *Report {
	r := new(Report)
	for i, costs := range [][]float64{agent, rival} {
		row := Row{Name: []string{"dqn", "rule"}[i], Kind: []policies.Kind{policies.Agent, policies.Baseline}[i], Responses: []float64{1}}
		for _, cost := range costs {
			row.Score = append(row.Score, env.Means{Cost: cost, Response: cost, Gap: 1})
		}
		row.summarize(false)
		r.Policies = append(r.Policies, row)
	}
	r.judge()
	return r
}

func TestWordsForExtremeDifferences(t *testing.T) {
	for _, c := range []struct {
		agent, rival []float64
		want         []string
	}{
		{[]float64{10, 400_000, 50_000}, []float64{9, 10, 11}, []string{"too wide to tell", "differ too much for an interval", "score more episodes"}},
		{[]float64{1.00001, 2.00001, 1.50001}, []float64{1, 2, 1.5}, []string{"+0.0007%", "as good as rule"}},
		{[]float64{1 + 1e-14, 1.1 + 1e-14}, []float64{1, 1.1}, []string{"the same mean response as rule"}},
	} {
		r := reportOf(c.agent, c.rival)
		text := r.Text(Layout{})
		for _, want := range c.want {
			if !strings.Contains(text, want) {
				t.Errorf("%q is not in:\n%s", want, text)
			}
		}
		if strings.Contains(text, "0.00%") || r.Policies[0].CI95[0] < 0 {
			t.Errorf("the interval is %v, in:\n%s", r.Policies[0].CI95, text)
		}
	}
}

func TestTheRoomInHindsightIsNeverUnderstated(t *testing.T) {
	r := reportOf([]float64{4, 4}, []float64{5, 5})
	for bound, want := range map[Number]string{3.999: "more than 0.1% better than dqn", 3: "more than 25.0% better", 4: "could have done better than dqn", 0: ""} {
		r.Hindsight = bound
		if got := strings.Join(r.inHindsight(), ""); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("with the bound %v: %q", bound, got)
		}
	}
}
