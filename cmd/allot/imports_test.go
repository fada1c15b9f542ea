package main

import (
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

const module = "github.com/allot-rl/allot/"

// The layers, lowest first. A package imports only from its own and those below. So
// internal/ holds only the library's helpers, and nothing in it imports the library.
const (
	helpers = iota
	library
	app
	programs
)

func layerOf(pkg string) int {
	switch top, _, _ := strings.Cut(pkg, "/"); {
	case strings.HasPrefix(pkg, "cmd/internal/"):
		return app
	case top == "internal":
		return helpers
	case top == "cmd" || top == "scripts":
		return programs
	}
	return library
}

// mayImport says what each package of the library may import of the library.
var mayImport = map[string][]string{
	"graphs":         {},
	"graphs/format":  {"graphs"},
	"graphs/plan":    {"graphs"},
	"env":            {"graphs", "graphs/format", "graphs/plan"},
	"env/tasks":      {"graphs", "graphs/plan", "env"},
	"replay":         {},
	"models":         {},
	"plots":          {},
	"agent/baseline": {"graphs", "graphs/plan", "env", "env/tasks"},
	"agent":          {"graphs", "graphs/plan", "env", "env/tasks", "replay", "models"},
}

// appOrder has the packages of cmd/internal, each after all that it may import.
var appOrder = []string{
	"console", "display", "overwrite", "placement", "settings", "tensorboard",
	"model", "policies", "results", "run", "experiment", "gym", "outcomes", "server", "sizing", "sweep", "report",
}

func allowed(from, to string) bool {
	rank := func(pkg string) int { return slices.Index(appOrder, path.Base(pkg)) }
	a, b := layerOf(from), layerOf(to)
	switch {
	case to == "plots":
		return a == programs || from == "cmd/internal/report"
	case a != b:
		return a > b
	case a == library:
		return slices.Contains(mayImport[from], to)
	case a == app:
		return rank(to) >= 0 && rank(to) < rank(from)
	}
	return a == helpers
}

// It reads the sources, so that files for cgo and for other systems count too.
func TestImportsRunOneWay(t *testing.T) {
	root, seen := os.DirFS("../.."), map[int]bool{}
	files, err := doublestar.Glob(root, "**/*.go")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		if strings.HasSuffix(file, "_test.go") || strings.HasPrefix(file, ".") || strings.Contains(file, "testdata/") {
			continue
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), filepath.Join("../..", file), nil, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		from := path.Dir(file)
		seen[layerOf(from)] = true
		for _, spec := range parsed.Imports {
			if to, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module); ours && !allowed(from, to) {
				t.Errorf("%s imports %s", file, to)
			}
		}
	}
	if len(seen) != programs+1 {
		t.Errorf("found sources only in the layers %v", seen)
	}
}
