package tensorboard

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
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
	dir    string
	name   string   // of the file that agrees with the events, or "" if none does
	events []Event  // all that were added
	stored int      // how many of them the file has
	ahead  [][]byte // the file's further records, from before it was opened
}

// Open goes on with the log in dir, if there is one. All events must be added
// again, from the first; those that the file already has are not repeated.
func Open(dir string) *Log {
	l := &Log{dir: dir}
	if names := Logs(dir); len(names) == 1 {
		data, _ := os.ReadFile(filepath.Join(dir, names[0]))
		if records := split(data); len(records) > 0 {
			l.name, l.ahead = names[0], records[1:] // the first is the version
		}
	}
	return l
}

// Add writes further events. After an error the next call makes up for it.
func (l *Log) Add(events []Event) error {
	l.events = append(l.events, events...)
	for ; l.stored < len(l.events) && len(l.ahead) > 0; l.stored++ {
		if !sameButForTime(l.ahead[0], encodeEvent(l.events[l.stored])) {
			return l.restart()
		}
		l.ahead = l.ahead[1:]
	}
	if l.name == "" || l.appendRest() != nil { // which may leave half a record
		return l.restart()
	}
	return nil
}

func (l *Log) appendRest() error {
	file, err := os.OpenFile(filepath.Join(l.dir, l.name), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(appendEvents(nil, l.events[l.stored:]))
	l.stored = len(l.events)
	return errors.Join(err, file.Close())
}

// restart writes all events to a new file, and removes the others.
func (l *Log) restart() (err error) {
	l.name, l.ahead = "", nil
	name, others := fmt.Sprintf("%s.%d", namePrefix, time.Now().UnixNano()), Logs(l.dir)
	if err := atomicfile.WriteBytes(filepath.Join(l.dir, name), encode(l.events)); err != nil {
		return err
	}
	l.name, l.stored = name, len(l.events)
	for _, other := range others {
		if other != name {
			err = errors.Join(err, os.Remove(filepath.Join(l.dir, other)))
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
