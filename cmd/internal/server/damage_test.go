package server

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	bolt "go.etcd.io/bbolt"
)

const fixturePage = 4096

func loadFile(t *testing.T, path string) (snapshot, error) {
	file, err := openStateFile(t.Context(), path)
	if err != nil {
		return snapshot{}, err
	}
	saved, err := file.load()
	return saved, errors.Join(err, file.close())
}

// spoiler damages the file at path, which has that content.
type spoiler func(path string, content []byte) error

func edit(change func(*bolt.Tx) error) spoiler {
	return func(path string, _ []byte) error {
		db, err := bolt.Open(path, 0o600, nil)
		if err != nil {
			return err
		}
		return errors.Join(db.Update(change), db.Close())
	}
}

func zero(from, to int) spoiler {
	return func(path string, content []byte) error {
		clear(content[from:min(to, len(content))])
		return os.WriteFile(path, content, 0o600)
	}
}

func cut(size int64) spoiler {
	return func(path string, _ []byte) error { return os.Truncate(path, size) }
}

func alter(old, new string) spoiler {
	return func(path string, content []byte) error {
		return os.WriteFile(path, bytes.ReplaceAll(content, []byte(old), []byte(new)), 0o600)
	}
}

func TestBadStateFilesAreRefusedAndLeftAlone(t *testing.T) {
	for name, c := range map[string]struct {
		since int // the first format that shows it
		want  string
		spoil spoiler
	}{
		"a newer format": {1, "has format 3, but this allot reads up to 2", edit(func(tx *bolt.Tx) error {
			return tx.Bucket(headerBucket).Put(headerKey, []byte(`{"time": "noon", "format": 3}`))
		})},
		"no header":        {1, "is not a state file", edit(func(tx *bolt.Tx) error { return tx.DeleteBucket(headerBucket) })},
		"an empty record":  {1, "makes no sense", edit(func(tx *bolt.Tx) error { return tx.Bucket(jobsBucket).Put(numberKey(1), []byte("{}")) })},
		"notes":            {1, "is not a state file", func(path string, _ []byte) error { return os.WriteFile(path, []byte("notes\n"), 0o600) }},
		"cut to nothing":   {1, "it is empty; " + damageAdvice, cut(0)},
		"cut to one page":  {1, damageAdvice, cut(fixturePage)},
		"cut to 3 pages":   {1, damageAdvice, cut(3 * fixturePage)},
		"cut to 5 pages":   {1, damageAdvice, cut(5 * fixturePage)},
		"no data pages":    {1, damageAdvice, zero(2*fixturePage, 1<<30)},
		"no meta page 0":   {1, "meta page 0", zero(0, fixturePage)},
		"no meta page 1":   {1, "meta page 1", zero(fixturePage, 2*fixturePage)},
		"no commit number": {1, "meta page 0", zero(64, 72)},
		"endless pages": {1, "reaches past the end", func(path string, content []byte) error {
			for page := 2 * fixturePage; page < len(content); page += fixturePage {
				content[page+15] = 0x7f // the top byte of its length
			}
			return os.WriteFile(path, content, 0o600)
		}},
		"another grant":   {2, "checksum", alter(`"cores":2`, `"cores":3`)},
		"another plan":    {2, "checksum", alter(`"solve"`, `"salve"`)},
		"an older format": {2, "checksum", alter(`"format":2`, `"format":1`)},
		"no checksum":     {2, "checksum", edit(func(tx *bolt.Tx) error { return tx.Bucket(headerBucket).Delete(checksumKey) })},
		"a missing job":   {2, "checksum", edit(func(tx *bolt.Tx) error { return tx.Bucket(jobsBucket).Delete(numberKey(1)) })},
	} {
		for n := c.since; n <= format; n++ {
			path, content := fixture(t, n)
			must(t, c.spoil(path, content))
			before, _ := os.ReadFile(path)
			if _, err := loadFile(t, path); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s in format %d: got %v, want %q", name, n, err, c.want)
			}
			if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
				t.Errorf("%s in format %d: the file was changed", name, n)
			}
		}
	}
}

func TestChecksumFollowsForgottenJobs(t *testing.T) {
	c := Config{State: filepath.Join(t.TempDir(), "state"), Remember: 1}
	h := start(t, c)
	for range 3 {
		id := h.submit(named("short"), granted)
		h.renew(id)
		h.remove(id)
	}
	must(t, h.stop())
	if saved, err := loadFile(t, c.State); err != nil || len(saved.records) != 1 {
		t.Errorf("got %+v, %v", saved, err)
	}
}

func TestACrashInTheFirstStartLeavesNoDamage(t *testing.T) {
	for _, size := range []int{0, fixturePage} {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, ".state.new"), make([]byte, size), 0o600))
		must(t, os.WriteFile(filepath.Join(dir, ".state.new.lock"), nil, 0o600))
		for range 2 { // the second start finds a file without a commit
			_, err := loadFile(t, filepath.Join(dir, "state"))
			must(t, err)
		}
		if left, _ := os.ReadDir(dir); len(left) != 1 {
			t.Errorf("the folder holds %v", left)
		}
	}
}

func TestServersThatStartTogetherMakeOneFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state")
	var files [8]os.FileInfo
	var servers sync.WaitGroup
	for i := range files {
		servers.Go(func() {
			if err := createStateFile(t.Context(), path); err != nil {
				t.Error(err)
			}
			files[i], _ = os.Stat(path)
		})
	}
	servers.Wait()
	for _, file := range files {
		if !os.SameFile(file, files[0]) {
			t.Fatal("one server replaced the file of another")
		}
	}
}
