package filelock

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/gofrs/flock"
)

func TestOneHolderAtATime(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	if Held(path) {
		t.Error("a lock that was never taken is held")
	}
	unlock, err := Try(path, nil)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Try(path, nil); !errors.Is(err, ErrHeld) || !Held(path) {
		t.Errorf("beside a holder, Try gives %v and Held %v", err, Held(path))
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Wait(ended, path, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("a wait that is cancelled gives %v", err)
	}
	go unlock()
	next, err := Wait(t.Context(), path, nil)
	if err != nil {
		t.Fatal(err)
	}
	next()
	if Held(path) {
		t.Error("the lock outlives its holder")
	}
}

func TestOnlyALackOfLocksIsAWarning(t *testing.T) {
	for answer, goesOn := range map[error]bool{syscall.ENOSYS: true, syscall.ENOLCK: true, syscall.EOPNOTSUPP: true, syscall.EIO: false, os.ErrPermission: false} {
		warned := false
		unlock, err := take("lock", func(string) { warned = true }, func(*flock.Flock) (bool, error) { return false, answer })
		if warned != goesOn || (err == nil) != goesOn {
			t.Errorf("%v gives %v, warned: %v", answer, err, warned)
		} else if goesOn {
			unlock()
		}
	}
}
