package main

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/allot-rl/allot/cmd/internal/experiment"
)

// testdata/format1 holds files as the first release wrote them: a run on a trace,
// interrupted at step 1000 of 2000, and checkpoints with the dueling and the price
// head. testdata/format2 holds files of the second: an interrupted run that decides on
// arrival, with two sites, two kinds of user and deadlines, a saved score of its users, and
// a study with a variant. testdata/format3 holds an interrupted run with derived settings and a site with a count,
// a saved score of its users with a metric of the user's own, and an interrupted run of the task model.
// Every later version must open them, so they are never remade.

func storedRun(t *testing.T) string {
	t.Helper()
	return copyOf(t, "testdata/format1/run")
}

func copyOf(t *testing.T, fixture string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(fixture)); err != nil {
		t.Fatal(err)
	}
	return dir
}

func expectStatus(t *testing.T, want int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, log bytes.Buffer
	if got := execute(context.Background(), args, &out, &log); got != want {
		t.Fatalf("allot %v exits %d, want %d\n%s", args, got, want, &log)
	}
	return out.String(), log.String()
}

func TestStoredRunsOpenAndGoOn(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ fixture, at, last string }{
		{"testdata/format1/run", "at step 1000 of 2000", "\n2000,"},
		{"testdata/format3/run", "at step 19000 of 30000", "\n30000,"},
		{"testdata/format3/tasks", "at step 1200 of 40000", "\n40000,"},
		{"testdata/format2/run", "at step 16064 of 20000", "\n20000,"},
	} {
		dir := copyOf(t, c.fixture)
		logged := page(t, filepath.Join(dir, "metrics.csv"))
		expectStatus(t, 0, "eval", dir, "--policy", "random")
		expectStatus(t, 0, "plot", dir, "--out", filepath.Join(dir, "curves.svg"))
		if _, log := expectStatus(t, 0, "train", "--resume", dir); !strings.Contains(log, c.at) {
			t.Errorf("%s did not go on from its state:\n%s", c.fixture, log)
		}
		if now := page(t, filepath.Join(dir, "metrics.csv")); !strings.HasPrefix(now, logged) || !strings.Contains(now, c.last) {
			t.Errorf("the log went from\n%s\nto\n%s", logged, now)
		}
	}
}

func TestAStoredStudyGivesTheFiguresThatItGave(t *testing.T) {
	t.Parallel()
	dir := copyOf(t, "testdata/format2/study")
	for _, args := range [][]string{{"sweep", "status", dir, "--markdown"}, {"eval", dir}} {
		if out, _ := expectStatus(t, 0, args...); !regexp.MustCompile(`Double DQN\W+2\.224 (?s:.*)greedy\W+2\.565 `).MatchString(out) {
			t.Errorf("allot %v prints\n%s", args, out)
		}
	}
}

func TestEveryReaderSaysThatARunIsUnfinished(t *testing.T) {
	t.Parallel()
	dir := storedRun(t)
	const want = "is unfinished, at step 1000 of 2000"
	html, picture := filepath.Join(dir, "report.html"), filepath.Join(dir, "curves.svg")
	for _, args := range [][]string{
		{"eval", "--policy", "dqn"}, {"explain"}, {"report", "--policy", "dqn", "--out", html},
		{"plot", "--out", picture}, {"plot", "--kind", "episode", "--out", picture},
	} {
		if _, log := expectStatus(t, 0, append(args, dir)...); strings.Count(log, want) != 1 {
			t.Errorf("allot %v says:\n%s", args, log)
		}
	}
	if !strings.Contains(page(t, html), want) {
		t.Error("the report does not say so")
	}
	expectStatus(t, 0, "train", "--resume", dir)
	if _, log := expectStatus(t, 0, "eval", dir, "--policy", "dqn"); strings.Contains(log, "unfinished") {
		t.Errorf("of a finished run, eval says:\n%s", log)
	}
}

// Stored weights must keep their meaning too: the observation, the head and the
// units must give the Q-values that they gave when the file was written.
func TestStoredCheckpointsKeepTheirValues(t *testing.T) {
	dir := storedRun(t)
	pair := []string{"--config", filepath.Join(dir, "config.yaml"), "--graph", "pair", "--queue", "2"}
	// A hold past every horizon of the price head, before a backlog.
	long := strings.Fields("--graphs testdata/format1/tails.json --graph long --queue 30 " +
		"--set platform.link_speed=1 --set pool.max_cores=2 --set pool.max_bandwidth=2 --set arrivals.rate=1")
	for _, c := range []struct {
		path      string
		situation []string
		want      []float64
	}{
		{filepath.Join(dir, "best.safetensors"), pair, []float64{-0.9071, -2.752, -3.078}},
		{"testdata/format1/dueling.safetensors", pair, []float64{-3.223, -4.309, -4.317}},
		{"testdata/format1/price.safetensors", long, []float64{-86.0392, -87.6737, -88.5113, -88.9316}},
		{"testdata/format2/run/last.safetensors", strings.Fields("--config testdata/format2/run/config.yaml --graph pair --queue 2"),
			[]float64{-3.4522, -6.4932, -6.5222, -6.6921, -7.0449, -7.36, -7.6648, -8.1027, -9.0719}},
	} {
		path, want := c.path, c.want
		out, _ := expectStatus(t, 0, append([]string{"explain", path, "--free-cores", "1", "--json"}, c.situation...)...)
		var e experiment.Explanation
		if err := json.Unmarshal([]byte(out), &e); err != nil || len(e.Grants) != len(want) {
			t.Fatalf("%s: %v\n%s", path, err, out)
		}
		for i, g := range e.Grants {
			if !(math.Abs(float64(g.Q)-want[i]) < 1e-3) {
				t.Errorf("%s: Q of %d,%d is %v, but was %v", path, g.Cores, g.Bandwidth, g.Q, want[i])
			}
		}
	}
}

func TestAStoredAgentOfTheTaskModelKeepsItsValues(t *testing.T) {
	dir := copyOf(t, "testdata/format3/tasks")
	out, _ := expectStatus(t, 0, "explain", filepath.Join(dir, "last.safetensors"), "--config", filepath.Join(dir, "config.yaml"), "--task", "b", "--json")
	var e experiment.TaskExplanation
	if err := json.Unmarshal([]byte(out), &e); err != nil || len(e.Places) != 2 {
		t.Fatalf("%v\n%s", err, out)
	}
	for i, want := range []float64{-0.0146, -4.7348} {
		if p := e.Places[i]; !(math.Abs(float64(p.Q)-want) < 1e-3) {
			t.Errorf("Q of %s is %v, but was %v", p.Place, p.Q, want)
		}
	}
}

func TestNewerFormatsAreNamed(t *testing.T) {
	for _, c := range []struct{ file, now, newer, command string }{
		{"config.yaml", "format: 1", "format: 9", "eval"},
		{"best.safetensors", `"allot_format":"1"`, `"allot_format":"9"`, "eval"},
		{"resume.state", "training state 1", "training state 9", "train --resume"},
	} {
		dir := storedRun(t)
		path := filepath.Join(dir, c.file)
		data, err := os.ReadFile(path)
		if err == nil {
			err = os.WriteFile(path, bytes.Replace(data, []byte(c.now), []byte(c.newer), 1), 0o666)
		}
		if err != nil {
			t.Fatal(err)
		}
		_, log := expectStatus(t, 1, append(strings.Fields(c.command), dir)...)
		if !strings.Contains(log, c.file) || !strings.Contains(log, "format 9") || !strings.Contains(log, "newer") {
			t.Errorf("%s: %s", c.file, log)
		}
	}
}

func TestPretrainedSuitsTheScenario(t *testing.T) {
	t.Parallel()
	few := strings.Fields("--policy best-fixed --episodes 10 --set pool.max_cores=4 --set pool.max_bandwidth=4 --set episode.users=200")
	for _, preset := range []string{"default", "booking", "deadlines"} {
		args := append([]string{"eval", "pretrained", "--preset", preset}, few...)
		if out, _ := expectStatus(t, 0, args...); !strings.Contains(out, "dqn is better than best-fixed") {
			t.Errorf("%s:\n%s", preset, out)
		}
	}
}

// It was trained at one site, with like users, and at less than a third of this load.
func TestAPlacingAgentDoesNotFloodTheLinksFarFromItsTraining(t *testing.T) {
	t.Parallel()
	out, _ := expectStatus(t, 0, "eval", "pretrained", "--preset", "tasks", "--policy", "greedy", "--episodes", "4",
		"--set", "sites=[{name: near, count: 3, cores: 15, bandwidth: 20}]", "--set", "users.link_factor=[0.5, 1, 2]",
		"--set", "arrivals.load=3")
	if !strings.Contains(out, "dqn is better than greedy") {
		t.Error(out)
	}
}

func TestPrintedSettingsLetTheBackhaulFollowTheLink(t *testing.T) {
	t.Parallel()
	library := filepath.Join(t.TempDir(), "library.json")
	expectStatus(t, 0, "graphs", "generate", "--count", "3", "--out", library)
	for _, graphs := range []string{"[]", "[" + library + "]"} {
		text, _ := expectStatus(t, 0, "config", "--preset", "tasks", "--set", "graphs="+graphs)
		path := filepath.Join(t.TempDir(), "mine.yaml")
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		if out, _ := expectStatus(t, 0, "config", "--resolve", "--config", path, "--set", "platform.link_speed=100"); !strings.Contains(out, "backhaul_speed: 2000 ") {
			t.Errorf("with the graphs %s:\n%s", graphs, out)
		}
	}
}

func TestAStoredRunKeepsItsDeadlinesOnAnotherPlatform(t *testing.T) {
	dir := storedRun(t)
	path := filepath.Join(dir, "config.yaml")
	if err := os.WriteFile(path, []byte(strings.Replace(page(t, path), "deadline_factor: 0 ", "deadline_factor: 2 ", 1)), 0o666); err != nil {
		t.Fatal(err)
	}
	times := regexp.MustCompile(`best_run_times: \[.*\]`)
	own, _ := expectStatus(t, 0, "config", "--resolve", dir)
	faster, _ := expectStatus(t, 0, "config", "--resolve", dir, "--set", "platform.edge_speed=100")
	if want := times.FindString(own); want == "" || times.FindString(faster) != want {
		t.Errorf("%q became %q", want, times.FindString(faster))
	}
}

func TestAStoredMetricJoinsItsAgentAndItsRule(t *testing.T) {
	out, _ := expectStatus(t, 0, "eval", "testdata/format3/run", "testdata/format3/score.json", "--episodes", "2", "--policy", "fixed:1,1", "--json")
	if n := strings.Count(out, `"QoE"`); n != 2 {
		t.Errorf("%d rows have the metric:\n%s", n, out)
	}
}

func TestAStoredScoreJoinsItsScenario(t *testing.T) {
	out, _ := expectStatus(t, 0, "eval", "testdata/format2/run", "testdata/format2/score.json", "--episodes", "2", "--policy", "fixed:1,1")
	if !strings.Contains(out, "mine has the same mean cost as fixed:1,1") {
		t.Errorf("the score of that very policy gives\n%s", out)
	}
}
