package format

// Each of these spells the diamond a → b, c → d with work 1, 2, 3, 4.
// Where the format has data, the edges carry 10, 20, 30 and 40.
var diamonds = map[string][]string{
	"native": {
		`{"name": "x", "tasks": [{"id": "a", "work": 1, "pin": "device"}, {"id": "b", "work": 2}, {"id": "c", "work": 3}, {"id": "d", "work": 4}],
		  "edges": [{"from": "a", "to": "b", "data": 10}, {"from": "a", "to": "c", "data": 20}, {"from": "b", "to": "d", "data": 30}, {"from": "c", "to": "d", "data": 40}]}`,
		`[{"Weight": 2, "TASKS": [{"id": 1, "work": "1"}, {"id": 2, "work": 2}, {"id": 3, "work": 3}, {"id": 4, "work": 4e0}],
		  "edges": [{"from": 1, "to": "2", "data": 10}, {"from": 1, "to": 3, "data": 20}, {"from": 2, "to": 4, "data": 30}, {"from": 3, "to": 4, "data": 40}]}]`,
	},
	"wfformat": {
		`{"schemaVersion": "1.5", "workflow": {"specification": {"tasks": [
		    {"name": "n", "id": "a", "children": ["b"], "inputFiles": ["in"], "outputFiles": ["ab", "ac"]},
		    {"name": "n", "id": "b", "parents": ["a"], "inputFiles": ["ab", "ab"], "outputFiles": ["bd"]},
		    {"name": "n", "id": "c", "parents": ["a"], "children": ["d"], "inputFiles": ["ac"], "outputFiles": ["cd"]},
		    {"name": "n", "id": "d", "parents": ["b"], "inputFiles": ["bd", "cd"], "outputFiles": ["out"]}],
		  "files": [{"id": "in", "sizeInBytes": 5}, {"id": "ab", "sizeInBytes": 10}, {"id": "ac", "sizeInBytes": 20},
		    {"id": "bd", "sizeInBytes": 30}, {"id": "cd", "sizeInBytes": 40}, {"id": "out", "sizeInBytes": 6}]},
		  "execution": {"tasks": [{"id": "d", "runtimeInSeconds": 4}, {"id": "c", "runtimeInSeconds": 3}, {"id": "b", "runtimeInSeconds": 2}, {"id": "a", "runtimeInSeconds": 1}]}}}`,
		`{"schemaVersion": "1.2", "workflow": {"jobs": [
		    {"name": "a", "id": "1", "runtime": 1, "files": [{"link": "input", "name": "in", "size": 5}, {"link": "output", "name": "ab", "size": 10}, {"link": "output", "name": "ac", "size": 20}]},
		    {"name": "b", "id": "2", "runtime": 2, "parents": ["a"], "files": [{"link": "input", "name": "ab", "size": 99}, {"link": "output", "name": "f", "size": 30}]},
		    {"name": "c", "id": "3", "runtime": 3, "parents": ["a"], "files": [{"link": "input", "name": "ac", "size": 20}, {"link": "output", "name": "f", "size": 40}]},
		    {"name": "d", "id": "4", "runtime": 4, "parents": ["b", "c"], "files": [{"link": "input", "name": "f", "size": 1}, {"link": "output", "name": "out", "size": 6}]}]}}`,
	},
	"dax": {
		`<?xml version="1.0" encoding="ISO-8859-1"?><adag version="2.1" jobCount="9">
		  <child ref="b"><parent ref="a"/></child>
		  <job id="a" runtime="1"><uses file="in" link="input" size="5"/><uses file="ab" link="output" size="10"/><uses file="ac" link="output" size="20"/></job>
		  <job id="b" runtime="2"><uses file="ab" link="input" size="99"/><uses file="bd" link="output" size="30"/></job>
		  <job id="c" runtime="3"><uses file="ac" link="input" size="20"/><uses file="cd" link="output" size="40"/></job>
		  <job id="d" runtime="4"><uses file="bd" link="input" size="30"/><uses file="cd" link="input" size="40"/><uses file="out" link="output" size="6"/></job>
		  <child ref="c"><parent ref="a"/></child><child ref="d"><parent ref="b"/><parent ref="c"/><parent ref="c"/></child></adag>`,
		`<p:adag xmlns:p="http://pegasus.isi.edu/schema/DAX" version="3.6">
		  <p:file name="in"><p:metadata key="size">5</p:metadata></p:file>
		  <p:transformation name="t"><p:uses name="lib" link="input" size="99"/></p:transformation>
		  <p:job id="a"><p:argument>-i <p:file name="in"/></p:argument><p:profile namespace="pegasus" key="runtime"> 1 </p:profile>
		    <p:uses name="in" link="input"/><p:uses name="ab" link="output"><p:metadata key="size">10</p:metadata></p:uses><p:uses name="ac" link="output" size="20"/></p:job>
		  <p:dax id="b" file="inner.dax"><p:metadata key="runtime">2</p:metadata><p:uses name="ab" link="inout" size="30"/></p:dax>
		  <p:job id="c" runtime="3"><p:uses name="ac" link="input" size="20"/><p:uses name="cd" link="output" size="40"/></p:job>
		  <p:job id="d" runtime="4"><p:uses name="ab" link="input" size="30"/><p:uses name="cd" link="input" size="40"/><p:uses name="out" link="output" size="6"/></p:job>
		  <p:child ref="b"><p:parent ref="a"/></p:child><p:child ref="c"><p:parent ref="a"/></p:child><p:child ref="d"><p:parent ref="b"/><p:parent ref="c"/></p:child></p:adag>`,
	},
	"dot": {
		"// generated\ndigraph G {\n a [size=\"1\", alpha=\"0.1\"]\n a -> b [size =\"10\"]\n a -> b [size=10]\n a -> c [size=2e1]\n b [size=2000e-3]\n c [size=3]; d [SIZE=4]\n b -> d [size=30] c -> d [size=40]\n}",
		`/* { */ STRICT DiGraph "a b" { size="7,7"; node [size=4] graph [rankdir=LR]
		  # 1 "made by cpp"
		  subgraph cluster { node [size=1] "a" [label=<<b>x</b>>, pin=true] } "b" + "" [size=2][shape=box; label="\"]\\"] c [size=3, pin=edge]
		  edge [size=20]; a:out:s -> {b c} b -> d [size=30] {edge [size=30] c -> <d>} }`,
	},
	"stg": {
		"4\n0 0 0\n1 1 1 0\n2 2 1 1\n3 3 1 1\n4 4 2 2 3\n5 0 1 4\n# CP Length : 8\n",
		"6\n0 0 0\n1 4 2 2 3\n2 2 1 4\n3 3 1 4\n4 1 1 0\n5 0 1 1\n",
		"4 16\n1 1 0\n2 2 1 1\n3 3 1 1\n4 4 2 2 3\n5 0 1 4\n",
		"4\n1 1 0\n2 2 1 1\n3 3 1 1\n4 4 2 2\n 3\n",
		"4\n0 0 0\n1 1 1\n0 0\n2 2 1\n1 10\n3 3 1\n1 20\n4 4 2\n2 30\n3 40\n5 0 1\n4 0\n",
	},
	"saga": {
		`{"name": "x", "network": {"nodes": [{"name": "n", "speed": 1}]}, "task_graph": {
		  "tasks": [{"name": "a", "cost": 1}, {"name": "b", "cost": 2}, {"name": "c", "cost": 3}, {"name": "d", "cost": 4}],
		  "dependencies": [{"source": "a", "target": "b", "size": 10}, {"source": "a", "target": "c", "size": 20}, {"source": "b", "target": "d", "size": 30}, {"source": "c", "target": "d", "size": 40}]}}`,
	},
	"alibaba": {
		"J4_2_3_Stg1,1,j_1,1,Terminated,10,14,100,0.2\nM1,1,j_1,1,Terminated,1,2,,\nR2_1,1,j_1,1,Terminated,2,4,100,0.2\nR3_1_,1,j_1,1,Terminated,2,5,100,0.2\n",
		"Batch tasks, day 1\n\nJob Name;TASK_NAME;End_Time;start_time\nj_1;M1;1.001;1.000\nj_1;R2_1;1003,5;1001,5\n;;;\nj_1;R3_1;1005;1002\nj_1;J4_2_3;1014;1010\n",
		// All four tasks were registered at once.
		"M1,1.0,j_1,1,Terminated,50,51,100.0,0.2\nR2_1,1,j_1,1,Terminated,50,53,100,0.2\nR3_1,1,j_1,1,Terminated,50,54,100,0.2\nJ4_2_3,1,j_1,1,Terminated,50,58,100,0.2\n",
	},
}

// These diamonds have their figures under names that are a matter of custom.
var namedDiamonds = map[string][]string{
	"dot": {
		`digraph { a [Weight=1] b [WEIGHT=2] c [Weight=3, weight=8] d [Weight=4] a -> b [Weight=10] a -> c [Weight=20] b -> d [Weight=30] c -> d [Weight=40] }`,
		`digraph { node [weight=9] a [work=1, label=7] b [wcet=2] c [comp=decoder, flops=3] d [runtime=4]
		  a -> b [data=10, weight=1] a -> c [comm=20] b -> d [bytes=30] c -> d [Weight=40, label=5] }`,
		`digraph { 1 [label=4] 5 [label="2.0", p=1] 6 [label=" 2"] 7 [label=2] 1 -> 5 [label=10] 1 -> 6 [label=20] 5 -> 7 [label=30] 6 -> 7 [label=40] }`,
	},
	"nodelink": {
		`{"directed": true, "multigraph": false, "graph": {"name": ""},
		  "nodes": [{"weight": 1, "id": "a"}, {"weight": 2, "id": "b", "pos": [0, 1]}, {"weight": 3, "id": "c"}, {"weight": 4, "id": "d", "layer": 2}],
		  "edges": [{"weight": 10, "source": "a", "target": "b"}, {"weight": 20, "source": "a", "target": "c"}, {"weight": 30, "source": "b", "target": "d"}, {"weight": 40, "source": "c", "target": "d"}]}`,
		// Numbers that are ids, in another order than the list's.
		`{"directed": true, "graph": {}, "nodes": [{"id": 3, "WCET": 4}, {"id": 0, "WCET": "1"}, {"id": 1, "WCET": 2}, {"id": 2, "WCET": 3}],
		  "links": [{"source": 0, "target": 1, "data": 10}, {"source": 0, "target": 2, "data": 20}, {"source": 1, "target": 3, "data": 30}, {"source": 2, "target": 3, "data": 40}]}`,
		// The same numbers as positions, from early and from late in networkx 1.
		`{"directed": true, "graph": [], "nodes": [{"id": 3, "cost": 1}, {"id": 0, "cost": 2}, {"id": 1, "cost": 3}, {"id": 2, "cost": 4}],
		  "links": [{"source": 0, "target": 1, "size": 10}, {"source": 0, "target": 2, "size": 20}, {"source": 1, "target": 3, "size": 30}, {"source": 2, "target": 3, "size": 40}]}`,
		`{"directed": true, "graph": {}, "nodes": [{"id": 1, "cost": 1}, {"id": 2, "cost": 2}, {"id": 3, "cost": 3}, {"id": 4, "cost": 4}],
		  "links": [{"source": 0, "target": 1, "size": 10}, {"source": 0, "target": 2, "size": 20}, {"source": 1, "target": 3, "size": 30}, {"source": 2, "target": 3, "size": 40}]}`,
		// Tuples as ids, and two edges between one pair.
		`{"directed": true, "multigraph": true, "nodes": [{"id": [0, 0], "work": 1}, {"id": [0, 1], "work": 2}, {"id": [1, 0], "work": 3}, {"id": [1, 1], "work": 4}],
		  "edges": [{"source": [0,0], "target": [0,1], "key": 0, "data": 4}, {"source": [0,0], "target": [0,1], "key": 1, "data": 6},
		    {"source": [0,0], "target": [1,0], "data": 20}, {"source": [0,1], "target": [1,1], "data": 30}, {"source": [1,0], "target": [1,1], "data": 40}]}`,
	},
	"tgff": {
		// As the generator writes it: the table of arcs has the same columns as a processor's.
		tgffDiamond + `@COMMUN 0 {
		  # price
		    7.5
		  #---------
		  # type exec_time
		    0 10
		    1 20
		    2 30
		    3 40
		  }
		  @PE 0 {
		  # price area
		    60 2
		  #---------
		  # type version power exec_time
		    0 0 9 1
		    0 1 9 77
		    1 0 9 2
		    2 0 9 3
		    3 0 9 4
		  }`,
		// As E3S has it: quantities without a header, and a processor that cannot run one type.
		`# A benchmark
		  @COMMUN_QUANT 0 {
		  0 1E1
		  1 2E1
		  2 3E1
		  3 4E1
		  }
		  ` + tgffDiamond + `@PROC 0 {
		  # type version valid task_time preempt_time
		  0 0 1 5 1E-6
		  1 0 0 0 1E-6
		  2 0 1 5 1E-6
		  3 0 1 5 1E-6
		  }
		  @PROC 1
		  {
		  # type version valid task_time preempt_time
		  # Type conversion
		  0 0 1 1 1E-6
		  1 0 1 2 1E-6 # measured
		  2 0 1 3 1E-6
		  3 0 1 4 1E-6
		  }
		  @MEMORY 1024 1
		  @WIRING {
		  # voltage
		  1.2
		  }`,
	},
}

const tgffDiamond = `@HYPERPERIOD 30
@TASK_GRAPH 0 {
	PERIOD 30
	TASK a	TYPE 0
	TASK b	TYPE 1 host 1
	TASK c	TYPE 2
	TASK d	TYPE 3
	ARC x FROM a TO b TYPE 0
	ARC x FROM a to c TYPE 1
	ARC y FROM b TO d TYPE 2
	ARC z FROM c TO d TYPE 3
	HARD_DEADLINE e ON d AT 30
}
`
