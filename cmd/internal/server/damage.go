package server

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"hash/fnv"
	"os"
	"runtime/debug"

	bolt "go.etcd.io/bbolt"
)

const damageAdvice = "it is left as it is: put back a copy, or move it away to start with no jobs, once clients have stopped using their grants"

func damaged(path string, cause any) error {
	return fmt.Errorf("the state file %s is damaged: %v; %s", path, cause, damageAdvice)
}

// catchDamage is deferred. bbolt maps its file into memory, and meets one that is
// cut short or overwritten with a panic or a memory fault.
func catchDamage(path string, err *error, panicOnFault bool) {
	debug.SetPanicOnFault(panicOnFault)
	if cause := recover(); cause != nil {
		*err = damaged(path, cause)
	}
}

// A bbolt file starts with two meta pages, for the last commit and the one before.
// In each, the bytes from metaStart to metaEnd are followed by their FNV-1a hash.
const metaStart, metaEnd = 16, 72

// checkFile finds a file that is cut short or has a bad meta page. bbolt takes the
// other meta page without a word, which may undo a commit that clients were told of.
func checkFile(file *os.File, tx *bolt.Tx) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Size() < tx.Size() {
		return fmt.Errorf("it is cut short, to %d of at least %d bytes", info.Size(), tx.Size())
	}
	for page := range 2 {
		var meta [metaEnd + 8]byte
		if _, err := file.ReadAt(meta[:], int64(page*tx.DB().Info().PageSize)); err != nil {
			return err
		}
		hash := fnv.New64a()
		_, _ = hash.Write(meta[metaStart:metaEnd])
		if hash.Sum64() != binary.NativeEndian.Uint64(meta[metaEnd:]) {
			return fmt.Errorf("its meta page %d is overwritten, so the last commit may be lost", page)
		}
	}
	return checkPageLengths(tx)
}

// checkPageLengths keeps bbolt's own check from counting through billions of pages.
func checkPageLengths(tx *bolt.Tx) error {
	pages := int(tx.Size()) / tx.DB().Info().PageSize
	for id := 2; id < pages; id++ {
		page, err := tx.Page(id)
		if err != nil {
			return err
		}
		if page.Type == "free" {
			continue
		}
		id += page.OverflowCount
		if id >= pages {
			return fmt.Errorf("its page %d reaches past the end", page.ID)
		}
	}
	return nil
}

// checkContent compares the values with their checksum, which format 1 lacks, and
// has bbolt check its tree and its list of free pages.
func checkContent(tx *bolt.Tx, format int) (sum checksum, err error) {
	b := tx.Bucket(headerBucket)
	sum = entrySum(headerKey, b.Get(headerKey))
	for _, name := range [...][]byte{jobsBucket, payloadsBucket} {
		entries := tx.Bucket(name).Cursor()
		for key, value := entries.First(); key != nil; key, value = entries.Next() {
			sum += entrySum(key, value)
		}
	}
	if stored := b.Get(checksumKey); (format != 1 || stored != nil) && !bytes.Equal(stored, sum.bytes()) {
		return 0, errors.New("its jobs do not match their checksum")
	}
	for fault := range tx.Check() {
		err = cmp.Or(err, fault)
	}
	return sum, err
}

// checksum is the sum of the CRC-32C of each key with its value. So a commit need
// read only what it changes, and yet an entry that is missing or out of date shows.
type checksum uint32

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func entrySum(key, value []byte) checksum {
	if value == nil {
		return 0
	}
	return checksum(crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, value))
}

func (sum *checksum) put(b *bolt.Bucket, key, value []byte) error {
	*sum += entrySum(key, value) - entrySum(key, b.Get(key))
	return b.Put(key, value)
}

func (sum *checksum) delete(b *bolt.Bucket, key []byte) error {
	*sum -= entrySum(key, b.Get(key))
	return b.Delete(key)
}

func (sum *checksum) bytes() []byte { return binary.BigEndian.AppendUint32(nil, uint32(*sum)) }
