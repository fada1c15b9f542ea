package trace

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/allot-rl/allot/internal/datafile"
)

const jsonLines = "JSON Lines"

var (
	jsonStart = regexp.MustCompile(`^\s*((#|//).*\s+)*(\[\s*)?\{\s*["}]`)
	subtime   = []byte(`"subtime"`)
	jobsArray = regexp.MustCompile(`"jobs"\s*:\s*\[`)
)

// readJSON makes a column of each key of the objects, which stand on a line each or in a Batsim workload.
func (r *reader) readJSON(text []byte) error {
	columns := map[string]int{}
	cellsOf := func(object map[string]json.RawMessage) []string {
		cells := make([]string, len(columns))
		for _, key := range slices.Sorted(maps.Keys(object)) {
			if _, ok := columns[key]; !ok {
				columns[key], cells, r.header.Cells = len(cells), append(cells, ""), append(r.header.Cells, key)
			}
			cells[columns[key]] = jsonCell(object[key])
		}
		return cells
	}
	if bytes.Contains(text, subtime) && jobsArray.Match(text) {
		return r.readBatsim(text, cellsOf)
	}
	r.format = jsonLines
	return r.splitLines(text, func(line string) ([]string, error) {
		var object map[string]json.RawMessage
		line = strings.TrimSpace(line)
		if isComment(line) || strings.HasPrefix(line, "//") {
			return nil, nil
		} else if !strings.HasPrefix(line, "{") || !strings.HasSuffix(line, "}") {
			return nil, errors.New("a trace in JSON is a Batsim workload, or has one whole object on each line (JSON Lines); jq -c '.[]' makes that of an array")
		} else if err := datafile.DecodeJSON([]byte(line), &object); err != nil {
			return nil, errors.New(strings.TrimPrefix(err.Error(), "line 1: "))
		}
		return cellsOf(object), nil
	})
}

// readBatsim follows https://batsim.readthedocs.io/en/latest/input-workload.html. A job's line is that of its subtime.
func (r *reader) readBatsim(text []byte, cellsOf func(map[string]json.RawMessage) []string) error {
	r.format, r.timeColumn, r.inSeconds = "Batsim", "subtime", true
	var workload struct{ Jobs []map[string]json.RawMessage }
	err := datafile.DecodeJSON(text, &workload)
	line := 1
	for _, job := range workload.Jobs {
		if job["subtime"] != nil {
			before, after, _ := bytes.Cut(text, subtime)
			line, text = line+bytes.Count(before, []byte("\n")), after
		}
		r.rows = append(r.rows, row{Line: line, Cells: cellsOf(job)})
		if len(r.rows)*len(r.header.Cells) > maxCells {
			return errTooWide
		}
	}
	return err
}

// jsonCell is the text of a string or a number, and nothing for null. Other values
// are only named, as [1, 2, 3] would pass for a date.
func jsonCell(value json.RawMessage) string {
	var cell datafile.Scalar
	if cell.UnmarshalJSON(value) != nil {
		return "an array, object or truth value"
	}
	return string(cell)
}
