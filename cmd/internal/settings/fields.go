package settings

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/fields"
	"github.com/allot-rl/allot/internal/nearest"
)

// field is one setting of one Settings.
type field struct{ fields.Field }

func (s *Settings) fields() []field { return fieldsOf(reflect.ValueOf(s).Elem()) }

func fieldsOf(v reflect.Value) (all []field) {
	for _, f := range fields.Of(v) {
		all = append(all, field{f})
	}
	return all
}

// Keys lists all settings, in the order in which they are written.
func Keys() []string { return slices.Clone(keys) }

var keys, scenarioKeys = keysOf(Settings{}), keysOf(env.Settings{})

func keysOf(settings any) (keys []string) {
	for _, f := range fields.Of(reflect.ValueOf(settings)) {
		keys = append(keys, f.Key)
	}
	return keys
}

// ForgetReading clears the settings that only say how to read input files. The generator
// stays, so that one of its settings can be changed and the others hold.
func (s *Settings) ForgetReading() {
	for _, f := range s.fields() {
		if f.Has("reader") && !strings.HasPrefix(f.Key, generateSection) {
			f.Value.SetZero()
		}
	}
	s.Env.Reading.Cycles = false
}

// Canonical is a key as Keys spells it, whatever its letter case.
func Canonical(key string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(key)), "-", "_")
}

func isSection(key string) bool {
	section := key + "."
	return slices.ContainsFunc(keys, func(k string) bool { return strings.HasPrefix(k, section) })
}

func (s *Settings) field(key string) (field, error) {
	if f, found := fields.Find(reflect.ValueOf(s).Elem(), key); found {
		return field{f}, nil
	}
	known := Keys()
	for _, k := range Keys() {
		if section, _, ok := strings.Cut(k, "."); ok {
			known = append(known, section)
		}
	}
	return field{}, fmt.Errorf("there is no setting %q%s; allot config lists them all", key, nearest.Hint(key, known))
}
