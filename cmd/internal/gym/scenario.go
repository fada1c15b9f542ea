// Package gym is the Go side of the Python package allot_gym: scenarios, batches
// of environments that write into the caller's arrays, and the scoring of
// recorded actions. It needs no cgo; cmd/pythonlib exports it to C.
package gym

import (
	"context"
	"fmt"
	"strings"

	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/env/tasks"
	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/format"
)

// Source says where a scenario's settings come from.
type Source struct {
	Run string // a run folder whose settings the layers change, or ""
	settings.Layers
}

// Scenario is a setup as Python sees it.
type Scenario struct{ setup *run.Setup }

// Open builds the scenario that allot's commands would build from the same source.
func Open(ctx context.Context, source Source, c *console.Console) (*Scenario, error) {
	chosen, err := source.settings(c)
	if err != nil {
		return nil, err
	}
	setup, err := run.Prepare(ctx, chosen, c)
	if err != nil {
		return nil, err
	}
	return &Scenario{setup}, nil
}

func (s Source) settings(c *console.Console) (settings.Settings, error) {
	if s.Run == "" {
		return run.Settings(s.Layers, c)
	}
	stored, err := run.Folder(s.Run).Settings()
	if err != nil {
		return stored, err
	}
	return run.Settings(s.Layers, c, run.Source{Path: s.Run, Folder: run.Folder(s.Run), Settings: stored})
}

// Summary is what Python needs to know of a scenario.
type Summary struct {
	Inputs             int           `json:"inputs"`
	PoolInputs         int           `json:"pool_inputs"`
	InputLimit         int           `json:"input_limit"` // no input lies further from 0
	GraphView          []tasks.Array `json:"graph_view"`
	Facts              int           `json:"facts"`
	Info               Columns       `json:"info"`
	Outcome            Columns       `json:"outcome"`
	Actions            int           `json:"actions"`
	Model              string        `json:"model"`
	Sites              []string      `json:"sites"`
	State              any           `json:"state"` // a list of statePart
	MaxCores           int           `json:"max_cores"`
	MaxBandwidth       int           `json:"max_bandwidth"`
	TimeScale          float64       `json:"time_scale"`
	Episodes           int           `json:"episodes"` // of an evaluation, by default
	ValidationEpisodes int           `json:"validation_episodes"`
	Graphs             []string      `json:"graphs"`
	YAML               string        `json:"yaml"`
}

// Summary describes the scenario.
func (sc *Scenario) Summary() Summary {
	pool := sc.setup.Scenario.Pool()
	s := Summary{
		Outcome: outcomeColumns, Model: sc.setup.Model().Facts().Name, MaxCores: pool.MaxCores, MaxBandwidth: pool.MaxBandwidth,
		TimeScale: sc.setup.Scenario.Scale().Time, YAML: string(sc.setup.YAML(sc.setup.Settings)),
		ValidationEpisodes: sc.setup.Settings.Agent.Train.ValidationEpisodes, Episodes: sc.setup.Model().Episodes(sc.setup.Scenario),
	}
	sc.newGame().describe(&s)
	s.Facts = factInfo + len(s.Info.Ints) + len(s.Info.Floats)
	for _, g := range sc.setup.Scenario.Library() {
		s.Graphs = append(s.Graphs, g.Name)
	}
	for _, site := range sc.setup.Scenario.Sites() {
		s.Sites = append(s.Sites, site.Name)
	}
	return s
}

// Library is the graphs as a native file has them.
func (sc *Scenario) Library() (string, error) {
	var text strings.Builder
	err := format.WriteJSON(&text, sc.setup.Whole.Library())
	return text.String(), err
}

// GraphArrays are one graph and its table, as rows of numbers.
type GraphArrays struct {
	IDs       []string     `json:"ids"`
	Tasks     [][5]float64 `json:"tasks"` // work, input, output, pinned to the device, pinned to the edge
	EdgeIndex [2][]int     `json:"edge_index"`
	EdgeData  []float64    `json:"edge_data"`
	Cells     [][3]float64 `json:"cells"` // run time, hold time and cost, by action; none in the task model
}

// Graph returns the arrays of one graph of the library.
func (sc *Scenario) Graph(index int) (GraphArrays, error) {
	profiles := sc.setup.Scenario.Profiles()
	if index < 0 || index >= len(profiles) {
		return GraphArrays{}, fmt.Errorf("there is no graph %d; the library's are 0 to %d", index, len(profiles)-1)
	}
	p := profiles[index]
	a := GraphArrays{EdgeIndex: [2][]int{{}, {}}, EdgeData: []float64{}, Cells: [][3]float64{}}
	for _, t := range p.Graph.Tasks {
		a.IDs = append(a.IDs, t.ID)
		a.Tasks = append(a.Tasks, [5]float64{t.Work, t.Input, t.Output, flag(t.Pin == graphs.OnDevice), flag(t.Pin == graphs.OnEdge)})
	}
	for _, e := range p.Graph.Edges {
		a.EdgeIndex[0], a.EdgeIndex[1] = append(a.EdgeIndex[0], e.From), append(a.EdgeIndex[1], e.To)
		a.EdgeData = append(a.EdgeData, e.Data)
	}
	if p.Table == nil {
		return a, nil
	}
	for _, cell := range p.Table.Cells {
		a.Cells = append(a.Cells, [3]float64{cell.RunTime, cell.HoldTime, cell.Cost})
	}
	return a, nil
}

func flag(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
