package results

import (
	"math"
	"strings"
	"testing"

	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/env"
)

// twoVariants has three seeds of A at 4, 5 and 6, two of B at 7, and a rule at 8. An
// episode moves every policy by 1.
func twoVariants() *Report {
	r := &Report{Episodes: 3, Users: 1, Bound: 2, Hindsight: 3}
	for i, cost := range []float64{4, 5, 6, 7, 7, 8} {
		row := Row{Name: "dqn:" + string(rune('a'+i)), Group: "AAABB "[i : i+1], Kind: policies.Agent, Responses: []float64{cost}}
		if i == 5 {
			row.Name, row.Group, row.Kind = "[rule]_1", "", policies.Baseline
		}
		for _, c := range []float64{cost - 1, cost, cost + 1} {
			row.Score = append(row.Score, env.Means{Cost: c, Response: c, Gap: 1})
		}
		row.summarize(false)
		r.Policies = append(r.Policies, row)
	}
	r.judge()
	return r
}

func TestSeedsArePooledWithinAConfigurationOnly(t *testing.T) {
	r := twoVariants()
	shown := r.Shown(false)
	if len(shown.Policies) != 3 || shown.Spread != nil || len(r.Policies) != 6 {
		t.Fatalf("%d rows are shown of %d, with the spread %v", len(shown.Policies), len(r.Policies), shown.Spread)
	}
	// 4.303/√3, from a table of t with 2 degrees of freedom.
	const half = 2.484
	a, b := shown.Find("A"), shown.Find("B")
	if a.Cost != 5 || math.Abs(a.CostCI95.half()-half) > 1e-3 || math.Abs(P95.Interval(*a).half()-half) > 1e-3 || a.Versus.Verdict != better {
		t.Errorf("A is %+v", a)
	}
	if b.CostCI95.half() != 0 || math.Abs(Cost.OverEpisodes(*b).half()-half) > 1e-3 {
		t.Errorf("B has the intervals %v over seeds and %v over episodes", b.CostCI95, Cost.OverEpisodes(*b))
	}
}

func TestPaperLeavesOutAnIntervalThatSaysNothing(t *testing.T) {
	rows := []Row{{Cost: 2, CostCI95: Interval{-4, 8}}}
	if cell, legend := Cost.withInterval(rows[0]), Cost.legend(rows); cell != "2.000 ± ?" || !strings.Contains(legend, "too wide to tell") {
		t.Errorf("got %q and %q", cell, legend)
	}
	if Missed.saysNothing(Interval{-0.001, 0.003}) || !Missed.saysNothing(Interval{-3, 3.4}) {
		t.Error("a share's interval says nothing only if it covers every share")
	}
}

func TestNotesSayWhyTheHindsightBoundIsTheLowerOne(t *testing.T) {
	for hindsight, want := range map[Number]bool{1: true, 3: false, 0: false} {
		r := Report{Bound: 2, Hindsight: hindsight}
		if got := strings.Contains(strings.Join(r.Notes(), " "), "either can be the higher"); got != want {
			t.Errorf("a hindsight bound of %v gives %q", hindsight, r.Notes())
		}
	}
}

func TestLaTeXHasTheBestInBoldAndNamesAsText(t *testing.T) {
	var text strings.Builder
	if err := WriteLaTeX(&text, []*Report{twoVariants().Shown(false)}, Look{Rows: map[string]string{"B": `50% of $\x`}}); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`A & \textbf{5.000 $\pm$ 2.484$^\dagger$} & 0 & \textbf{5.000}`, `50\% of \$\textbackslash{}x & 7.000`,
		`{[}rule{]}\_1 & 8.000 $\pm$ 2.484 &`, "hindsight bound & 3.000", "over 2 to 3 training seeds",
	} {
		if !strings.Contains(text.String(), want) {
			t.Errorf("%s is not in\n%s", want, &text)
		}
	}
}

func TestASavedAgentNeedsANameOfItsOwn(t *testing.T) {
	for _, name := range []string{"A", "dqn:a", "greedy", "bound"} {
		if err := twoVariants().Add([]Row{{Name: name}}, 0); err == nil {
			t.Errorf("%s passes", name)
		}
	}
}

// Both seeds lose to the rule, but by such different amounts that a third might not.
func TestASweepAndAnEvaluationGiveOneVerdict(t *testing.T) {
	first, second := reportOf([]float64{2.1, 3.1}, []float64{2, 3}), reportOf([]float64{3, 4}, []float64{2, 3})
	both := &Report{Policies: []Row{first.Policies[0], second.Policies[0], first.Policies[1]}}
	both.Policies[0].Group, both.Policies[1].Group = policies.DQN, policies.DQN
	both.judge()
	want := both.Shown(false).Findings()[0]
	if first.Policies[0].Versus.Verdict != worse || !strings.Contains(want, undecided) {
		t.Fatalf("one seed is %s, and of both: %s", first.Policies[0].Versus.Verdict, want)
	}
	ofSweep, ofRuns := Across{Reports: []*Report{Pooled(first, second)}}.Verdicts(), both.Shown(false).Headline()
	if len(ofSweep) != 1 || ofSweep[0] != want || ofRuns[0] != want {
		t.Errorf("a sweep's report says %q, that of runs %q, and eval %q", ofSweep, ofRuns, want)
	}
}
