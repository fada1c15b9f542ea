package server

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// format is the version of the state file. Format 1 is a bbolt file whose bucket
// "allot" has a header under "header", and whose bucket "jobs" has each record
// under its number as 8 big-endian bytes. The bucket "payloads" has those of the
// live jobs under the same keys: among the records they would leave the pages
// nearly empty once the jobs end. All values are JSON.
const format = 1

var (
	headerBucket   = []byte("allot")
	headerKey      = []byte("header")
	jobsBucket     = []byte("jobs")
	payloadsBucket = []byte("payloads")
)

type header struct {
	Format     int     `json:"format"`
	Time       float64 `json:"time"` // of the last commit
	NextNumber int     `json:"next_number"`
}

type snapshot struct {
	header
	records []record
}

type store interface {
	// load returns all records, by number.
	load() (snapshot, error)
	// save writes the changes and then deletes the forgotten records, all or nothing.
	save(changes snapshot, forgotten []int) error
	close() error
}

type noStore struct{}

func (noStore) load() (snapshot, error)    { return snapshot{}, nil }
func (noStore) save(snapshot, []int) error { return nil }
func (noStore) close() error               { return nil }

type stateFile struct {
	db *bolt.DB
}

func openStateFile(path string) (_ *stateFile, err error) {
	defer catchDamage(path, &err, debug.SetPanicOnFault(true))
	// The timeout lets a server that was just killed give up its lock.
	db, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: time.Second})
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("state file: %w", err)
	} else if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, fmt.Errorf("another server is using the state file %s", path)
	} else if err != nil {
		return nil, fmt.Errorf("%s is not a state file of allot, or is damaged: %w", path, err)
	}
	// A new file outlives a power cut only once its folder is synced, where the system can do that.
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_, _ = dir.Sync(), dir.Close()
	}
	return &stateFile{db}, nil
}

// catchDamage is deferred. bbolt maps its file into memory, and meets one that is
// cut short or overwritten with a panic or a memory fault.
func catchDamage(path string, err *error, panicOnFault bool) {
	debug.SetPanicOnFault(panicOnFault)
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the state file %s is damaged: %v", path, cause)
	}
}

func (f *stateFile) load() (s snapshot, err error) {
	path := f.db.Path()
	defer catchDamage(path, &err, debug.SetPanicOnFault(true))
	err = f.db.View(func(tx *bolt.Tx) error {
		if first, _ := tx.Cursor().First(); first == nil {
			return nil // nothing was ever saved
		}
		b := tx.Bucket(headerBucket)
		if b == nil {
			return fmt.Errorf("%s is not a state file of allot", path)
		}
		// A newer format is told by its number alone, whatever else has changed.
		err := json.Unmarshal(b.Get(headerKey), &s.header)
		if s.Format > format {
			return fmt.Errorf("the state file %s has format %d, but this allot reads up to %d; use a newer allot", path, s.Format, format)
		}
		if err == nil {
			s.records, err = readRecords(tx, s.header)
		}
		if err != nil {
			return fmt.Errorf("the state file %s is damaged: %w", path, err)
		}
		return nil
	})
	return s, err
}

func readRecords(tx *bolt.Tx, h header) (records []record, err error) {
	jobs, payloads := tx.Bucket(jobsBucket), tx.Bucket(payloadsBucket)
	if jobs == nil || payloads == nil {
		return nil, errors.New("it has no list of jobs")
	}
	err = jobs.ForEach(func(key, value []byte) error {
		var r record
		if err := json.Unmarshal(value, &r); err != nil {
			return err
		}
		r.Payload = slices.Clone(payloads.Get(key))
		if !slices.Equal(key, numberKey(r.Number)) || r.Number >= h.NextNumber || r.ID == "" || !slices.Contains(jobStates, r.State) ||
			r.State == granted && min(r.Cores, r.Bandwidth) < 1 || !r.State.ended() && !json.Valid(r.Payload) {
			return fmt.Errorf("the record of job %q makes no sense", r.ID)
		}
		records = append(records, r)
		return nil
	})
	return records, err
}

func (f *stateFile) save(changes snapshot, forgotten []int) (err error) {
	defer catchDamage(f.db.Path(), &err, debug.SetPanicOnFault(true))
	return f.db.Update(func(tx *bolt.Tx) error {
		for _, name := range [...][]byte{headerBucket, jobsBucket, payloadsBucket} {
			if _, err := tx.CreateBucketIfNotExists(name); err != nil {
				return err
			}
		}
		jobs, payloads := tx.Bucket(jobsBucket), tx.Bucket(payloadsBucket)
		for _, r := range changes.records {
			if err := putRecord(jobs, payloads, r); err != nil {
				return err
			}
		}
		for _, number := range forgotten {
			if err := jobs.Delete(numberKey(number)); err != nil {
				return err
			}
		}
		return putJSON(tx.Bucket(headerBucket), headerKey, changes.header)
	})
}

func (f *stateFile) close() error { return f.db.Close() }

func numberKey(number int) []byte { return binary.BigEndian.AppendUint64(nil, uint64(number)) }

func putRecord(jobs, payloads *bolt.Bucket, r record) error {
	key := numberKey(r.Number)
	if err := putJSON(jobs, key, r); err != nil {
		return err
	}
	if r.State.ended() {
		return payloads.Delete(key)
	}
	return payloads.Put(key, r.Payload)
}

func putJSON(b *bolt.Bucket, key []byte, v any) error {
	value, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return b.Put(key, value)
}
