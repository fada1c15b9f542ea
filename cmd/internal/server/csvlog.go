package server

import (
	"bufio"
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/allot-rl/allot/internal/datafile"
)

const byteOrderMark = "\ufeff"

// private is the mode of a log, which tells who asked for what.
const private = 0o600

// csvLog is a file that the server adds rows to. Each starts with a time.
type csvLog struct {
	path string // "" for no log
	flag string // that names the file

	first    []string // the columns that it starts with
	needed   []string // those that it must also have, in any order
	optional []string // what the name of a column after the first may start with

	unlocks []func()
}

func (l *csvLog) advice() string {
	return "it is left as it is, so mend it or give " + l.flag + " another file"
}

// prepare makes the log if need be, locks it, and refuses a file that more rows
// would spoil. Nothing is ever taken out of a log: what a power cut left of a row
// cannot be told from a last row that an editor saved without its line end.
func (l *csvLog) prepare(ctx context.Context, warn func(string)) (err error) {
	if l.path == "" {
		return nil
	}
	file, err := l.open()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if err := l.lock(ctx, warn); err != nil {
		return err
	}
	ending, err := l.checkRows(logRows(file, file.size, endMark))
	if err != nil {
		return fmt.Errorf("%s: %w; %s", l.path, err, l.advice())
	}
	if !file.endsLine() {
		warn(fmt.Sprintf("the last line of %s had no line end; it is kept, so delete it if a crash cut it short", l.path))
		_, err = file.WriteString(ending)
	}
	return err
}

// logFile is a log that is open to be added to.
type logFile struct {
	*os.File
	size    int64
	columns []string // nil while it is empty
}

// open opens a file that is empty or has the log's header, and makes it private.
func (l *csvLog) open() (f logFile, err error) {
	if info, err := os.Stat(l.path); err == nil && !info.Mode().IsRegular() {
		return f, fmt.Errorf("%s is not a plain file", l.path)
	}
	f.File, err = os.OpenFile(l.path, os.O_RDWR|os.O_APPEND|os.O_CREATE, private)
	if err != nil {
		return f, err
	}
	if err := l.examine(&f); err != nil {
		return f, errors.Join(err, f.Close())
	}
	return f, nil
}

func (l *csvLog) examine(f *logFile) error {
	info, err := f.Stat()
	if err != nil {
		return err
	}
	f.size = info.Size()
	rows := logRows(f, f.size, "")
	header, err := rows.Read()
	for err == nil && isRemark(header) {
		header, err = rows.Read()
	}
	f.columns = l.columnsOf(header)
	if f.size > 0 && f.columns == nil {
		return fmt.Errorf("%s holds something else: it does not have the header %q, with commas and in UTF-8; %s",
			l.path, strings.Join(slices.Concat(l.first, l.needed), ","), l.advice())
	}
	if info.Mode().Perm() == private {
		return nil
	}
	if err := os.Chmod(l.path, private); err != nil {
		return fmt.Errorf("the log cannot be made private: %w; give %s a file of your own", err, l.flag)
	}
	return nil
}

// logRows reads the file and then the suffix, as leniently as a trace is read.
func logRows(file io.ReaderAt, size int64, suffix string) *csv.Reader {
	text := bufio.NewReader(io.MultiReader(io.NewSectionReader(file, 0, size), strings.NewReader(suffix)))
	if start, _ := text.Peek(len(byteOrderMark)); string(start) == byteOrderMark {
		_, _ = text.Discard(len(start))
	}
	rows := csv.NewReader(text)
	rows.FieldsPerRecord, rows.LazyQuotes, rows.TrimLeadingSpace = -1, true, true
	return rows
}

// columnsOf returns nil for a row that is no header. It allows for the empty cells that
// a spreadsheet pads a row with.
func (l *csvLog) columnsOf(row []string) (columns []string) {
	if len(row) < len(l.first) {
		return nil
	}
	for i, cell := range row {
		name := strings.ToLower(strings.TrimSpace(cell))
		known := name == "" || slices.ContainsFunc(l.optional, func(start string) bool { return strings.HasPrefix(name, start) })
		if i < len(l.first) {
			known = name == l.first[i]
		}
		if !known {
			return nil
		}
		columns = append(columns, name)
	}
	return columns
}

// isRemark is also true of the zeros that a power cut can leave at the end of a file.
func isRemark(row []string) bool { return row[0] == "" || row[0][0] == '#' || row[0][0] == 0 }

// endMark stands for the next row. A quote that is never closed swallows it.
const endMark = "\n#"

// checkRows reads a log that is followed by endMark, and returns what would end its last line.
func (l *csvLog) checkRows(rows *csv.Reader) (ending string, _ error) {
	var lastCell string
	var line int
	for {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return "", err
		}
		lastCell = row[len(row)-1]
		line, _ = rows.FieldPos(0)
		if !utf8.ValidString(strings.Join(row, "")) {
			return "", fmt.Errorf("line %d is not in UTF-8, as new rows would be", line)
		}
		if _, err := strconv.ParseFloat(strings.TrimSpace(row[0]), 64); err != nil && !isRemark(row) && l.columnsOf(row) == nil {
			return "", fmt.Errorf("line %d starts with %.40q, which is neither a time in seconds nor a comment after #", line, row[0])
		}
	}
	switch strings.Count(lastCell, "\n") {
	case 0:
		return "\n", nil
	case 1: // the last line ends within a name
		return "\"\n", nil
	}
	return "", fmt.Errorf("line %d: a quote is never closed", line)
}

// endsLine is also true of an empty file.
func (f logFile) endsLine() bool {
	var last [1]byte
	_, err := f.ReadAt(last[:], f.size-1)
	return f.size == 0 || err == nil && last[0] == '\n'
}

// logRow has cells by the names of their columns.
type logRow map[string]string

// add adds rows whole or not at all. The file is opened each time, so that the log can be
// moved away or saved again while the server runs.
func (l *csvLog) add(rows []logRow) (err error) {
	file, err := l.openWide()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	var text bytes.Buffer
	switch {
	case file.size == 0:
		file.columns = slices.Concat(l.first, l.needed)
		text.WriteString(csvLine(file.columns) + "\n")
	case !file.endsLine():
		text.WriteString("\n")
	}
	for _, r := range rows {
		var cells []string
		for _, name := range file.columns {
			cells = append(cells, r[name])
		}
		text.WriteString(csvLine(cells) + "\n")
	}
	if _, err := text.WriteTo(file); err != nil {
		return errors.Join(err, os.Truncate(l.path, file.size))
	}
	return file.Sync()
}

func csvLine(cells []string) string {
	quoted := make([]string, len(cells))
	for i, cell := range cells {
		quoted[i] = datafile.Quoted(cell)
	}
	return strings.Join(quoted, ",")
}
