package server

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/allot-rl/allot/internal/filelock"
)

// format is the version of the state file. Format 1 is a bbolt file whose bucket
// "allot" has a header under "header", and whose bucket "jobs" has each record
// under its number as 8 big-endian bytes. The bucket "payloads" has those of the
// live jobs under the same keys: among the records they would leave the pages
// nearly empty once the jobs end. All these values are JSON.
//
// Format 2 adds their checksum, as 4 big-endian bytes under "checksum" beside the
// header. A file of format 1 gets it with its next commit. It also adds the jobs that
// were decided for on arrival, whose payload is their plan, in the state local too.
const format = 2

var (
	headerBucket   = []byte("allot")
	headerKey      = []byte("header")
	checksumKey    = []byte("checksum")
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
	db   *bolt.DB
	file *os.File // the one that db has open
	sum  checksum // as of the last load or save
}

func openStateFile(ctx context.Context, path string) (_ *stateFile, err error) {
	if err := createStateFile(ctx, path); err != nil {
		return nil, fmt.Errorf("cannot make the state file %s: %w", path, err)
	}
	// bbolt would take an empty file for a new one.
	if info, err := os.Stat(path); err == nil && info.Size() == 0 {
		return nil, damaged(path, "it is empty")
	}
	defer catchDamage(path, &err, debug.SetPanicOnFault(true))
	f := new(stateFile)
	f.db, err = bolt.Open(path, 0o600, &bolt.Options{
		Timeout: lockWait,
		OpenFile: func(name string, flag int, mode os.FileMode) (_ *os.File, err error) {
			f.file, err = os.OpenFile(name, flag, mode)
			return f.file, err
		},
	})
	if _, ok := errors.AsType[syscall.Errno](err); ok {
		return nil, fmt.Errorf("cannot open and lock the state file %s: %w", path, err)
	} else if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, fmt.Errorf("another server is using the state file %s; stop it, or give --state another file", path)
	} else if err != nil {
		return nil, fmt.Errorf("%s is not a state file of allot, or is damaged: %w; %s", path, err, damageAdvice)
	}
	return f, nil
}

// lockWait lets a server that was just killed give up its lock.
const lockWait = time.Second

// createStateFile makes a missing file appear whole, so that no crash leaves one
// that is empty or short, and such a file is known to be damaged.
func createStateFile(ctx context.Context, path string) error {
	missing := func() bool {
		_, err := os.Lstat(path)
		return errors.Is(err, fs.ErrNotExist)
	}
	if !missing() {
		return nil
	}
	dir, name := filepath.Split(path)
	draft := dir + "." + name + ".new"
	// Without the lock, the later of two new servers would replace the other's file.
	lock := draft + ".lock"
	unlock, err := filelock.Wait(ctx, lock, nil)
	if err != nil {
		return err
	}
	defer func() {
		unlock()
		if !missing() {
			_ = os.Remove(lock)
		}
	}()
	if !missing() {
		return nil
	}
	_ = os.Remove(draft) // what a crash left
	db, err := bolt.Open(draft, 0o600, nil)
	if err != nil {
		return err
	}
	if err := db.Close(); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	// A new file outlives a power cut only once its folder is synced, where the system can do that.
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_, _ = folder.Sync(), folder.Close()
	}
	return nil
}

func (f *stateFile) load() (s snapshot, err error) {
	path := f.db.Path()
	defer catchDamage(path, &err, debug.SetPanicOnFault(true))
	err = f.db.View(func(tx *bolt.Tx) error {
		if err := checkFile(f.file, tx); err != nil {
			return damaged(path, err)
		}
		if first, _ := tx.Cursor().First(); first == nil && tx.ID() <= 1 {
			return nil // nothing was ever saved
		}
		b := tx.Bucket(headerBucket)
		if b == nil {
			return fmt.Errorf("%s is not a state file of allot, or is damaged: it has no header; %s", path, damageAdvice)
		}
		// A newer format is told by its number alone, whatever else has changed.
		err := json.Unmarshal(b.Get(headerKey), &s.header)
		if s.Format > format {
			return fmt.Errorf("the state file %s has format %d, but this allot reads up to %d; use a newer allot", path, s.Format, format)
		}
		if err == nil {
			s.records, err = readRecords(tx, s.header)
		}
		if err == nil {
			f.sum, err = checkContent(tx, s.Format)
		}
		if err != nil {
			return damaged(path, err)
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
		if !slices.Equal(key, numberKey(r.Number)) || r.Number >= h.NextNumber || !r.makesSense(h.Format) {
			return fmt.Errorf("the record of job %q makes no sense", r.ID)
		}
		records = append(records, r)
		return nil
	})
	return records, err
}

func (r *record) makesSense(format int) bool {
	switch {
	case r.ID == "" || !slices.Contains(jobStates, r.State):
		return false
	case r.State.ended():
		return true
	case (r.State == granted || r.hasOption()) && min(r.Cores, r.Bandwidth) < 1:
		return false
	case format == 1:
		return r.hasOption() == (r.State == granted) && json.Valid(r.Payload)
	}
	return len(r.Payload) > 0 // the checksum vouches for the rest, and is far quicker
}

func (f *stateFile) save(changes snapshot, forgotten []int) (err error) {
	defer catchDamage(f.db.Path(), &err, debug.SetPanicOnFault(true))
	sum := f.sum
	err = f.db.Update(func(tx *bolt.Tx) error {
		for _, name := range [...][]byte{headerBucket, jobsBucket, payloadsBucket} {
			if _, err := tx.CreateBucketIfNotExists(name); err != nil {
				return err
			}
		}
		jobs, payloads := tx.Bucket(jobsBucket), tx.Bucket(payloadsBucket)
		for _, r := range changes.records {
			if err := putRecord(&sum, jobs, payloads, r); err != nil {
				return err
			}
		}
		for _, number := range forgotten {
			if err := errors.Join(sum.delete(jobs, numberKey(number)), sum.delete(payloads, numberKey(number))); err != nil {
				return err
			}
		}
		b := tx.Bucket(headerBucket)
		if err := putJSON(&sum, b, headerKey, changes.header); err != nil {
			return err
		}
		return b.Put(checksumKey, sum.bytes())
	})
	if err == nil {
		f.sum = sum
	}
	return err
}

func (f *stateFile) close() error { return f.db.Close() }

func numberKey(number int) []byte { return binary.BigEndian.AppendUint64(nil, uint64(number)) }

func putRecord(sum *checksum, jobs, payloads *bolt.Bucket, r record) error {
	key := numberKey(r.Number)
	if err := putJSON(sum, jobs, key, r); err != nil {
		return err
	}
	switch {
	case bytes.Equal(r.Payload, payloads.Get(key)): // as when only a booking has moved
		return nil
	case len(r.Payload) == 0:
		return sum.delete(payloads, key)
	}
	return sum.put(payloads, key, r.Payload)
}

func putJSON(sum *checksum, b *bolt.Bucket, key []byte, v any) error {
	value, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return sum.put(b, key, value)
}
