package sweep

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/allot-rl/allot/cmd/internal/overwrite"
	"github.com/allot-rl/allot/cmd/internal/run"
)

// CheckOutputs fails if a sweep in dir would write what it reads.
func (s *Spec) CheckOutputs(dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	in := overwrite.Inputs{Files: []string{s.path}}
	cells := map[string]bool{}
	for _, c := range s.cells {
		cells[c.folder] = true
		in.Files, in.Graphs = append(in.Files, c.settings.Env.Arrivals.Trace), append(in.Graphs, c.settings.Env.Graphs...)
		if c.base != nil {
			in.Files, in.Graphs = append(in.Files, c.base.Env.Arrivals.Trace), append(in.Graphs, c.base.Env.Graphs...)
		}
	}
	in.Files, in.Graphs = distinct(in.Files), distinct(in.Graphs)
	if err := in.Check(filepath.Join(dir, manifestFile), filepath.Join(dir, resultsFile)); err != nil {
		return err
	}
	runs := filepath.Join(dir, runsDir)
	for _, input := range slices.Concat(in.Files, in.Graphs) {
		if cells[folderBelow(runs, input)] {
			return fmt.Errorf("%s is an input, but lies among the runs that the sweep writes; copy it elsewhere", input)
		}
	}
	library := filepath.Join(runs, s.cells[0].folder, "seed-1", "library.json")
	for _, pattern := range in.Graphs {
		if covers(pattern, library) {
			return fmt.Errorf("the graphs of %s would take in those that the sweep writes to %s; choose another --out", pattern, dir)
		}
	}
	return nil
}

func distinct(paths []string) []string { return slices.Compact(slices.Sorted(slices.Values(paths))) }

// folderBelow is the first element of path below dir, with links followed.
func folderBelow(dir, path string) string {
	dir, errDir := filepath.EvalSymlinks(dir)
	path, errPath := filepath.EvalSymlinks(path)
	below, err := filepath.Rel(dir, path)
	if errDir != nil || errPath != nil || err != nil {
		return ""
	}
	first, _, _ := strings.Cut(below, string(filepath.Separator))
	return first
}

// covers reports whether reading the graphs of a folder or glob would come to the
// file, which need not exist yet. Hidden folders are not read.
func covers(pattern, file string) bool {
	folder, _ := os.Stat(pattern)
	for path := file; path != filepath.Dir(path); path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(folder, info) {
			return true
		}
		if strings.HasPrefix(filepath.Base(path), ".") {
			return false
		}
		if matched, _ := doublestar.PathMatch(pattern, path); matched {
			return true
		}
	}
	return false
}

// What a sweep keeps in its own folder, and adds to each run's.
var ownFiles = []string{manifestFile, resultsFile, originFile, outcomeFile, failureFile, logFile, scoreFile, curveFile}

// Records lists the records of a run or a sweep, or else path itself.
func Records(path string) []string {
	if path == "" {
		return nil
	}
	files := append(run.Folder(path).Records(), path)
	if !IsDir(path) && !IsDir(filepath.Join(path, "..", "..", "..")) {
		return files
	}
	// With the separator, a link to the folder is followed.
	_ = filepath.WalkDir(path+string(filepath.Separator), func(inner string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case slices.Contains(ownFiles, entry.Name()):
			files = append(files, inner)
		case entry.IsDir() && run.Folder(inner).Exists():
			files = append(files, run.Folder(inner).Records()...)
		}
		return nil
	})
	return files
}
