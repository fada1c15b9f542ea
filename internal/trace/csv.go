package trace

import (
	"bytes"
	"slices"
	"strings"

	"github.com/allot-rl/allot/internal/alibaba"
	"github.com/allot-rl/allot/internal/datafile"
)

func (r *reader) readCSV(text []byte) error {
	file := datafile.NewTable(text)
	head := file.Head()
	// One column of decimal commas looks like two columns under a header of one.
	if i := r.findHeader(head); file.Separator == ',' && i >= 0 && len(head[i].Cells) == 1 &&
		!slices.ContainsFunc(head[i+1:], func(at row) bool { return !isTime(strings.Join(at.Cells, ",")) }) {
		file.Separator = ';'
	}
	r.format, r.decimalComma = "CSV", file.Separator == ';' && slices.ContainsFunc(head, func(at row) bool { return len(at.Cells) > 1 })
	if bytes.Count(text, []byte(string(file.Separator))) > maxCells {
		return errTooWide
	}
	r.rows = make([]row, 0, bytes.Count(text, []byte("\n"))+1)
	for at, err := range file.Rows() {
		if err != nil {
			return err
		}
		r.rows = append(r.rows, at)
	}
	r.takeHeader()
	// Under a full header of other names, or with dates, cells that look like Alibaba's are not.
	if l, ok := alibaba.Find(file); ok && (l.HeaderLine > 0 || filled(r.header.Cells) <= l.End) && r.holds(l.Start, isNumber) {
		r.takeAlibaba(l)
	}
	return nil
}

// takeHeader takes the header from the rows, with the titles above it and its repeats in files that were joined.
func (r *reader) takeHeader() {
	i := r.findHeader(r.sample())
	if i > 0 {
		r.warn("rows above the header passed over: %d", i)
	}
	if i >= 0 {
		r.header = r.rows[i]
		r.rows = slices.DeleteFunc(r.rows[i+1:], func(at row) bool { return slices.Equal(at.Cells, r.header.Cells) })
	}
}

// findHeader gives the index of the fullest row above the data that has no times, or -1. Of equals it is one that names a time.
func (r *reader) findHeader(head []row) int {
	header, most := -1, 0
	for i, at := range head {
		named := slices.ContainsFunc(at.Cells, func(name string) bool {
			return timeName.MatchString(words(name)) || name != "" && strings.EqualFold(name, r.TimeColumn)
		})
		next, hasTime := head[min(i+1, len(head)-1)], slices.ContainsFunc(at.Cells, isTime)
		switch {
		case sharesTime(at, next), hasTime && header >= 0 && min(most, len(at.Cells)) >= filled(head[len(head)-1].Cells) && !slices.ContainsFunc(at.Cells, isDate):
			return header // the data have begun
		case header >= 0 && slices.Equal(at.Cells, head[header].Cells):
		case slices.ContainsFunc(at.Cells, isDate) || !named && slices.ContainsFunc(at.Cells, isNumber):
		case isComment(at.At(0)) && filled(at.Cells) < filled(next.Cells):
		case filled(at.Cells) > most || named && filled(at.Cells) >= min(most, len(next.Cells)):
			header, most = i, filled(at.Cells)
		}
	}
	return header
}

func sharesTime(a, b row) bool {
	for i, text := range a.Cells {
		if isTime(text) && isTime(b.At(i)) {
			return true
		}
	}
	return false
}

func filled(cells []string) int {
	return len(slices.DeleteFunc(slices.Clone(cells), func(text string) bool { return text == "" }))
}
