package format

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// dotToken is a word of the DOT language (graphviz.org/doc/info/lang.html).
type dotToken struct {
	kind string // dotID, dotEnd, or the keyword or punctuation itself
	text string
	line int
}

const (
	dotID  = "a name"
	dotEnd = "the end of the file"
)

// dotScanner splits DOT into tokens. It is here because gonum's parser refuses an
// unquoted 1e-3, and builds a whole syntax tree before any limit can apply.
type dotScanner struct {
	rest string
	line int
	err  error // the first; only dotEnd follows it
}

func (s *dotScanner) take(n int) string {
	text := s.rest[:n]
	s.rest, s.line = s.rest[n:], s.line+strings.Count(text, "\n")
	return text
}

func (s *dotScanner) fail(line int, err error) {
	s.err, s.rest = cmp.Or(s.err, fmt.Errorf("line %d: %w", line, err)), ""
}

func (s *dotScanner) skipBlanks() {
	for {
		s.take(len(s.rest) - len(strings.TrimLeft(s.rest, " \t\n\f\v\u00a0")))
		switch {
		case strings.HasPrefix(s.rest, "//"), strings.HasPrefix(s.rest, "#"):
			comment, _, _ := strings.Cut(s.rest, "\n")
			s.take(len(comment))
		case strings.HasPrefix(s.rest, "/*"):
			end := strings.Index(s.rest[2:], "*/")
			if end < 0 {
				s.fail(s.line, errors.New("a comment is never closed"))
				return
			}
			s.take(end + 4)
		default:
			return
		}
	}
}

func (s *dotScanner) next() dotToken {
	s.skipBlanks()
	t := dotToken{kind: dotID, line: s.line}
	switch {
	case s.rest == "":
		t.kind = dotEnd
	case strings.HasPrefix(s.rest, "->"), strings.HasPrefix(s.rest, "--"):
		t.text = s.take(2)
		t.kind = t.text
	case s.rest[0] == '"':
		t.text = s.quoted()
	case s.rest[0] == '<':
		t.text = s.html()
	case isDOTWordByte(s.rest[0]) || s.rest[0] == '-':
		t.text = s.word()
		switch lower := strings.ToLower(t.text); lower {
		case "strict", "graph", "digraph", "subgraph", "node", "edge":
			t.kind = lower
		}
	default:
		t.text = s.take(1)
		t.kind = t.text
	}
	s.skipBlanks() // so that the parser can see what follows
	return t
}

func isDOTWordByte(c byte) bool {
	return '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c == '_' || c == '.' || c >= 0x80
}

var signedExponent = regexp.MustCompile(`^-?[\d.]+[eE][+-]\d+`)

// word takes a name or a number.
func (s *dotScanner) word() string {
	n := max(1, len(signedExponent.FindString(s.rest[:min(len(s.rest), 64)])))
	for n < len(s.rest) && isDOTWordByte(s.rest[n]) {
		n++
	}
	return s.take(n)
}

// dotEscapes are all that DOT has; a doubled backslash stays doubled.
var dotEscapes = strings.NewReplacer(`\\`, `\\`, `\"`, `"`, "\\\n", "")

// quoted takes a string, and any that + joins to it.
func (s *dotScanner) quoted() string {
	var text strings.Builder
	for {
		n := 1
		for ; n < len(s.rest) && s.rest[n] != '"'; n++ {
			if s.rest[n] == '\\' {
				n++
			}
		}
		if n >= len(s.rest) || s.rest[0] != '"' {
			s.fail(s.line, errors.New("a string lacks a quote"))
			return ""
		}
		text.WriteString(dotEscapes.Replace(s.take(n + 1)[1:n]))
		s.skipBlanks()
		if !strings.HasPrefix(s.rest, "+") {
			return text.String()
		}
		s.take(1)
		s.skipBlanks()
	}
}

func (s *dotScanner) html() string {
	depth := 0
	for n := range len(s.rest) {
		switch s.rest[n] {
		case '<':
			depth++
		case '>':
			depth--
		}
		if depth == 0 {
			return s.take(n + 1)[1:n]
		}
	}
	s.fail(s.line, errors.New("a < is never closed"))
	return ""
}
