package server

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/allot-rl/allot/internal/app/outcomes"
	"github.com/allot-rl/allot/internal/trace"
)

func TestArrivalLogIsATrace(t *testing.T) {
	const odd, now = "=a,\n\"b\"", 1.8e9
	c := Config{ArrivalLog: filepath.Join(t.TempDir(), "arrivals.csv"), Scenario: scenario(t, 40, chain("short", 4), chain(odd, 40))}
	h := startAt(t, now, c)
	h.submit(named("short"), granted, "Idempotency-Key", "k")
	h.post(named("short"), "Idempotency-Key", "k")
	h.clock.set(now + 1.5)
	h.submit(inline(chain("like the second", 38)), granted)
	must(t, h.stop())

	h = startAt(t, now+4, c)
	h.submit(named("short"), granted)
	got, err := trace.Load(c.ArrivalLog, trace.Options{}, func(text string) { t.Error(text) })
	if err != nil || !slices.Equal(got.Times, []float64{0, 1.5, 4}) || !slices.Equal(got.Graphs, []string{"short", odd, "short"}) {
		t.Errorf("got %+v, %v", got, err)
	}

	must(t, os.Remove(c.ArrivalLog))
	must(t, os.Mkdir(c.ArrivalLog, 0o700))
	if h.submit(named("short"), granted); len(h.warnings) != 1 {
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
		must(t, arrivalLog(path).prepare(func(string) { warned = true }))
		must(t, logArrivals(path, []arrival{{4, "c"}}))
		if got := content(); got != text+ending+"4,c\n" || warned != (ending != "") {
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
			must(t, arrivalLog(path).prepare(func(string) {}))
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
		if err := arrivalLog(path).prepare(func(string) {}); err == nil || !strings.Contains(err.Error(), want) || content() != text {
			t.Errorf("%q became %q, with %v; want %q", text, content(), err, want)
		}
	}
}

func TestALogThatIsSavedAgainWhileTheServerRuns(t *testing.T) {
	for text, want := range map[string]string{"time,graph\n1,a": "time,graph\n1,a\n4,c\n", "time;graph\n1;a\n": "time;graph\n1;a\n"} {
		path, content := logWith(t, text)
		if err := logArrivals(path, []arrival{{4, "c"}}); content() != want || (err != nil) != (text == want) {
			t.Errorf("%q became %q, with %v", text, content(), err)
		}
	}
}

func TestFarInlineGraphsAreWarnedOf(t *testing.T) {
	h := start(t, Config{ArrivalLog: filepath.Join(t.TempDir(), "arrivals.csv")})
	h.post(inline(chain("near", 30)))
	for range 12 {
		h.post(inline(chain("far", 14_400)))
	}
	if len(h.warnings) != 2 || !strings.Contains(h.warnings[0], `"far" runs for 3600 s, but is logged as "long"`) || !strings.HasSuffix(h.warnings[1], ": 10)") {
		t.Errorf("warnings: %q", h.warnings)
	}
	h.expectMetrics("allot_far_arrivals_total 12")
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
		"0,'=own ," + second + ",expired,north,2,2,12,15,14,75,2,60,3\n" +
		"100,short," + atHead + ",released,,2,2,,100,101.350000,103,1.350000,3,\n"
	if got := strings.ReplaceAll(string(text), ".000000", ""); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	if _, err := New(t.Context(), Config{Scenario: h.config.Scenario, ArrivalLog: c.OutcomeLog}); err == nil || !strings.Contains(err.Error(), "holds something else") {
		t.Errorf("as a log of arrivals it gives %v", err)
	}
}
