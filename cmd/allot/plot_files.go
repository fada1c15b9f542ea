package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/allot-rl/allot/plots"
)

// figureFiles is a repeatable flag of files to write one figure to. It refuses a
// wrong ending before any work is done.
type figureFiles []string

const figureFilesHelp = " in `FILE`: .png, .svg or .pdf, or its numbers in .csv (repeatable)"

func (f *figureFiles) Set(path string) error {
	if err := plots.CheckPath(path); err != nil {
		return err
	}
	*f = append(*f, path)
	return nil
}

func (f *figureFiles) String() string { return strings.Join(*f, " ") }

func (*figureFiles) Type() string { return "file" }

// save takes what a function of plots returns.
func (f *figureFiles) save(figure *plots.Figure, err error) error {
	for i := 0; i < len(*f) && err == nil; i++ {
		err = figure.Save((*f)[i])
	}
	return err
}

// checkFolders finds out early that there is no folder for a file.
func checkFolders(paths ...string) error {
	for _, path := range paths {
		if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
			return fmt.Errorf("cannot write %s: there is no folder %s", path, filepath.Dir(path))
		}
	}
	return nil
}
