package tensorboard

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// only returns the name and the content of the folder's one log.
func only(t *testing.T, dir string) (string, []byte) {
	t.Helper()
	names := Logs(dir)
	if len(names) != 1 {
		t.Fatalf("the logs are %q", names)
	}
	data, err := os.ReadFile(filepath.Join(dir, names[0]))
	if err != nil {
		t.Fatal(err)
	}
	return names[0], data
}

func encoded(events ...Event) []byte { return encode(events) }

func TestALogGrowsInPlaceOrTakesALaterName(t *testing.T) {
	first := []Event{{0, 1, "a", 1}, {1, 1, "a", 2}}
	again := []Event{{0, 9, "a", 1}, {1, 9, "a", 2}, {2, 9, "a", 3}}
	whole := encoded(first...)
	for name, c := range map[string]struct {
		file    []byte
		inPlace bool
	}{
		"ahead of the state": {whole, true},
		"another course":     {encoded(first[0], Event{1, 1, "a", 7}), false},
		"cut":                {whole[:len(whole)-3], false},
		"damaged":            {bytes.Replace(whole, []byte("brain"), []byte("drain"), 1), false},
		"empty":              {nil, false},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			path := filepath.Join(dir, namePrefix)
			if err := os.WriteFile(path, c.file, 0o666); err != nil {
				t.Fatal(err)
			}
			before, _ := os.Stat(path)
			log := Open(dir)
			if err := errors.Join(log.Add(again[:1]), log.Add(nil), log.Add(again[1:])); err != nil {
				t.Fatal(err)
			}
			name, got := only(t, dir)
			want := encoded(again...)
			if c.inPlace {
				want = encoded(first[0], first[1], again[2])
			}
			after, err := os.Stat(path)
			if c.inPlace != (err == nil && os.SameFile(before, after)) || c.inPlace == (name > namePrefix) || !bytes.Equal(got, want) {
				t.Errorf("%s holds %q, want %q", name, got, want)
			}
		})
	}
}

func TestALogMakesUpForAFailure(t *testing.T) {
	dir, events := t.TempDir(), []Event{{0, 1, "a", 1}, {1, 1, "a", 2}, {2, 1, "a", 3}}
	log := Open(dir)
	if err := errors.Join(log.Add(events[:1]), os.RemoveAll(dir)); err != nil {
		t.Fatal(err)
	}
	if log.Add(events[1:2]) == nil {
		t.Error("writing to no folder is no error")
	}
	if err := errors.Join(os.Mkdir(dir, 0o777), log.Add(events[2:])); err != nil {
		t.Fatal(err)
	}
	if _, got := only(t, dir); !bytes.Equal(got, encoded(events...)) {
		t.Errorf("got %q", got)
	}
}
