package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/internal/nearest"
	"github.com/allot-rl/allot/internal/results"
	"github.com/allot-rl/allot/internal/textfile"
)

// placementFlags give the places of tasks.
type placementFlags struct {
	file   string
	places []string
}

func (f *placementFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.file, "placement", "", "take the tasks' places from a CSV or JSON `FILE`")
	cmd.Flags().StringArrayVar(&f.places, "place", nil, "place one task, as `TASK=device|edge`, over the file (repeatable)")
}

func (f *placementFlags) given() bool { return f.file != "" || len(f.places) > 0 }

// pin returns a copy of g whose tasks are pinned where the flags place them.
func (f *placementFlags) pin(s streams, g *graphs.Graph) (*graphs.Graph, error) {
	placed := placement{graph: g, index: map[string]int{}}
	for i, t := range g.Tasks {
		placed.index[t.ID] = i
	}
	pinned := *g
	pinned.Tasks = slices.Clone(g.Tasks)
	if f.file != "" {
		text, err := textfile.Read(f.file)
		if err != nil {
			return nil, err
		}
		if err := placed.read(text); err != nil {
			return nil, fmt.Errorf("%s: %w", f.file, err)
		}
		placed.moveTo(&pinned)
	}
	for _, text := range f.places {
		id, place, ok := cutLast(text, "=")
		if !ok {
			return nil, usagef("--place takes TASK=device or TASK=edge, not %q", text)
		}
		if err := placed.set(id, place); err != nil {
			return nil, usagef("--place: %w", err)
		}
	}
	placed.moveTo(&pinned)
	if free := slices.DeleteFunc(slices.Clone(pinned.Tasks), func(t graphs.Task) bool { return t.Pin != graphs.Anywhere }); len(free) > 0 {
		s.console.Notef("the placement leaves %s to the planner, such as %q", results.Count(len(free), "task"), free[0].ID)
	}
	return &pinned, nil
}

// cutLast is strings.Cut at the last separator, which a name may hold too.
func cutLast(text, separator string) (before, after string, found bool) {
	i := strings.LastIndex(text, separator)
	if i < 0 {
		return text, "", false
	}
	return text[:i], text[i+len(separator):], true
}

// placement gathers places for a graph's tasks, and checks each.
type placement struct {
	graph  *graphs.Graph
	index  map[string]int
	places map[int]graphs.Place
}

func (p *placement) set(id, text string) error {
	place := graphs.Place(strings.ToLower(text))
	i, known := p.index[id]
	switch {
	case !known:
		return fmt.Errorf("graph %q has no task %q%s", p.graph.Name, id, nearest.Hint(id, slices.Sorted(maps.Keys(p.index))))
	case place != graphs.OnDevice && place != graphs.OnEdge:
		return fmt.Errorf("task %q is placed on %q; it must be device or edge", id, text)
	case p.graph.Tasks[i].Pin != graphs.Anywhere && p.graph.Tasks[i].Pin != place:
		return fmt.Errorf("task %q is pinned to the %s and cannot be placed on the %s", id, p.graph.Tasks[i].Pin, place)
	case p.places[i] != graphs.Anywhere && p.places[i] != place:
		return fmt.Errorf("task %q is placed on both the device and the edge", id)
	case p.places == nil:
		p.places = map[int]graphs.Place{}
	}
	p.places[i] = place
	return nil
}

// moveTo pins g's tasks to the places gathered so far, and forgets those.
func (p *placement) moveTo(g *graphs.Graph) {
	for i, place := range p.places {
		g.Tasks[i].Pin = place
	}
	p.places = nil
}

func (p *placement) read(text []byte) error {
	read := p.readCSV
	if trimmed := bytes.TrimSpace(text); len(trimmed) > 0 && (trimmed[0] == '{' || trimmed[0] == '[') {
		read = p.readJSON
	}
	if err := read(text); err != nil || len(p.places) > 0 {
		return err
	}
	return errors.New("the file places no task")
}

func (p *placement) readJSON(text []byte) error {
	var printed struct{ Tasks []struct{ ID, Place string } }
	if json.Unmarshal(text, &printed) == nil && printed.Tasks != nil {
		for _, t := range printed.Tasks {
			if err := p.set(t.ID, t.Place); err != nil {
				return err
			}
		}
		return nil
	}
	var places map[string]string
	if err := json.Unmarshal(text, &places); err != nil {
		if _, malformed := errors.AsType[*json.SyntaxError](err); malformed {
			return err
		}
		return errors.New(`expected an object such as {"a": "edge", "b": "device"}, or what graphs plan --json prints`)
	}
	for _, id := range slices.Sorted(maps.Keys(places)) {
		if err := p.set(id, places[id]); err != nil {
			return err
		}
	}
	return nil
}

func (p *placement) readCSV(text []byte) error {
	for row, err := range textfile.NewTable(text).Rows() {
		if err != nil {
			return err
		}
		id, place := textfile.FromCell(row.At(0)), row.At(1)
		_, known := p.index[id]
		if len(p.places) == 0 && !known && !strings.EqualFold(place, "device") && !strings.EqualFold(place, "edge") {
			continue // a title or the header
		}
		if err := p.set(id, place); err != nil {
			return fmt.Errorf("line %d: %w", row.Line, err)
		}
	}
	return nil
}
