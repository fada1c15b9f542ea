// Package format reads libraries of graphs from the files that other tools
// write, and writes them as native JSON or DOT.
//
// It reads native JSON, WfFormat 1, Pegasus DAX 2 and 3, DOT, STG, TGFF, SAGA JSON,
// networkx's node-link JSON and Alibaba's batch_task.csv, and tells them apart by
// content. docs/formats.md says how each becomes a graph, and the rules for unusual
// files follow. Letter case is free in keys and keywords, and matters in task ids.
//
// # WfFormat and DAX
//
// Edges come from parents and children together. From WfFormat 1.5 on, run times stand in
// execution.tasks and are joined on id; before that, jobs or tasks go by name. In DAX a
// run time or a size may also be a profile or metadata, and inout both reads and writes.
//
// A file has the size that its writer gives. Of several writers, a reader takes it from its
// parents, or else from its nearest ancestors, or else from all. A file that tasks edit in
// place is the input of the first, unless another task makes it, and the output of the last,
// unless another reads it. With listed_edges, a file that no listed edge brings is an
// input, and one that none takes on is an output.
//
// # Attributes in DOT and node-link JSON
//
// Work is under work, runtime, run_time, wcet, execution_time, exec_time, exectime, exe_time,
// task_time, duration, flops, cycles, comp, comp_cost, computation or computation_cost. Data
// is under data, data_size, datasize, bytes, transfer_size, message_size, volume, quantity,
// comm, comm_cost, communication, communication_cost, comm_time or communication_time. Weight
// with its capital is either, and so is size in DOT. A graph without those has the first
// that it uses of cost, weight, and label in DOT or size in node-link JSON. Numbers that
// draw or place a node, such as width, layer and priority, never count.
//
// # DOT
//
// In a strict digraph, or under the same key, a repeated edge is one edge with the later
// attributes. Under another key its data is added. Without a key it counts once if its data
// is the same, as daggen writes it, and otherwise needs repeated_edges. Labels that repeat
// or number the nodes are not work. A node needs no work if others have some and it has no
// edge, or is called root, end, start, entry or exit.
//
// # Node-link JSON
//
// The graph may stand alone, in an array or under the key graph, with edges or links. A
// repeated key, or any repeat under "multigraph": false, replaces the earlier attributes. A
// node without an id goes by its name or its position, as the links of networkx 1 do.
//
// # TGFF and STG
//
// A TGFF table is one of arcs if its columns name only data, or if it lacks the version
// column of the processors' tables. Failing that its types decide, or a usual label such as
// COMMUN or PE. Work may also stand on the TASK line. Of a type's versions the first valid
// one counts, and parallel arcs are added up. data_attribute=TYPE reads arcs that have
// their data in place of a type.
//
// Several graphs in app.tgff are named app-0, app-1 and so on.
//
// STG's ids may start at 1 and come in any order, and each predecessor may be followed by a cost.
//
// # Alibaba
//
// A name like task_… is an independent task. A task with a start of 0, or with an end
// before its start, has no work.
package format
