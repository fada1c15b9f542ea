package sweep

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/internal/filelock"
)

// locked calls f as the only writer of the sweep's own files. warn may be nil.
func (s *Sweep) locked(ctx context.Context, warn func(string), f func() error) error {
	unlock, err := filelock.Wait(ctx, filepath.Join(s.dir, lockFile), warn)
	if err != nil {
		return err
	}
	defer unlock()
	return f()
}

// lockPath lies beside the run's folder, which can so be moved under the lock. It
// is hidden, so that seed-* names nothing but runs.
func (t task) lockPath() string {
	cell, name := filepath.Split(string(t.folder))
	return filepath.Join(cell, "."+name+".lock")
}

// oldLockPath is the lock of a worker that knows only format 1, and may still be at work.
func (t task) oldLockPath() string { return string(t.folder) + ".lock" }

// claim takes the run's lock. If another worker has it, it waits or else returns run.ErrBusy.
func (t task) claim(ctx context.Context, wait bool) (unlock func(), err error) {
	take := func(path string) (func(), error) {
		if wait {
			return filelock.Wait(ctx, path, nil)
		}
		unlock, err := filelock.Try(path, nil)
		if errors.Is(err, filelock.ErrHeld) {
			err = run.ErrBusy
		}
		return unlock, err
	}
	if exists(t.oldLockPath()) {
		unlock, err := take(t.oldLockPath())
		if err != nil {
			return nil, err
		}
		unlock()
		_ = os.Remove(t.oldLockPath())
	}
	return take(t.lockPath())
}

// claimed reports whether a worker has the run. It needs no right to write.
func (t task) claimed() bool { return filelock.Held(t.lockPath()) || filelock.Held(t.oldLockPath()) }

// removeOldLocks clears away those that nobody holds, also of runs that the spec no longer names.
func (s *Sweep) removeOldLocks() {
	names, _ := fs.Glob(os.DirFS(s.dir), runsDir+"/*/seed-*.lock")
	for _, name := range names {
		path := filepath.Join(s.dir, name)
		if info, err := os.Stat(path); err == nil && info.Size() == 0 && !filelock.Held(path) {
			_ = os.Remove(path)
		}
	}
}
