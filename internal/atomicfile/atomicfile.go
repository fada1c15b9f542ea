// Package atomicfile replaces files so that a reader, or a crash, meets either
// the whole old content or the whole new.
package atomicfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/robustio"
)

const tempMark = ".partial-"

// Write replaces path with what write produces. On any error path is as it was.
// Permissions are kept, a link is followed, and a device or pipe such as /dev/stdout is written in place.
func Write(path string, write func(io.Writer) error) error {
	if err := replace(path, write); err != nil {
		// The temporary file's name would only confuse.
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
			err = linkErr.Err
		}
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// WriteBytes replaces path with data.
func WriteBytes(path string, data []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// InUse reports whether an error of Write may pass by itself: Windows does not
// replace a file while another program has it open.
func InUse(err error) bool { return robustio.IsEphemeralError(err) }

func replace(path string, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	exists := err == nil
	// Replacing the file behind standard output would lose all else that is printed.
	if stdout, err := os.Stdout.Stat(); exists && err == nil && os.SameFile(old, stdout) {
		return fill(os.Stdout, write)
	}
	if exists && !old.Mode().IsRegular() {
		f, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(fill(f, write), f.Close())
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	dir := filepath.Dir(path)
	temp := filepath.Join(dir, fmt.Sprintf("%s%016x", tempMark, rand.Uint64()))
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if exists {
		_ = f.Chmod(old.Mode().Perm()) // not every file system has permissions
	}
	err = fill(f, write)
	if err == nil {
		err = f.Sync()
	}
	if closeErr := f.Close(); err == nil {
		err = closeErr
	}
	if err == nil {
		// On Windows this waits a while for a program that has the target open.
		err = robustio.Rename(temp, path)
	}
	if err != nil {
		_ = os.Remove(temp)
		return err
	}
	// Not every system can sync a folder, and the rename stands either way.
	if d, err := os.Open(dir); err == nil {
		_ = d.Sync()
		_ = d.Close()
	}
	return nil
}

func fill(f *os.File, write func(io.Writer) error) error {
	w := bufio.NewWriterSize(f, 1<<16)
	if err := write(w); err != nil {
		return err
	}
	return w.Flush()
}

// RemovePartial deletes what killed writers left in dir. The caller must be the
// folder's only writer.
func RemovePartial(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), tempMark) {
			_ = os.Remove(filepath.Join(dir, e.Name()))
		}
	}
}
