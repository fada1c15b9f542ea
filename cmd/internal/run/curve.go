package run

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/internal/datafile"
)

// readCurve reads a training log, which may be one that a user's program wrote.
func readCurve(path string) (log []agent.Metrics, _ error) {
	text, err := datafile.Read(path)
	if err != nil {
		return nil, err
	}
	table := datafile.NewTable(text)
	var header []string
	for row, err := range table.Rows() {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if names := columnNames(row); slices.Contains(names, "step") { // a program that appends may write it again
			header = names
		} else if header != nil {
			m, err := readMetrics(header, row, table.Separator)
			if err != nil {
				return nil, fmt.Errorf("%s:%d: %w", path, row.Line, err)
			}
			log = withRow(log, m)
		}
	}
	var known []string
	for _, c := range columns {
		known = append(known, c.name)
	}
	if !slices.ContainsFunc(header, func(name string) bool { return slices.Contains(known, name) }) {
		return nil, fmt.Errorf("%s needs a header with step and some of %s", path, strings.Join(known, ", "))
	}
	return log, nil
}

// withRow drops the rows of later steps, which are from before a training was taken up again.
// Two rows of one step fill each other's empty cells, as a program may log its loss apart.
func withRow(log []agent.Metrics, m agent.Metrics) []agent.Metrics {
	kept, again := slices.BinarySearchFunc(log, m.Step, func(m agent.Metrics, step int) int { return m.Step - step })
	for _, c := range columns {
		if again && math.IsNaN(*c.of(&m)) {
			*c.of(&m) = *c.of(&log[kept])
		}
	}
	return append(log[:kept], m)
}

func columnNames(row datafile.Row) (names []string) {
	for _, cell := range row.Cells {
		names = append(names, strings.ReplaceAll(strings.ToLower(strings.TrimSpace(cell)), " ", "_"))
	}
	return names
}

// thousands would pass for a decimal point.
var thousands = regexp.MustCompile(`^[1-9]\d{0,2}[.,]000$`)

func readMetrics(header []string, row datafile.Row, separator rune) (m agent.Metrics, err error) {
	// A row that was cut short may end in the middle of a number.
	if len(row.Cells) < len(header) || strings.Join(row.Cells[len(header):], "") != "" {
		return m, fmt.Errorf("the row has %d cells, but the header has %d", len(row.Cells), len(header))
	}
	number := func(name string) float64 {
		cell := strings.TrimSpace(row.At(slices.Index(header, name)))
		if cell == "" {
			return math.NaN()
		}
		if separator == ';' {
			cell = strings.Replace(cell, ",", ".", 1)
		}
		x, fault := strconv.ParseFloat(cell, 64)
		if fault != nil {
			err = cmp.Or(err, fmt.Errorf("%q is not a number", row.At(slices.Index(header, name))))
		}
		return x
	}
	for _, c := range columns {
		*c.of(&m) = number(c.name)
	}
	step, written := number("step"), row.At(slices.Index(header, "step"))
	if !(step >= 0 && step < 1<<53) || step != math.Trunc(step) || thousands.MatchString(written) {
		return m, cmp.Or(err, fmt.Errorf("the step must be a whole number without a mark between thousands, not %q", written))
	}
	m.Step = int(step)
	return m, err
}

// KeepCurve makes the curve of an agent that was trained elsewhere the folder's log, beside the
// baselines' levels.
func (f Folder) KeepCurve(ctx context.Context, su *Setup, path string) error {
	log, err := readCurve(path)
	if err != nil {
		return err
	}
	if o := su.Settings.Env.Objective; o.EnergyWeight == 0 && o.MissWeight == 0 {
		for i, m := range log {
			if math.IsNaN(m.Response) {
				log[i].Response = m.Cost
			}
		}
	}
	found, err := findLevels(ctx, su)
	if err != nil {
		return err
	}
	defer found.close()
	if err := found.wait(); err != nil {
		return err
	}
	return cmp.Or(f.writeLevels(found.soFar()), f.writeMetrics(log))
}

// HasCurve reports whether the folder has a log.
func (f Folder) HasCurve() bool { return f.has(metricsFile) }
