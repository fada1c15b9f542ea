package console

import (
	"regexp"
	"strings"
)

var plainWord = regexp.MustCompile(`^[\w./,-]+$`)

// Quote makes any text one word of a POSIX shell.
func Quote(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
