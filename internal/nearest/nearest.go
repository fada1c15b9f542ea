// Package nearest suggests the name that a mistyped one was meant to be.
package nearest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Hint returns ` (did you mean "name"?)` for the known name nearest to typed,
// or "" when none is near. Of a dotted name the last part counts too.
func Hint(typed string, known []string) string {
	if len(typed) > 200 {
		return ""
	}
	typed = strings.ToLower(typed)
	best, least := "", len(typed)/2+2
	for _, name := range known {
		lower := strings.ToLower(name)
		d := min(
			levenshtein.ComputeDistance(typed, lower),
			2*levenshtein.ComputeDistance(lastPart(typed), lastPart(lower))+2,
		)
		if d < least {
			best, least = name, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" (did you mean %q?)", best)
}

func lastPart(name string) string { return name[strings.LastIndex(name, ".")+1:] }
