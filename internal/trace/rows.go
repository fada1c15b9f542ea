package trace

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	// noValue is what Nextflow, Slurm, R, pandas and databases write for an empty cell.
	noValue    = []string{"", "-", "Unknown", "None", "N/A", "n/a", "NA", "NaN", "nan", "NaT", "NULL", "null"}
	totalLabel = regexp.MustCompile(`(?i)^((grand )?total|sum)[: ]*$`)
	condition  = regexp.MustCompile(`^(.+?) *(!?)==? *(.*)$`)
)

func (o Options) rowTerms() []string { return strings.Split(o.Rows, " and ") }

func (o Options) keeps(word string) bool { return slices.Contains(o.rowTerms(), word) }

// chooseRows keeps the rows that meet every condition in arrivals.rows.
func (r *reader) chooseRows() error {
	for _, term := range r.rowTerms() {
		m := condition.FindStringSubmatch(term)
		switch {
		case len(r.rows) == 0:
		case term != "" && term != allRows && r.TimeValues == gaps:
			return errors.New("arrivals.rows cannot choose among gaps, as a row that is left out would take its gap along")
		case m != nil:
			column, err := r.column("arrivals.rows", m[1])
			if err != nil {
				return err
			}
			values, negated := strings.Split(strings.ToLower(m[3]), "|"), m[2] != ""
			r.rows = slices.DeleteFunc(r.rows, func(at row) bool { return slices.Contains(values, strings.ToLower(at.At(column))) == negated })
		case term != "" && term != allRows && term != firstRow:
			return fmt.Errorf("arrivals.rows has %q, but takes all, first, COLUMN=VALUE and COLUMN!=VALUE, joined by and", term)
		}
	}
	if len(r.rows) == 0 {
		return fmt.Errorf("no row is a job that meets arrivals.rows, which is %q", cmp.Or(r.Rows, allRows))
	}
	return nil
}

// skipRemarks leaves out comments, rows without a time, and a spreadsheet's total, which has neither a date nor a job's id.
func (r *reader) skipRemarks() (err error) {
	before, firstSkipped := len(r.rows), 0
	if first := r.rows[0]; r.TimeValues == gaps && r.time < len(first.Cells) && slices.Contains(noValue, first.At(r.time)) {
		first.Cells[r.time] = "0" // the first arrival has no gap before it
	}
	r.rows = slices.DeleteFunc(r.rows, func(at row) bool {
		first, time := at.At(0), strings.TrimSpace(at.At(r.time))
		isTotal := totalLabel.MatchString(first) && !isDate(time) && (r.job == nil || r.job(at) == "" || r.job(at) == first)
		if slices.Contains(noValue, time) || r.graph != 0 && (isTotal || isComment(first) && !isTime(time)) {
			firstSkipped = cmp.Or(firstSkipped, at.Line)
			return true
		}
		if width := len(r.header.Cells); err == nil && width > 0 && len(at.Cells) > width && filled(at.Cells[width:]) > 0 {
			err = fmt.Errorf("line %d has more cells than the header; quote those that hold the separator", at.Line)
		}
		return false
	})
	if len(r.rows) == 0 {
		return errNoArrivals
	} else if len(r.rows) < before {
		r.warn("comments, totals and rows without a time skipped: %d (the first is line %d)", before-len(r.rows), firstSkipped)
	}
	return err
}
