package trace

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// TestASettingSettlesEachDoubt wants a refusal without the setting, and the right times with it.
func TestASettingSettlesEachDoubt(t *testing.T) {
	const events = "time,job_id,what\n0,a,SUBMIT\n1,a,start\n2,b,SUBMIT\n5,a,finish\n7,b,finish\n"
	for _, c := range []struct {
		text, advice string
		o            Options
		want         []float64
	}{
		{"time\n0\n480\n1010\n", "arrivals.time_unit", Options{TimeUnit: "ms"}, []float64{0, 0.48, 1.01}},
		{"time\n0.25\n480.25\n", "arrivals.time_unit", Options{TimeUnit: "s"}, []float64{0, 480}},
		{"time,latency_ms\n0,3\n12.5,4\n", "arrivals.time_unit", Options{TimeUnit: "ms"}, []float64{0, 0.0125}},
		{"created\n45611.70\n45611.75\n", "day numbers", Options{TimeUnit: "d"}, []float64{0, 4320}},
		{"time_min\n0\n1.5\n", "arrivals.time_unit", Options{TimeUnit: "min"}, []float64{0, 90}},
		{"time_minutes_utc\n0\n1.5\n", "arrivals.time_unit", Options{TimeUnit: "min"}, []float64{0, 90}},
		{"time,graph\n0,a\n480,a\n1010,a\n", "arrivals.time_unit", Options{TimeUnit: "ms"}, []float64{0, 0.48, 1.01}},
		{"time,graph\n3,a\n1,a\n4,a\n1,a\n5,a\n2,a\n", "arrivals.time_values", Options{TimeValues: "gaps"}, []float64{0, 1, 5, 6, 11, 13}},
		{"time,graph\n2024031123,a\n2024031200,a\n", "arrivals.time_format", Options{TimeFormat: "%Y%m%d%H"}, []float64{0, 3600}},
		{"Arrival (hours)\n1\n1.5\n", "arrivals.time_unit", Options{TimeUnit: "h"}, []float64{0, 1800}},

		{"time\n3\n1\n4\n1\n5\n2\n", "arrivals.time_values", Options{TimeValues: "gaps"}, []float64{0, 1, 5, 6, 11, 13}},
		{"time\n3\n1\n4\n1\n5\n2\n", "arrivals.time_values", Options{TimeValues: "times"}, []float64{0, 0, 1, 2, 3, 4}},
		{"time\n2\n2\n2\n", "arrivals.time_values", Options{TimeValues: "gaps"}, []float64{0, 2, 4}},
		{"size,gap_ms\n1,\n1,500\n1,250\n", "arrivals.time_values", Options{TimeValues: "gaps"}, []float64{0, 0.5, 0.75}},
		{"date,hour\n2024-03-01,9\n2024-03-02,8\n", "arrivals.time_values", Options{TimeValues: "times"}, []float64{0, 86400}},
		{onDay("JobID|Start\n1|@8:00:00\n2|@8:00:05\n"), "arrivals.time_column", Options{TimeColumn: "start"}, []float64{0, 5}},

		{events, `arrivals.rows to a condition that the arrivals meet, such as "what=SUBMIT"`, Options{Rows: "what=submit"}, []float64{0, 2}},
		{events, "first", Options{Rows: "first"}, []float64{0, 2}},
		{events, "all", Options{Rows: "all"}, []float64{0, 1, 2, 5, 7}},
		{events, "lines 2 and 3", Options{Rows: "3=start|finish and first"}, []float64{0, 6}},
		{strings.Replace(events, "job_id", "pod", 1), `"what=SUBMIT"`, Options{Rows: "what=SUBMIT"}, []float64{0, 2}},
		{"time,job,state\n0,a,queued\n1,a,running\n3,b,queued\n5,a,done\n", `"state=queued"`, Options{Rows: "first"}, []float64{0, 3}},
		{strings.Replace(events, "job_id", "who", 1), "seem to be events", Options{Rows: "what=SUBMIT"}, []float64{0, 2}},
		{"Submit|State\n1700000000|A\n1700000100|B\n", "JobID,Submit", Options{Rows: "all"}, []float64{0, 100}},
		{"id,time,job,status\n1,0,z,done\n2,1,a,queued\n3,3,b,queued\n4,5,a,done\n", "arrivals.rows", Options{Rows: "status=queued"}, []float64{0, 2}},
		{"time,event\n0,0\n1,4\n3,0\n", `"event=0"`, Options{Rows: "event=0"}, []float64{0, 3}},
		{"ts\n1700000000000\n0\n1700000002000\n", `arrivals.rows to "ts!=0"`, Options{Rows: "ts!=0"}, []float64{0, 2}},
		{"date,time\n2024-03-01,9:00\n2024-03-01,9:01\n9999-12-31,0:00\n", `"date!=9999-12-31"`, Options{Rows: "date!=9999-12-31"}, []float64{0, 60}},
		{onDay("JobName|Submit\nbatch|@8:00:00\nb|@8:00:30\n"), "JobID,Submit", Options{Rows: "all"}, []float64{0, 30}},
		{onDay("a|@8:00:00\nbatch|@8:00:30\n"), "JobID,Submit", Options{Rows: "all"}, []float64{0, 30}},
		{onDay("JobID;Submit\n7,0;@8:00:00\n8,0;@8:00:30\n"), "arrivals.rows=all", Options{Rows: "all"}, []float64{0, 30}},
		{onDay("JobID|State|Submit\n7|COMPLETED|@8:00:00\n7|FAILED|@9:00:00\n"), "arrivals.rows", Options{Rows: "all"}, []float64{0, 3600}},

		{"time,count\n0,4\n7,2\n", "arrivals.count_column", Options{CountColumn: "none"}, []float64{0, 7}},
		{"time,value\n0,4\n60,2\n120,0\n180,9\n240,1\n", "arrivals.count_column", Options{CountColumn: "none"}, []float64{0, 60, 120, 180, 240}},
		{"time,requests\n0,3\n", "arrivals.count_column", Options{CountColumn: "requests"}, []float64{0, 0, 0}},
	} {
		if got, _, _, err := readText(t, c.text, Options{}); err == nil || !strings.Contains(err.Error(), c.advice) {
			t.Errorf("%q: got %v, %v; want an error with %s", c.text, got, err, c.advice)
		}
		if got, _, warnings, err := readText(t, c.text, c.o); err != nil || !slices.Equal(got, c.want) || warnings != "" {
			t.Errorf("%q with %+v: got %v, %q, %v", c.text, c.o, got, warnings, err)
		}
	}
}

func TestCountsFallWithinTheirIntervals(t *testing.T) {
	const text = "time,graph,n\n10:00,a,500\n10:01,a,0\n10:03,b,300\n"
	times, graphs, _, err := readText(t, text, Options{CountColumn: "n"})
	if err != nil || len(times) != 800 || !slices.IsSorted(times) || times[0] != 0 || slices.Index(graphs, "b") != 500 {
		t.Fatal(times, err)
	}
	if times[499] < 55 || times[499] > 60 || times[500] < 175 || times[799] > 240 {
		t.Errorf("the intervals are 0 to %v and %v to %v", times[499], times[500], times[799])
	}
	if again, _, _, _ := readText(t, text, Options{CountColumn: "n"}); !slices.Equal(again, times) {
		t.Error("a second reading gives other times")
	}
}

// Rows that are written as jobs end are out of order, but rise; the gaps between the same arrivals do not.
func TestGapsAreToldFromUnsortedTimes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		type job struct{ arrival, end float64 }
		var jobs []job
		gapRows, endRows, now := "time\n", "time\n", 0.0
		for range 30 + rng.IntN(200) {
			gap := rng.ExpFloat64()
			now += gap
			jobs, gapRows = append(jobs, job{now, now + 8*rng.Float64()}), gapRows+fmt.Sprintf("%.4f\n", gap)
		}
		slices.SortFunc(jobs, func(a, b job) int { return cmp.Compare(a.end, b.end) })
		for _, j := range jobs {
			endRows += fmt.Sprintf("%.4f\n", j.arrival)
		}
		if _, err := parse(false, []byte(gapRows), Options{}, t.Errorf); err == nil {
			t.Errorf("gaps were read as times: %q", gapRows)
		}
		if _, err := parse(false, []byte(endRows), Options{}, t.Errorf); err != nil {
			t.Errorf("%q: %v", endRows, err)
		}
	}
}

func TestAServersLogIsNeverInDoubt(t *testing.T) {
	for rows, span := range map[string]float64{
		"1800000000.5,a\n1800000000.5,a\n": 0, "1800000000,submit\n1800000060,finish\n": 60,
		"2024031123.25,a\n2024031200.25,\"a|Submit|b\"\n": 77,
	} {
		if got, warnings, err := load(t, "time,graph\n"+rows, Options{}); err != nil || warnings != "" || got.Span() != span {
			t.Errorf("%q: %+v, %q, %v", rows, got, warnings, err)
		}
	}
}

func TestOnlyARunsTraceIsInSecondsByItsName(t *testing.T) {
	dir := t.TempDir()
	read := func(name, text string) error {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := Load(filepath.Join(dir, CopyName), Options{}, nil)
		return err
	}
	if err := read(CopyName, "time\n0\n480\n1010\n"); err == nil || !strings.Contains(err.Error(), "arrivals.time_unit") {
		t.Errorf("a user's file: %v", err)
	}
	if read("library.json", "[]") == nil {
		t.Error("a user's file beside a library passes for a run's")
	}
	if err := read("config.yaml", ""); err != nil {
		t.Errorf("a run's copy: %v", err)
	}
	if read(CopyName, "time\n0\n3\n1\n4\n1\n5\n2\n") == nil {
		t.Error("gaps pass for a run's copy, which is sorted")
	}
}

// rowsOf has a row for each number below n, which stands for any %d.
func rowsOf(n int, row string) (rows string) {
	for i := range n {
		rows += strings.ReplaceAll(row, "%d", strconv.Itoa(i))
	}
	return rows
}

func TestArrivalsOfLongerFiles(t *testing.T) {
	for _, c := range []struct {
		text, advice string // none if the file needs no setting
		o            Options
		want         int
	}{
		{"time,who,status\n" + rowsOf(4, "%d,j%d,NEW\n%d.2,j%d,BUSY\n%d.7,j%d,GONE\n"), `"status=NEW"`, Options{Rows: "status=NEW"}, 4},
		{"time,who,what\n" + rowsOf(60, "%d,a%d,submit\n") + rowsOf(60, "%d.5,b%d,finish\n"), `"what=submit"`, Options{Rows: "what=submit"}, 60},
		{"time,value\n" + strings.Replace(rowsOf(20, "%d:00,%d\n"), "7:00,7\n", "", 1), "count_column", Options{CountColumn: "value"}, 183},
		{"time,num_reqs\n0,4\n7,2\n", "count_column", Options{CountColumn: "num_reqs"}, 6},
		{"time,count\n0,1\n7,1\n", "", Options{}, 2},
		{"time,priority\n" + rowsOf(9, "%d:00,2\n"), "", Options{}, 9},
		{"id,time,status\n1,0,completed\n2,1.5,pending\n3,4,completed\n", "", Options{}, 3},
		{`{"jobs": [` + rowsOf(9, `{"id": %d, "subtime": %d.0e2, "res": 1%d},`) + `{"id": 9, "subtime": 900, "res": 1}]}`, "", Options{}, 10},
		{onDay("job_id,submit_time\n" + rowsOf(60, "%d,@8:00:00\n") + "59.batch,@9:00:00\n61_[1-10],@8:01:00\n"), "", Options{}, 70},
		{onDay("7|7+0|@8:00:00\n8|7+1|@8:00:00\n10|9_1|@8:01:00\n9|9_[2-5]|@8:01:00\n"), "", Options{}, 6},
		{onDay("120|7|@8:00:00\n119|7.0|@8:10:00\n50|8|@8:01:00\n49|8.0|@8:11:00\n"), "", Options{}, 2},
	} {
		if _, _, _, err := readText(t, c.text, Options{}); c.advice != "" && (err == nil || !strings.Contains(err.Error(), c.advice)) {
			t.Errorf("%.80q: got %v, want an error with %s", c.text, err, c.advice)
		}
		if got, _, warnings, err := readText(t, c.text, c.o); err != nil || len(got) != c.want || warnings != "" {
			t.Errorf("%.80q with %+v: got %d arrivals, %q, %v", c.text, c.o, len(got), warnings, err)
		}
	}
}
