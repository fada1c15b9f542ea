package server

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/allot-rl/allot/internal/filelock"
)

// lock makes the server the log's only writer. A lock on the file holds under all its
// names, and one beside it holds when the log is moved away or replaced.
func (l *csvLog) lock(ctx context.Context, warn func(string)) error {
	path, err := filepath.EvalSymlinks(l.path)
	if err != nil {
		return err
	}
	beside := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".lock")
	locks := []string{path, beside}
	if runtime.GOOS == "windows" { // where a lock would keep readers out
		locks = locks[1:]
	}
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	for _, lock := range locks {
		unlock, err := filelock.Wait(ctx, lock, warn)
		switch {
		case errors.Is(err, context.DeadlineExceeded):
			return fmt.Errorf("another server is writing to %s; stop it, or give %s another file", l.path, l.flag)
		case errors.Is(err, fs.ErrPermission) && l.unlocks != nil: // the folder is another's, but the file is locked
			return nil
		case err != nil:
			return err
		}
		l.unlocks = append(l.unlocks, unlock)
	}
	l.unlocks = append(l.unlocks, func() { _ = os.Remove(beside) })
	return nil
}

// unlock goes backwards, so that the lock beside the log is removed while it is held.
func (l *csvLog) unlock() {
	for _, unlock := range slices.Backward(l.unlocks) {
		unlock()
	}
}
