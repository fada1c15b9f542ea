// Package check words the errors for settings that are out of range.
package check

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/allot-rl/allot/internal/fields"
	"github.com/allot-rl/allot/internal/nearest"
)

// Between fails unless low <= value <= high, and so for NaN.
func Between[T int | float64](key string, value, low, high T) error {
	if value >= low && value <= high {
		return nil
	}
	return fmt.Errorf("%s must be from %v to %v, not %v", key, low, high, value)
}

// Positive fails unless value is above 0 and far enough from the ends of
// float64 to be multiplied and divided by.
func Positive(key string, value float64) error {
	if !(value > 0) {
		return fmt.Errorf("%s must be above 0, not %v", key, value)
	}
	return Between(key, value, 1e-100, 1e100)
}

// OneOf fails unless value is one of the allowed words.
func OneOf(key, value string, allowed ...string) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("%s must be one of %s, not %q%s", key, strings.Join(allowed, ", "), value, nearest.Hint(value, allowed))
}

// Words fails unless each setting with a oneof tag in a struct holds one of the tag's words.
// The prefix goes before their keys.
func Words(prefix string, settings any) error {
	for _, f := range fields.Of(reflect.ValueOf(settings)) {
		if !f.Has("oneof") || f.Has("optional") && f.Value.IsZero() {
			continue
		}
		if err := OneOf(prefix+f.Key, f.Value.String(), strings.Fields(f.Tag.Get("oneof"))...); err != nil {
			return err
		}
	}
	return nil
}
