package datafile

import "strings"

// Cell makes a user's text safe as a CSV cell: where a spreadsheet would take it
// for a formula, an apostrophe goes in front. Quoting is left to encoding/csv or [Quoted].
func Cell(s string) string {
	if isFormula(s) {
		return "'" + s
	}
	return s
}

// Quoted is a cell as a [Table] reads it back. Unlike encoding/csv it also quotes a
// trailing space, which would be trimmed, and what could be taken for the separator.
func Quoted(cell string) string {
	if strings.ContainsAny(cell, ",;|\t\n\"") || cell != strings.TrimSpace(cell) {
		return `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
	}
	return cell
}

// FromCell undoes Cell.
func FromCell(s string) string {
	if isFormula(s) {
		return strings.TrimPrefix(s, "'")
	}
	return s
}

// isFormula looks past apostrophes so that Cell can be undone for every text.
func isFormula(s string) bool {
	s = strings.TrimLeft(s, "' ")
	return s != "" && strings.IndexByte("=+-@\t\r\n", s[0]) >= 0
}
