package format

import (
	"bytes"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/allot-rl/allot/graphs"
)

// fuzz holds a reader to its promise: an error, or valid graphs that both writers keep exactly.
func fuzz(f *testing.F, format string, r reader) {
	for _, text := range slices.Concat(diamonds[format], namedDiamonds[format]) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "?") // as textfile.Read gives it
		_, _ = read([]byte(text), &source{path: "any", notes: new(notes)})
		library, err := r([]byte(text), &source{path: "any", notes: new(notes)})
		if err != nil {
			return
		}
		for _, g := range library {
			g.Name += "x" // Load names those that have no name
		}
		checkRoundTrips(t, library)
	})
}

func checkRoundTrips(t *testing.T, library []*graphs.Graph) {
	t.Helper()
	for _, write := range []func(io.Writer, []*graphs.Graph) error{WriteJSON, WriteDOT} {
		var out bytes.Buffer
		if err := write(&out, library); err != nil {
			t.Fatal(err)
		}
		again, err := read(out.Bytes(), &source{path: "any", notes: new(notes)})
		if err != nil || !reflect.DeepEqual(again, library) {
			t.Fatalf("this did not come back as it was (%v):\n%s", err, &out)
		}
	}
}

func FuzzNative(f *testing.F)   { fuzz(f, "native", readJSON) }
func FuzzWfFormat(f *testing.F) { fuzz(f, "wfformat", readWfFormat) }
func FuzzDAX(f *testing.F)      { fuzz(f, "dax", readDAX) }
func FuzzDOT(f *testing.F)      { fuzz(f, "dot", readDOT) }
func FuzzSTG(f *testing.F)      { fuzz(f, "stg", readSTG) }
func FuzzSAGA(f *testing.F)     { fuzz(f, "saga", readSAGA) }
func FuzzNodeLink(f *testing.F) { fuzz(f, "nodelink", readNodeLink) }
func FuzzTGFF(f *testing.F)     { fuzz(f, "tgff", readTGFF) }
func FuzzAlibaba(f *testing.F)  { fuzz(f, "alibaba", readAlibaba) }
