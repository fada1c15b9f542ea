package main

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/graphs"
)

func newGraphsInfo(s streams) *cobra.Command {
	var flags libraryFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "info PATH...",
		Short: "Print the size of each graph",
		Long: `Print the size of each graph in files, folders and globs. The critical path counts
work only, and edge data leaves out inputs and outputs.`,
		Example: `  allot graphs info workflows/ 'dax/*.xml.gz'`,
		RunE: func(_ *cobra.Command, paths []string) error {
			library, err := flags.inspect(s, paths)
			if err != nil {
				return err
			}
			var infos []graphInfo
			for _, g := range library {
				infos = append(infos, infoOf(g))
			}
			if asJSON {
				return display.WriteJSON(s.out, infos)
			}
			return infoTable(infos).Write(s.out)
		},
	}
	flags.add(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

type graphInfo struct {
	Name         string  `json:"name"`
	Tasks        int     `json:"tasks"`
	Edges        int     `json:"edges"`
	Work         float64 `json:"total_work"`
	CriticalPath float64 `json:"critical_path_work"`
	EdgeData     float64 `json:"total_edge_data"`
	Input        float64 `json:"total_input"`
	Output       float64 `json:"total_output"`
	Weight       float64 `json:"weight"`
	Deadline     float64 `json:"deadline,omitempty"`
}

func infoOf(g *graphs.Graph) graphInfo {
	info := graphInfo{
		Name: g.Name, Tasks: len(g.Tasks), Edges: len(g.Edges), Weight: cmp.Or(g.Weight, 1), Deadline: g.Deadline,
		Work: g.TotalWork(), CriticalPath: g.CriticalPathWork(), EdgeData: g.TotalEdgeData(),
	}
	for _, t := range g.Tasks {
		info.Input += t.Input
		info.Output += t.Output
	}
	return info
}

func infoTable(infos []graphInfo) display.Table {
	t := display.Table{Header: []string{"graph", "tasks", "edges", "work", "critical path", "edge data", "input", "output"}}
	weighted := slices.ContainsFunc(infos, func(i graphInfo) bool { return i.Weight != 1 })
	if weighted {
		t.Header = append(t.Header, "weight")
	}
	for _, i := range infos {
		row := []string{i.Name, strconv.Itoa(i.Tasks), strconv.Itoa(i.Edges)}
		for _, x := range []float64{i.Work, i.CriticalPath, i.EdgeData, i.Input, i.Output, i.Weight} {
			row = append(row, display.Figure(x))
		}
		t.Add(row[:len(t.Header)]...)
	}
	return t
}
