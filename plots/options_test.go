package plots

import (
	"math"
	"strings"
	"testing"
)

func pooled() Comparison {
	return Comparison{
		Scores: []Score{
			{Policy: "best-fixed", Estimate: Estimate{Value: 3, Low: 2.5, High: 3.5}},
			{Policy: "Double DQN", Estimate: Estimate{Value: 2, Low: 1.9, High: 2.1, Seeds: 5, EpisodesLow: 1.5, EpisodesHigh: 2.5}},
		},
		Bound: 1.8, Options: Options{Intervals: "over the episodes"},
	}
}

func TestSeedsAndEpisodesAreToldApart(t *testing.T) {
	f := must(Compare(pooled()))
	wantTexts(t, f, "over the episodes", "95% interval over 5 seeds")
	want := "policy,value,low,high,unstable,seeds,episodes_low,episodes_high\nbest-fixed,3,2.5,3.5,false,,,\nDouble DQN,2,1.9,2.1,false,5,1.5,2.5\nbound,1.8,,,,,,\n"
	if got := render(t, f, "csv"); got != want {
		t.Errorf("the CSV is\n%s", got)
	}
	if x := f.panels[0].x; x.min > 1.5 {
		t.Errorf("the scale begins at %v, after the agent's interval over the episodes", x.min)
	}
}

func TestOptionsSetLabelsRangeAndScale(t *testing.T) {
	c := pooled()
	c.Options = Options{Title: "Campus", X: Axis{Label: "delay", Min: new(1.0), Max: new(100.0), Log: true}, Labels: map[string]string{"best-fixed": "Static"}}
	f := must(Compare(c))
	wantTexts(t, f, "Campus", "delay", "Static")
	wantTexts(t, f.Narrow(), "Campus", "delay", "Static")
	if share := f.panels[0].x.share(10); math.Abs(share-0.5) > 1e-12 {
		t.Errorf("10 lies at %v of the way from 1 to 100", share)
	}
	if !strings.Contains(render(t, f, "csv"), "best-fixed") {
		t.Error("the CSV has lost the policy's name")
	}
	for want, o := range map[string]Options{
		"must begin above 0":  {X: Axis{Min: new(0.0), Log: true}},
		"cannot run from 50":  {X: Axis{Min: new(50.0)}},
		"cannot run from NaN": {X: Axis{Min: new(nan)}},
		"has names":           {Y: Axis{Log: true}},
		`no "fixed" to label`: {Labels: map[string]string{"fixed": "Static"}},
	} {
		c.Options = o
		if _, err := Compare(c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestZeroOnALogarithmicScaleIsMarkedAtTheEdge(t *testing.T) {
	points := []Point{{X: 1}, {X: 2, Estimate: Estimate{Value: 0.1, Low: 0, High: 0.3}}, {X: 3, Estimate: about(10)}}
	f := must(Lines(Sweep{Points: points, Options: Options{Y: Axis{Log: true}}}))
	if y := f.panels[0].y; !y.has(0.1) || !y.has(10) || y.has(0) {
		t.Errorf("the scale runs from %v to %v", y.min, y.max)
	}
	if svg := render(t, f, "svg"); wellFormed(svg, "svg") != nil || !strings.Contains(svg, ">0<") {
		t.Errorf("the picture is not sound, or does not name the 0:\n%s", svg)
	}
}

func TestAgentsLookAsInTheirCurves(t *testing.T) {
	looks := Options{Agents: []string{"price head", "plain head"}}.styles()
	for i, e := range must(Curves(training(2, 2))).legend[:2] {
		if name, _, _ := strings.Cut(e.name, " ("); looks.of(name) != e.style {
			t.Errorf("agent %d has another look in its curves", i)
		}
	}
	if looks := (Options{Agents: []string{"PPO", "dqn"}}).styles(); looks.of("PPO").colour == looks.of("dqn").colour {
		t.Error("two agents have one colour")
	}
}

func TestNoLevelHasTheColourOfACurve(t *testing.T) {
	log := []Validation{{Response: 2}}
	for _, units := range "12345678" { // these names begin with each of the spare colours
		level := Level{Name: "fixed:1," + string(units), Value: 1}
		f := must(Curves(Training{Runs: []Run{{Name: "allot", Log: log}, {Name: "Mine", Log: log}}, Response: []Level{level}}))
		if len(f.legend) != 3 || f.legend[1].style.colour == f.legend[2].style.colour {
			t.Errorf("the legend is %v", f.legend)
		}
	}
}

func TestCurvesHaveTheChosenPanelsAndFitAColumn(t *testing.T) {
	data := training(2, 2)
	if _, height := must(Curves(data)).Narrow().size(typesetter{}); height > 7*72 {
		t.Errorf("the narrow curves are %.1f inches tall", height/72)
	}
	data.Panels, data.Options.Y.Max = []string{"wait", "loss"}, new(0.25)
	f := must(Curves(data))
	if len(f.panels) != 2 || f.panels[0].y.max != 0.25 || f.panels[1].title != "Loss" {
		t.Errorf("the panels are %+v", f.panels)
	}
	wantTexts(t, f, "↑ best-fixed 0.3")
	data.Panels = []string{"reward"}
	if _, err := Curves(data); err == nil {
		t.Error("an unknown panel passes")
	}
}
