package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func holds(t *testing.T, path, want string, files int) {
	t.Helper()
	got, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if string(got) != want || len(entries) != files {
		t.Errorf("%s holds %.20q among %d files, want %q among %d", path, got, len(entries), want, files)
	}
}

func TestTheOldContentStaysUntilTheNewIsWhole(t *testing.T) {
	path, failure := filepath.Join(t.TempDir(), "f"), errors.New("no room")
	if err := WriteBytes(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	err := Write(path, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<20))
		holds(t, path, "old", 2)
		return failure
	})
	if !errors.Is(err, failure) || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v", err)
	}
	holds(t, path, "old", 1)
}

func TestErrorsNameTheFileThatWasAskedFor(t *testing.T) {
	path := filepath.Join(t.TempDir(), "missing", "f")
	if err := WriteBytes(path, nil); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), path) || strings.Contains(err.Error(), tempMark) {
		t.Errorf("got %v", err)
	}
	if WriteBytes(t.TempDir(), nil) == nil {
		t.Error("a folder was replaced")
	}
}

func TestLinksAndPermissionsStay(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix links and permissions")
	}
	dir := t.TempDir()
	path, link := filepath.Join(dir, "f"), filepath.Join(dir, "link")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Symlink("f", link), WriteBytes(link, []byte("new"))); err != nil {
		t.Fatal(err)
	}
	holds(t, path, "new", 2)
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("a private file became %v (%v)", info, err)
	}
}

func TestRemovePartialRemovesNothingElse(t *testing.T) {
	dir := t.TempDir()
	if err := errors.Join(WriteBytes(filepath.Join(dir, ".mine"), []byte("x")), WriteBytes(filepath.Join(dir, tempMark+"1"), nil)); err != nil {
		t.Fatal(err)
	}
	RemovePartial(dir)
	holds(t, filepath.Join(dir, ".mine"), "x", 1)
}
