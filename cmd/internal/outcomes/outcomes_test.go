package outcomes

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

func summarize(t *testing.T, text string) (s *Summary, warnings []string, err error) {
	path := filepath.Join(t.TempDir(), "outcomes.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	s, err = Summarize(path, func(text string) { warnings = append(warnings, text) })
	return s, warnings, err
}

// logOf has jobs that start 2 s late, and hold their grants for so many times the plan's time.
func logOf(jobs int, ratio func(i int) float64) string {
	text := Header + "\n0,,,local,,,,,,,0,,,\n0,,,cancelled,,,,,,,0,,,\n0,,,expired,,1,1,,0,1,1000,1,1000,\n"
	for i := range jobs {
		site, hold := []string{"north", "'=south"}[i%2], float64(1+i%7)
		text += fmt.Sprintf("0,\"a,\"\"b\"\"\",,released,%s,1,1,,,,,%f,%f,2\n", site, hold, hold*ratio(i))
	}
	return text
}

func TestTheSimulatorsNoiseIsRecovered(t *testing.T) {
	const sigma, bias, jobs = 0.4, 1.5, 4000
	rng := rand.New(rand.NewPCG(1, 2))
	s, _, err := summarize(t, logOf(jobs, func(int) float64 { return bias * math.Exp(sigma*rng.NormFloat64()-sigma*sigma/2) }))
	if err != nil {
		t.Fatal(err)
	}
	if math.Abs(float64(s.RuntimeNoise)-sigma) > 0.02 || math.Abs(float64(s.HoldRatio.Mean)-bias) > 0.04 || s.StartDelay.Median != 2 ||
		s.Jobs != jobs+3 || s.Ended[released] != jobs || s.Sites["=south"].HoldRatio.Jobs != jobs/2 {
		t.Errorf("got %+v", s)
	}
	if text := s.Text(); !strings.Contains(text, "--set runtime_noise=0.") || !strings.Contains(text, "divide the scenario's speeds by 1.") ||
		!strings.Contains(text, "leave out 1 grant ") || strings.Contains(text, "Some jobs") {
		t.Error(text)
	}
}

func TestAFewStuckJobsChangeNoAdvice(t *testing.T) {
	const sigma, jobs = 0.25, 38
	log := "graph,state,site,hold_time,held_for,start_delay\n" + strings.Repeat("stuck,released,,10,300,\n", 2)
	for i := range jobs {
		z := distuv.UnitNormal.Quantile((float64(i) + 0.5) / jobs)
		log += fmt.Sprintf("steady,released,,10,%f,\n", 10*math.Exp(sigma*z-sigma*sigma/2))
	}
	s, _, err := summarize(t, log)
	if err != nil {
		t.Fatal(err)
	}
	if math.Abs(float64(s.RuntimeNoise)-sigma) > 0.03 || s.LogDeviation < 0.7 || s.Graphs["stuck"].HoldRatio.Median != 30 || s.Graphs["steady"].HoldRatio.Jobs != jobs {
		t.Errorf("got %+v", s)
	}
	if text := s.Text(); strings.Contains(text, "divide") || !strings.Contains(text, "\ngraph steady ") || !strings.Contains(text, "\ngraph stuck ") {
		t.Error(text)
	}
}

func TestAdvice(t *testing.T) {
	exact := func(int) float64 { return 1 }
	for want, log := range map[string]string{
		"It takes 30 released jobs":                 logOf(minJobs-1, exact),
		"0 jobs: 0 released":                        "",
		"and the log has 0":                         Header,
		"runtime_noise=0.00\nThe hold times":        logOf(minJobs, exact),
		"runtime_noise=0.00\nSome jobs are far":     logOf(100, func(i int) float64 { return min(float64(i)+0.001, 1) }),
		"runtime_noise=3.00\nThat is the most that": logOf(100, func(i int) float64 { return math.Exp(float64(i%2*8 - 4)) }),
	} {
		if s, _, err := summarize(t, log); err != nil {
			t.Error(err)
		} else if !strings.Contains(s.Text(), want) {
			t.Errorf("got\n%swant %q", s.Text(), want)
		}
	}
}

func TestLogsAsPeopleKeepThem(t *testing.T) {
	const header = "state,site,hold_time,held_for,start_delay\n"
	for text, warned := range map[string]int{
		"# May\n" + header + "released,a,2,2.5,\n\n# June\n" + header + "released,a,2,3.5,\n":       0,
		"\ufeffSite;State;Hold time;held_for;start_delay\r\na;released;2;2,5;\r\na;Released;2;3,5;": 0,
		header + "released,a,2,3,\nreleased,a,2\n":                                                  1,
		logOf(1, func(int) float64 { return 1.5 }) + "\x00\x00\n":                                   0,
		"id," + header + "1,released,a,2,2.5,\n#N/A,released,a,2,3.5,\n":                            0,
	} {
		if s, warnings, err := summarize(t, text); err != nil || s.HoldRatio.Mean != 1.5 || len(warnings) != warned {
			t.Errorf("%q gives %+v, %q, %v", text, s, warnings, err)
		}
	}
	for text, want := range map[string]string{
		"time,graph\n1,a\n":           "is not a log of allot serve --log-outcomes",
		header + "done,a,1,1,\n":      `line 2: the state is "done"`,
		header + "released,a,1,,\n":   "line 2: the job is released, but lacks",
		header + "released,a,1,-1,\n": `line 2: held_for is "-1"`,
		header + "expired,a,1,1,NaN":  `line 2: start_delay is "NaN"`,
	} {
		if _, _, err := summarize(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}
