package trace

import (
	"bytes"
	"encoding/csv"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/allot-rl/allot/internal/corpus"
)

func load(t *testing.T, text string, o Options) (_ *Trace, warnings string, _ error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "log.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	got, err := Load(path, o, func(w string) { warnings += w + "\n" })
	return got, warnings, err
}

func readText(t *testing.T, text string, o Options) (times []float64, names []string, warnings string, err error) {
	t.Helper()
	got, warnings, err := load(t, text, o)
	if err != nil {
		return nil, nil, warnings, err
	}
	return got.Times, got.Graphs, warnings, nil
}

// spellings all hold arrivals at 0, 1.5 and 90 seconds.
var spellings = map[string]string{
	"plain":                 "time\n0\n1.5\n90\n",
	"no header":             "10\n11.5\n100",
	"negative":              "time\n-1.25\n0.25\n88.75\n",
	"exponents":             "t\n1e1\n1.15E+1\n1e2\n",
	"unsorted":              "id,Arrival Time\n1,95\n2,5\n3,6.5\n",
	"semicolons":            "\ufeffTime;size\r\n1,0;2,5\r\n\r\n;\r\n2,5;1\r\n91;3,5\r\n",
	"lone comma column":     "time\n1,0\n2,5\n91,0\n",
	"tabs":                  "size\ttimestamp\n\t1\n4\t2.5\n\t91\n",
	"title":                 "Arrival times, March\nExported,2024-03-31\n\nsize,time\n7,1\n7,2.5\n7,91\n",
	"title, one column":     "Arrivals, March\ntime\n1\n2.5\n91\n",
	"sep line":              "sep=;\ntime;size\n1;1\n2,5;1\n91;1\n",
	"comments":              "# by hand\ntime,size\n1,1\n# lunch\n2.5,1\n91,1\n",
	"total":                 "name,time\na,1\nb,2.5\nc,91\nTotal,94.5\n",
	"joined files":          "time,size\n1,1\ntime,size\n2.5,1\n91,1\n",
	"thousands":             "time,size\n\"1,000.0\",1\n\"1,001.5\",1\n\"1,090\",1\n",
	"German thousands":      "time;size\n1.000,0;1\n1.001,5;1\n1.090;1\n",
	"epoch seconds":         "ts\n1700000000.123456789\n1700000001.623456789\n1700000090.123456789\n",
	"epoch milliseconds":    "ts\n1700000000100\n1700000001600\n1700000090100\n",
	"epoch nanoseconds":     "ts\n1700000000000000001\n1700000001500000001\n1700000090000000001\n",
	"unit in the name":      "time_ms\n0\n1500\n90000\n",
	"not the duration":      "exec_time,end_time,submit_time\n3,9,1\n3,9,2.5\n3,99,91\n",
	"ISO":                   "x,y\n1,2023-12-31 23:59:00.1000001\n2,2023-12-31T23:59:01.6000001\n3,2024-01-01 00:00:30.1000001\n",
	"zones":                 "time\n2024-03-01T12:00:00Z\n2024-03-01T17:30:01.5+05:30\n2024-03-01 07:01:30 -0500\n",
	"basic ISO":             "time\n20240301T120000Z\n20240301T120001.5Z\n20240301T120130Z\n",
	"day first":             "time\n31.01.2024 23:59\n31.01.2024 23:59:01,5\n01.02.2024 00:00:30\n",
	"month first":           "time\n1/31/24 11:59:00 PM\n1/31/24 11:59:01.5 pm\n2/1/24 12:00:30 AM\n",
	"one ambiguous day":     "time\n01/02/2024 10:00:00\n01/02/2024 10:00:01.5\n01/02/2024 10:01:30\n",
	"month names":           "time\n\"Mar 1, 2024 9:00\"\n01-MAR-2024 09:00:01.5\n[01/Mar/2024:09:01:30]\n",
	"day beside time":       "date,time\n2024-02-29,23:59:00\n2024-02-29,23:59:01.5\n2024-03-01,00:00:30\n",
	"compact day":           "date,time\n20240229,23:59:00\n20240229,23:59:01.5\n20240301,00:00:30\n",
	"two day columns":       "signup_date,arrival_date,arrival_time\n2023-01-01,2024-02-29,23:59:00\n2023-05-01,2024-02-29,23:59:01.5\n2023-01-01,2024-03-01,00:00:30\n",
	"weekday":               "day,date,time\nThu,2024-02-29,23:59:00\nThu,2024-02-29,23:59:01.5\nFri,2024-03-01,00:00:30\n",
	"two-digit year":        "time\n13/03/24 23:59:00\n13/03/24 23:59:01.5\n14/03/24 00:00:30\n",
	"any name, alone":       "Zeit\n90\n1.5\n0\n",
	"underlined title":      "Arrivals of March\n-----------------\nsize,time\n1,0\n1,1.5\n1,90\n",
	"Nextflow":              "task_id\ttime\tsubmit\trealtime\n1\t4h\t2024-03-01 10:00:00.000\t2s\n2\t-\t2024-03-01 10:00:01.500\t1m 3s\n3\t-\t-\t-\n4\t4h\t2024-03-01 10:01:30.000\t9ms\n",
	"Nextflow, raw":         "task_id\ttime\tsubmit\trealtime\n1\t60000\t1700000000000\t5\n2\t90000\t1700000001500\t6\n3\t60000\t1700000090000\t7\n",
	"no header, names":      "10,camera\n11.5,upload\n100,camera\n",
	"vague name":            "size,event_time\n3,10\n1,11.5\n2,100\n",
	"late first time":       "id,creation_time,deletion_time\n" + strings.Repeat("1,,\n", 60) + "2,10,\n3,11.5,40\n4,100,\n",
	"R's missing times":     "\"\",\"time\"\n\"1\",0\n\"2\",NA\n\"3\",1.5\n\"4\",90\n",
	"not Alibaba's":         "time,user,job,a,b,c,d\n0,x,j_1,1,1,5,6\n1.5,x,j_1,1,1,5,6\n90,x,j_2,1,1,5,6\n",
	"tasks with dates":      "job_name,task_name,time,start_time,end_time\nj,a,2024-03-01 10:00,,\nj,b,2024-03-01 10:00:01.5,,\nj,c,2024-03-01 10:01:30,,\n",
	"ids with a point":      "JobID,time\n7.0,0\n7.1,1.5\n8.0,90\n",
	"millisec in the name":  "arrivalMillisec,client\n0,a\n1500,b\n90000,c\n",
	"ms run together":       "timestampms\n0\n1500\n90000\n",
	"a state for each name": "name,time,state\na,0,Succeeded\nb,1.5,Pending\nc,90,Pending\n",
	"commented header":      "# time,size\n0,7\n1.5,7\n90,7\n",
	"comment, no header":    "# submit times, by hand\na,b,0\na,b,1.5\na,b,90\n",
	"a job named total":     "name,time\na,2024-03-01 10:00\nTotal,2024-03-01 10:00:01.5\nsum,2024-03-01 10:01:30\n",
	"total with an id":      "name,job_id,time\na,1,0\nTotal,2,1.5\nsum,3,90\nTotal,,91.5\n",
	"stray byte, unused":    "time,note\n0,caf\xe9\n# \xff\n1.5,\n90,\n",
	"quoted between bars":   "\"time\"|\"note\"\n2024-03-01T10:00:00|\"a|b\"\n2024-03-01T10:00:01.5|c\n2024-03-01T10:01:30|d\n",
	"a state for each job":  "job_id,time,state\n1,0,completed\n2,1.5,completed\n3,90,submitted\n",
	"time of day":           "time\n10:00:00\n10:00:01.5\n10:01:30\n",
}

func TestSpellings(t *testing.T) {
	for name, text := range spellings {
		times, names, _, err := readText(t, text, Options{})
		if err != nil || !slices.Equal(times, []float64{0, 1.5, 90}) || names != nil {
			t.Errorf("%s: %v, %v, %v", name, times, names, err)
		}
	}
}

func TestNanosecondsSurviveTheEpoch(t *testing.T) {
	for _, text := range []string{"time\n1700000000.000000001\n1700000000.000000004\n", "time\n2024-01-01 00:00:00.999999999\n2024-01-01 00:00:01.000000002\n"} {
		if times, _, _, err := readText(t, text, Options{}); err != nil || times[1] != 3e-9 {
			t.Errorf("%q: %v, %v", text, times, err)
		}
	}
}

func TestOptions(t *testing.T) {
	const dates = "time,app\n01/02/2024 9:00,a\n02/02/2024 9:00,b\n"
	for _, c := range []struct {
		text  string
		o     Options
		last  float64
		names []string
	}{
		{dates, Options{DateOrder: "day-first"}, 86400, nil},
		{dates, Options{DateOrder: "month-first", GraphColumn: "APP"}, 31 * 86400, []string{"a", "b"}},
		{"timestamp\n600000000\n640000000\n", Options{TimeUnit: "us"}, 40, nil},
		{"time_ms\n0\n2000\n", Options{TimeUnit: "ns"}, 2e-6, nil},
		{"timestamp\n1700000000000\n1700000000007\n", Options{TimeUnit: "s"}, 7, nil},
		{"timestamp\n20240311235958\n20240312000002\n", Options{TimeFormat: "%Y%m%d%H%M%S"}, 4, nil},
		{"time\n24/03/11 23:59:58.25\n24/03/12 00:00:02.5\n", Options{TimeFormat: "%y/%m/%d %H:%M:%S.%f"}, 4.25, nil},
		{"Date,Time\n081109,235958\n081110,000002\n", Options{TimeFormat: "%y%m%d %H%M%S"}, 4, nil},
		{"day,time\n1,10:00:00\n2,10:00:01\n", Options{TimeFormat: "%d %H:%M:%S"}, 86401, nil},
		{"time,b\n10h00 +0100,1\n10h00 +0000,1\n", Options{TimeFormat: "%Hh%M %z"}, 3600, nil},
		{"date,time\n2024-03-01,10h00\n2024-03-02,10h01\n", Options{TimeFormat: "%Y-%m-%d %Hh%M"}, 86460, nil},
		{"date,ts\n2024-03-01,20240301100000\n2024-03-01,20240301100100\n", Options{TimeFormat: "%Y%m%d%H%M%S"}, 60, nil},
		{"time\nFeb 28 12:00\nFeb 29 01:00\nMar 01 12:00\n", Options{TimeFormat: "%b %d %H:%M"}, 2 * 86400, nil},
		{"time\nFeb 28 12:00\nMar 01 12:00\n", Options{TimeFormat: "%b %d %H:%M"}, 86400, nil},
		{"time\n2024 059 12\n2024 061 12\n", Options{TimeFormat: "%Y %j %H"}, 2 * 86400, nil},
		{"duration\n1\n3\n", Options{TimeColumn: "duration"}, 2, nil},
		{"time,other\n1,10\n2,30\n", Options{TimeColumn: "other"}, 20, nil},
		{"7,1,a\n7,4,b\n", Options{TimeColumn: "2", GraphColumn: "3"}, 3, []string{"a", "b"}},
		{"Graph, time\n c , 5\nb,2\n'=a,2\n", Options{}, 3, []string{"b", "=a", "c"}},
	} {
		times, names, _, err := readText(t, c.text, c.o)
		if err != nil || times[len(times)-1] != c.last || !slices.Equal(names, c.names) {
			t.Errorf("%q: %v, %q, %v", c.text, times, names, err)
		}
	}
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		text string
		o    Options
		want string
	}{
		{"", Options{}, "no arrivals"},
		{"time\n", Options{}, "no arrivals"},
		{"time\n1\nsoon\n3\n4\n", Options{}, `line 3: the time "soon"`},
		{"time\nsoon\n3\n4\n", Options{}, `line 2: the time "soon"`},
		{"time\n01.02.2024 10:00\n02.02.2024 10:00\n", Options{}, `"01.02.2024 10:00" may have the day or the month first`},
		{"time\n02.02.2024 10:00\n01.02.2024 10:00\n", Options{}, `"02.02.2024 10:00" may have the day or the month first`},
		{"time\n1\n", Options{TimeUnit: "weeks"}, "arrivals.time_unit must be"},
		{"time\n1\n", Options{TimeFormat: "yyyy-MM-dd"}, "strftime layout"},
		{"time\n1\n", Options{TimeFormat: "%Y %Q"}, "strftime layout"},
		{"time\n1\n", Options{TimeFormat: "%H %Z"}, "zone's name"},
		{"time\n2024-03-01\n", Options{TimeFormat: "%d.%m.%Y"}, `reads times like "31.03.2024"`},
		{"time\nDec 31 23:59\nJan 01 00:01\n", Options{TimeFormat: "%b %d %H:%M"}, "no day or year"},
		{"time\n1\nInf\n", Options{}, "line 3"},
		{"time\n2023.02.28\n2023.02.29\n", Options{TimeFormat: "%Y.%m.%d"}, `line 3: the time "2023.02.29" fits arrivals.time_format, but its month has no such day`},
		{"time\nApr 30\nApr 31\n", Options{TimeFormat: "%b %d"}, "line 3"},
		{"time\nMon 08:00\nTue 09:00\n", Options{TimeFormat: "%a %H:%M"}, "a weekday does not tell"},
		{"time\n2024-03-01 10:00Z\n2024-03-01 12:00\n", Options{}, "only one has a zone"},
		{"time\n950\n\"1,200\"\n", Options{}, "decimals or thousands"},
		{"time;b\n950;1\n1.200;1\n", Options{}, "decimals or thousands"},
		{"time,graph\n1,a\n2,caf\xe9\n", Options{}, "line 3: \"caf\ufffd\" has a byte that is not UTF-8"},
		{"time,job_id\n1,a\n2,caf\xe9\n", Options{}, "line 3: \"caf\ufffd\" has a byte that is not UTF-8"},
		{"time_\xb5s\n1\n2\n", Options{}, "save the file as UTF-8"},
		{"time\n1\n", Options{TimeValues: "counts"}, "arrivals.time_values must be"},
		{"time\n1\n-1\n", Options{TimeValues: "gaps"}, "line 3"},
		{"time,a\n1,x\n", Options{TimeValues: "gaps", Rows: "a=x"}, "cannot choose among gaps"},
		{"time,a\n1,x\n", Options{Rows: "some"}, `arrivals.rows has "some"`},
		{"time,a\n1,x\n", Options{Rows: "b=x"}, `arrivals.rows: there is no column "b"`},
		{"time,a\n1,x\n", Options{Rows: "a=y and a=x"}, "meets arrivals.rows"},
		{"time,a\n1,x\n", Options{Rows: "first"}, "tells the jobs apart"},
		{"time,n\n1,2.5\n", Options{CountColumn: "n"}, `line 2: the count is "2.5"`},
		{"time,n\n1,0\n", Options{CountColumn: "n"}, "no arrivals"},
		{"time,n\n1,1e300\n", Options{CountColumn: "n"}, "more than 10000000"},
		{"time\n1\n1e999\n", Options{}, "too large"},
		{"time\n2024-02-28\n2024-02-30\n", Options{}, "line 3"},
		{"time\n01/02/2024\n02/02/2024\n", Options{}, "arrivals.date_order"},
		{"time\n13/02/2024\n02/13/2024\n", Options{}, "in one order"},
		{"time\n13/02/2024\n", Options{DateOrder: "month-first"}, "arrivals.date_order"},
		{"time\n1\n", Options{DateOrder: "dmy"}, "arrivals.date_order"},
		{"a,b\n1,2\n3,4\n", Options{}, "arrivals.time_column"},
		{"stamp,b\n1,2\n", Options{TimeColumn: "stmap"}, `did you mean "stamp"`},
		{"time,b\n1,2\n", Options{GraphColumn: "app"}, "arrivals.graph_column"},
		{"time,graph\n1,a\n2,\n", Options{}, "line 3"},
		{"time,b\n\"1,234\",2\n\"1,235\",2\n", Options{}, "decimals or thousands"},
		{"time,b\n1,2\n1,5,2\n3,3\n", Options{}, "more cells"},
		{"time,b\n1,x\n2,\"y\n3,z\n", Options{}, "never closed"},
	} {
		if _, _, _, err := readText(t, c.text, c.o); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestDoubtNamesTheSetting(t *testing.T) {
	for setting, texts := range map[string][]string{
		"arrivals.time_column": {
			"duration\n1\n2\n4\n", "interarrival_time\n2\n1\n3\n", "time_since_last\n1\n2\n3\n", "job,size\na,1\nb,2\n",
			"process,realtime\na,0\nb,7000\n", "start_time,logged\n2,2024-01-01\n3,2024-01-01\n", "JobID|Elapsed\n1|00:01:00\n2|00:02:00\n",
			"task_id\ttime\trealtime\n1\t100\t5\n2\t200\t6\n", "id,end_time\n1,2024-03-01 10:00\n2,2024-03-01 11:00\n",
			"JobName|TotalCPU\na|00:02:00\nb|00:01:00\nc|00:03:00\n", "time\n23:59:58\n00:00:02\n", "born,joined,time\n2000-01-01,2024-03-01,10:00:00\n2001-01-01,2024-03-01,10:00:01\n",
		},
		"arrivals.time_unit": {
			"timestamp\n600000000\n640000000\n", "time\n600000000\n640000000\n", "timestamp\n1200000000000\n1200040000000\n",
			"timestamp\n0\n1710201590000\n", "timestamp\n-1\n1710201590\n",
			"created\n45611.70\n45611.76\n", requestLog,
			"time_min\n0\n1.5\n", "Arrival (hours)\n0\n1.5\n", "timestamp\n1.7102E+12\n1.71021E+12\n",
		},
		"arrivals.time_format": {
			"timestamp\n20240311235958\n20240312000002\n", "date\n20240311\n20240312\n", "ts\n2024031123\n2024031200\n",
			"time\n24/03/11 23:59:58\n24/03/12 00:00:02\n", "time\n99-12-30 23:59:58\n99-12-31 00:00:02\n",
			"date,time\n2024-03-01,10h00\n2024-03-02,10h01\n", "Date,Time\n081109,235958\n081110,000002\n", "day,time\n1,10:00:00\n2,10:00:01\n", "time\nMar 11 23:59:58\nMar 12 00:00:02\n",
		},
	} {
		for _, text := range texts {
			if times, _, _, err := readText(t, text, Options{}); err == nil || !strings.Contains(err.Error(), setting) {
				t.Errorf("%q: got %v, %v; want an error that names %s", text, times, err, setting)
			}
		}
	}
}

func TestSummary(t *testing.T) {
	for text, want := range map[string]string{
		"ts\n0\n90\n":          `column "ts", unit s (assumed; arrivals.time_unit sets it), span 90 s`,
		"time_ms\n0\n600000\n": `column "time_ms", unit ms, span 600 s (10.0 minutes)`,
		"date,time\n2024-03-01,10:00\n2024-03-04,10:00\n": `column "date + time", unit date-time, span 259200 s (3.0 days)`,
	} {
		if got, err := parse(false, []byte(text), Options{}, t.Errorf); err != nil || got.Summary() != want {
			t.Errorf("%q: %+v, %v", text, got, err)
		}
	}
}

func TestRepairsAreCounted(t *testing.T) {
	for text, want := range map[string]string{
		"time,b\n5,1\n,1\n6,1\n#N/A,1\n":     "skipped: 2 (the first is line 3)",
		"March\nby hand\ntime,b\n5,1\n6,1\n": "above the header passed over: 2",
	} {
		if _, _, warnings, err := readText(t, text, Options{}); err != nil || !strings.Contains(warnings, want) {
			t.Errorf("%q: %q, %v; want %q", text, warnings, err, want)
		}
	}
}

func checkRoundTrip(t *testing.T, times []float64, names []string, kinds map[string][]float64) {
	t.Helper()
	var out bytes.Buffer
	if err := Write(&out, times, names, kinds); err != nil {
		t.Fatal(err)
	}
	again, err := parse(true, out.Bytes(), Options{}, t.Errorf)
	if err != nil || again.UnitAssumed || !slices.Equal(again.Times, times) || !slices.Equal(again.Graphs, names) || !maps.EqualFunc(again.Kinds, kinds, slices.Equal) {
		t.Fatalf("%q came back as %+v, %v", out.String(), again, err)
	}
}

func TestRoundTrip(t *testing.T) {
	times := []float64{0, 5e-324, 0.1, 1.0 / 3, 1.234, 1.234, 1700000000123, 3e18}
	checkRoundTrip(t, times, nil, nil)
	checkRoundTrip(t, times, []string{"=1+1", "'=x", " a ", "a;b", "x\"y,\nz", "#c", "2024-01-01", "7"}, nil)
	checkRoundTrip(t, []float64{0, 123456, 123457}, []string{"500.batch", "2024-01-01", "a\n-- --\nb"}, nil)
	checkRoundTrip(t, []float64{math.Copysign(0, -1), 1.234}, nil, nil)
	checkRoundTrip(t, []float64{0}, []string{"5"}, nil)
	checkRoundTrip(t, []float64{0, 0, 0}, []string{"submit", "finish", "Total"}, nil)
	checkRoundTrip(t, []float64{0, 60, 120, 180, 240, 300}, []string{"1", "5", "2", "1", "7", "1"}, nil)
	kinds := map[string][]float64{DeviceSpeed: {0, 1.234, 1.8e9}, LinkFactor: {1e-30, 0, 0}, LinkFactorTo("Times, Square"): {1.0 / 3, 0, 2}}
	checkRoundTrip(t, []float64{0, 5000, 1e8}, nil, kinds)
	checkRoundTrip(t, []float64{0, 5000, 1e8}, []string{"a", "b", "c"}, kinds)
}

func TestPublicTraces(t *testing.T) {
	text, err := os.ReadFile(corpus.Path(t, "expected", "arrivals.csv"))
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil || len(rows) < 2 {
		t.Fatal(rows, err)
	}
	for _, row := range rows[1:] {
		got, err := Load(corpus.Path(t, row[0]), Options{}, nil)
		if err != nil || got.Graphs != nil {
			t.Fatal(row[0], err)
		}
		times := got.Times
		ties, longest := 0.0, 0.0
		for i := 1; i < len(times); i++ {
			longest = max(longest, times[i]-times[i-1])
			if times[i] == times[i-1] {
				ties++
			}
		}
		for column, got := range map[int]float64{2: float64(len(times)), 5: times[len(times)-1], 6: ties, 8: longest} {
			if want, _ := strconv.ParseFloat(row[column], 64); math.Abs(got-want) > 1e-9*want {
				t.Errorf("%s: %s is %v, want %v", row[0], rows[0][column], got, want)
			}
		}
	}
}

// fuzz checks that whatever is read is sorted, starts at 0 and survives a run folder.
func fuzz(f *testing.F, o Options, seeds ...string) {
	for _, text := range seeds {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.ContainsAny(text, "\r\x00") || !utf8.ValidString(text) { // datafile.Read lets none of these through
			t.Skip()
		}
		got, err := parse(false, []byte(text), o, func(string, ...any) {})
		if err != nil {
			return
		}
		if got.Times[0] != 0 || !slices.IsSorted(got.Times) {
			t.Fatalf("times are %v", got.Times)
		}
		// Write refuses these two, which JSON can spell, and Load refuses a span that no two times of its own bound have.
		if !strings.ContainsAny(strings.Join(got.Graphs, ""), "\r\x00") && got.Span() <= 4e18 {
			checkRoundTrip(t, got.Times, got.Graphs, got.Kinds)
		}
	})
}

func FuzzRead(f *testing.F) {
	fuzz(f, Options{}, append(slices.Collect(maps.Values(spellings)), "time,graph\n1,a\n0,\"b c\"\n")...)
}

func FuzzSWF(f *testing.F)       { fuzz(f, Options{}, swfLog) }
func FuzzSacct(f *testing.F)     { fuzz(f, Options{}, sacctAligned, sacctParsable) }
func FuzzJSONLines(f *testing.F) { fuzz(f, Options{TimeUnit: "ms"}, requestLog) }
func FuzzAlibaba(f *testing.F)   { fuzz(f, Options{}, batchTasks) }

func FuzzTimeFormat(f *testing.F) {
	fuzz(f, Options{TimeFormat: "%y%m%d %H%M%S"}, "date,time\n240311,235959\n240312,000001\n")
}

func FuzzKinds(f *testing.F) { fuzz(f, Options{}, slices.Collect(maps.Values(kindSpellings))...) }
