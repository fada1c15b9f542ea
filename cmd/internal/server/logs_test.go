package server

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/allot-rl/allot/cmd/internal/outcomes"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/trace"
)

func TestArrivalLogIsATrace(t *testing.T) {
	const odd, now = "=a,\n\"b\"", 1.8e9
	c := Config{ArrivalLog: filepath.Join(t.TempDir(), "arrivals.csv"), Scenario: scenario(t, 40, chain("short", 4), chain(odd, 40))}
	h := startAt(t, now, c)
	h.submit(named("short"), granted, "Idempotency-Key", "k")
	h.post(named("short"), "Idempotency-Key", "k")
	h.clock.set(now + 1.5)
	h.submit(inline(chain(odd, 40)), granted)
	must(t, h.stop())

	h = startAt(t, now+4, c)
	h.submit(named("short"), granted)
	got, err := trace.Load(c.ArrivalLog, trace.Options{}, func(text string) { t.Error(text) })
	if err != nil || !slices.Equal(got.Times, []float64{0, 1.5, 4}) || !slices.Equal(got.Graphs, []string{"short", odd, "short"}) {
		t.Errorf("got %+v, %v", got, err)
	}

	must(t, os.Remove(c.ArrivalLog))
	must(t, os.Mkdir(c.ArrivalLog, 0o700))
	h.submit(named("short"), granted)
	if len(h.warnings) != 1 {
		t.Errorf("a log that cannot be written gave the warnings %q", h.warnings)
	}
}

func logWith(t *testing.T, text string) (path string, content func() string) {
	path = filepath.Join(t.TempDir(), "arrivals.csv")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path, func() string {
		data, err := os.ReadFile(path)
		must(t, err)
		return string(data)
	}
}

// tryLog prepares a log of arrivals with the usual two columns, and gives it up again.
func tryLog(t *testing.T, path string, warn func(string)) error {
	l := arrivalLog(path, scenario(t, 4))
	defer l.unlock()
	return l.prepare(t.Context(), warn)
}

func addRow(t *testing.T, path string) error {
	l := arrivalLog(path, scenario(t, 4))
	return l.add([]logRow{{"time": "4", "graph": "c"}})
}

func TestALogIsOnlyAddedTo(t *testing.T) {
	for text, ending := range map[string]string{
		"time,graph\n1,a\n# swapped the 19\" rack\n2,b\n":        "",
		"time,graph\n1,a\n\"# swapped the 19\"\" rack\",\n2,b\n": "",
		"\ufefftime,graph\r\n1,a\r\n2,b\r\n":                     "",
		"\"time\",\"graph\"\n\"1\",\"a\"\n\"2\",\"b\"\n":         "",
		"# May\n\nTime, Graph,\n1, a,\n,,\n2E+00,b,\n":           "",
		"time,graph\n1,a\n2,b":                                   "\n",
		"time,graph\n1,a\n2,\"b":                                 "\"\n",
	} {
		path, content := logWith(t, text)
		warned := false
		must(t, tryLog(t, path, func(string) { warned = true }))
		must(t, addRow(t, path))
		row := "4,c\n"
		if strings.Contains(text, "Graph,\n") { // a spreadsheet has padded the rows
			row = "4,c,\n"
		}
		if got := content(); got != text+ending+row || warned != (ending != "") {
			t.Errorf("%q became %q; warned: %v", text, got, warned)
		}
		if got, err := trace.Load(path, trace.Options{}, nil); err != nil || !slices.Equal(got.Times, []float64{0, 1, 3}) || !slices.Equal(got.Graphs, []string{"a", "b", "c"}) {
			t.Errorf("%q reads as %+v, %v", content(), got, err)
		}
	}
}

func TestWhatAPowerCutLeftOfARowStopsNoServer(t *testing.T) {
	for _, rest := range []string{"18", "1800000002,sho", "\x00\x00\x00"} {
		path, content := logWith(t, "time,graph\n1,a\n"+rest)
		for range 2 {
			must(t, tryLog(t, path, func(string) {}))
		}
		if got := content(); got != "time,graph\n1,a\n"+rest+"\n" {
			t.Errorf("got %q", got)
		}
	}
}

func TestAFileThatRowsWouldSpoilIsRefusedUntouched(t *testing.T) {
	for text, want := range map[string]string{
		"notes":                         "holds something else",
		"time":                          "holds something else",
		"# notes\n":                     "holds something else",
		"time;graph\n1,5;a\n":           "holds something else",
		"graph,time\na,1\n":             "holds something else",
		"time,graph,user\n1,a,me\n":     "holds something else",
		"\xff\xfet\x00i\x00m\x00e\x00":  "holds something else",
		"time,graph\n1,caf\xe9\n2,b\n":  "line 2 is not in UTF-8",
		"time,graph\n1,a\n9:30,b\n":     `line 3 starts with "9:30"`,
		"time,graph\n1,\"a\n2,b\n3,c\n": "line 2: a quote is never closed",
	} {
		path, content := logWith(t, text)
		if err := tryLog(t, path, func(string) {}); err == nil || !strings.Contains(err.Error(), want) || content() != text {
			t.Errorf("%q became %q, with %v; want %q", text, content(), err, want)
		}
	}
}

func TestALogThatIsSavedAgainWhileTheServerRuns(t *testing.T) {
	for text, want := range map[string]string{"time,graph\n1,a": "time,graph\n1,a\n4,c\n", "time;graph\n1;a\n": "time;graph\n1;a\n"} {
		path, content := logWith(t, text)
		if err := addRow(t, path); content() != want || (err != nil) != (text == want) {
			t.Errorf("%q became %q, with %v", text, content(), err)
		}
	}
}

func TestTheLogReplaysTheSameUsers(t *testing.T) {
	path := filepath.Join(t.TempDir(), "arrivals.csv")
	h := startBooking(t, Config{ArrivalLog: path}, func(s *env.Settings) { s.Objective.DeadlineFactor = 2 })
	own := strings.TrimSuffix(inline(leading("own", 14_400)), "}")
	requests := []struct{ body, want string }{
		{named("short"), "work 5, deadline 6, device 1, links 1 1"},
		{`{"graph": "long", "device_speed": 3, "link_factors": {"South": 5}}`, "work 41, deadline 24, device 2, links 1 4"},
		{`{"graph": "long", "deadline": 30, "link_factors": {"north": 4}}`, "work 41, deadline 30, device 1, links 4 1"},
		{own + `, "device_speed": 2}`, "work 14401, deadline 7204, device 2, links 1 1"},
	}
	for i := range 2 * len(requests) {
		h.clock.set(float64(i))
		h.submit(requests[i%len(requests)].body, queued)
	}
	if kept, _ := os.ReadDir(trace.GraphsFolder(path)); len(kept) != 2 {
		t.Errorf("the folder of graphs has %v", kept)
	}

	s := h.config.Scenario.Settings()
	s.Arrivals.Process, s.Arrivals.Trace, s.Arrivals.TrainShare = "trace", path, 0.5
	sc, err := env.NewScenario(t.Context(), s, env.Options{Library: h.config.Scenario.Library(), Warn: func(text string) { t.Log(text) }})
	must(t, err)
	var got, want []string
	_, err = env.Evaluate(t.Context(), sc, northward, env.Evaluation{Episodes: 1, Visit: func(_ int, users []env.Outcome) error {
		for _, o := range users {
			got = append(got, fmt.Sprintf("work %v, deadline %v, device %v, links %v %v",
				o.Profile.Graph.TotalWork(), o.Profile.Deadline, sc.DeviceSpeed(o.User), sc.LinkFactor(o.User, 0), sc.LinkFactor(o.User, 1)))
		}
		return nil
	}})
	for _, r := range requests {
		want = append(want, r.want)
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestALogGetsTheColumnsThatItLacks(t *testing.T) {
	const more = "device_speed,link_factor_north,link_factor_south"
	for text, want := range map[string]string{
		"time,graph\n1,a\n2,\"b,\nc\"\n":               "time,graph," + more + "\n1,a,,,\n2,\"b,\nc\",,,\n4,short,2,1,1\n",
		"\ufeff# May\r\ntime,graph\r\n1,a\r\n\r\n2,b":  "\ufeff# May\r\ntime,graph," + more + "\r\n1,a,,,\r\n\r\n2,b,,,\n4,short,2,1,1\n",
		"time,graph\n1,a,7\ntime,graph\n2,b\n":         "time,graph,," + more + "\n1,a,7,,,\ntime,graph,," + more + "\n2,b,,,,\n4,short,,2,1,1\n",
		"time,graph,link_factor_south\n1,a,4\n2,b,1\n": "time,graph,link_factor_south,device_speed,link_factor_north\n1,a,4,,\n2,b,1,,\n4,short,1,2,1\n",
	} {
		path, content := logWith(t, text)
		h := startBooking(t, Config{ArrivalLog: path})
		h.clock.set(4)
		h.post(`{"graph": "short", "device_speed": 2}`)
		if content() != want {
			t.Errorf("%q became %q, want %q", text, content(), want)
		}
		if got, err := trace.Load(path, trace.Options{}, nil); err != nil || !slices.Equal(got.Kinds[trace.DeviceSpeed], []float64{0, 0, 2}) {
			t.Errorf("%q reads as %+v, %v", content(), got, err)
		}
	}
}

func TestLogsArePrivateAndHaveOneWriter(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it has neither modes nor links for everybody")
	}
	t.Parallel()
	old, _ := logWith(t, "time,graph\n1,a\n")
	must(t, os.Chmod(old, 0o644))
	c := Config{ArrivalLog: old, OutcomeLog: old + ".outcomes"}
	h := start(t, c)
	h.submit(inline(chain("own", 9)), granted)
	files, _ := filepath.Glob(filepath.Join(trace.GraphsFolder(old), "*"))
	for _, path := range []string{c.ArrivalLog, c.OutcomeLog, files[0]} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", path, info.Mode(), err)
		}
	}
	must(t, os.Link(old, old+".hard"))
	must(t, os.Symlink(old, old+".soft"))
	must(t, os.Rename(c.OutcomeLog, old+".moved"))
	var tries sync.WaitGroup
	for _, second := range []Config{{ArrivalLog: old}, {ArrivalLog: old + ".hard"}, {ArrivalLog: old + ".soft"}, {OutcomeLog: c.OutcomeLog}} {
		tries.Go(func() {
			second.Scenario = h.config.Scenario
			if _, err := New(t.Context(), second); err == nil || !strings.Contains(err.Error(), "another server is writing to") {
				t.Errorf("%s%s: %v", second.ArrivalLog, second.OutcomeLog, err)
			}
		})
	}
	tries.Wait()
	must(t, h.stop())
	start(t, c)
}

func TestOutcomeLog(t *testing.T) {
	c := Config{OutcomeLog: filepath.Join(t.TempDir(), "outcomes.csv"), Lease: time.Minute}
	h := startBooking(t, c)
	first, second, third, home := h.submit(named("long"), queued), h.submit(inline(leading("=own\n", 4)), queued), h.submit(named("short"), queued), h.submit(named("home"), local)
	h.clock.set(1)
	h.remove(third)
	h.clock.set(15)
	h.remove(first)
	h.clock.set(75)
	h.expect(second, expired)
	must(t, h.stop())
	h = startAt(t, 100, c)
	atHead := h.submit(named("short"), granted)
	h.clock.set(103)
	h.remove(atHead)

	text, err := os.ReadFile(c.OutcomeLog)
	must(t, err)
	want := outcomes.Header + "\n" +
		"0,home," + home + ",local,,,,,,,0,,,\n" +
		"0,short," + third + ",cancelled,north,2,2,14,,16,1,2,,\n" +
		"0,long," + first + ",released,north,2,2,1,1,12,15,11,14,0\n" +
		`0,"'=own ",` + second + ",expired,north,2,2,12,15,14,75,2,60,3\n" +
		"100,short," + atHead + ",released,,2,2,,100,101.350000,103,1.350000,3,\n"
	if got := strings.ReplaceAll(string(text), ".000000", ""); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	if s, err := outcomes.Summarize(c.OutcomeLog, func(text string) { t.Error(text) }); err != nil || s.Jobs != 5 || s.Graphs["=own "].StartDelay.Mean != 3 {
		t.Errorf("it reads as %+v, %v", s, err)
	}
	if _, err := New(t.Context(), Config{Scenario: h.config.Scenario, ArrivalLog: c.OutcomeLog}); err == nil || !strings.Contains(err.Error(), "holds something else") {
		t.Errorf("as a log of arrivals it gives %v", err)
	}
}
