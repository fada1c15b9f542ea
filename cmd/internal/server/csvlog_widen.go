package server

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/allot-rl/allot/internal/atomicfile"
)

// openWide is open, after the log has got the columns that it lacks.
func (l *csvLog) openWide() (logFile, error) {
	file, err := l.open()
	missing := slices.DeleteFunc(slices.Clone(l.needed), func(name string) bool { return slices.Contains(file.columns, name) })
	if err != nil || file.size == 0 || len(missing) == 0 {
		return file, err
	}
	if err := errors.Join(file.Close(), l.widen(missing)); err != nil {
		return file, err
	}
	return l.open()
}

// widen adds columns, which are empty in the rows that are there. It keeps every byte.
func (l *csvLog) widen(columns []string) error {
	text, err := os.ReadFile(l.path)
	if err != nil {
		return err
	}
	type line struct {
		end, cells int
		header     bool
	}
	var lines []line
	width := 0 // of the widest row, so that no note beside a row falls into a new column
	skipped := len(text) - len(bytes.TrimPrefix(text, []byte(byteOrderMark)))
	for rows := logRows(bytes.NewReader(text), int64(len(text)), ""); ; {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if !isRemark(row) {
			end := len(bytes.TrimRight(text[:skipped+int(rows.InputOffset())], "\r\n"))
			lines, width = append(lines, line{end, len(row), l.columnsOf(row) != nil}), max(width, len(row))
		}
	}
	var wide []byte
	from := 0
	for _, at := range lines {
		added := strings.Repeat(",", len(columns))
		if at.header {
			added = "," + csvLine(columns)
		}
		wide = append(append(wide, text[from:at.end]...), strings.Repeat(",", width-at.cells)+added...)
		from = at.end
	}
	return atomicfile.WriteBytes(l.path, append(wide, text[from:]...))
}
