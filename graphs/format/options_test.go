package format

import (
	"reflect"
	"strings"
	"testing"

	"github.com/allot-rl/allot/graphs"
)

// nodeLinkOf has the given attributes on node a and on each edge from it to b, whose work is 1.
func nodeLinkOf(head, a string, edges ...string) string {
	for i, edge := range edges {
		edges[i] = `{"source": "a", "target": "b", ` + edge + `}`
	}
	name, _, _ := strings.Cut(a, ":")
	return `{"directed": true, ` + head + `"nodes": [{"id": "a", ` + a + `}, {"id": "b", ` + name + `: 1}], "edges": [` + strings.Join(edges, ",") + `]}`
}

// tgffOf has tasks of the types 0 and 1, an arc of type 0, and tables such as "PE type time, 0 5, 1 7".
func tgffOf(tables ...string) string {
	text := "@G 0 {\nTASK a TYPE 0\nTASK b TYPE 1\nARC x FROM a TO b TYPE 0\n}\n"
	for _, table := range tables {
		label, rows, _ := strings.Cut(table, " ")
		text += "@" + strings.Replace(label, ".", " ", 1) + " {\n# " + strings.ReplaceAll(rows, ", ", "\n") + "\n}\n"
	}
	return text
}

func checkTotals(t *testing.T, o Options, text string, want [2]float64) {
	t.Helper()
	library, err := o.Load([]string{fileOf(t, text)}, nil)
	if err != nil {
		t.Errorf("%s: %v", text, err)
	} else if got := [2]float64{library[0].TotalWork(), library[0].TotalEdgeData()}; got != want {
		t.Errorf("%s: work and data are %v, want %v", text, got, want)
	}
}

func TestFilesThatNeedNoOption(t *testing.T) {
	for text, want := range map[string][2]float64{
		// Repeats, as Graphviz has them.
		`strict digraph { node [size=1] a -> b [size=5] a -> b [size=9] }`:                                  {2, 9},
		`strict digraph { node [size=1] a -> b [size=5] edge [size=9] a -> b [color=red] }`:                 {2, 5},
		`digraph { node [size=1] a -> b [key=x, size=3] a -> b [key=y, size=3] }`:                           {2, 6},
		`digraph { node [size=1] a -> b [key=x, size=3] a -> b [size=1] a -> b [key=x, size=4] }`:           {2, 5},
		`digraph { node [size=1] a -> b a -> b [size=3] a -> b [size=3] a -> b }`:                           {2, 3},
		`digraph { a [Weight=4, weight=1] b [size=1] a -> b [weight=100, Weight=2] }`:                       {5, 2},
		`digraph { node [width=2] 0 [label=0, weight=4] x [label=1, weight=5] 0 -> x [weight=2, label=2] }`: {9, 2},
		`digraph { a [size=3] legend [D=90] root -> a -> end [label=yes, penwidth=2] }`:                     {3, 0},
		`digraph { node [size=1] a -> b [tailport=1, tooltip="step: 1"] }`:                                  {2, 0},
		// At the end of an edge, a subgraph stands for all its nodes, each once.
		`digraph { node [size=1] subgraph s { b c } a -> subgraph s { d } [size=2] }`: {4, 6},
		// A reopened subgraph has its own defaults, over those now in force around it.
		`digraph { subgraph s { node [size=5] edge [size=3] a } b subgraph s { c -> a } }`:                                       {10, 3},
		`digraph { subgraph s { node [size=5] } node [size=1] edge [size=2] subgraph s { a -> b } c }`:                           {11, 2},
		`digraph { node [size=1] subgraph s { subgraph t { node [size=5] } } subgraph t { a } subgraph s { subgraph t { b } } }`: {6, 0},
		`digraph { node [size=1] { node [size=5] } { a } subgraph { node [size=5] } subgraph { b } }`:                            {2, 0},

		// Repeats, as networkx has them.
		nodeLinkOf(`"multigraph": false, `, `"work": 2`, `"data": 1`, `"data": 5`):                                               {3, 5},
		nodeLinkOf(``, `"work": 2`, `"data": 1`, `"data": 5`):                                                                    {3, 6},
		nodeLinkOf(``, `"work": 2`, `"key": 0, "data": 1`, `"key": 1, "data": 5`, `"key": 0, "data": 3`):                         {3, 8},
		nodeLinkOf(``, `"work": 2, "duration": 9, "slack": -Infinity, "note": "a.png"`, `"bytes": 4, "lag": NaN`):                {3, 4},
		`{"graph": ` + nodeLinkOf(``, `"weight": 2`, `"weight": 4`) + `}`:                                                        {3, 4},
		`[` + nodeLinkOf(``, `"size": 2`, `"lag": NaN`) + `]`:                                                                    {3, 0},
		`{"directed": true, "nodes": [{"name": "a", "cost": 1}, {"cost": 2}], "links": [{"source": 0, "target": 1, "cost": 4}]}`: {3, 4},

		`[{"graph": ` + nodeLinkOf(``, `"work": 2`, `"data": 4`) + `}]`: {3, 4},

		// Of several tables that the arcs' types fit, the likeliest counts.
		tgffOf("MEM type version size, 0 0 50, 1 0 70", "PE type version time, 0 0 5, 1 0 7", "W type time, 0 9"): {12, 9},
		tgffOf("PE type version time, 0 0 5, 1 0 7", "E type energy, 0 60", "W arc_type comm_time, 0 9"):          {12, 9},
		// Labels mislead in these.
		tgffOf("PE type time, 0 9, 1 9", "LINK type version time, 0 0 5, 1 0 7"):        {12, 9},
		tgffOf("X type time, 0 9", "Y type time, 0 5, 1 7"):                             {12, 9},
		tgffOf("CORE type data_size, 0 9, 1 9", "COMM type version time, 0 0 5, 1 0 7"): {12, 9},
		// Only labels can tell in these.
		tgffOf("COMMUN type version time, 0 0 9, 1 0 9", "UNIT type version time, 0 0 5, 1 0 7"):                                       {12, 9},
		tgffOf("COMMUN type time, 0 9, 1 9", "PE type time, 0 5, 1 7"):                                                                 {12, 9},
		tgffOf("T type version p1 p2, 0 0 5 1, 1 0 7 1", "W type payload, 0 9"):                                                        {12, 9},
		tgffOf("computation_cost type version pi nuc, 0 0 5 1, 1 0 7 1"):                                                               {12, 0},
		tgffOf("PE type version time, 0 0 5, 1 0 7") + "task times are {guesses}\r\n\x00\n":                                            {12, 0},
		"@G 0 {\nTASK a TYPE 0 power 3 time 5\nTASK b TYPE 0 power 1 time 7\nARC x FROM a TO b TYPE 0\n}\n@W 0 {\n# type time\n0 9\n}": {12, 9},
	} {
		checkTotals(t, Options{}, text, want)
	}
}

func TestDoubtIsRefusedUntilItsOptionIsSet(t *testing.T) {
	const sizeless = `<adag><job id="a" runtime="1"><uses file="f" link="output"/></job><job id="b" runtime="2"><uses file="f" link="input"/></job></adag>`
	const repeated = `digraph { node [size=1] a -> b [size=3] a -> b [size=5] }`
	for _, c := range []struct {
		text, names string
		inspected   bool
		options     Options
		want        [2]float64
	}{
		{`digraph { a [effort=2, mass=9] b [effort=3] a -> b [size=4] }`, "work_attribute", false, Options{WorkAttribute: "effort"}, [2]float64{5, 4}},
		{`digraph { a [size=64, runtime=2] }`, "work_attribute", false, Options{WorkAttribute: "runtime"}, [2]float64{2, 0}},
		{`digraph { a [c=2, C=7] }`, "work_attribute", false, Options{WorkAttribute: "C"}, [2]float64{7, 0}},
		{`digraph { a [weight=1, effort=2] }`, "work_attribute", true, Options{WorkAttribute: "effort"}, [2]float64{2, 0}},
		{`digraph { a [label=2] b [label=1] a -> b }`, "work_attribute", true, Options{WorkAttribute: "label"}, [2]float64{3, 0}},
		{`digraph { a [mass=9] b [mass=9] }`, "work_attribute", false, Options{WorkAttribute: "none", MissingWork: new(1.0)}, [2]float64{2, 0}},
		{`digraph { start -> end }`, "missing_work", true, Options{MissingWork: new(3.0)}, [2]float64{6, 0}},
		{`digraph { a [size=2] a -> typo }`, "missing_work", true, Options{MissingWork: new(0.0)}, [2]float64{2, 0}},
		{`digraph { node [size=1] a -> b [size=2] b -> c [weight=100] }`, "data_attribute", false, Options{DataAttribute: "size"}, [2]float64{3, 2}},
		{`digraph { node [size=1] a -> b [label="2 kB"] }`, "data_attribute", false, Options{DataAttribute: "none"}, [2]float64{2, 0}},
		{`digraph { node [size=1] a -> b [data=frame, kb=3] }`, "data_attribute", false, Options{DataAttribute: "kb"}, [2]float64{2, 3}},
		{`digraph { t2 [label=2] t5 [label=5] t2 -> t5 }`, "work_attribute", true, Options{WorkAttribute: "label"}, [2]float64{7, 0}},
		{`digraph { node [size=1] a -> b [label="kB=12"] }`, "data_attribute", false, Options{DataAttribute: "none"}, [2]float64{2, 0}},
		{`digraph { a [size=1, input="n/a"] }`, "missing_data", true, Options{MissingData: new(0.0)}, [2]float64{1, 0}},
		{nodeLinkOf(``, `"work": 2, "output": "a.png"`), "missing_data", true, Options{MissingData: new(0.0)}, [2]float64{3, 0}},
		{nodeLinkOf(``, `"work": 2`, `"weight": "n/a"`), "data_attribute", false, Options{DataAttribute: "none"}, [2]float64{3, 0}},
		{nodeLinkOf(``, `"work": 2`, `"attr_dict": {"weight": 3}`), "data_attribute", false, Options{DataAttribute: "none"}, [2]float64{3, 0}},
		{tgffOf("PE type version time, 0 0 5, 1 0 7") + "@COMMUN 0 {\n0 9\n}\n", "data_attribute", false, Options{DataAttribute: "none"}, [2]float64{12, 0}},
		{`digraph { node [size=1] a -> b [size=0] a -> b [size=5] }`, "repeated_edges", false, Options{RepeatedEdges: "first"}, [2]float64{2, 0}},
		{`digraph { node [size=1] a -> { b b } [size=3] a -> b [size=5] }`, "repeated_edges", false, Options{RepeatedEdges: "sum"}, [2]float64{2, 8}},
		{repeated, "repeated_edges", false, Options{RepeatedEdges: "sum"}, [2]float64{2, 8}},
		{repeated, "repeated_edges", false, Options{RepeatedEdges: "first"}, [2]float64{2, 3}},
		{repeated, "repeated_edges", false, Options{RepeatedEdges: "last"}, [2]float64{2, 5}},
		{nodeLinkOf(``, `"work": 2`, `"sent": 7`), "data_attribute", false, Options{DataAttribute: "sent"}, [2]float64{3, 7}},
		{nodeLinkOf(``, `"work": 2`, `"weight": NaN, "sent": 7`), "data_attribute", false, Options{DataAttribute: "sent"}, [2]float64{3, 7}},
		{nodeLinkOf(``, `"work": -1`, `"data": 7`), "missing_work", true, Options{MissingWork: new(4.0)}, [2]float64{5, 7}},
		{`{"task_graph": {"tasks": [{"name": "a"}]}}`, "missing_work", true, Options{MissingWork: new(4.0)}, [2]float64{4, 0}},
		{`{"workflow": {"tasks": [{"name": "a"}]}}`, "missing_work", true, Options{MissingWork: new(4.0)}, [2]float64{4, 0}},
		{sizeless, "missing_data", true, Options{MissingData: new(6.0)}, [2]float64{3, 6}},
		{tgffOf(), "missing_work", true, Options{MissingWork: new(1.0)}, [2]float64{2, 0}},
		{tgffOf("PE type version power lag, 0 0 1 5, 1 0 1 7"), "work_attribute", false, Options{WorkAttribute: "lag"}, [2]float64{12, 0}},
		{tgffOf("X type time, 0 9, 1 9", "Y type time, 0 5, 1 7"), "work_attribute and data_attribute", false, Options{WorkAttribute: "Y.time", DataAttribute: "X.time"}, [2]float64{12, 9}},
		{tgffOf("U type version time, 0 0 5, 1 0 7", "W type version load, 0 0 3, 1 0 4"), "data_attribute", false, Options{DataAttribute: "load"}, [2]float64{12, 3}},
		{tgffOf("PE type version time, 0 0 5, 1 0 7", "W type up down, 0 3 4"), "data_attribute", false, Options{DataAttribute: "down"}, [2]float64{12, 4}},
	} {
		paths := []string{fileOf(t, c.text)}
		if _, err := Load(paths, nil); err == nil || !strings.Contains(err.Error(), c.names) {
			t.Errorf("%s: got %v, want %s", c.text, err, c.names)
		}
		said := ""
		if _, err := (Options{}).Inspect(paths, func(w string) { said += w }); (err == nil && strings.Contains(said, c.names)) != c.inspected {
			t.Errorf("%s: inspected with %q, %v", c.text, said, err)
		}
		checkTotals(t, c.options, c.text, c.want)
	}
}

func TestChoosingInTGFF(t *testing.T) {
	text := tgffOf("PE.0 type version time, 0 0 5, 1 0 7", "PE.1 type version time, 0 0 1, 1 0 2")
	checkTotals(t, Options{}, text, [2]float64{12, 0})
	checkTotals(t, Options{WorkAttribute: "PE.1.time"}, text, [2]float64{3, 0})
	checkTotals(t, Options{DataAttribute: "TYPE"}, strings.Replace(text, "b TYPE 0", "b TYPE 40", 1), [2]float64{12, 40})
}

func TestWrongOptionsAreRefused(t *testing.T) {
	for _, c := range []struct {
		options    Options
		text, want string
	}{
		{Options{WorkAttribute: "sise"}, diamonds["dot"][0], `"size"`},
		{Options{DataAttribute: "sise"}, diamonds["dot"][0], `"size"`},
		{Options{WorkAttribute: "tiem"}, namedDiamonds["tgff"][0], `no table has the column "tiem"`},
		{Options{MissingWork: new(-1.0)}, diamonds["dot"][0], "missing_work must be"},
		{Options{RepeatedEdges: "add"}, diamonds["dot"][0], "repeated_edges must be"},
	} {
		if _, err := c.options.Load([]string{fileOf(t, c.text)}, nil); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v, want %s", c.options, err, c.want)
		}
	}
}

func TestKeysThatDifferInAStrayByteAreRefused(t *testing.T) {
	_, _, err := loadText(t, "digraph { node [size=1]\na -> b [key=\"\xe9\", size=3] a -> b [key=\"\xe8\", size=5] }")
	if err == nil || !strings.Contains(err.Error(), "line 2") || !strings.Contains(err.Error(), "save the file as UTF-8") {
		t.Error(err)
	}
}

func TestNodeLinkCarriesWhatNativeDoes(t *testing.T) {
	text := nodeLinkOf(`"graph": {"name": "bell", "weight": 2, "deadline": 30}, `, `"work": 4, "pin": "Edge", "input": 6, "output": 1.5`, `"data": 3`)
	want := []*graphs.Graph{{
		Name: "bell", Weight: 2, Deadline: 30, Edges: []graphs.Edge{{From: 0, To: 1, Data: 3}},
		Tasks: []graphs.Task{{ID: "a", Work: 4, Pin: graphs.OnEdge, Input: 6, Output: 1.5}, {ID: "b", Work: 1}},
	}}
	const own = `"graph": {"name": "bell", "weight": 2, "deadline": 30}`
	pairs := strings.Replace(text, own, `"graph": [["name", "bell"], ["weight", 2], ["style", {}], ["deadline", 30]]`, 1)
	atTop := strings.Replace(text, own, `"name": "bell", "weight": 2, "deadline": 30`, 1)
	for _, text := range []string{text, `{"graph": ` + text + `}`, pairs, atTop} {
		if library, _, err := loadText(t, text); err != nil || !reflect.DeepEqual(library, want) {
			t.Errorf("%s: %+v, %v", text, library, err)
		}
	}
}
