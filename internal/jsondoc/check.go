package jsondoc

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/allot-rl/allot/internal/limit"
)

// comparedKeys bounds the search for a repeated key, which keeps it linear.
const comparedKeys = 16

// level is an array or an object that is still open.
type level struct {
	key      []byte // under which it stands
	entries  int
	firstKey int // where its own keys begin among those of all open levels
}

// check enforces the limits before encoding/json allocates anything, and finds
// repeated keys, of which that would silently take the last. It leaves syntax alone.
func check(doc []byte) error {
	var text []byte // the latest string
	open, keys := make([]level, 1, 8), make([][]byte, 0, comparedKeys)
	objects := 0
	for i := 0; i < len(doc); i++ {
		top := &open[len(open)-1]
		switch doc[i] {
		case '"':
			end := stringEnd(doc, i+1)
			text, i = doc[i+1:end], end
		case ':':
			own := keys[top.firstKey:]
			if text != nil && slices.ContainsFunc(own, func(k []byte) bool { return bytes.Equal(k, text) }) {
				return fmt.Errorf("line %d: the key %.80q is given twice", lineAt(doc, i), text)
			}
			if len(own) < comparedKeys {
				keys = append(keys, text)
			}
		case '{', '[':
			open = append(open, level{key: text, entries: 1, firstKey: len(keys)})
			text = nil
			if len(open)-1 > limit.Nesting {
				return limit.Exceeded(limit.Nesting, "levels of nesting")
			}
			if objects++; objects > 2*limit.LibraryParts {
				return limit.Exceeded(2*limit.LibraryParts, "JSON objects and arrays")
			}
		case '}', ']':
			if len(open) > 1 {
				keys, open = keys[:top.firstKey], open[:len(open)-1]
			}
		case ',':
			text = nil
			if top.entries++; top.entries > limit.Graphs {
				if err := top.checkLength(len(open) == 2); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (l *level) checkLength(outermost bool) error {
	switch {
	case outermost:
		return limit.Exceeded(limit.Graphs, "graphs")
	case l.entries > limit.Tasks && (bytes.EqualFold(l.key, []byte("tasks")) || bytes.EqualFold(l.key, []byte("jobs"))):
		return limit.Exceeded(limit.Tasks, "tasks")
	case l.entries > limit.Edges:
		return limit.Exceeded(limit.Edges, fmt.Sprintf("entries in %.40q", l.key))
	}
	return nil
}

// stringEnd finds the closing quote of the string whose text starts at i.
func stringEnd(doc []byte, i int) int {
	for ; i < len(doc); i++ {
		switch doc[i] {
		case '\\':
			i++
		case '"':
			return i
		}
	}
	return len(doc)
}
