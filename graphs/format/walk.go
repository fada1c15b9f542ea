package format

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// walker visits each file under the user's paths once, following links.
type walker struct {
	visit   func(path string, named bool) error
	notes   *notes
	seen    map[string]bool
	repeats int
}

// Files lists the files that Load would look into, as far as it could find them.
func Files(paths []string) (files []string) {
	w := walker{notes: new(notes), seen: make(map[string]bool), visit: func(path string, _ bool) error {
		files = append(files, path)
		return nil
	}}
	for _, path := range paths {
		_ = w.walk(path) // Load tells of it
	}
	return files
}

func (w *walker) walk(path string) error {
	_, err := os.Stat(path)
	if err == nil || !strings.ContainsAny(path, "*?[{") {
		return w.enter(path, true)
	}
	matches, err := doublestar.FilepathGlob(path, doublestar.WithNoHidden(), doublestar.WithNoFollow())
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if len(matches) == 0 {
		return fmt.Errorf("%s: no file matches", path)
	}
	slices.Sort(matches)
	for _, match := range matches {
		// ** matches a folder and also what is in it.
		if w.seen[realPath(match)] {
			w.repeats++
		} else if err := w.enter(match, false); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) enter(path string, named bool) error {
	info, err := os.Stat(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, errors.Unwrap(err)) // without the word stat
	}
	resolved := realPath(path)
	if w.seen[resolved] {
		w.repeats++
		w.notes.add("paths reached twice and read once", path)
		return nil
	}
	w.seen[resolved] = true
	switch {
	case info.IsDir():
		return w.folder(path)
	case named || info.Mode().IsRegular():
		return w.visit(path, named)
	}
	w.notes.add("files passed over as no graph", path)
	return nil
}

func (w *walker) folder(path string) error {
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		inner := filepath.Join(path, entry.Name())
		if strings.HasPrefix(entry.Name(), ".") {
			w.notes.add("hidden files and folders passed over", inner)
		} else if err := w.enter(inner, false); err != nil {
			return err
		}
	}
	return nil
}

// realPath is the same for all ways to one file, as far as the system can tell.
func realPath(path string) string {
	resolved, _ := filepath.EvalSymlinks(absolute(path))
	return cmp.Or(resolved, absolute(path))
}

func absolute(path string) string {
	abs, _ := filepath.Abs(path) // empty if the working folder is gone
	return cmp.Or(abs, path)
}
