package format

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	"github.com/allot-rl/allot/internal/datafile"
)

// notReadError names a format that allot can tell but does not read.
type notReadError struct{ format, advice string }

func (e *notReadError) Error() string {
	return "this is " + e.format + ", which allot does not read; " + e.advice
}

const viaNetworkx = "read it with networkx and save it with node_link_data"

var (
	errMatrix   = &notReadError{"an adjacency matrix", viaNetworkx}
	errPegasus5 = &notReadError{"Pegasus 5 YAML", "convert a run of the workflow to WfFormat with WfCommons"}

	pegasus5Key = regexp.MustCompile(`(?m)^["']?pegasus["']?:[ \t]*["']?5\b`)
	gmlStart    = regexp.MustCompile(`(?ms)(^|")\s*graph\s*\[.*\bnode\s*\[\s*\w+\s+[^\s=]`)
	dslabTasks  = regexp.MustCompile(`(?ms)^tasks:.*\bflops:`)
)

// notRead names the format of a text that no reader knows, or gives nil.
func notRead(text []byte) error {
	switch head := text[:min(len(text), datafile.MaxLineBytes)]; {
	case pegasus5Key.Match(head):
		return errPegasus5
	case gmlStart.Match(head):
		return &notReadError{"GML", viaNetworkx}
	case dslabTasks.Match(head):
		return &notReadError{"dslab's YAML", "write it as native JSON, with flops as work"}
	case bytes.HasPrefix(head, []byte("%%MatrixMarket")), isMatrix(text):
		return errMatrix
	}
	return nil
}

// isMatrix reports whether the text is mostly a square of numbers, perhaps with a row and a
// column of labels, that is empty enough for a graph without cycles.
func isMatrix(text []byte) bool {
	rows, blanks := make(map[int]int), make(map[int]int) // by the numbers in a row
	cells, rowEnd := 0, []byte("]")
	if !bytes.Contains(text, rowEnd) {
		rowEnd = []byte("\n")
	}
	for row := range bytes.SplitSeq(text, rowEnd) {
		numbers, blank := 0, 0
		for cell := range bytes.FieldsFuncSeq(row, func(c rune) bool { return strings.ContainsRune(" \t\n,;[\"", c) }) {
			cells++
			if x, err := strconv.ParseFloat(string(cell), 64); err == nil && x <= 0 {
				numbers, blank = numbers+1, blank+1
			} else if err == nil {
				numbers++
			}
		}
		rows[numbers]++
		blanks[numbers] += blank
	}
	for width, height := range rows {
		n := min(width, height)
		if max(width, height) <= n+1 && 2*width*height >= cells && blanks[width] >= max(n*(n-1)/2, 3) {
			return true
		}
	}
	return false
}
