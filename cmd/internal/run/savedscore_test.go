package run

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/results"
)

func savedScore(t *testing.T, su *Setup) (*results.Report, []byte) {
	rule := must(su.Baseline(t.Context(), "fixed:1,1"))
	lineup := policies.Lineup{Agents: []policies.Learner{{Name: "PPO", Policy: rule.Policy}}, Baselines: []string{"fixed:1,2"}}
	report := must(su.Score(t.Context(), lineup, results.Options{Seed: 7, Episodes: 4}))
	return report, must(json.Marshal(su.Save(report, 1)))
}

func readBack(t *testing.T, text []byte) (*SavedScore, error) {
	path := filepath.Join(t.TempDir(), "ppo")
	if err := os.WriteFile(path, text, 0o666); err != nil || !IsSavedScore(path) {
		t.Fatalf("no saved score: %v", err)
	}
	return ReadScore(path)
}

func TestASavedScorePairsOnlyWithItsOwnUsers(t *testing.T) {
	su := prepare(t, "holdout=0.25")
	report, text := savedScore(t, su)
	saved := must(readBack(t, text))
	rows, heldOut := SavedScores{saved}.Rows(Users{su.Fingerprint(), 7, 4})
	if len(rows) != 1 || rows[0].Score.Minus(report.Find("fixed:1,2").Score).Mean != report.Find("PPO").Versus.Mean ||
		heldOut[0].Cost != report.Holdout.Find("PPO").Cost {
		t.Errorf("the rows come back as %+v and %+v", rows, heldOut)
	}
	for set, want := range map[string]string{
		"agent.lr=0.5": "", "arrivals.load=0.3": "its arrivals.rate is ", "pool.cores=7": "its pool.cores is 40, not 7", "graphs_seed=2": "its graphs_seed is 1, not 2",
	} {
		got := saved.Mismatch(Users{prepare(t, "holdout=0.25", set).Fingerprint(), 7, 4})
		if !strings.HasPrefix(got, want) || want == "" && got != "" {
			t.Errorf("with %s the mismatch is %q, want %q", set, got, want)
		}
	}
	own := su.Fingerprint()
	if saved.Mismatch(Users{own, 1, 4}) == "" || saved.Mismatch(Users{own, 7, 3}) == "" {
		t.Error("another seed or number of episodes passes")
	}
}

func TestAScoreMayHaveItsKeysSorted(t *testing.T) {
	report, text := savedScore(t, prepare(t))
	var keys map[string]json.RawMessage
	if err := json.Unmarshal(text, &keys); err != nil {
		t.Fatal(err)
	}
	if got := must(readBack(t, must(json.Marshal(keys)))).Agents[0].Row.Cost; got != report.Find("PPO").Cost {
		t.Errorf("the cost comes back as %g", got)
	}
}

func TestADamagedScoreIsRefused(t *testing.T) {
	_, text := savedScore(t, prepare(t))
	for change, want := range map[[2]string]string{
		{`"allot_score":2`, `"allot_score":3`}: "has format 3",
		{`"episodes":4`, `"episodes":5`}:       "some of the 5 episodes",
		{`"ci95":[`, `"ci95":[1,`}:             "2 ends",
		{`"mean_response":`, `"other":`}:       "not that of its episodes",
		{"]}]}", ""}:                           "is damaged",
	} {
		if _, err := readBack(t, bytes.Replace(text, []byte(change[0]), []byte(change[1]), 1)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", change, err, want)
		}
	}
}
