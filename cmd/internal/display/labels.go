package display

import (
	"fmt"
	"slices"
	"strings"
)

// Labels rename columns or panels. Each is NAME=TEXT, where both may hold = themselves, as in
// size=10=n=10. NAME may also be the key in names such as "size=10, load=0.5".
type Labels []string

// Of is what is shown for a name.
func (l Labels) Of(name string) string {
	for _, label := range slices.Backward(l) {
		if text, found := strings.CutPrefix(label, name+"="); found {
			return text
		}
	}
	name = ", " + name
	for _, label := range l {
		if key, text, _ := strings.Cut(label, "="); !strings.Contains(text, "=") {
			name = strings.Replace(name, ", "+key+"=", ", "+text+" = ", 1)
		}
	}
	return name[len(", "):]
}

// Check fails if a label is for none of the names, which are those of a kind of thing.
func (l Labels) Check(thing string, names []string) error {
	for _, label := range l {
		applies := func(name string) bool { return strings.HasPrefix(label, name+"=") || (Labels{label}).Of(name) != name }
		if !slices.ContainsFunc(names, applies) {
			return fmt.Errorf("the label %q is for no %s; there are %q", label, thing, slices.Compact(slices.Sorted(slices.Values(names))))
		}
	}
	return nil
}
