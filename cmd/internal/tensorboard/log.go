package tensorboard

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/allot-rl/allot/internal/atomicfile"
)

const namePrefix = "events.out.tfevents.allot"

// IsLog reports whether a file's name is that of a Log.
func IsLog(name string) bool {
	rest, ok := strings.CutPrefix(name, namePrefix)
	return ok && strings.Trim(rest, ".0123456789") == ""
}

// Logs lists the names of the logs in a folder, the oldest first.
func Logs(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if IsLog(e.Name()) {
			names = append(names, e.Name())
		}
	}
	return names
}

// A Log is a folder's one event file. A running TensorBoard opens each name once
// and reads on from where it was. So a log only ever grows, and where it cannot,
// it starts again under a later name.
type Log struct {
	dir, name string
	sound     bool     // the file is there and agrees with the events
	events    []Event  // all that were added
	stored    int      // how many of them the file has
	ahead     [][]byte // the file's further records, from before it was opened
}

// Open goes on with the log in dir, if there is one. All events must be added
// again, from the first; those that the file already has are not repeated.
func Open(dir string) *Log {
	l := &Log{dir: dir}
	if names := Logs(dir); len(names) == 1 {
		data, _ := os.ReadFile(filepath.Join(dir, names[0]))
		if records := split(data); len(records) > 0 {
			l.name, l.sound, l.ahead = names[0], true, records[1:] // the first is the version
		}
	}
	return l
}

// Add writes further events. After an error the next call makes up for it.
func (l *Log) Add(events []Event) error {
	l.events = append(l.events, events...)
	for ; l.sound && l.stored < len(l.events) && len(l.ahead) > 0; l.stored++ {
		if !sameButForTime(l.ahead[0], encodeEvent(l.events[l.stored])) {
			l.name, l.sound = "", false
		}
		l.ahead = l.ahead[1:]
	}
	if !l.sound {
		return l.restart()
	}
	if l.stored == len(l.events) {
		return nil
	}
	file, err := os.OpenFile(filepath.Join(l.dir, l.name), os.O_WRONLY|os.O_APPEND, 0)
	if err == nil {
		err = errors.Join(Append(file, l.events[l.stored:]), file.Close())
	}
	if err != nil { // and half a record may be left
		l.name, l.sound = "", false
		return l.restart()
	}
	l.stored = len(l.events)
	return nil
}

// restart writes all events to a new file, and removes the others.
func (l *Log) restart() error {
	if l.name == "" {
		l.name = fmt.Sprintf("%s.%d", namePrefix, time.Now().UnixNano())
	}
	err := atomicfile.Write(filepath.Join(l.dir, l.name), func(w io.Writer) error { return Encode(w, l.events) })
	if err != nil {
		return err
	}
	l.sound, l.stored, l.ahead = true, len(l.events), nil
	for _, name := range Logs(l.dir) {
		if name != l.name {
			err = errors.Join(err, os.Remove(filepath.Join(l.dir, name)))
		}
	}
	return err
}

// split returns the data of a file's records, or nothing if any is cut or damaged.
func split(file []byte) (records [][]byte) {
	const header, footer = 12, 4
	for len(file) > 0 {
		if len(file) < header+footer || binary.LittleEndian.Uint64(file) > uint64(len(file)-header-footer) {
			return nil
		}
		data := file[header:][:binary.LittleEndian.Uint64(file)]
		rest, whole := bytes.CutPrefix(file, appendRecord(nil, data))
		if !whole {
			return nil
		}
		records, file = append(records, data), rest
	}
	return records
}

// sameButForTime compares two encoded events, which begin with their wall time.
func sameButForTime(a, b []byte) bool {
	n := len(wallTime(0))
	return len(a) == len(b) && bytes.Equal(a[n:], b[n:])
}
