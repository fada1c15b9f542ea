// Package display writes numbers, tables and JSON as all commands do. It knows
// nothing of what they mean.
package display

import (
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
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

// In East Asian locales the library would count ± as two columns, and tables would differ.
func init() { text.OverrideRuneWidthEastAsianWidth(false) }

// Text lays the table out for a terminal.
func (t Table) Text() string {
	w := table.NewWriter()
	w.SetStyle(table.Style{
		Box:     table.BoxStyle{MiddleVertical: "  "},
		Format:  table.FormatOptions{RowAlign: text.AlignRight},
		Options: table.Options{SeparateColumns: true},
	})
	w.SetColumnConfigs([]table.ColumnConfig{{Number: 1, Align: text.AlignLeft}})
	w.SuppressTrailingSpaces()
	for _, row := range append([][]string{t.Header}, t.Rows...) {
		var cells table.Row
		for _, cell := range row {
			cells = append(cells, Printable(cell))
		}
		w.AppendRow(cells)
	}
	return w.Render() + "\n"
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
