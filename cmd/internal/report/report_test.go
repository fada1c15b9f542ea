package report

import (
	"math"
	"strings"
	"testing"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/plots"
)

func TestNamesStayText(t *testing.T) {
	const name = `"></svg></title><b id=x>`
	figure, err := plots.Gantt(plots.Plan{Title: name, Lanes: []plots.Lane{{Name: name}}, Operations: []plots.Operation{{Name: name, Lane: name, End: 1}}})
	if err != nil {
		t.Fatal(err)
	}
	var html strings.Builder
	err = Page{
		Title: name, Verdict: []string{name}, SettingsNote: name,
		Tables:   []Table{{display.Table{Header: []string{name}, Rows: [][]string{{name, name}}}, name, []string{name}}},
		Figures:  []Figure{{figure, name, name, name}},
		Settings: []Setting{{name, name, name, true}, {name, name, name, false}},
	}.Write(&html)
	if text := html.String(); err != nil || strings.Contains(text, "<b id") || strings.Count(text, "</svg>") != 2 || !strings.Contains(text, "&lt;b id=x&gt;") {
		t.Errorf("%v:\n%s", err, text)
	}
}

func TestTheVerdictHidesNoBadRun(t *testing.T) {
	agent := func(name string, cost float64, verdict string) results.Row {
		return results.Row{Name: name, Kind: policies.Agent, Cost: cost, Unstable: cost > 5, Versus: &results.Difference{Mean: cost - 3, Verdict: verdict}}
	}
	p := newPage("runs", &results.Report{
		Rival: "best-fixed", Bound: results.Number(math.NaN()), Spread: &results.Spread{Runs: 3, Median: 4},
		Policies: []results.Row{agent("a", 2, "better"), agent("b", 4, "worse"), agent("c", 9, "worse"), {Name: "best-fixed", Cost: 3}},
	})
	if p.Verdict[0] != "Each of the 3 comparisons has its own verdict." {
		t.Errorf("the verdict starts with %q", p.Verdict[0])
	}
	for _, want := range []string{"b is worse than best-fixed", "mean response of 4.000.", "c is unstable"} {
		if text := strings.Join(p.Verdict, "\n"); !strings.Contains(text, want) {
			t.Errorf("the verdict lacks %q:\n%s", want, text)
		}
	}
}
