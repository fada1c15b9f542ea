package format

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/internal/corpus"
)

// expected gives the rows of figures from an independent reader.
func expected(t *testing.T, name string) [][]string {
	t.Helper()
	text, err := os.ReadFile(corpus.Path(t, "expected", name))
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil || len(rows) < 2 {
		t.Fatalf("%d rows, %v", len(rows), err)
	}
	return rows[1:]
}

func checkFigures(t *testing.T, what string, want []string, library ...*graphs.Graph) {
	t.Helper()
	var tasks, edges, work, path, data float64
	for _, g := range library {
		tasks, edges = tasks+float64(len(g.Tasks)), edges+float64(len(g.Edges))
		work, path, data = work+g.TotalWork(), max(path, g.CriticalPathWork()), data+g.TotalEdgeData()
	}
	got := []float64{tasks, edges, work, path, data}
	for i, cell := range want {
		if cell == "" {
			continue
		}
		if x, err := strconv.ParseFloat(cell, 64); err != nil || !(math.Abs(got[i]-x) <= 1e-9*x) {
			t.Errorf("%s: tasks, edges, work, path, data are %v, want %v", what, got, want)
			return
		}
	}
}

func TestPublicFiles(t *testing.T) {
	for _, row := range expected(t, "graphs.csv") {
		library, err := Load([]string{corpus.Path(t, row[0])}, nil)
		if err != nil {
			t.Error(err)
			continue
		}
		checkFigures(t, row[0], row[1:], library...)
	}
}

// TestSmallFiles reads made-up files in the shapes of real ones.
func TestSmallFiles(t *testing.T) {
	says := map[string]string{
		"reported/no_outputs.json":            "no output files",
		"reported/file_edited_in_place.json":  "edited in place",
		"reported/files_but_no_parents.json":  "taken from their files",
		"reported/key_twice.json":             "given twice",
		"misread/unknown_work.dot":            "work_attribute",
		"misread/node_link_unknown_data.json": "data_attribute",
		"misread/stray_byte_in_name.dot":      "line 4: ",
	}
	for _, row := range slices.Concat(expected(t, "reported.csv"), expected(t, "misread.csv")) {
		file, kind, right := row[0], row[1], row[2]
		if kind != "graph" {
			continue
		}
		library, warnings, err := load(corpus.Path(t, file))
		said := fmt.Sprint(warnings, err)
		switch {
		case err != nil && !strings.HasSuffix(right, "error"), err == nil && right == "error",
			right == "warning" && len(warnings) != 1, !strings.Contains(said, says[file]):
			t.Errorf("%s: got %s, want %s: %s", file, said, right, row[len(row)-1])
		case err == nil:
			checkFigures(t, file, row[4:9], library...)
		}
	}
}

func TestPublicAlibabaJobs(t *testing.T) {
	files := make(map[string]map[string]*graphs.Graph)
	for _, row := range expected(t, "alibaba_jobs.csv") {
		if files[row[0]] == nil {
			library, err := Load([]string{corpus.Path(t, row[0])}, nil)
			if err != nil {
				t.Fatal(err)
			}
			files[row[0]] = make(map[string]*graphs.Graph)
			for _, g := range library {
				files[row[0]][g.Name] = g
			}
		}
		switch g := files[row[0]][row[1]]; {
		case (g == nil) != (row[5] == "cycle"):
			t.Errorf("%v: read is %v", row, g != nil)
		case g != nil:
			checkFigures(t, row[1], row[2:], g)
		}
	}
}
