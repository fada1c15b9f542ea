package run

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/tensorboard"
)

// A whole run moves into a folder by way of this one inside it. Removing the old
// settings is the commit: a crash before it leaves the old run, and after it whoever
// next takes the lock finishes the move.
const incomingDir = ".incoming"

func (f Folder) incoming() Folder { return Folder(f.path(incomingDir)) }

// halfReplaced reports whether a replacement is committed but not finished.
func (f Folder) halfReplaced() bool { return !f.Exists() && f.incoming().Exists() }

func (f Folder) finishHint() string {
	return "finish that with: allot train --resume " + console.Quote(string(f))
}

// replace moves a whole run on the same file system in place of any that the locked
// folder holds.
func (f Folder) replace(with Folder, warn func(string)) error {
	if err := robustio.Rename(string(with), string(f.incoming())); err != nil {
		return err
	}
	err := remove(f.path(configFile))
	return errors.Join(err, f.settle(warn))
}

// settle finishes a move that is committed, and takes back one that is not.
func (f Folder) settle(warn func(string)) error {
	if f.halfReplaced() {
		if err := f.moveIn(warn); err != nil {
			return fmt.Errorf("%w; the run in %s is half replaced; %s", err, f, f.finishHint())
		}
	}
	if f.incoming().Exists() {
		return robustio.Rename(string(f.incoming()), string(f.replacement()))
	}
	return os.RemoveAll(string(f.incoming()))
}

// moveIn can be cut off anywhere and called again.
func (f Folder) moveIn(warn func(string)) error {
	from := f.incoming()
	// The library moves first, so until it has, every file here is the old run's.
	if from.has(libraryFile) {
		if err := f.clear(warn); err != nil {
			return err
		}
	}
	for _, name := range from.files() {
		if !from.has(name) {
			continue
		}
		if err := tolerate(name, robustio.Rename(from.path(name), f.path(name)), warn); err != nil {
			return err
		}
	}
	return nil
}

// clear removes an earlier run's files, and no others.
func (f Folder) clear(warn func(string)) error {
	for _, name := range f.files() {
		if err := tolerate(name, remove(f.path(name)), warn); err != nil {
			return err
		}
	}
	return nil
}

func remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// tolerate makes a warning of an error about a file that no run depends on, as
// Windows neither removes nor replaces one that a viewer has open.
func tolerate(name string, err error, warn func(string)) error {
	if err != nil && (slices.Contains(logFiles, name) || tensorboard.IsLog(name)) {
		warn(fmt.Sprintf("a file of the old run stays until allot train --resume can write it: %v", err))
		return nil
	}
	return err
}
