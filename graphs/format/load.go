package format

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/internal/datafile"
)

// Load is [Options.Load] without options.
func Load(paths []string, warn func(string)) ([]*graphs.Graph, error) {
	return Options{}.Load(paths, warn)
}

// Load reads a library from files, folders and globs. The graphs are valid, have
// distinct names, and come in the order of paths, and by name within a folder. What
// a file leaves in doubt is an error that names the option which settles it.
//
// In a folder or glob Load passes over what is plainly no graph. That, and each
// kind of repair, is told to warn once, with a count. warn may be nil.
func (o Options) Load(paths []string, warn func(string)) ([]*graphs.Graph, error) {
	return o.load(paths, warn, true)
}

// Inspect is Load for graphs that are only looked at. Where a library is fit for
// that but not for a score, as when its work is not found, it warns.
func (o Options) Inspect(paths []string, warn func(string)) ([]*graphs.Graph, error) {
	return o.load(paths, warn, false)
}

// Recognizes reports whether a file is in a format that is read, whatever options it needs.
func Recognizes(path string) bool {
	src := &source{path: path, notes: new(notes)}
	_, err := src.readFile()
	return src.format != "" && !errors.Is(err, errOtherJSON)
}

func (o Options) load(paths []string, warn func(string), scored bool) ([]*graphs.Graph, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	l := loader{options: o, formats: make(map[string]string)}
	err := l.load(paths)
	for _, n := range l.notes {
		if n.advice != "" && scored && err == nil {
			err = errors.New(n.String())
		} else if warn != nil {
			warn(n.String())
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
	options Options
	library []*graphs.Graph
	origins []string // each graph's file
	parts   int      // tasks and edges so far
	weight  float64
	formats map[string]string // one for each kind of units
	notes   notes
}

func (l *loader) load(paths []string) error {
	if len(paths) == 0 {
		return errors.New("no graph files were given")
	}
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
	l.noteUnits()
	return nil
}

// loadFile adds a file's graphs. Only a file that the user named must hold some.
func (l *loader) loadFile(path string, named bool) error {
	src := &source{Options: l.options, path: path, notes: &l.notes}
	found, err := src.readFile()
	unreadable := errors.Is(err, errUnknownFormat) || errors.Is(err, datafile.ErrNotText)
	if !named && (errors.Is(err, errOtherJSON) || unreadable && !src.claimsGraph()) {
		l.notes.add("files passed over as no graph", path)
		return nil
	}
	if e, ok := errors.AsType[*notReadError](err); ok && !named {
		l.notes.doubt("graphs that allot does not read, as each is "+e.format, path, e.advice+", or set graphs to a glob that leaves them out")
		return nil
	}
	if err != nil {
		return err
	}
	l.formats[src.units] = src.format
	for _, g := range found {
		g.Name = cmp.Or(g.Name, src.stem())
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

// noteUnits doubts two formats with units of their own. Where a format states none,
// the user chose them.
func (l *loader) noteUnits() {
	for _, units := range []string{secondsAndBytes, onlyBytes} {
		if format := l.formats[units]; format != "" && l.options.Cycles {
			l.notes.doubt("a setting counts work in cycles, and the graphs do not", format+" has "+units, "give the speeds as plain numbers: the work that a core does in a second")
		}
	}
	if len(l.formats) == 1 || l.options.MixedUnits {
		return
	}
	advice := "set mixed_units=true if their figures can stand side by side"
	if len(l.formats) == 2 && l.formats[unstatedUnits] != "" {
		advice = ""
	}
	for _, units := range slices.Sorted(maps.Keys(l.formats)) {
		l.notes.doubt("the library mixes formats whose units are not converted", l.formats[units]+" has "+units, advice)
	}
}
