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

// TestReportedTraces reads small files that are made like public ones that are easy to misread.
func TestReportedTraces(t *testing.T) {
	// What settles each file that may be refused, and whose table gives no setting.
	settle := map[string]Options{
		"event_log.csv":             {Rows: "event_type=submit"},
		"millis_with_fractions.csv": {TimeUnit: "ms"},
		"placeholder_1970.csv":      {Rows: "submit_time!=1970-01-01 00:00:00"},
		"placeholder_zero.csv":      {Rows: "submit_time_s!=0"},
		"counts_per_minute.csv":     {CountColumn: "count"},
		"gaps_named_time.csv":       {TimeValues: "gaps"},
		"only_gaps.csv":             {TimeValues: "gaps"},
		"compact_timestamp.csv":     {TimeFormat: "%Y%m%d%H%M%S"},
		"year_first_dates.csv":      {TimeFormat: "%y/%m/%d %H:%M:%S"},
	}
	for _, want := range slices.Concat(expectedTraces(t, "reported.csv"), expectedTraces(t, "misread.csv")) {
		path, right := corpus.Path(t, want["file"]), want["right"]
		var o Options
		key, value, _ := strings.Cut(want["setting"], "=")
		if key != "" {
			*map[string]*string{"arrivals.time_unit": &o.TimeUnit, "arrivals.time_format": &o.TimeFormat, "arrivals.time_column": &o.TimeColumn}[key] = value
		}
		got, err := Load(path, o, nil)
		if err != nil && (!strings.Contains(right, "error") || !strings.Contains(err.Error(), "arrivals.")) {
			t.Errorf("%v; want %s, and an error to name a setting", err, right)
		}
		if settled, ok := settle[filepath.Base(path)]; ok && err != nil {
			got, err = Load(path, settled, nil)
			if err != nil {
				t.Errorf("with its setting: %v", err)
			}
		}
		span, _ := strconv.ParseFloat(want["span"], 64)
		if err == nil && (strconv.Itoa(len(got.Times)) != want["arrivals"] || want["span"] != "" && math.Abs(got.Span()-span) > 1e-9*span) {
			t.Errorf("%s: %d arrivals in %v s, want %s: %s in %v", path, len(got.Times), got.Span(), right, want["arrivals"], span)
		}
	}
}

// expectedTraces gives the rows of a table that are about traces, by the names of its columns.
func expectedTraces(t *testing.T, name string) (traces []map[string]string) {
	text, err := os.ReadFile(corpus.Path(t, "expected", name))
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	for _, cells := range rows {
		named := map[string]string{}
		for i, cell := range cells {
			named[rows[0][i]] = cell
		}
		if named["kind"] == "trace" {
			traces = append(traces, named)
		}
	}
	if traces == nil {
		t.Fatal(name, "lists no trace:", err)
	}
	return traces
}
