// Package fields lists the settings in a struct, and writes their values as a
// settings file has them.
package fields

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Field is one setting. Its tags are:
//
//	yaml     its name
//	doc      its comment
//	oneof    the words it may be
//	optional present on those that a program may leave empty, for the first of those words
//	zero     the word that stands for 0, which then may not be given as a number
//	most     the word that stands for the greatest number
//	auto     the name of a bool beside it, which the word auto sets and a number clears
//	unit     the quantity whose units it takes, such as "time" for 100ms
//	path     present on paths, which are relative to the file that gives them
//	reader   present on those that only say how to read or make an input
type Field struct {
	Key   string // dotted
	Value reflect.Value
	Tag   reflect.StructTag
	Auto  reflect.Value // valid if it has that tag
}

// Has reports whether the field has a tag.
func (f Field) Has(tag string) bool {
	_, has := f.Tag.Lookup(tag)
	return has
}

// Of lists the settings of a struct, in order.
func Of(v reflect.Value) []Field {
	places := placesOf(v.Type())
	all := make([]Field, len(places))
	for i, p := range places {
		all[i] = p.in(v)
	}
	return all
}

// Find returns one of them.
func Find(v reflect.Value, key string) (_ Field, found bool) {
	for _, p := range placesOf(v.Type()) {
		if p.key == key {
			return p.in(v), true
		}
	}
	return Field{}, false
}

// place is where a setting lies in its struct.
type place struct {
	key         string
	tag         reflect.StructTag
	index, auto []int
}

// known has the places by type, since a sweep looks up every setting of every run.
var known sync.Map

func placesOf(t reflect.Type) []place {
	places, found := known.Load(t)
	if !found {
		places = placesIn(t, "", nil)
		known.Store(t, places)
	}
	return places.([]place)
}

func placesIn(t reflect.Type, prefix string, at []int) (found []place) {
	for f := range t.Fields() {
		index := slices.Concat(at, f.Index)
		switch name := f.Tag.Get("yaml"); {
		case name == "-" || name == "":
		case name == ",inline":
			found = append(found, placesIn(f.Type, prefix, index)...)
		case isSection(f.Type):
			found = append(found, placesIn(f.Type, prefix+name+".", index)...)
		default:
			p := place{key: prefix + name, tag: f.Tag, index: index}
			if auto, ok := t.FieldByName(f.Tag.Get("auto")); ok {
				p.auto = slices.Concat(at, auto.Index)
			}
			found = append(found, p)
		}
	}
	return found
}

// isSection is true of a struct of settings. Any other struct is a range of two numbers.
func isSection(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.Field(0).Tag.Get("yaml") != ""
}

func (p place) in(v reflect.Value) Field {
	f := Field{Key: p.key, Value: v.FieldByIndex(p.index), Tag: p.tag}
	if p.auto != nil {
		f.Auto = v.FieldByIndex(p.auto)
	}
	return f
}

// String is the value in YAML.
func (f Field) String() string {
	switch {
	case f.Has("zero") && f.Value.IsZero():
		return f.Tag.Get("zero")
	case f.Has("most") && f.Value.Float() == math.MaxFloat64:
		return f.Tag.Get("most")
	case f.Has("oneof"):
		return f.Value.String()
	}
	return format(f.Value)
}

func format(v reflect.Value) string {
	var items []string
	switch kind := v.Kind(); {
	case kind == reflect.String:
		var quoted strings.Builder // JSON's quoting is YAML's too
		encoder := json.NewEncoder(&quoted)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(v.String())
		return strings.TrimSpace(quoted.String())
	case kind == reflect.Float64:
		// YAML 1.1 readers take 1e-05 for text, so exponents are for extremes only.
		if size := math.Abs(v.Float()); size == 0 || size > 1e-15 && size < 1e18 {
			return strconv.FormatFloat(v.Float(), 'f', -1, 64)
		}
		return strconv.FormatFloat(v.Float(), 'e', -1, 64)
	case kind == reflect.Pointer:
		return format(v.Elem())
	case isSection(v.Type()):
		for _, f := range Of(v) {
			if !f.Value.IsZero() {
				items = append(items, f.Key+": "+format(f.Value))
			}
		}
		return "{" + strings.Join(items, ", ") + "}"
	case kind == reflect.Struct:
		items = slices.Compact([]string{format(v.Field(0)), format(v.Field(1))})
		if len(items) == 1 {
			return items[0]
		}
	case kind == reflect.Slice:
		for i := range v.Len() {
			items = append(items, format(v.Index(i)))
		}
	default:
		return fmt.Sprint(v.Interface())
	}
	return "[" + strings.Join(items, ", ") + "]"
}
