package datafile

import (
	"fmt"
	"strings"
	"testing"
)

type document struct {
	ID    Scalar                  `json:"id"`
	Tasks []struct{ Work Scalar } `json:"tasks"`
}

func TestJSONErrors(t *testing.T) {
	var many strings.Builder
	for i := range 100 {
		fmt.Fprintf(&many, `"k%d": 0, `, i)
	}
	for text, want := range map[string]string{
		"{\"id\": 1,\n\"ID\": 2}":         `line 2: the key "ID" is given twice`,
		`{"id": 1, "\u0069d": 2}`:         `line 1: the key "id" is given twice`,
		"{" + many.String() + `"k99": 1}`: `line 1: the key "k99" is given twice`,
		`{"other": {"a": 1, "a": 2}}`:     `line 1: the key "a" is given twice`,
		"{\n\"tasks\": 3}":                `line 2: "tasks": expected an array, found a number`,
		`{"tasks": [{"work": true}]}`:     `line 1: "tasks.0.work": expected a string or a number, found "true"`,
		"[]":                              "line 1: expected an object, found an array",
		"{\n\"id\": ":                     "line 2: not valid JSON: it ends too soon",
		"{}\n{}":                          "line 2: not valid JSON: invalid character '{' after top-level value",
		strings.Repeat("[", 101):          "more than 100 levels of nesting, which is the limit",
	} {
		if err := DecodeJSON([]byte(text), new(document)); err == nil || err.Error() != want {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func TestOnlyLetterCaseIsFree(t *testing.T) {
	text := []byte(`{"ID": "a\ud800", "_id": "b"}`)
	var doc document
	if err := DecodeJSON(text, &doc); err != nil || doc.ID != "a\ufffd" {
		t.Errorf("%q, %v", doc.ID, err)
	}
	if err := StrictJSON(text, &doc); err == nil || !strings.HasPrefix(err.Error(), `unknown key "_id"`) {
		t.Error(err)
	}
}

func TestNonFiniteNumbersMatterOnlyWhereUsed(t *testing.T) {
	var doc document
	err := DecodeJSON([]byte(`{"a": [NaN, -Infinity], "id": "\"NaN\\", "b": Infinity, "tasks": [{"work": NaN}]}`), &doc)
	if err != nil || doc.ID != `"NaN\` {
		t.Fatalf("%q, %v", doc.ID, err)
	}
	if _, err := doc.Tasks[0].Work.Float("work"); err == nil || !strings.Contains(err.Error(), "not a finite number") {
		t.Error(err)
	}
	if err := DecodeJSON([]byte("{\"a\": NaN,\n\"b\": NaNa}"), &doc); err == nil || !strings.HasPrefix(err.Error(), "line 2: not valid JSON") {
		t.Error(err)
	}
}
