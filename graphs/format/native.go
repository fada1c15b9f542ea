package format

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/internal/datafile"
)

func readNative(text []byte, src *source) ([]*graphs.Graph, error) {
	src.format, src.units = "native JSON", unstatedUnits
	g := new(graphs.Graph)
	if err := g.UnmarshalJSON(text); err != nil {
		return nil, err
	}
	return []*graphs.Graph{g}, nil
}

// readArray reads a list of native or node-link graphs.
func readArray(text []byte, src *source) ([]*graphs.Graph, error) {
	var items []json.RawMessage
	if err := datafile.DecodeJSON(text, &items); err != nil {
		return nil, err
	}
	var library []*graphs.Graph
	for i, item := range items {
		found, err := readNative(item, src)
		var head struct {
			Name         string
			Nodes, Graph present
		}
		if err != nil && json.Unmarshal(item, &head) == nil && (head.Nodes || head.Graph) {
			found, err = readNodeLink(item, src)
		}
		switch {
		case err != nil && !namesGraphKey.Match(text):
			return nil, errOtherJSON
		case err != nil && head.Name != "":
			return nil, fmt.Errorf("graph %.80q: %w", head.Name, err)
		case err != nil:
			return nil, fmt.Errorf("graph %d of %d: %w", i+1, len(items), err)
		}
		library = append(library, found...)
	}
	if library == nil {
		return nil, errOtherJSON
	}
	return library, nil
}

// WriteJSON writes the library as an array of native graphs, with a line for
// each task and edge. If the graphs have distinct names, [Load] gives exactly
// the same library back.
func WriteJSON(w io.Writer, library []*graphs.Graph) error {
	if err := validate(library); err != nil {
		return err
	}
	out := []byte("[")
	for i, g := range library {
		compact, err := g.MarshalJSON()
		if err != nil {
			return err
		}
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, layout.Replace(string(compact))...)
		if len(g.Edges) > 0 {
			out = append(out[:len(out)-len("]}")], "\n  ]}"...)
		}
	}
	_, err := w.Write(append(out, "\n]\n"...))
	return err
}

// layout starts a line at each object of a compact graph; json.Indent would spend five lines
// on every task. No name can hold these strings, as its quotes are escaped.
var layout = strings.NewReplacer(`{"name":`, "\n  "+`{"name":`, `{"id":`, "\n    "+`{"id":`, `{"from":`, "\n    "+`{"from":`, `}],"edges":`, "}\n  "+`],"edges":`)

// validate keeps the writers from making a file that Load would refuse.
func validate(library []*graphs.Graph) error {
	if len(library) == 0 {
		return errors.New("the library has no graphs")
	}
	for _, g := range library {
		if err := g.Validate(); err != nil {
			return fmt.Errorf("graph %.80q: %w", g.Name, err)
		}
	}
	return nil
}
