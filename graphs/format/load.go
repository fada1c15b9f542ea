// Package format reads libraries of graphs from the files that other tools
// write, and writes them as native JSON or DOT.
//
// It reads native JSON, WfFormat 1, Pegasus DAX 2 and 3, DOT, STG, TGFF, SAGA JSON,
// networkx's node-link JSON and Alibaba's batch_task.csv, and tells them apart by
// content. docs/formats.md says how each becomes a graph.
package format

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/internal/datafile"
)

// Load reads a library from files, folders and globs. The graphs are valid, have
// distinct names, and come in the order of paths, and by name within a folder.
//
// In a folder or glob Load passes over what is plainly no graph. That, and each
// kind of repair, is told to warn once, with a count. warn may be nil.
func Load(paths []string, warn func(string)) ([]*graphs.Graph, error) {
	var l loader
	err := l.load(paths)
	if warn != nil {
		for _, message := range l.notes.messages() {
			warn(message)
		}
		if err == nil && l.mixesUnits() {
			warn(l.unitsWarning())
		}
	}
	if err != nil {
		return nil, err
	}
	makeNamesDistinct(l.library, l.origins)
	return l.library, nil
}

// loader gathers a library.
type loader struct {
	library []*graphs.Graph
	origins []string // each graph's file
	parts   int      // tasks and edges so far
	weight  float64
	units   map[string]string // by format
	notes   notes
}

func (l *loader) load(paths []string) error {
	if len(paths) == 0 {
		return errors.New("no graph files were given")
	}
	l.units = make(map[string]string)
	w := walker{notes: &l.notes, seen: make(map[string]bool), visit: l.loadFile}
	for _, path := range paths {
		graphsBefore, repeatsBefore := len(l.library), w.repeats
		if err := w.walk(path); err != nil {
			return err
		}
		if len(l.library) == graphsBefore && (w.repeats == repeatsBefore || graphsBefore == 0) {
			return fmt.Errorf("%s: no graphs found", path)
		}
	}
	return nil
}

// loadFile adds a file's graphs. Only a file that the user named must hold some.
func (l *loader) loadFile(path string, named bool) error {
	src := &source{path: path, notes: &l.notes}
	text, err := datafile.Read(path)
	var found []*graphs.Graph
	if err == nil {
		if found, err = read(text, src); err != nil {
			err = fmt.Errorf("%s: %w", path, err)
		}
	}
	unreadable := errors.Is(err, errUnknownFormat) || errors.Is(err, datafile.ErrNotText)
	if !named && (errors.Is(err, errOtherJSON) || unreadable && !src.claimsGraph()) {
		l.notes.add("files passed over as no graph", path)
		return nil
	}
	if e, ok := errors.AsType[*notReadError](err); ok && !named {
		l.notes.add("files passed over as "+e.format+", which allot does not read", path)
		return nil
	}
	if err != nil {
		return err
	}
	l.units[src.format] = src.units
	for _, g := range found {
		if g.Name == "" {
			g.Name = src.stem()
		}
		l.library, l.origins = append(l.library, g), append(l.origins, path)
		l.parts += len(g.Tasks) + len(g.Edges)
		l.weight += g.Weight
	}
	switch {
	case len(l.library) > datafile.MaxGraphs:
		return fmt.Errorf("%s: %w", path, datafile.Exceeded(datafile.MaxGraphs, "graphs in the library"))
	case l.parts > datafile.MaxLibraryParts:
		return fmt.Errorf("%s: %w", path, errLibraryTooLarge)
	case math.IsInf(l.weight, 0):
		return fmt.Errorf("%s: the library's weights are too large to add up", path)
	}
	return nil
}

var errLibraryTooLarge = datafile.Exceeded(datafile.MaxLibraryParts, "tasks and edges in the library")

func (l *loader) mixesUnits() bool {
	return len(slices.Compact(slices.Sorted(maps.Values(l.units)))) > 1
}

func (l *loader) unitsWarning() string {
	var each []string
	for _, name := range slices.Sorted(maps.Keys(l.units)) {
		each = append(each, name+" has "+l.units[name])
	}
	return "the library mixes formats whose units differ, and nothing is converted: " + strings.Join(each, "; ")
}
