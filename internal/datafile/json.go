package datafile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/allot-rl/allot/internal/nearest"
)

var (
	// A key matches a field in any letter case, so "work" and "Work" are one key
	// given twice. "_id" is not "id".
	options       = json.JoinOptions(json.MatchCaseInsensitiveNames(true), jsonv1.MatchCaseSensitiveDelimiter(true), jsontext.AllowInvalidUTF8(true))
	strictOptions = json.JoinOptions(options, json.RejectUnknownMembers(true))
)

// DecodeJSON decodes a whole document, and its errors give the line. It ignores
// unknown keys and refuses repeated ones. Python's NaN and Infinity are read as
// strings, so that they are an error only where a number is taken from them.
func DecodeJSON(doc []byte, v any) error {
	doc = quoteNonFinite(doc)
	offset, err := decodeJSON(doc, v, options)
	if offset >= 0 {
		return fmt.Errorf("line %d: %w", 1+bytes.Count(doc[:min(int(offset), len(doc))], []byte("\n")), err)
	}
	return err
}

var stringOrNonFinite = regexp.MustCompile(`"(?:[^"\\]|\\.)*"?|NaN|-?Infinity`)

func quoteNonFinite(doc []byte) []byte {
	if !bytes.Contains(doc, []byte("NaN")) && !bytes.Contains(doc, []byte("Infinity")) {
		return doc
	}
	return stringOrNonFinite.ReplaceAllFunc(doc, func(token []byte) []byte {
		if token[0] == '"' {
			return token
		}
		return fmt.Appendf(nil, "%q", token)
	})
}

// StrictJSON decodes one JSON value into the struct that v points to, and refuses
// repeated keys and those that the struct lacks. The value may be part of a
// document, so errors give no line.
func StrictJSON(value []byte, v any) error {
	_, err := decodeJSON(value, v, strictOptions)
	return err
}

// decodeJSON puts the library's errors in users' words. The offset is where the error is, or -1.
func decodeJSON(doc []byte, v any, opts json.Options) (offset int64, err error) {
	err = checkJSONLimits(doc)
	if err == nil {
		err = json.Unmarshal(doc, v, opts)
	}
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return e.ByteOffset, syntaxError(e)
	}
	if e, ok := errors.AsType[*json.SemanticError](err); ok {
		return e.ByteOffset, valueError(e)
	}
	return -1, err
}

func syntaxError(e *jsontext.SyntacticError) error {
	switch {
	case errors.Is(e, jsontext.ErrDuplicateName):
		return fmt.Errorf("the key %.80q is given twice", e.JSONPointer.LastToken())
	case errors.Is(e, io.ErrUnexpectedEOF):
		return errors.New("not valid JSON: it ends too soon")
	}
	return fmt.Errorf("not valid JSON: %w", e.Err)
}

func valueError(e *json.SemanticError) error {
	if errors.Is(e, json.ErrUnknownName) {
		return unknownKey(e.JSONPointer.LastToken(), e.GoType)
	}
	err := e.Err
	if err == nil {
		err = fmt.Errorf("expected %s, found %s", cmp.Or(typeNames[e.GoType.Kind()], "a number"), kindNames[e.JSONKind])
	}
	if e.JSONPointer == "" {
		return err
	}
	return fmt.Errorf("%.120q: %w", strings.ReplaceAll(string(e.JSONPointer[1:]), "/", "."), err)
}

func unknownKey(key string, object reflect.Type) error {
	var keys []string
	for field := range object.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		keys = append(keys, name)
	}
	return fmt.Errorf("unknown key %.80q%s; the keys are %s", key, nearest.Hint(key, keys), strings.Join(keys, ", "))
}

var kindNames = map[jsontext.Kind]string{
	'"': "a string", '0': "a number", '[': "an array", '{': "an object", 't': "true", 'f': "false", 'n': "null",
}

var typeNames = map[reflect.Kind]string{
	reflect.String: "a string", reflect.Bool: "true or false", reflect.Slice: "an array", reflect.Struct: "an object", reflect.Map: "an object",
}

// Scalar is the text of a string or a number, since people write ids as numbers
// and numbers as strings. It is empty for null and for a missing key.
type Scalar string

// UnmarshalJSON implements json.Unmarshaler.
func (s *Scalar) UnmarshalJSON(value []byte) error {
	switch value[0] {
	case '"':
		return json.Unmarshal(value, (*string)(s), options)
	case '{', '[', 't', 'f':
		return fmt.Errorf("expected a string or a number, found %.40q", value)
	case 'n':
		return nil
	}
	*s = Scalar(value)
	return nil
}

// Float gives the number, or 0 for none. Other text gives NaN, and an error that calls it by key.
func (s Scalar) Float(key string) (float64, error) {
	if s == "" {
		return 0, nil
	}
	x, err := strconv.ParseFloat(strings.TrimSpace(string(s)), 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return math.NaN(), fmt.Errorf("%s is %.40q, which is not a finite number", key, string(s))
	}
	return x, nil
}
