package plots

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// Sizes of text, in points.
const (
	titleSize = 10
	labelSize = 9
	tickSize  = 8
	noteSize  = 7
)

var face = font.DefaultCache.Lookup(font.Font{Typeface: plot.DefaultFont.Typeface, Variant: "Sans"}, 1)

func faceOf(size vg.Length) *font.Face {
	sized := face
	sized.Font.Size = size
	return &sized
}

func hasGlyph(r rune) bool {
	glyph, err := face.Face.GlyphIndex(nil, r)
	return err == nil && glyph != 0
}

// A typesetter turns any string into one that a format can show.
type typesetter struct {
	anyLetter bool // the viewer finds fonts for letters that ours lacks
}

// spell replaces what would not show by its Go escape.
func (t typesetter) spell(s string) string {
	return strings.Join(t.letters(s), "")
}

func (t typesetter) letters(s string) []string {
	var letters []string
	for s = norm.NFC.String(s); s != ""; {
		r, n := utf8.DecodeRuneInString(s)
		letter := s[:n]
		shows := unicode.IsGraphic(r) && r != utf8.RuneError && (t.anyLetter || hasGlyph(r))
		if !shows {
			letter = strings.Trim(strconv.QuoteToASCII(letter), `"`)
		}
		letters = append(letters, letter)
		s = s[n:]
	}
	return letters
}

// width measures text that is already spelled.
func width(s string, size vg.Length) vg.Length {
	w := faceOf(size).Width(s)
	for _, r := range s {
		if r >= utf8.RuneSelf && !hasGlyph(r) {
			w += size / 3 // an ideograph is wider than the font's blank box
		}
	}
	return w
}

// fit spells s and takes out as much of its middle as it must to fit the room.
// It keeps more of the end, where paths and task ids most often differ.
func (t typesetter) fit(s string, size, room vg.Length) string {
	letters := t.letters(s)
	if whole := strings.Join(letters, ""); width(whole, size) <= room {
		return whole
	}
	fitted := "…"
	for keep := 1; keep < len(letters); keep++ {
		head := keep / 3
		longer := strings.Join(letters[:head], "") + "…" + strings.Join(letters[len(letters)-(keep-head):], "")
		if width(longer, size) > room {
			break
		}
		fitted = longer
	}
	return fitted
}

// digits writes v to n significant digits, or to the unit if it has more.
func digits(v float64, n int) string {
	size := math.Abs(v)
	switch {
	case math.IsInf(v, 1):
		return "∞"
	case math.IsInf(v, -1):
		return "−∞"
	case size >= 1e-3 && size < 1e7:
		return withMinus(strconv.FormatFloat(v, 'f', max(0, n-1-int(math.Floor(math.Log10(size)))), 64))
	}
	return withMinus(strconv.FormatFloat(v, 'g', n, 64))
}

// number writes v to three significant digits, without zeros at the end.
func number(v float64) string {
	s := digits(v, 3)
	if strings.Contains(s, ".") && !strings.Contains(s, "e") {
		s = strings.TrimSuffix(strings.TrimRight(s, "0"), ".")
	}
	return s
}

func withMinus(s string) string { return strings.ReplaceAll(s, "-", "−") }
