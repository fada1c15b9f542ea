package format

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/internal/datafile"
)

// The units of work and data.
const (
	unstatedUnits   = "no stated units"
	secondsAndBytes = "seconds and bytes"
	onlyBytes       = "bytes for both work and data"
)

// source is the file that a reader works on.
type source struct {
	Options
	path          string
	notes         *notes
	format, units string // the reader sets these
}

// readFile gives valid graphs. Its errors name the file.
func (s *source) readFile() ([]*graphs.Graph, error) {
	text, stray, err := datafile.ReadStray(s.path)
	if err != nil {
		return nil, err
	}
	found, err := read(text, s)
	if name := strayName(found, err); stray && name != "" {
		// JSON may spell the name's other letters as escapes.
		at := max(bytes.Index(text, []byte(name)), bytes.Index(text, []byte("\uFFFD")))
		err = fmt.Errorf("line %d: %w", 1+bytes.Count(text[:at], []byte("\n")), datafile.CheckName(name))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.path, err)
	}
	return found, nil
}

var quotedStray = regexp.MustCompile(`[^"]*\x{FFFD}[^"]*`)

// strayName finds a name with a stray byte. Two such names can become one, and so cause
// any error from a repeated id to a cycle; the name then stands in the message.
func strayName(found []*graphs.Graph, err error) string {
	if err != nil {
		return quotedStray.FindString(err.Error())
	}
	for _, g := range found {
		for _, t := range g.Tasks {
			if datafile.CheckName(t.ID) != nil {
				return t.ID
			}
		}
		if datafile.CheckName(g.Name) != nil {
			return g.Name
		}
	}
	return ""
}

// note counts something that the user should know, though the result is right.
func (s *source) note(what string) { s.notes.add(what, s.path) }

// doubt counts something that may make a score wrong. The name is a task's or a file's.
func (s *source) doubt(what, name, advice string) {
	s.notes.doubt(what, fmt.Sprintf("%.80q in %s", name, s.path), advice)
}

// base is the file's name without .gz.
func (s *source) base() string {
	name := strings.ToValidUTF8(filepath.Base(s.path), "\uFFFD")
	if ext := filepath.Ext(name); strings.EqualFold(ext, ".gz") && ext != name {
		return strings.TrimSuffix(name, ext)
	}
	return name
}

func (s *source) ending() string { return strings.ToLower(filepath.Ext(s.base())) }

// stem is the name for a graph that brings none.
func (s *source) stem() string {
	name := s.base()
	if ext := filepath.Ext(name); ext != name && (s.claimsGraph() || slices.Contains([]string{".xml", ".csv", ".tsv", ".txt"}, s.ending())) {
		return strings.TrimSuffix(name, ext)
	}
	return name
}

// claimsGraph tells a damaged graph, which must not be passed over, from a README.
func (s *source) claimsGraph() bool {
	return slices.Contains([]string{".json", ".dax", ".dot", ".gv", ".stg", ".tgff"}, s.ending())
}
