package cache

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// counter gives the number of times that it has computed.
type counter struct{ atomic.Int64 }

func (c *counter) get(t *testing.T, dir, key string, want int64) {
	t.Helper()
	got, err := Get(context.Background(), dir, "kind", []byte(key), func() (int64, error) {
		time.Sleep(5 * time.Millisecond) // for others to come meanwhile
		return c.Add(1), nil
	})
	if got != want || err != nil {
		t.Errorf("key %s: %d, %v; want %d", key, got, err, want)
	}
}

func TestEachKeyIsComputedOnce(t *testing.T) {
	var c counter
	var wg sync.WaitGroup
	dir := t.TempDir()
	for range 5 {
		wg.Go(func() { c.get(t, dir, "a", 1) })
	}
	wg.Wait()
	c.get(t, dir, "b", 2)
	c.get(t, dir, "a", 1)
	c.get(t, "", "a", 3)
}

func TestDamageCostsOnlyTime(t *testing.T) {
	var c counter
	dir := t.TempDir()
	c.get(t, dir, "a", 1)
	paths, _ := filepath.Glob(filepath.Join(dir, "kind", "*"))
	for i, damage := range []func([]byte) []byte{
		func([]byte) []byte { return nil },
		func(b []byte) []byte { return b[:len(b)-1] },
		func(b []byte) []byte { b[len(b)-1] += 2; return b },
	} {
		data, err := os.ReadFile(paths[0])
		err = errors.Join(err, os.WriteFile(paths[0], damage(data), 0o666))
		if err != nil {
			t.Fatal(err)
		}
		c.get(t, dir, "a", int64(2+i))
		c.get(t, dir, "a", int64(2+i))
	}
	c.get(t, paths[0], "a", 5) // a file where the folder should be
}

func TestFailuresAreNotKept(t *testing.T) {
	dir, failure := t.TempDir(), errors.New("failed")
	if _, err := Get(context.Background(), dir, "kind", []byte("a"), func() (int64, error) { return 7, failure }); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	new(counter).get(t, dir, "a", 1)
}

func TestDir(t *testing.T) {
	for set, want := range map[string]string{"off": "", "here": "here"} {
		t.Setenv("ALLOT_CACHE", set)
		if Dir() != want {
			t.Errorf("ALLOT_CACHE=%s gives %q", set, Dir())
		}
	}
}
