package trace

import (
	"bytes"
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/allot-rl/allot/internal/corpus"
)

func readText(t *testing.T, text string, o Options) (times []float64, names []string, warnings string, err error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "trace.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	times, names, err = Read(path, o, func(w string) { warnings += w + "\n" })
	return times, names, warnings, err
}

// spellings all hold arrivals at 0, 1.5 and 90 seconds.
var spellings = map[string]string{
	"plain":              "time\n0\n1.5\n90\n",
	"no header":          "10\n11.5\n100",
	"negative":           "time\n-1.25\n0.25\n88.75\n",
	"exponents":          "t\n1e1\n1.15E+1\n1e2\n",
	"unsorted":           "id,Arrival Time\n1,95\n2,5\n3,6.5\n",
	"semicolons":         "\ufeffTime;size\r\n1,0;2,5\r\n\r\n;\r\n2,5;1\r\n91;3,5\r\n",
	"lone comma column":  "time\n1,0\n2,5\n91,0\n",
	"tabs":               "size\ttimestamp\n\t1\n4\t2.5\n\t91\n",
	"title":              "Arrival times, March\nExported,2024-03-31\n\nsize,time\n7,1\n7,2.5\n7,91\n",
	"title, one column":  "Arrivals, March\ntime\n1\n2.5\n91\n",
	"sep line":           "sep=;\ntime;size\n1;1\n2,5;1\n91;1\n",
	"comments":           "# by hand\ntime,size\n1,1\n# lunch\n2.5,1\n91,1\n",
	"total":              "name,time\na,1\nb,2.5\nc,91\nTotal,94.5\n",
	"joined files":       "time,size\n1,1\ntime,size\n2.5,1\n91,1\n",
	"thousands":          "time,size\n\"1,000.0\",1\n\"1,001.5\",1\n\"1,090\",1\n",
	"German thousands":   "time;size\n1.000,0;1\n1.001,5;1\n1.090;1\n",
	"epoch seconds":      "ts\n1700000000.123456789\n1700000001.623456789\n1700000090.123456789\n",
	"epoch milliseconds": "ts\n1700000000100\n1700000001600\n1700000090100\n",
	"epoch nanoseconds":  "ts\n1700000000000000001\n1700000001500000001\n1700000090000000001\n",
	"unit in the name":   "time_ms\n0\n1500\n90000\n",
	"not the duration":   "exec_time,end_time,submit_time\n3,9,1\n3,9,2.5\n3,99,91\n",
	"ISO":                "x,y\n1,2023-12-31 23:59:00.1000001\n2,2023-12-31T23:59:01.6000001\n3,2024-01-01 00:00:30.1000001\n",
	"zones":              "time\n2024-03-01T12:00:00Z\n2024-03-01T17:30:01.5+05:30\n2024-03-01 07:01:30 -0500\n",
	"basic ISO":          "time\n20240301T120000Z\n20240301T120001.5Z\n20240301T120130Z\n",
	"day first":          "time\n31.01.2024 23:59\n31.01.2024 23:59:01,5\n01.02.2024 00:00:30\n",
	"month first":        "time\n1/31/24 11:59:00 PM\n1/31/24 11:59:01.5 pm\n2/1/24 12:00:30 AM\n",
	"one ambiguous day":  "time\n01/02/2024 10:00:00\n01/02/2024 10:00:01.5\n01/02/2024 10:01:30\n",
	"month names":        "time\n\"Mar 1, 2024 9:00\"\n01-MAR-2024 09:00:01.5\n[01/Mar/2024:09:01:30]\n",
	"day beside time":    "date,time\n2024-02-29,23:59:00\n2024-02-29,23:59:01.5\n2024-03-01,00:00:30\n",
	"time of day":        "time\n10:00:00\n10:00:01.5\n10:01:30\n",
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
	const dates = "time,app\n01/02/2024,a\n02/02/2024,b\n"
	for _, c := range []struct {
		text  string
		o     Options
		last  float64
		names []string
	}{
		{dates, Options{DateOrder: "day-first"}, 86400, nil},
		{dates, Options{DateOrder: "month-first", GraphColumn: "APP"}, 31 * 86400, []string{"a", "b"}},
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
		{"time\n1\nNaN\n", Options{}, "line 3"},
		{"time\n1\n1e999\n", Options{}, "too large"},
		{"time\n2024-02-28\n2024-02-30\n", Options{}, "line 3"},
		{"time\n01/02/2024\n02/02/2024\n", Options{}, "arrivals.date_order"},
		{"time\n13/02/2024\n02/13/2024\n", Options{}, "another order"},
		{"time\n13/02/2024\n", Options{DateOrder: "month-first"}, "is not month-first"},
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

func TestRepairsAreCounted(t *testing.T) {
	for text, want := range map[string]string{
		"time,b\n5,1\n,1\n6,1\n#N/A,1\n":       "skipped: 2 (the first is line 3)",
		"time\n5\n4\n6\n":                      "sorted by time: 1",
		"created\n45611.70\n45611.76\n":        "day numbers",
		"time\n1700000000000\n1700000000001\n": "milliseconds",
		"start_time,submit_time\n2,1\n3,2\n":   `took column "submit_time"`,
	} {
		if _, _, warnings, err := readText(t, text, Options{}); err != nil || !strings.Contains(warnings, want) {
			t.Errorf("%q: %q, %v; want %q", text, warnings, err, want)
		}
	}
}

func checkRoundTrip(t *testing.T, times []float64, names []string) {
	t.Helper()
	var out bytes.Buffer
	if err := Write(&out, times, names); err != nil {
		t.Fatal(err)
	}
	again, namesAgain, err := parse(out.Bytes(), Options{}, t.Errorf)
	if err != nil || !slices.Equal(again, times) || !slices.Equal(namesAgain, names) {
		t.Fatalf("%q came back as %v, %q, %v", out.String(), again, namesAgain, err)
	}
}

func TestRoundTrip(t *testing.T) {
	times := []float64{0, 5e-324, 0.1, 1.0 / 3, 1.234, 1.234, 1700000000123, 3e18}
	checkRoundTrip(t, times, nil)
	checkRoundTrip(t, times, []string{"=1+1", "'=x", " a ", "a;b", "x\"y,\nz", "#c", "2024-01-01", "7"})
	checkRoundTrip(t, []float64{0, 1.234}, nil)
	checkRoundTrip(t, []float64{0}, []string{"5"})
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
		times, names, err := Read(corpus.Path(t, row[0]), Options{}, nil)
		if err != nil || names != nil {
			t.Fatal(row[0], names, err)
		}
		ties, longest := 0.0, 0.0
		for i := 1; i < len(times); i++ {
			if longest = max(longest, times[i]-times[i-1]); times[i] == times[i-1] {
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

func FuzzRead(f *testing.F) {
	for _, text := range spellings {
		f.Add(text)
	}
	f.Add("time,graph\n1,a\n0,\"b c\"\n")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.ContainsAny(text, "\r\x00") { // textfile.Read lets neither through
			t.Skip()
		}
		times, names, err := parse([]byte(text), Options{}, func(string, ...any) {})
		if err != nil {
			return
		}
		if times[0] != 0 || !slices.IsSorted(times) {
			t.Fatalf("times are %v", times)
		}
		checkRoundTrip(t, times, names)
	})
}
