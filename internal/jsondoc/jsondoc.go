// Package jsondoc decodes JSON that users bring: within limits, and with errors
// that speak of lines and keys, not of Go types.
package jsondoc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/allot-rl/allot/internal/nearest"
)

// Decode is json.Unmarshal for a whole document. It ignores unknown keys.
func Decode(doc []byte, v any) error {
	if err := check(doc); err != nil {
		return err
	}
	err := json.Unmarshal(doc, v)
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: not valid JSON: %w", lineAt(doc, int(e.Offset)-1), e)
	}
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("line %d: %w", lineAt(doc, int(e.Offset)-1), wrongType(e))
	}
	return err
}

// Strict decodes one JSON value into the struct that v points to, and refuses
// keys that the struct lacks.
func Strict(value []byte, v any) error {
	if err := check(value); err != nil {
		return err
	}
	dec := json.NewDecoder(bytes.NewReader(value))
	dec.DisallowUnknownFields()
	err := dec.Decode(v)
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return wrongType(e)
	}
	// encoding/json has no type for this error.
	quoted, ok := strings.CutPrefix(err.Error(), "json: unknown field ")
	if !ok {
		return err
	}
	var keys []string
	for field := range reflect.TypeOf(v).Elem().Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		keys = append(keys, key)
	}
	key := strings.Trim(quoted, `"`)
	return fmt.Errorf("unknown key %.80q%s; the keys are %s", key, nearest.Hint(key, keys), strings.Join(keys, ", "))
}

func wrongType(e *json.UnmarshalTypeError) error {
	want := "a number"
	switch e.Type.Kind() {
	case reflect.String:
		want = "a string"
	case reflect.Slice:
		want = "an array"
	case reflect.Struct, reflect.Map:
		want = "an object"
	default:
	}
	if e.Field == "" {
		return fmt.Errorf("expected %s, found %.40s", want, e.Value)
	}
	return fmt.Errorf("%q: expected %s, found %.40s", e.Field, want, e.Value)
}

func lineAt(doc []byte, offset int) int {
	return 1 + bytes.Count(doc[:min(max(offset, 0), len(doc))], []byte("\n"))
}

// Scalar is the text of a string or a number, since people write ids as numbers
// and numbers as strings. It is empty for null and for a missing key.
type Scalar string

// UnmarshalJSON implements json.Unmarshaler.
func (s *Scalar) UnmarshalJSON(value []byte) error {
	switch value[0] {
	case '"':
		return json.Unmarshal(value, (*string)(s))
	case '{', '[', 't', 'f':
		return fmt.Errorf("expected a string or a number, found %.40q", value)
	case 'n':
		return nil
	}
	*s = Scalar(value)
	return nil
}

// Float gives the number, or 0 for none. The error calls it by key.
func (s Scalar) Float(key string) (float64, error) {
	if s == "" {
		return 0, nil
	}
	x, err := strconv.ParseFloat(strings.TrimSpace(string(s)), 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return 0, fmt.Errorf("%s is %.40q, which is not a finite number", key, string(s))
	}
	return x, nil
}
