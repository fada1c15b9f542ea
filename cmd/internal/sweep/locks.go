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
func (r cellRun) lockPath() string {
	cell, name := filepath.Split(string(r.folder))
	return filepath.Join(cell, "."+name+".lock")
}

// claim takes the run's lock. If another worker has it, it waits or else returns run.ErrBusy.
func (r cellRun) claim(ctx context.Context, wait bool) (unlock func(), err error) {
	if wait {
		return filelock.Wait(ctx, r.lockPath(), nil)
	}
	unlock, err = filelock.Try(r.lockPath(), nil)
	if errors.Is(err, filelock.ErrHeld) {
		err = run.ErrBusy
	}
	return unlock, err
}

// claimed reports whether a worker has the run. It needs no right to write.
func (r cellRun) claimed() bool { return filelock.Held(r.lockPath()) }

// removeOldLocks clears away those of format 1, which are not hidden.
func (s *Sweep) removeOldLocks() {
	names, _ := fs.Glob(os.DirFS(s.dir), runsDir+"/*/seed-*.lock")
	for _, name := range names {
		path := filepath.Join(s.dir, name)
		if info, err := os.Stat(path); err == nil && info.Size() == 0 {
			_ = os.Remove(path)
		}
	}
}
