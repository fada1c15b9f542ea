package settings

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/allot-rl/allot/env"
)

// YAML writes every setting with its comment, so that reading the text back
// gives the same settings. notes replace the comments of their keys.
func (s Settings) YAML(notes map[string]string) []byte {
	var b bytes.Buffer
	line := func(text, comment string) { fmt.Fprintf(&b, "%-34s # %s\n", text, comment) }
	line(fmt.Sprint("format: ", Format), "version of this file")
	if s.Env.Derived != nil {
		line(s.derivedYAML(), "not given, but derived")
	}
	open := ""
	for _, f := range s.fields() {
		if s.overruled(f.Key) {
			continue
		}
		section, name, nested := strings.Cut(f.Key, ".")
		switch {
		case !nested && open != "":
			open, name = "", f.Key
			b.WriteString("\n")
		case !nested:
			name = f.Key
		case section != open:
			open = section
			fmt.Fprintf(&b, "\n%s:\n", section)
			fallthrough
		default:
			name = "  " + name
		}
		comment, ok := notes[f.Key]
		switch {
		case ok:
		case s.Env.IsDerived(f.Key) && f.Key == "pool.bandwidth":
			comment = "on this unlimited link, raised to a unit for each core where it is less"
		case s.Env.IsDerived(f.Key):
			comment = "what auto came to; " + f.comment()
		default:
			comment = f.comment()
		}
		line(name+": "+f.String(), comment)
	}
	return b.Bytes()
}

// overruled is true of the keys that would, if read back, undo another.
func (s Settings) overruled(key string) bool {
	a := s.Env.Arrivals
	byLoad := a.Rate == env.Range{} && a.Load != env.Range{}
	return key == "arrivals.rate" && byLoad || key == "arrivals.load" && !byLoad || key == "arrivals.trace" && a.Trace != "" && a.Process != "trace"
}

// Value is one setting as it is written.
func (s Settings) Value(key string) (string, error) {
	f, err := s.field(key)
	if err != nil {
		return "", err
	}
	return f.String(), nil
}

// Doc is the comment of a key.
func Doc(key string) string {
	f, _ := new(Settings).field(key)
	return f.comment()
}

func (f field) comment() string {
	if words := f.Tag.Get("oneof"); words != "" {
		return fmt.Sprintf("%s (%s)", f.Tag.Get("doc"), strings.ReplaceAll(words, " ", ", "))
	}
	return f.Tag.Get("doc")
}

func (f field) String() string {
	if f.Auto.IsValid() && f.Auto.Bool() && f.Value.Equal(defaultOf(f.Key)) {
		return "auto"
	}
	return f.Field.String()
}
