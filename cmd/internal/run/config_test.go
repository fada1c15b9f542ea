package run

import (
	"bytes"
	"reflect"
	"strings"
	"testing"
)

func TestSettingsThatAreCutAreAnErrorOrLoseNothing(t *testing.T) {
	su := prepare(t, "replay.max_priority=12.5")
	whole := su.YAML(su.Settings)
	read := func(text []byte) (any, error) { return parseConfig(text, configFile) }
	want := must(read(whole))
	lastLine := bytes.LastIndexByte(whole[:len(whole)-1], '\n')
	for _, n := range []int{0, 5, 9, 60, len(whole) / 2, lastLine, lastLine + 8, lastLine + 17, lastLine + 18, lastLine + 19, len(whole) - 5} {
		got, err := read(whole[:n])
		if err == nil && !reflect.DeepEqual(got, want) || err != nil && !strings.Contains(err.Error(), configFile) {
			t.Errorf("cut at %q: %v", whole[max(n-40, 0):n], err)
		}
	}
	if _, err := read([]byte("# nothing\n")); err == nil || !strings.Contains(err.Error(), "is empty") {
		t.Errorf("got %v", err)
	}
	if _, err := read(bytes.TrimSpace(whole)); err != nil {
		t.Errorf("without the last line break: %v", err)
	}
}
