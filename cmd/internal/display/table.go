// Package display writes numbers, tables and JSON as all commands do. It knows
// nothing of what they mean.
package display

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Table is rows of text under a header. The first column is aligned left and
// the others right.
type Table struct {
	Header []string
	Rows   [][]string
	Foot   [][]string // rows that are not ranked; Text leaves them out

	best map[[2]int]bool // by row and column
}

// Add appends a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// Text lays the table out for a terminal.
func (t Table) Text() string {
	rows := append([][]string{t.Header}, t.Rows...)
	widths := make([]int, len(t.Header))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	var b strings.Builder
	for _, row := range rows {
		line := fmt.Sprintf("%-*s", widths[0], Printable(row[0]))
		for i, cell := range row[1:] {
			line += fmt.Sprintf("  %*s", widths[i+1], Printable(cell))
		}
		b.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return b.String()
}

// Markdown lays the table out as a Markdown table, with the best in bold.
func (t Table) Markdown() string {
	var b strings.Builder
	line := func(index int, row []string) {
		for i := range t.Header {
			cell := ""
			if i < len(row) {
				cell = EscapeMarkdown(row[i])
			}
			if t.best[[2]int{index, i}] {
				cell = "**" + cell + "**"
			}
			b.WriteString("| " + cell + " ")
		}
		b.WriteString("|\n")
	}
	line(-1, t.Header)
	b.WriteString("|---|" + strings.Repeat("--:|", len(t.Header)-1) + "\n")
	for i, row := range slices.Concat(t.Rows, t.Foot) {
		line(i, row)
	}
	return b.String()
}

// Write writes Text.
func (t Table) Write(w io.Writer) error {
	_, err := io.WriteString(w, t.Text())
	return err
}

// Printable keeps control characters in a name from reaching the terminal.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, s)
}

// EscapeMarkdown keeps a name from being read as markup.
func EscapeMarkdown(s string) string {
	var b strings.Builder
	for _, r := range Printable(s) {
		if strings.ContainsRune("\\`*_[]<>|&~$!", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}
