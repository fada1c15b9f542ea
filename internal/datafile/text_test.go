package datafile

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var out bytes.Buffer
	z := gzip.NewWriter(&out)
	if _, err := z.Write([]byte(text)); err != nil || z.Close() != nil {
		t.Fatal(err)
	}
	return out.String()
}

func fileOf(t *testing.T, raw string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(path, []byte(raw), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSavedForms(t *testing.T) {
	const utf16LE = "\xff\xfe\xe9\x00\r\x00\n\x00b\x00"
	for _, raw := range []string{"é\nb", "\ufeffé\r\nb", "é\rb", "é\r\nb\x00", "é\nb\x00\r\n", utf16LE, "\xfe\xff\x00\xe9\x00\n\x00b", gzipped(t, utf16LE), gzipped(t, "é\n") + gzipped(t, "b")} {
		if text, err := Read(fileOf(t, raw)); err != nil || string(text) != "é\nb" {
			t.Errorf("%q: %q, %v", raw, text, err)
		}
	}
}

func TestStrayByteSpoilsOnlyItsOwnName(t *testing.T) {
	for _, mark := range []string{"", "\ufeff"} {
		text, err := Read(fileOf(t, mark+"prüfen caf\xe9 größe"))
		names := strings.Fields(string(text))
		if err != nil || len(names) != 3 || names[0] != "prüfen" || names[2] != "größe" || CheckName(names[0]) != nil {
			t.Fatalf("%q, %v", text, err)
		}
		if err := CheckName(names[1]); err == nil || !strings.Contains(err.Error(), "save the file as UTF-8") {
			t.Errorf("%q: %v", names[1], err)
		}
	}
}

func TestRefusals(t *testing.T) {
	large := fileOf(t, "")
	if err := os.Truncate(large, MaxFileBytes+1); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		fileOf(t, "a\x00b\x00"):                "text as UTF-8",
		fileOf(t, "1,2\n\x00\x00"):             "not a text file",
		large:                                  "256 MiB",
		fileOf(t, "PK\x03\x04\x14\x00\x08"):    "not a text file",
		fileOf(t, gzipped(t, "abcdefgh")[:20]): "cut short",
		fileOf(t, strings.Repeat(gzipped(t, strings.Repeat(" ", 1<<20)), 40)): "gzip expands it more than 250 times",
	} {
		if _, err := Read(path); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), path) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := Read(large + ".missing"); !errors.Is(err, fs.ErrNotExist) {
		t.Error(err)
	}
}

func TestCell(t *testing.T) {
	for text, want := range map[string]string{
		"": "", "app-1": "app-1", "'tis": "'tis", "a=b": "a=b",
		"=1+1": "'=1+1", "+x": "'+x", "-x": "'-x", "@x": "'@x", "\tx": "'\tx", " =x": "' =x", "'=x": "''=x",
	} {
		if got := Cell(text); got != want || FromCell(got) != text {
			t.Errorf("%q became %q, then %q", text, got, FromCell(got))
		}
	}
}
