package placement

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/allot-rl/allot/internal/datafile"
)

// Read takes places from CSV, from a JSON object of places by task, or from the
// JSON of a plan.
func (p *Placement) Read(text []byte) error {
	read := p.readCSV
	if trimmed := bytes.TrimSpace(text); len(trimmed) > 0 && (trimmed[0] == '{' || trimmed[0] == '[') {
		read = p.readJSON
	}
	if err := read(text); err != nil || len(p.places) > 0 {
		return err
	}
	return errors.New("the file places no task")
}

func (p *Placement) readJSON(text []byte) error {
	const want = `write an object such as {"a": "edge", "b": "device"}, or what graphs plan --json prints`
	var values map[string]json.RawMessage
	if err := datafile.DecodeJSON(text, &values); err != nil {
		return fmt.Errorf("%w; %s", err, want)
	}
	for key, value := range values {
		if strings.EqualFold(key, "tasks") && value[0] == '[' {
			return p.readPlan(text)
		}
	}
	var places map[string]string
	if err := datafile.DecodeJSON(text, &places); err != nil {
		return fmt.Errorf("%w; %s", err, want)
	}
	for _, id := range slices.Sorted(maps.Keys(places)) {
		if err := p.Set(id, places[id]); err != nil {
			return err
		}
	}
	return nil
}

func (p *Placement) readPlan(text []byte) error {
	var plan struct {
		Tasks []struct{ ID, Place datafile.Scalar }
	}
	if err := datafile.DecodeJSON(text, &plan); err != nil {
		return err
	}
	for _, t := range plan.Tasks {
		if err := p.Set(string(t.ID), string(t.Place)); err != nil {
			return err
		}
	}
	return nil
}

func (p *Placement) readCSV(text []byte) error {
	task, place := -1, -1 // the columns, once they are known
	for row, err := range datafile.NewTable(text).Rows() {
		if err != nil {
			return err
		}
		if task < 0 {
			if t, pl := column(row, "task", "id"), column(row, "place"); min(t, pl) >= 0 {
				task, place = t, pl
				continue
			}
			task, place = p.columnsOf(row)
			if task < 0 {
				continue // a title, or a header in other words
			}
		}
		if err := p.Set(datafile.FromCell(row.At(task)), row.At(place)); err != nil {
			return fmt.Errorf("line %d: %w", row.Line, err)
		}
	}
	return nil
}

// column finds the first cell of a header that has one of the names, or gives -1.
func column(header datafile.Row, names ...string) int {
	return slices.IndexFunc(header.Cells, func(cell string) bool { return slices.Contains(names, strings.ToLower(cell)) })
}

// columnsOf tells the order of the first two columns from a row, or gives -1 if
// the row names neither a task nor a place. Where both orders fit, the task is first.
func (p *Placement) columnsOf(row datafile.Row) (task, place int) {
	fit := func(task, place int) (cells int) {
		if p.isTask(datafile.FromCell(row.At(task))) {
			cells++
		}
		if isPlace(row.At(place)) {
			cells++
		}
		return cells
	}
	switch {
	case fit(1, 0) > fit(0, 1):
		return 1, 0
	case fit(0, 1) > 0:
		return 0, 1
	}
	return -1, -1
}
