package run

import (
	"errors"
	"io/fs"
	"os"
	"slices"
)

// MoveTo moves the run's files to a folder on the same file system, in place of any
// run that is there.
func (f Folder) MoveTo(to Folder) error {
	unlock, err := to.lock()
	if err != nil {
		return err
	}
	defer unlock()
	if err := to.clear(); err != nil {
		return err
	}
	for _, name := range slices.Backward(runFiles) { // the settings last
		if err := os.Rename(f.path(name), to.path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
