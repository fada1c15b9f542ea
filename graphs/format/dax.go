package format

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/internal/datafile"
)

var xmlStart = regexp.MustCompile(`^(?s:\s|<!--.*?-->|<[?!][^>]*>)*<(?:[\w.-]+:)?(\w+)`)

// xmlRoot gives the name of the root element in lower case, or "" if the text is no XML.
func xmlRoot(text []byte) string {
	if m := xmlStart.FindSubmatch(text); m != nil {
		return strings.ToLower(string(m[1]))
	}
	return ""
}

// daxElement is an element of a Pegasus DAX. Its profiles and metadata count as attributes.
type daxElement struct {
	attributes
	kind  string
	line  int
	inner []*daxElement
}

func (e *daxElement) all(kind string) []*daxElement {
	return slices.DeleteFunc(slices.Clone(e.inner), func(inner *daxElement) bool { return inner.kind != kind })
}

// daxKinds are the elements that matter. A sub-workflow is one task.
var daxKinds = map[string]string{
	"adag": "workflows", "job": "tasks", "dag": "tasks", "dax": "tasks", "uses": "uses of files",
	"file": "files", "child": "children", "parent": "edges", "profile": "metadata", "metadata": "metadata",
}

func readDAX(text []byte, src *source) ([]*graphs.Graph, error) {
	src.format, src.units = "DAX", secondsAndBytes
	document, err := parseDAX(text)
	if err != nil {
		return nil, err
	}
	if n := len(document.all("workflows")); n != 1 {
		return nil, fmt.Errorf("a DAX file holds one adag element, not %d", n)
	}
	adag := document.all("workflows")[0]
	if major, _, _ := strings.Cut(adag.get("version"), "."); len(major) == 1 && major > "3" {
		return nil, fmt.Errorf("DAX version %.20s is newer than those that allot reads, 2 and 3", adag.get("version"))
	}
	sizes := make(map[string]string) // DAX 3 lists files at the top
	for _, file := range adag.all("files") {
		sizes[file.get("name")] = file.get("size")
	}
	w := workflow{builder: newBuilder(src)}
	for _, job := range adag.all("tasks") {
		var files []fileUse
		for _, u := range job.all("uses of files") {
			name := cmp.Or(u.get("file"), u.get("name"))
			files = append(files, fileUse{name, cmp.Or(u.get("link"), "none"), cmp.Or(u.get("size"), sizes[name])})
		}
		if err := w.addJob(job.get("id"), cmp.Or(job.get("runtime"), job.get("job.runtime")), files); err != nil {
			return nil, fmt.Errorf("line %d: %w", job.line, err)
		}
	}
	for _, child := range adag.all("children") {
		for _, parent := range child.all("edges") {
			if _, err := w.link(parent.get("ref"), child.get("ref"), 0); err != nil {
				return nil, fmt.Errorf("line %d: %w", parent.line, err)
			}
		}
	}
	return w.finish()
}

func parseDAX(text []byte) (*daxElement, error) {
	dec := xml.NewDecoder(bytes.NewReader(text))
	dec.Entity = xml.HTMLEntity
	// The text is UTF-8 by now, whatever it declares.
	dec.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	open := []*daxElement{{}}
	counts := make(map[string]int)
	for content := []byte(nil); ; {
		token, err := dec.Token()
		if errors.Is(err, io.EOF) {
			return open[0], nil
		} else if err != nil {
			return nil, err
		}
		switch t := token.(type) {
		case xml.StartElement:
			e := &daxElement{kind: daxKinds[strings.ToLower(t.Name.Local)]}
			e.line, _ = dec.InputPos()
			for _, a := range t.Attr {
				e.attributes = append(e.attributes, attribute{a.Name.Local, strings.TrimSpace(a.Value)})
			}
			open, content = append(open, e), content[:0]
			if len(open) > datafile.MaxNesting {
				return nil, fmt.Errorf("line %d: %w", e.line, datafile.Exceeded(datafile.MaxNesting, "levels of nesting"))
			}
		case xml.CharData:
			content = append(content, t...)
		case xml.EndElement:
			e, outer := open[len(open)-1], open[len(open)-2]
			open = open[:len(open)-1]
			if e.kind == "metadata" {
				outer.attributes = append(outer.attributes, attribute{e.get("key"), string(bytes.TrimSpace(content))})
			} else if e.kind != "" {
				outer.inner = append(outer.inner, e)
			}
			counts[e.kind]++
			if counts["tasks"] > datafile.MaxTasks {
				return nil, datafile.Exceeded(datafile.MaxTasks, "tasks")
			} else if e.kind != "" && counts[e.kind] > datafile.MaxEdges {
				return nil, datafile.Exceeded(datafile.MaxEdges, e.kind)
			}
		}
	}
}
