package run

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/allot-rl/allot/internal/atomicfile"
)

// Folders inside a run folder.
const (
	replacementDir = ".replacement"   // a new run, until it is whole
	scratchDir     = ".allot-scratch" // what the holder of the lock does not mean to keep
)

func (f Folder) replacement() Folder { return Folder(f.path(replacementDir)) }

// Home is the folder whose run this one is to replace, or else this one.
func (f Folder) Home() Folder {
	if path := filepath.Clean(string(f)); filepath.Base(path) == replacementDir {
		return Folder(filepath.Dir(path))
	}
	return f
}

// Latest is where the run is that was last begun in the folder.
func (f Folder) Latest() Folder {
	if f.has(replacementDir) {
		return f.replacement()
	}
	return f
}

// Draft is a run that is being made, under the lock of its home. Where it replaces
// anything it is made in a folder inside the home, which stays as it is until Commit.
type Draft struct {
	Folder
	warn   func(string)
	unlock func()
}

// Begin starts a new run for the folder. Only with force may it replace another, and
// it then drops an earlier replacement that never became whole.
func (f Folder) Begin(force bool, warn func(string)) (*Draft, error) {
	if f.Home() != f {
		return nil, fmt.Errorf("the name %s is kept for a run that replaces another; choose another --out", replacementDir)
	}
	// Once so as to leave no lock file in a stranger's folder, and once under the lock.
	if err := f.CheckFree(); err != nil && !force {
		return nil, err
	}
	if err := os.MkdirAll(string(f), 0o777); err != nil {
		return nil, err
	}
	d, err := f.Continue(warn)
	if err != nil {
		return nil, err
	}
	if err := d.makeRoom(force); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *Draft) makeRoom(force bool) error {
	if !force {
		if err := d.CheckFree(); err != nil {
			return err
		}
		return d.clear(d.warn)
	}
	if err := os.RemoveAll(string(d.replacement())); err != nil {
		return err
	}
	if slices.ContainsFunc(d.files(), d.has) {
		d.Folder = d.replacement()
	}
	return os.MkdirAll(string(d.Folder), 0o777)
}

// Continue takes up the unfinished run in the folder, which may be a replacement.
func (f Folder) Continue(warn func(string)) (*Draft, error) {
	unlock, err := f.Home().lock(warn)
	if err != nil {
		return nil, err
	}
	d := &Draft{f, warn, unlock}
	// What a writer that died has left.
	_ = os.RemoveAll(d.Scratch())
	atomicfile.RemovePartial(string(f))
	if err := f.settle(warn); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// Replaces reports whether the draft waits beside an old run.
func (d *Draft) Replaces() bool { return d.Folder != d.Home() }

// Scratch is the path of a folder that lasts no longer than the lock.
func (d *Draft) Scratch() string { return d.Home().path(scratchDir) }

// Take makes a run in the scratch folder the draft's.
func (d *Draft) Take(f Folder) error { return d.replace(f, d.warn) }

// Commit puts the draft, which must be a whole run, in place of the old one.
func (d *Draft) Commit() error {
	if !d.Replaces() {
		return nil
	}
	err := d.Home().replace(d.Folder, d.warn)
	if err != nil && d.Exists() { // on Windows, if a viewer has one of its files open
		return fmt.Errorf("%w; the new run is whole but could not move in; %s", err, d.finishHint())
	}
	return err
}

// Discard gives up a replacement.
func (d *Draft) Discard() {
	if d.Replaces() {
		_ = os.RemoveAll(string(d.Folder))
	}
}

// Failed adds to the error that ended a replacement that the old run is unharmed.
func (d *Draft) Failed(cause error) error {
	if !d.Replaces() {
		return cause
	}
	return fmt.Errorf("%w; the run in %s stays as it was", cause, d.Home())
}

// Close gives up the lock. A draft that is not committed stays where it is.
func (d *Draft) Close() {
	_ = os.RemoveAll(d.Scratch())
	d.unlock()
}
