// Package overwrite finds out, before any work is done, whether a command would
// write over a file that it reads, or write two things to one file.
package overwrite

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/allot-rl/allot/graphs/format"
)

// Inputs are what a command reads. Empty paths are passed over.
type Inputs struct {
	Files  []string
	Graphs []string // files, folders and globs, as format.Load takes them
}

// Check fails if an output is an input or another output, under whatever name.
// It passes over empty paths, and devices and pipes, which hold nothing to lose.
func (in Inputs) Check(outputs ...string) error {
	for i, output := range outputs {
		info, err := os.Stat(output)
		if output == "" || err == nil && !info.Mode().IsRegular() {
			continue
		}
		if j := slices.IndexFunc(outputs[:i], func(other string) bool { return sameTarget(output, other) }); j >= 0 {
			return fmt.Errorf("%s is given for two outputs%s; give each a file of its own", output, alias(output, outputs[j]))
		}
		if err != nil {
			continue
		}
		if input := in.find(output); input != "" {
			return fmt.Errorf("%s is both an output and an input%s; write to another file", output, alias(output, input))
		}
	}
	return nil
}

func alias(path, other string) string {
	if filepath.Clean(path) == filepath.Clean(other) {
		return ""
	}
	return " (as " + other + ")"
}

// find returns the name under which a file is read, or "".
func (in Inputs) find(file string) string {
	for _, input := range slices.Concat(in.Files, in.Graphs) {
		if sameFile(file, input) {
			return input
		}
	}
	for _, input := range format.Files(in.Graphs) {
		// In a folder or a glob, a file without graphs is passed over, and so is no input.
		if sameFile(file, input) && format.Recognizes(input) {
			return input
		}
	}
	return ""
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// sameTarget is sameFile for files that need not exist yet.
func sameTarget(a, b string) bool {
	dirA, nameA := filepath.Split(followLinks(a))
	dirB, nameB := filepath.Split(followLinks(b))
	return sameFile(a, b) || nameA == nameB && sameFile(dirA+".", dirB+".")
}

// followLinks is where path leads, even if nothing is there.
func followLinks(path string) string {
	const mostLinks = 40 // as in Linux
	for range mostLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if dir, _ := filepath.Split(path); !filepath.IsAbs(target) {
			target = dir + target // Join would cancel a ".." against a link
		}
		path = target
	}
	return path
}
