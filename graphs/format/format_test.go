package format

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/graph/formats/dot"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/internal/datafile"
)

func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func load(paths ...string) (library []*graphs.Graph, warnings []string, err error) {
	library, err = Load(paths, func(w string) { warnings = append(warnings, w) })
	return library, warnings, err
}

// fileOf makes a file whose name says nothing of its format.
func fileOf(t *testing.T, text string) string {
	t.Helper()
	return filepath.Join(folderOf(t, map[string]string{"input": text}), "input")
}

func loadText(t *testing.T, text string) ([]*graphs.Graph, []string, error) {
	t.Helper()
	return load(fileOf(t, text))
}

func namesOf(library []*graphs.Graph) (names []string) {
	for _, g := range library {
		names = append(names, g.Name)
	}
	return names
}

func TestDiamonds(t *testing.T) {
	for format, texts := range diamonds {
		for i, text := range texts {
			for _, saved := range []string{text, "\ufeff\r\n" + strings.ReplaceAll(text, "\n", "\r\n\r\n")} {
				library, warnings, err := loadText(t, saved)
				if err != nil || warnings != nil {
					t.Errorf("%s %d: %v, %v", format, i, err, warnings)
					continue
				}
				want := []string{"4", "4", "10", "8", "100"}
				if format == "alibaba" || format == "stg" && i < 4 {
					want[4] = "0"
				}
				checkFigures(t, fmt.Sprint(format, i), want, library...)
				if tasks := library[0].Tasks; format == "dax" || format == "wfformat" {
					if !slices.Equal(tasks, []graphs.Task{{ID: "a", Work: 1, Input: 5}, {ID: "b", Work: 2}, {ID: "c", Work: 3}, {ID: "d", Work: 4, Output: 6}}) {
						t.Errorf("%s %d: %+v", format, i, tasks)
					}
				}
			}
		}
	}
}

func TestDiamondsOfUsualNames(t *testing.T) {
	for format, texts := range namedDiamonds {
		for i, text := range texts {
			library, _, err := loadText(t, text)
			if err != nil {
				t.Errorf("%s %d: %v", format, i, err)
				continue
			}
			checkFigures(t, fmt.Sprint(format, i), []string{"4", "4", "10", "8", "100"}, library...)
		}
	}
}

func TestTGFFNames(t *testing.T) {
	one := namedDiamonds["tgff"][0]
	library, _, err := load(folderOf(t, map[string]string{"one.tgff": one, "two.tgff": one + "\n@TASK_GRAPH 7 {\nTASK a TYPE 0\n}"}))
	if err != nil || !slices.Equal(namesOf(library), []string{"one", "two-0", "two-7"}) {
		t.Error(namesOf(library), err)
	}
}

func TestFormatsNotReadAreRefusedByName(t *testing.T) {
	for text, format := range map[string]string{
		`<?xml version="1.0"?><!-- <adag> --><graphml><graph/></graphml>`: "GraphML",
		"x-pegasus: {apiLang: python}\npegasus: '5.0'\njobs: []":          "Pegasus 5 YAML",
		`{"directed": false, "nodes": [], "links": []}`:                   "undirected node-link JSON",
		`{"directed": true, "nodes": [], "adjacency": []}`:                "networkx's adjacency JSON",
		"graph [\n  directed 1\n  node [\n    id 0\n  ]\n]":               "GML",
		"Creator \"x\"\ngraph\n[\n node\n [\n  id 0\n ]\n]":               "GML",
		"# two\ninputs: []\ntasks:\n  - name: a\n    flops: 5\n":          "dslab's YAML",
		"0 1 1\n0 0 1\n0 0 0\n":                                           "an adjacency matrix",
		"4\n0 1 1 0\n0 0 0 1\n0 0 0 1\n0 0 0 0\n":                         "an adjacency matrix",
		",a,b,c\na,0,2.5,1\nb,0,0,1\nc,0,0,0\n":                           "an adjacency matrix",
		",0,1,2\n0,-1,7,1\n1,-1,-1,1\n2,-1,-1,-1\n":                       "an adjacency matrix",
		"graph [ node [ weight 3 id 0 ] ]":                                "GML",
		"0 1\n0 0\n":                                                      "an adjacency matrix",
		",a,b\na,0,1\nb,0,0\n":                                            "an adjacency matrix",
		"[\n [\n  0,\n  1\n ],\n [\n  0,\n  0\n ]\n]":                     "an adjacency matrix",
		`[[0,1,1],[0,0,1],[0,0,0]]`:                                       "an adjacency matrix",
		`{"matrix": [[0,1,1],[0,0,1],[0,0,0]]}`:                           "an adjacency matrix",
	} {
		if _, _, err := loadText(t, text); err == nil || !strings.Contains(err.Error(), "this is "+format+", which allot does not read") {
			t.Errorf("%q: got %v, want %s", text, err, format)
		}
		// Beside other graphs it would be missing from the score.
		dir := folderOf(t, map[string]string{"a": text, "b": diamonds["dot"][0]})
		if _, _, err := load(dir); err == nil || !strings.Contains(err.Error(), format) || !strings.Contains(err.Error(), "set graphs to a glob") {
			t.Errorf("%q in a folder: %v", text, err)
		}
		if library, err := (Options{}).Inspect([]string{dir}, nil); err != nil || len(library) != 1 {
			t.Errorf("%q in a folder: %v, %v", text, library, err)
		}
	}
}

func TestMRLCO(t *testing.T) {
	library, _, err := loadText(t, `digraph G { 1 [size=8, expect_size=2] 2 [size=6, expect_size=3] 1 -> 2 [size=2] }`)
	if err != nil || !slices.Equal(library[0].Tasks, []graphs.Task{{ID: "1", Work: 8, Input: 8}, {ID: "2", Work: 6, Output: 3}}) {
		t.Errorf("%+v, %v", library, err)
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		`{"directed": true, "nodes": [{"task": 1, "work": 3}, {"task": 0, "work": 1}], "edges": [{"source": 1, "target": 0}]}`: "task 1 has no id",
		`{"taks": [{"id": "a", "work": 1}]}`: `did you mean "tasks"`,
		"hello":                              "not a graph in a known format",
		"":                                   "empty",
		`{"a": 1}`:                           "holds no graph",
		"{\"tasks\": [\n\n1 2]}":             "line 3",
		`[{"name": "x", "tasks": [{"id": "a"}]}]`:                                         `graph "x": task "a"`,
		`{"workflow": {"jobs": [{"name": "a", "parents": ["z"]}]}}`:                       `task "a" has the unknown parent "z"`,
		`{"workflow": {"tasks": [{"name": "a", "children": ["z"]}]}}`:                     `unknown child "z"`,
		`{"workflow": {"tasks": [{"name": "a"}, {"name": "a"}]}}`:                         `two tasks have the id "a"`,
		`{"task_graph": {"tasks": [{"name": "a", "cost": "x"}]}}`:                         `task "a": cost is "x"`,
		`{"workflow": [], "schemaVersion": "2.0"}`:                                        "schema 2.0 is newer",
		`digraph { a [Weight="1,5"] }`:                                                    `task "a": Weight is "1,5"`,
		`{"directed": true, "nodes": [{"id": 1, "cost": 1, "Cost": 2}], "links": []}`:     `either of "Cost" and "cost"`,
		`{"directed": true, "nodes": [{"id": 1, "cost": [1, 2]}], "links": []}`:           `task "1": cost is "[1,2]"`,
		`{"directed": true, "nodes": [{"id": 1}], "edges": [{"source": 0, "target": 1}]}`: `unknown parent "0"`,
		`{"directed": true, "nodes": [{"id": 1}], "edges": [{"from": 1}]}`:                `both "source" and "target"`,
		"@G 0 {\nTASK a TYPE 0\n":                                                         "line 1: @G 0 is never closed",
		"@G 0 { TASK b TYPE 0\nTASK a TYPE 0\n}":                                          "line 1: start a new line",
		"@G 0 {\nTASK a TYPE 0\nTAKS b TYPE 0\n}":                                         "line 3: expected TASK name",
		"@G 0 {\nTASK a TYPE 0\nARC x FROM a TO z TYPE 0\n}":                              `line 3: task "a" has the unknown child "z"`,
		"@G 0 {\nTASK a TYPE 7\n}\n@PE 0 {\n# type time\n0 1\n}":                          "line 2: @PE 0 has no valid row for TYPE 7",
		"@G 0 {\nTASK a TYPE 0\n}\n@PE 0 {\n# type time\n0 0 1\n}":                        "line 6: @PE 0 has 2 columns, but the row has 3",
		`<adag version="5.0"/>`:                                                           "version 5.0 is newer",
		"<adag>\n<job id='a' runtime='NaN'/></adag>":                                      `line 2: task "a"`,
		"<adag><job id='a'/>\n<child ref='a'><parent ref='z'/></child></adag>":            `line 2: task "a" has the unknown parent "z"`,
		"<adag>\n<job id='a'>":                                                            "line 2",
		"digraph { a -> b -> c -> a }":                                                    `"a" -> "b" -> "c" -> "a"`,
		"graph { a -- b }":                                                                "undirected",
		"digraph {\n a -> b\n":                                                            "line 3: expected }",
		"digraph {\n a [size=big] }":                                                      `task "a": size is "big"`,
		"digraph { node [size=1] a -> b [size=big] }":                                     `edge "a" -> "b": size is "big"`,
		`<adag><job id="a"><uses file="f" link="inptu"/></job></adag>`:                    `link is "inptu"`,
		`{"task_graph": {"tasks": [{"name": "a"}, {"name": "b"}]}}`:                       `no "dependencies"`,
		"@G 0 {\n}\nTASK a TYPE 0\n":                                                      "line 3: \"TASK a TYPE 0\" stands outside",
		"digraph {\n \"a }":                                                               "line 2: a string lacks a quote",
		"3\n0 0 0\n1 1 1 0\n2 1 1 1\n":                                                    "cut short",
		"1\n0 0 0\n1 1 1 7\n2 0 1 1\n":                                                    `line 3: task "1" has the unknown parent "7"`,
		"1\n0 0 0\n1 1 1 0\n2 0 2 1\n":                                                    "line 4: task 2 announces 2",
		"M1,1,j_1,1,Terminated,1,2,1,1\nM2,1,j_1,1,Terminated,x,2,1,1":                    "line 2: start_time",
		"M1_2,1,j_1,1,Terminated,1,2,1,1\nM2_1,1,j_1,1,Terminated,1,2,1,1":                `job "j_1": the tasks form a cycle`,
	} {
		if _, _, err := loadText(t, text); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "input: ") {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	var many strings.Builder
	for i := range 2300 {
		fmt.Fprintf(&many, "n%d ", i)
	}
	for _, c := range [][2]string{
		{`{"tasks": ` + strings.Repeat("[", 200), "levels of nesting"},
		{"<adag>" + strings.Repeat("<a>", 200), "levels of nesting"},
		{"digraph " + strings.Repeat("{", 200), "levels of nesting"},
		{`{"tasks": [` + strings.Repeat("0,", datafile.MaxTasks) + "0]}", "1000000 tasks"},
		{"[" + strings.Repeat("{},", datafile.MaxGraphs) + "{}]", "100000 graphs"},
		{"digraph { {" + many.String() + "} -> {" + many.String() + "} }", "5000000 edges"},
		{`{"directed": true, "links": [], "nodes": [` + strings.Repeat("0,", datafile.MaxTasks) + "0]}", "1000000 tasks"},
		{"@G 0 {\n" + strings.Repeat("TASK a TYPE 0\n", datafile.MaxTasks+1), "1000000 tasks"},
		{strings.Repeat("@G 0 {\nTASK a TYPE 0\n}\n", datafile.MaxGraphs+1), "100000 graphs or tables"},
		{"digraph { a [" + strings.ReplaceAll(many.String(), " ", "=1 ") + "] }", "1000 attributes of a node or an edge"},
		{"2000000\n0 0 0\n", "1000000 tasks"},
		{"1\n0 0 999999999999\n", "5000000 edges"},
	} {
		if _, _, err := loadText(t, c[0]); err == nil || !strings.Contains(err.Error(), c[1]+", which is the limit") {
			t.Errorf("%.40q: got %v, want %s", c[0], err, c[1])
		}
	}
}

func TestEachRepairWarnsOnce(t *testing.T) {
	const rest, soundJob = ",1,j_1,1,Terminated,1,2,1,1\n", "task_x,1,j_2,1,Terminated,1,2,1,1\n"
	for text, want := range map[string]string{
		`<adag><job id="a" runtime="-1"><uses file="f" link="input" size="-1"/></job></adag>`: "negative run times and sizes set to 0: 4",
		"M1,8,j_1,1,Terminated,1,2,100,1\nM2,1,j_1,1,Terminated,1,2,50,1\n":                   "on one core: 4",
		"M1,1,j_1,1,Waiting,0,9,1,1\n":                             "set to 0 work: 2",
		"M1_1" + rest + soundJob:                                   `repeated task: 2 ("j_1"`,
		"M1_9" + rest + soundJob:                                   `repeated task: 2 ("j_1"`,
		"M1" + rest + "R1" + rest + soundJob:                       `repeated task: 2 ("j_1"`,
		"M1" + rest + "M1,1,j_1,1,Terminated,1,7,1,1\n" + soundJob: `repeated task: 2 ("j_1"`,
		namedDiamonds["tgff"][1]:                                   "@PROC 1 gives the work: 2",
	} {
		_, warnings, err := load(folderOf(t, map[string]string{"a": text, "b": text}))
		if err != nil || strings.Count(strings.Join(warnings, "\n"), want) != 1 {
			t.Errorf("%q: got %q, %v; want %s", text, warnings, err, want)
		}
	}
}

func TestFoldersAndGlobs(t *testing.T) {
	text := diamonds["dot"][0]
	dir := folderOf(t, map[string]string{
		"README.md": "[![badge](x)](y)\n# digraph {\nThe colours are\n[0, 0, 1]\n[0, 1, 0]\n[1, 0, 0]\nin all of the drawings", "meta.json": `{"version": 1}`, "logo.png": "\x89PNG\x00",
		".hidden.dot": "digraph {", "100/x/app.dot": text, "50/x/app.dot": text, "50/x/app.gv": text, "odd[1].dot": text,
	})
	library, warnings, err := load(dir)
	if err != nil || !slices.Equal(namesOf(library), []string{"100/app", "50/app", "50/app#2", "odd[1]"}) {
		t.Fatal(namesOf(library), err)
	}
	if len(warnings) != 2 || !strings.Contains(warnings[0], "hidden") || !strings.Contains(warnings[1], "no graph: 3") {
		t.Error(warnings)
	}
	t.Chdir(dir)
	for _, c := range []struct{ paths, names []string }{
		{[]string{"."}, namesOf(library)},
		{[]string{"**"}, namesOf(library)},
		{[]string{"**/app.dot"}, []string{"100/app", "50/app"}},
		{[]string{"odd[1].dot", "100", "./odd[1].dot"}, []string{"odd[1]", "app"}},
	} {
		if library, _, err := load(c.paths...); err != nil || !slices.Equal(namesOf(library), c.names) {
			t.Errorf("%v: %v, %v", c.paths, namesOf(library), err)
		}
	}
	for _, path := range []string{"README.md", "*.stg", "*.md", "missing"} {
		if _, _, err := load("100", path); err == nil || !strings.HasPrefix(err.Error(), path+": ") {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestDamagedGraphInAFolderIsAnError(t *testing.T) {
	for name, text := range map[string]string{"cut.json": `{"name": "x", "ta`, "empty.dot": "", "cut.xml": "<adag><job", "bad.stg": "\x00"} {
		if _, _, err := load(folderOf(t, map[string]string{"good.dot": diamonds["dot"][0], name: text})); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestMixedUnits(t *testing.T) {
	for other, want := range map[string]string{"wfformat": "", "native": "warning", "stg": "refusal", "dot": "refusal"} {
		dir := folderOf(t, map[string]string{"a": diamonds["dax"][0], "b": diamonds[other][0]})
		_, warnings, err := load(dir)
		if (warnings != nil) != (want == "warning") || strings.Contains(fmt.Sprint(err), "mixed_units") != (want == "refusal") {
			t.Errorf("DAX with %s: %v, %v", other, warnings, err)
		}
		if library, err := (Options{MixedUnits: true}).Load([]string{dir}, nil); err != nil || len(library) != 2 {
			t.Errorf("DAX with %s: %v", other, err)
		}
	}
}

func TestStrayByteInANameIsRefusedWithItsLine(t *testing.T) {
	for _, text := range []string{
		"digraph { // caf\xe9\n r\xe9 [size=1] }",
		"digraph { node [size=1]\n r\xe9 -> r\xe8 }",
		"{\"tasks\": [\n{\"id\": \"r\xe9\", \"work\": 1}]}",
		"{\"tasks\": [{\"id\": \"r\", \"work\": 1}],\n\"edges\": [{\"from\": \"r\", \"to\": \"r\xe9\"}]}",
		"{\"directed\": true, \"edges\": [], \"nodes\": [{\"work\": 1}],\n\"graph\": {\"name\": \"\\u00e9\xe9\"}}",
		"<adag><job id='a' runtime='1'>\n<uses file='r\xe9' link='input' size='1'/></job></adag>",
		"@G 0 {\nTASK r\xe9 TYPE 0 time 1\n}",
		"M1,1,j_1,1,Terminated,1,2,100,1\nM1,1,j_\xe9,1,Terminated,1,2,100,1",
	} {
		for _, mark := range []string{"", "\ufeff"} {
			if _, _, err := loadText(t, mark+text); err == nil || !strings.Contains(err.Error(), "input: line 2: ") || !strings.Contains(err.Error(), "save the file as UTF-8") {
				t.Errorf("%q: %v", mark+text, err)
			}
		}
	}
	// A run's copy has this character where a file's name was not UTF-8.
	if _, _, err := loadText(t, "{\"name\": \"r\uFFFD\", \"tasks\": [{\"id\": \"a\", \"work\": 0}]}"); err != nil {
		t.Error(err)
	}
}

func TestRecognizesAGraphThatNeedsOptions(t *testing.T) {
	for text, want := range map[string]bool{`digraph { a [effort=1] }`: true, `digraph { a }`: true, `[{"a": 1}]`: false, "notes": false} {
		if got := Recognizes(fileOf(t, text)); got != want {
			t.Errorf("%s: %v", text, got)
		}
	}
}

func TestWritersKeepEverything(t *testing.T) {
	odd := &graphs.Graph{Name: `G"] {\`, Weight: 0.1, Deadline: math.Pi, Edges: []graphs.Edge{{From: 2, To: 0, Data: 1e-7}}}
	for _, id := range []string{"node", `a\`, "x\" -> \"y", "two\r\nlines\x00", `\"`, "<b>{é}]", " "} {
		odd.Tasks = append(odd.Tasks, graphs.Task{ID: id, Work: 1e25, Pin: graphs.OnEdge, Input: 1.0 / 3, Output: 7})
	}
	library := append(graphs.Generate(3, 1), odd)
	checkRoundTrips(t, library)
	checkRoundTrips(t, library[3:])

	var out strings.Builder
	if err := WriteDOT(&out, library); err != nil {
		t.Fatal(err)
	}
	// Another parser must see the odd ids as text too: one statement for each task and edge, and one for the graph.
	if file, err := dot.ParseString(out.String()); err != nil || len(file.Graphs) != 4 || len(file.Graphs[3].Stmts) != len(odd.Tasks)+2 {
		t.Errorf("%v:\n%s", err, &out)
	}

	out.Reset()
	if err := WriteJSON(&out, library); err != nil {
		t.Fatal(err)
	}
	if again, warnings, err := loadText(t, out.String()); err != nil || warnings != nil || !reflect.DeepEqual(again, library) {
		t.Error(warnings, err)
	}
}
