package trace

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/allot-rl/allot/internal/datafile"
)

// These all hold arrivals at 0, 30 and 90 seconds.
const (
	swfLog = `; Version: 2.2
; Note: job 2 was preempted, and the submit time of job 3 is unknown

  1  100  5 60 4 -1 -1 4 600 -1 1 7 1 -1 1 -1 -1 -1
  2  130  0 90 8 -1 -1 8 600 -1 1 7 1 -1 1 -1 -1 -1
  2  130  0 40 8 -1 -1 8 600 -1 2 7 1 -1 1 -1 -1 -1
  2  130 20 50 8 -1 -1 8 600 -1 3 7 1 -1 1 -1 -1 -1
  3   -1 -1 -1 1 -1 -1 1 600 -1 5 7 1 -1 1 -1 -1 -1
  4  190  0 10 1 -1 -1 1 600 -1 0 7 1 -1 1 -1 -1 -1
`
	sacctAligned = `$ sacct --format=JobID,JobName,Elapsed,Submit,Start
       JobID    JobName    Elapsed              Submit               Start
------------ ---------- ---------- ------------------- -------------------
71234560      two words   00:10:00 2025-02-03T08:00:00 2025-02-03T09:00:00
71234560.ba+      batch   00:10:00 2025-02-03T09:00:00 2025-02-03T09:00:00
71234560.0       python   00:09:00 2025-02-03T09:01:00 2025-02-03T09:01:00
71234561_10       café   00:01:00 2025-02-03T08:00:30 2025-02-03T09:05:00
71234561_10+      batch   00:01:00 2025-02-03T09:05:00 2025-02-03T09:05:00
71234562                  00:00:00 2025-02-03T08:01:30             Unknown
`
	sacctParsable = `JobID|JobName|Submit|
7|batch|2025-02-03T08:00:00|
7.batch|batch|2025-02-03T09:00:00|
8_1.0|a,b|2025-02-03T09:10:00|
8_1|a,b|2025-02-03T08:00:30|
9+0|c|2025-02-03T08:01:30|
9+0.extern|extern|2025-02-03T09:20:00|
`
	requestLog = `{"timestamp": 1000, "tokens": [1, 2, 3], "note": "a, \"b\""}

{"tokens": [], "timestamp": "31000", "user": {"id": 1}}
{"timestamp": null}
{"timestamp": 9.1e4, "late": true}
`
	batsimWorkload = `{"nb_res": 2, "jobs": [
{"id": 1, "subtime": 10, "res": 1, "profile": "a", "walltime": 500},
{"id": "3", "subtime": 100.0, "res": 2, "profile": "b", "after": [1]},
{"id": 2, "subtime": 40, "res": 1, "profile": "a"}],
"profiles": {"a": {"type": "delay", "delay": 5}, "b": {"type": "delay", "delay": 9}}}
`
	batchTasks = `R2_1,1,j_8,1,Terminated,531,540,50,0.2
M1,1,j_7,1,Terminated,500,507,50,0.2
R2_1,1,j_7,1,Waiting,0,0,50,0.2
M1,1,j_8,1,Terminated,530,535,50,0.2
M1,1,j_6,1,Waiting,0,0,,
M1,1,j_9,1,Terminated,590,599,50,0.2
`
)

// onDay puts a date and a 0 in place of each @.
func onDay(text string) string { return strings.ReplaceAll(text, "@", "2025-02-03T0") }

func TestPendingTasksOfAnArrayAllArrive(t *testing.T) {
	for id, want := range map[string]int{"7_[3]": 1, "7_[1-100]": 100, "7_[3-10%2]": 8, "7_[0-15:4]": 4, "7_[1,3,6-9%2]": 6, "7_[1-90%1+": 90} {
		for _, text := range []string{"JobID|Submit\n6|@8:00:00\n" + id + "|@8:00:30\n", fmt.Sprintf("%-14s @8:00:00 \n%-14s @8:00:30 \n", "6", id)} {
			times, _, _, err := readText(t, onDay(text), Options{})
			if err != nil || !slices.Equal(times[1:], slices.Repeat([]float64{30}, want)) {
				t.Errorf("%q: %v, %v", text, times, err)
			}
		}
	}
}

func TestFormats(t *testing.T) {
	jobs := []string{"j_7", "j_8", "j_9"}
	for name, c := range map[string]struct {
		text    string
		o       Options
		graphs  []string
		warning string
	}{
		"SWF":                           {text: swfLog, warning: "without a time skipped: 1 (the first is line 8)"},
		"SWF without comments":          {text: swfLog[strings.Index(swfLog, "  1 "):]},
		"SWF with tabs":                 {text: strings.ReplaceAll(swfLog, " ", "\t")},
		"sacct":                         {text: sacctAligned},
		"sacct twice":                   {text: sacctAligned + strings.Join(strings.Split(sacctAligned, "\n")[1:4], "\n")},
		"sacct with a stray byte":       {text: strings.Replace(sacctAligned, "  café", "   caf\xe9", 1)},
		"sacct --noheader":              {text: sacctAligned[strings.Index(sacctAligned, "71234560 "):], o: Options{TimeColumn: "4"}},
		"sacct -X of one column":        {text: "  Submit \n-------- \n08:00:00 \n08:00:30 \n08:01:30 \n", o: Options{Rows: "all"}},
		"sacct -p":                      {text: sacctParsable},
		"sacct -p as CSV":               {text: strings.NewReplacer(",", " ", "|", ",").Replace(sacctParsable)},
		"sacct -pn":                     {text: sacctParsable[strings.Index(sacctParsable, "7|"):]},
		"sacct -Pn with numbered steps": {text: "# 3 jobs\n" + onDay("4|7|@8:00:00\n4|7.0|@9:00:00\n4|8|@8:00:30\n1|8.0|@9:00:00\n1|9|@8:01:30\n")},
		"sacct -Pn under a title":       {text: onDay("Jobs by time||\n7|a|@8:00:00\n7.0|a|@9:00:00\n8|a|@8:00:30\n9|a|@8:01:30\n")},
		"sacct -n with commas":          {text: onDay("7,@8:00:00\n7.0,@9:00:00\n8,@8:00:30\n9,@8:01:30\n")},
		"sacct with odd names":          {text: onDay("JobName|JobID|Submit\n\"a|7|@8:00:00\n#2|8|@8:00:30\ntotal|9|@8:01:30\n")},
		"sacct with parts":              {text: onDay("JobID|Submit\n7+0|@8:00:00\n7+1|@8:00:01\n7+1.0|@9:00:00\n9|@8:00:30\n10+0|@8:01:30\n10+1|@8:01:30\n")},
		"sacct with a requeued job":     {text: onDay("JobID|State|Submit\n7|COMPLETED|@9:00:00\n7|NODE_FAIL|@8:00:00\n8|FAILED|@8:00:30\n9|PENDING|@8:01:30\n")},
		"sacct of two clusters":         {text: onDay("Cluster|JobID|Submit\na|7|@8:00:00\nb|7|@8:00:30\nb|8|@8:01:30\n")},
		"Nextflow, resumed":             {text: "task_id\thash\tsubmit\n1\ta/1\t08:00:00\n2\tb/2\t08:00:30\n1\tb/2\t08:00:30\n2\tc/3\t08:01:30\n"},
		"Batsim":                        {text: batsimWorkload},
		"Batsim on one line":            {text: strings.ReplaceAll(batsimWorkload, "\n", ""), o: Options{GraphColumn: "profile"}, graphs: []string{"a", "a", "b"}},
		"JSON Lines from Python":        {text: "# May\n" + `{"t":0.5,"x":NaN}` + "\n// lunch\n" + `{"t":30.5,"x":-Infinity}` + "\n" + `{"t":90.5}`},
		"Alibaba under a title":         {text: "Tasks,,,,,,,,\n" + batchTasks + "Total,6,,,,2151,2181,,\n", graphs: jobs},
		"JSON Lines":                    {text: requestLog, o: Options{TimeUnit: "ms"}, warning: "the first is line 4"},
		"JSON Lines with graphs":        {text: `{"t":0.5,"graph":"a"}` + "\n" + `{"graph":"b","t":30.5}` + "\n" + `{"t":90.5,"graph":3}`, graphs: []string{"a", "b", "3"}},
		"Alibaba":                       {text: batchTasks, graphs: jobs, warning: "without a time skipped: 2"},
		"Alibaba with a header":         {text: "task_name,instance_num,job_name,task_type,status,start_time,end_time,plan_cpu,plan_mem\n" + batchTasks, graphs: jobs},
		"Alibaba with thousands":        {text: strings.NewReplacer(",5", ";12.5", ",", ";").Replace(batchTasks), graphs: jobs},
		"Alibaba by settings":           {text: batchTasks, o: Options{TimeColumn: "6", GraphColumn: "3"}, graphs: jobs},
	} {
		times, graphs, warnings, err := readText(t, c.text, c.o)
		if err != nil || !slices.Equal(times, []float64{0, 30, 90}) || !slices.Equal(graphs, c.graphs) || !strings.Contains(warnings, c.warning) {
			t.Errorf("%s: %v, %q, %v, with the warnings %q", name, times, graphs, err, warnings)
		}
	}
}

func TestDamagedFormatsAndLimits(t *testing.T) {
	long := strings.Repeat("x", datafile.MaxLineBytes)
	for text, want := range map[string]string{
		swfLog + "5 200 0\n":      "line 10: a job in the Standard Workload Format has 18 fields, but this one has 3",
		swfLog + ";" + long:       "line 10: more than 1048576 bytes in a line",
		sacctAligned + long + "x": "line 10: more than 1048576 bytes in a line",
		sacctAligned + "71234563 a_name_that_is_long 2025-02-03T08:01:30\n": "line 10: the row does not line up",
		onDay("JobID|Submit\n7_[1,3,5,...]|@8:00:00\n"):                     "line 2: the tasks of the array",
		onDay("JobID;JobName;Submit\n7;\"a;@8:00:00\n9;c\";@8:05:00\n"):     "line 2: a quote in a name swallows",
		onDay("7_[10-20+ @8:00:00\n"):                                       "line 1: the tasks of the array",
		onDay("JobID|Submit\n7_[1-999999999]|@8:00:00\n"):                   "more than 10000000",
		strings.Replace(batsimWorkload, "100.0", `"soon"`, 1):               `line 3: the time "soon"`,
		"JobID   State\n----- -------\n1     RUNNING\n2     RUNNING\n":      "arrivals.time_column",
		"a\n" + strings.Repeat("-- ", 20_000) + strings.Repeat("\n1", 6000): "more than 100000000 cells",
		requestLog + `{"timestamp": 9`:                                      "line 6: a trace in JSON is a Batsim workload, or has one whole object on each line",
		requestLog + `{"timestamp": 9,}`:                                    "line 6: ",
		requestLog + `{"timestamp": 9, "timestamp": 10}`:                    "line 6: ",
		requestLog + `{"a": "` + long + `"}`:                                "line 6: more than 1048576 bytes in a line",
		`{"a":` + strings.Repeat("[", 200) + strings.Repeat("]", 200) + "}": "limit",
		`[{"t": 1}, {"t": 2}]`:                                              "JSON Lines",
		"{\n \"jobs\": []\n}":                                               "JSON Lines",
		"{}\n{}\n":                                                          "no arrivals",
		swfLog + strings.Repeat("\n", datafile.MaxArrivals):                 "more than 10000000 rows",
	} {
		if _, _, _, err := readText(t, text, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q ... %q: got %v, want %q", text, text[max(len(text)-30, 0):], err, want)
		}
	}
}

func TestOwnJobsFitTheLibrary(t *testing.T) {
	for _, c := range []struct {
		library, graphs []string
		times           []float64
		warning         string
	}{
		{[]string{"j_9", "j_8", "j_7", "j_6"}, []string{"j_7", "j_8", "j_9"}, []float64{0, 30, 90}, ""},
		{[]string{"j_8", "j_9"}, []string{"j_8", "j_9"}, []float64{0, 60}, `no graph for them: 1 (the first is "j_7")`},
		{[]string{"camera"}, nil, []float64{0, 30, 90}, "only their times"},
	} {
		got, warnings, err := load(t, batchTasks, Options{Library: c.library})
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(got.Times, c.times) || !slices.Equal(got.Graphs, c.graphs) || !strings.Contains(warnings, c.warning) || strings.Contains(warnings, "library") != (c.warning != "") {
			t.Errorf("%q: %v, %q, %q", c.library, got.Times, got.Graphs, warnings)
		}
	}
}
