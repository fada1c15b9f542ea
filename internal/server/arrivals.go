package server

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/allot-rl/allot/internal/trace"
)

const logHeader = "time,graph\n"

type arrival struct {
	time  float64
	graph string
}

// mendLog makes the arrival log if need be, and cuts off what a crash left of a row.
func mendLog(path string) (err error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a plain file", path)
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	r := bufio.NewReader(file)
	if start, _ := r.Peek(len(logHeader)); !strings.HasPrefix(logHeader, string(start)) {
		return fmt.Errorf("%s holds something else: its first line is not %q", path, strings.TrimSpace(logHeader))
	}
	var read, whole int64
	for quotes := 0; ; {
		line, err := r.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return file.Truncate(whole)
		} else if err != nil {
			return err
		}
		read += int64(len(line))
		if quotes += bytes.Count(line, []byte(`"`)); quotes%2 == 0 { // else the line ends within a name
			whole = read
		}
	}
}

// appendLog adds whole rows or nothing. It opens the file each time, so that the
// log can be moved away while the server runs.
func appendLog(path string, arrivals []arrival) (err error) {
	if path == "" || len(arrivals) == 0 {
		return nil
	}
	times, names := make([]float64, len(arrivals)), make([]string, len(arrivals))
	for i, a := range arrivals {
		times[i], names[i] = a.time, a.graph
	}
	var rows bytes.Buffer
	if err := trace.Write(&rows, times, names); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Size() > 0 {
		rows.Next(len(logHeader))
	}
	if _, err := rows.WriteTo(file); err != nil {
		return errors.Join(err, os.Truncate(path, info.Size()))
	}
	return nil
}
