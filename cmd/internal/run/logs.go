package run

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"strconv"
	"time"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/cmd/internal/tensorboard"
	"github.com/allot-rl/allot/internal/atomicfile"
)

// columns are those of metrics.csv after the step, with their TensorBoard tags.
var columns = []struct {
	name, tag string
	of        func(*agent.Metrics) *float64
}{
	{"mean_response", "validation/mean_response", func(m *agent.Metrics) *float64 { return &m.Response }},
	{"mean_wait", "validation/mean_wait", func(m *agent.Metrics) *float64 { return &m.Wait }},
	{"mean_cost", "validation/mean_cost", func(m *agent.Metrics) *float64 { return &m.Cost }},
	{"episode_return", "train/episode_return", func(m *agent.Metrics) *float64 { return &m.Return }},
	{"loss", "train/loss", func(m *agent.Metrics) *float64 { return &m.Loss }},
	{"exploration", "train/exploration", func(m *agent.Metrics) *float64 { return &m.Exploration }},
}

func (f Folder) writeMetrics(log []agent.Metrics) error {
	rows := [][]string{{"step"}}
	for _, c := range columns {
		rows[0] = append(rows[0], c.name)
	}
	for _, m := range log {
		row := []string{strconv.Itoa(m.Step)}
		for _, c := range columns {
			row = append(row, display.Exact(*c.of(&m)))
		}
		rows = append(rows, row)
	}
	return atomicfile.Write(f.path(metricsFile), func(w io.Writer) error { return csv.NewWriter(w).WriteAll(rows) })
}

// Metrics reads the run's log, which ends where the run was last saved.
func (f Folder) Metrics() ([]agent.Metrics, error) {
	return readCurve(f.path(metricsFile))
}

// eventLog keeps the TensorBoard file in step with the log.
type eventLog struct {
	file *tensorboard.Log
	rows int // of the log, already added
}

func openEvents(f Folder) eventLog { return eventLog{file: tensorboard.Open(string(f))} }

func (e *eventLog) write(log []agent.Metrics) error {
	var events []tensorboard.Event
	now := float64(time.Now().UnixMicro()) / 1e6
	for _, m := range log[e.rows:] {
		for _, c := range columns {
			if value := *c.of(&m); !math.IsNaN(value) {
				events = append(events, tensorboard.Event{Step: m.Step, WallTime: now, Tag: c.tag, Value: value})
			}
		}
	}
	e.rows = len(log)
	return e.file.Add(events)
}

// Level is what a baseline scores on the validation episodes, or the bound.
type Level struct {
	Name     string         `json:"name"`
	Response results.Number `json:"mean_response"`
	Wait     results.Number `json:"mean_wait"`
	Cost     results.Number `json:"mean_cost"`
}

func (f Folder) writeLevels(levels []Level) error {
	return atomicfile.Write(f.path(baselinesFile), func(w io.Writer) error { return display.WriteJSON(w, levels) })
}

// Levels reads the levels that were known at the last save.
func (f Folder) Levels() (levels []Level, err error) {
	data, err := os.ReadFile(f.path(baselinesFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &levels)
		if err != nil {
			err = fmt.Errorf("%s: %w", f.path(baselinesFile), err)
		}
	}
	return levels, err
}
