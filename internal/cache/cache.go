// Package cache keeps results that are slow to compute on disk, under a hash of
// all that they depend on. It only ever saves time: an entry that is missing,
// damaged or unwritable is computed again.
package cache

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"os"
	"path/filepath"

	"github.com/allot-rl/allot/internal/atomicfile"
	"github.com/allot-rl/allot/internal/filelock"
)

// header starts every entry and carries the format version.
const header = "allot cache 1\n"

// Dir is the program's cache folder: $ALLOT_CACHE, or allot in the user's cache
// folder. It is "", for no cache, when ALLOT_CACHE is "off".
func Dir() string {
	switch dir := os.Getenv("ALLOT_CACHE"); {
	case dir == "off":
		return ""
	case dir != "":
		return dir
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "allot")
}

// Get returns the value stored in dir under kind and key, or computes and
// stores it. The key must hold all that the value depends on, the version of
// the code included. Processes that want one entry at once compute it once.
// An empty dir turns the cache off.
func Get[T any](ctx context.Context, dir, kind string, key []byte, compute func() (T, error)) (T, error) {
	if dir == "" {
		return compute()
	}
	sum := sha256.Sum256(key)
	path := filepath.Join(dir, kind, hex.EncodeToString(sum[:]))
	if value, ok := load[T](path); ok {
		return value, nil
	}
	if os.MkdirAll(filepath.Dir(path), 0o777) != nil {
		return compute()
	}
	if unlock, err := filelock.Wait(ctx, path+".lock", nil); err == nil {
		defer func() {
			unlock()
			_ = os.Remove(path + ".lock") // at worst two compute the same entry
		}()
		if value, ok := load[T](path); ok {
			return value, nil
		}
	}
	value, err := compute()
	if err == nil {
		store(path, value)
	}
	return value, err
}

// seal covers the entry's name too, so that a file under a wrong name is damaged.
func seal(path string, body []byte) []byte {
	h := sha256.New()
	h.Write([]byte(filepath.Base(path)))
	h.Write(body)
	return h.Sum([]byte(header))
}

func load[T any](path string) (value T, ok bool) {
	const n = len(header) + sha256.Size
	data, err := os.ReadFile(path)
	if err != nil || len(data) < n || !bytes.Equal(data[:n], seal(path, data[n:])) {
		return value, false
	}
	err = gob.NewDecoder(bytes.NewReader(data[n:])).Decode(&value)
	return value, err == nil
}

func store(path string, value any) {
	var body bytes.Buffer
	if gob.NewEncoder(&body).Encode(value) == nil {
		_ = atomicfile.WriteBytes(path, append(seal(path, body.Bytes()), body.Bytes()...))
	}
}
