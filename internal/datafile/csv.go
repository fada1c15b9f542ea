package datafile

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// headRows is how far down a header may stand.
const headRows = 50

// Table is CSV as spreadsheets save it.
type Table struct {
	Text      []byte
	Separator rune
}

// Row is a row of a Table that is not blank.
type Row struct {
	Line  int
	Cells []string
}

// At is the cell in the given column, or "" if the row has none there.
func (r Row) At(column int) string {
	if column < 0 || column >= len(r.Cells) {
		return ""
	}
	return r.Cells[column]
}

// NewTable finds the separator that splits the first rows most evenly. The comma
// loses ties, as it may be the decimal mark.
func NewTable(text []byte) Table {
	best, bestShare := Table{text, ';'}, 0.0
	for _, separator := range "\t;|," {
		t := Table{text, separator}
		head := t.Head()
		widths := make(map[int]int)
		for _, row := range head {
			widths[len(row.Cells)]++
		}
		if len(head) == 0 || len(head[len(head)-1].Cells) == 1 && 2*widths[1] > len(head) {
			continue // only titles hold this character
		}
		for width, rows := range widths {
			if share := float64(rows) / float64(len(head)); width > 1 && share > bestShare {
				best, bestShare = t, share
			}
		}
	}
	return best
}

// Head gives the first rows, up to any that cannot be read.
func (t Table) Head() []Row {
	t.Text = t.Text[:min(len(t.Text), MaxLineBytes)]
	var head []Row
	for row, err := range t.Rows() {
		if err != nil || len(head) == headRows {
			break
		}
		head = append(head, row)
	}
	return head
}

// Rows gives the rows that are not blank, and ends after an error. Cells lose
// the spaces around them, unless the row is quoted.
func (t Table) Rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		if err := CheckLines(t.Text); err != nil {
			yield(Row{}, err)
			return
		}
		r := csv.NewReader(bytes.NewReader(t.Text))
		r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = t.Separator, -1, t.Separator != '\t'
		r.LazyQuotes = true
		for {
			start := r.InputOffset()
			cells, err := r.Read()
			if err != nil { // with lazy quotes and rows of any width, only the end is one
				return
			}
			line, _ := r.FieldPos(0)
			raw := bytes.Trim(t.Text[start:r.InputOffset()], "\n")
			quotes := bytes.Count(raw, []byte(`"`))
			// A stray quote is harmless within a line, but must not swallow the rows below.
			if quotes%2 == 1 && bytes.ContainsRune(raw, '\n') {
				yield(Row{}, fmt.Errorf("line %d: a quote is never closed", line))
				return
			}
			if quotes == 0 {
				for i := range cells {
					cells[i] = strings.TrimSpace(cells[i])
				}
			}
			filled := slices.ContainsFunc(cells, func(cell string) bool { return cell != "" })
			if filled && !yield(Row{line, cells}, nil) {
				return
			}
		}
	}
}

// CheckLines refuses a text with a line past the limit.
func CheckLines(text []byte) error {
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if len(line) > MaxLineBytes {
			return fmt.Errorf("line %d: %w", number, Exceeded(MaxLineBytes, "bytes in a line"))
		}
	}
	return nil
}
