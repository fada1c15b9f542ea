package datafile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// checkJSONLimits passes over the tokens before decoding allocates anything. It
// leaves repeated keys to the decoding.
func checkJSONLimits(doc []byte) error {
	if len(doc) <= MaxNesting {
		return nil // too short to pass any limit, like most tasks and edges
	}
	dec := jsontext.NewDecoder(bytes.NewBuffer(doc), options, jsontext.AllowDuplicateNames(true))
	for containers := 0; ; {
		token, err := dec.ReadToken()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch token.Kind() {
		case '{', '[':
			containers++
			if dec.StackDepth() > MaxNesting {
				return Exceeded(MaxNesting, "levels of nesting")
			} else if containers > 2*MaxLibraryParts {
				return Exceeded(2*MaxLibraryParts, "JSON objects and arrays")
			}
		default:
			if err := checkLength(dec); err != nil {
				return err
			}
		}
	}
}

// checkLength bounds the array or object whose latest entry dec has just read.
func checkLength(dec *jsontext.Decoder) error {
	kind, entries := dec.StackIndex(dec.StackDepth())
	if kind == '{' {
		entries /= 2 // keys and values are counted apart
	}
	switch {
	case entries > MaxGraphs && kind == '[' && dec.StackDepth() == 1:
		return Exceeded(MaxGraphs, "graphs")
	case entries == MaxTasks+1:
		switch strings.ToLower(dec.StackPointer().Parent().LastToken()) {
		case "tasks", "jobs", "nodes":
			return Exceeded(MaxTasks, "tasks")
		}
	case entries > MaxEdges:
		return Exceeded(MaxEdges, fmt.Sprintf("entries in %.40q", dec.StackPointer().Parent().LastToken()))
	}
	return nil
}
