package datafile

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrNotText marks a binary file.
var ErrNotText = errors.New("not a text file (unpack an archive; save a spreadsheet as CSV, and text as UTF-8)")

var errTooLarge = Exceeded(MaxFileBytes>>20, "MiB in one file")

// Read returns a file as UTF-8 with \n line ends. The file may be gzipped, and be
// UTF-8, or UTF-16 with a byte-order mark. A stray byte becomes U+FFFD, and
// [CheckName] refuses it where it matters. Errors name the file.
func Read(path string) ([]byte, error) {
	text, _, err := ReadStray(path)
	return text, err
}

// ReadStray is Read, and also tells whether a U+FFFD may be a stray byte. If not, it
// stands in the file as it is, as in the name of a stored graph.
func ReadStray(path string) (text []byte, stray bool, err error) {
	raw, err := read(path)
	if err == nil {
		text, err = decode(raw)
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	if err != nil {
		return nil, false, fmt.Errorf("%s: %w", path, err)
	}
	return text, !utf8.Valid(raw) && bytes.Contains(text, []byte("\uFFFD")), nil
}

// CheckName refuses a name or id in which Read met a byte that is not UTF-8, since
// two such names may have become one. The caller adds the line.
func CheckName(name string) error {
	if strings.ContainsRune(name, utf8.RuneError) {
		return fmt.Errorf("%.80q has a byte that is not UTF-8; save the file as UTF-8", name)
	}
	return nil
}

// read gives a file's bytes, unpacked.
func read(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	if info, err := f.Stat(); err == nil && info.Size() > MaxFileBytes {
		return nil, errTooLarge
	}
	raw, err := io.ReadAll(io.LimitReader(f, MaxFileBytes+1)) // a pipe has no size
	if len(raw) > MaxFileBytes {
		return nil, errTooLarge
	} else if err == nil && bytes.HasPrefix(raw, []byte{0x1f, 0x8b}) {
		return gunzip(raw)
	}
	return raw, err
}

func decode(raw []byte) ([]byte, error) {
	raw = bytes.TrimPrefix(raw, []byte("\uFEFF")) // after this mark the decoder would let stray bytes through
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), raw)
	if err != nil {
		return nil, err
	}
	text, rest, _ := bytes.Cut(text, []byte{0}) // TGFF's files often end in the NUL of a C string
	if len(bytes.TrimSpace(rest)) > 0 {
		return nil, ErrNotText
	}
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	return text, nil
}

func gunzip(packed []byte) (raw []byte, _ error) {
	most := min(MaxFileBytes, ExpansionFree+MaxExpansion*int64(len(packed)))
	z, err := gzip.NewReader(bytes.NewReader(packed))
	if err == nil {
		raw, err = io.ReadAll(io.LimitReader(z, most+1))
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("the gzip data is cut short or damaged: %w", err)
	case len(raw) > MaxFileBytes:
		return nil, fmt.Errorf("unpacked, %w", errTooLarge)
	case len(raw) > int(most):
		return nil, fmt.Errorf("gzip expands it %w; unpack it yourself if it is sound", Exceeded(MaxExpansion, "times"))
	}
	return raw, nil
}
