package outcomes

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/results"
)

const (
	tolerableBias = 1.1 // a bias within this factor of 1 goes without a remark
	heavyTail     = 1.5 // a deviation this many times that of the middle half gets one
)

// Text gives the summary as tables, and says what to train with.
func (s *Summary) Text() string {
	var ended []string
	for _, state := range states {
		ended = append(ended, fmt.Sprint(s.Ended[state], " ", state))
	}
	text := fmt.Sprintf("%s: %s\n\n", display.Count(s.Jobs, "job"), strings.Join(ended, ", "))
	if s.HoldRatio.Jobs > 0 {
		text += s.table("real / planned hold time", func(t Times) Spread { return t.HoldRatio })
	}
	if s.StartDelay.Jobs > 0 {
		text += s.table("start after the planned one, s", func(t Times) Spread { return t.StartDelay })
	}
	return text + strings.Join(s.advice(), "\n") + "\n"
}

func (s *Summary) table(title string, spread func(Times) Spread) string {
	table := display.Table{Header: []string{title, "jobs", "mean", "5%", "median", "95%"}}
	add := func(name string, x Spread) {
		cells := []string{name, strconv.Itoa(x.Jobs)}
		for _, figure := range [...]results.Number{x.Mean, x.P5, x.Median, x.P95} {
			cells = append(cells, display.Figure(float64(figure)))
		}
		table.Add(cells...)
	}
	add("all", spread(s.Times))
	for _, site := range slices.Sorted(maps.Keys(s.Sites)) {
		if len(s.Sites) > 1 {
			add("at "+site, spread(s.Sites[site]))
		}
	}
	for _, graph := range slices.Sorted(maps.Keys(s.Graphs)) {
		if x := spread(s.Graphs[graph]); x.Jobs > 0 {
			add("graph "+graph, x)
		}
	}
	return table.Text() + "\n"
}

func (s *Summary) advice() []string {
	if !s.RuntimeNoise.Known() {
		return []string{fmt.Sprintf("It takes %d released jobs with a hold time to estimate runtime_noise, and the log has %d.", minJobs, s.HoldRatio.Jobs)}
	}
	lines := []string{fmt.Sprintf("Train with --set runtime_noise=%.2f", s.RuntimeNoise)}
	if s.noise > maxNoise {
		lines = append(lines, fmt.Sprintf("That is the most that it allows; the log's own figure is %.2f.", s.noise))
	}
	if bias, sure := s.bias(); sure && max(bias, 1/bias) > tolerableBias {
		lines = append(lines, fmt.Sprintf("Grants are usually held %.3g times as long as planned, but the noise has a mean of 1. "+
			"To close that gap, divide the scenario's speeds by %.3g.", bias, bias))
	}
	if float64(s.LogDeviation) > heavyTail*s.noise+0.01 {
		lines = append(lines, "Some jobs are far from the rest, and do not count towards that figure. Look for clients that failed early, or released late.")
	}
	if s.expiredGrants > 0 {
		lines = append(lines, fmt.Sprintf("The hold times leave out %s whose lease ran out.", display.Count(s.expiredGrants, "grant")))
	}
	return lines
}

// bias is the mean of the lognormal factor that has the log's median and σ. It is sure
// if it is two standard errors of that median from 1.
func (s *Summary) bias() (bias float64, sure bool) {
	bias = float64(s.HoldRatio.Median) * math.Exp(s.noise*s.noise/2)
	standardError := s.noise * math.Sqrt(math.Pi/2/float64(s.HoldRatio.Jobs))
	return bias, math.Abs(math.Log(bias)) > 2*standardError
}
