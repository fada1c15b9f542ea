// Package plots draws allot's figures from plain data.
//
// Each function takes a struct of names and numbers and returns a [Figure],
// which writes itself as PNG, SVG or PDF, or its numbers as CSV. The same data
// gives the same bytes.
//
// NaN means that there is no value, and is left out. A value far from the
// others, such as an overloaded policy's mean, does not stretch the axis: it is
// drawn as an arrowhead at the edge, or named above the axes, with its number.
// Data whose shape is wrong is an error; no data gives empty axes.
//
// A built-in policy has one colour in all figures, no two names of a figure look
// alike, and dashes and markers repeat the difference. Names are never markup. One that is too long loses its
// middle; a control character, and in PNG and PDF a letter outside the Latin,
// Greek, Cyrillic and Hebrew of the built-in font, is spelled as a Go escape.
// CSV has every name in full and every value unclipped.
//
// A TimeUnit field names the unit of time on the axes, such as "s". Left empty,
// it reads "time units", and [NoUnit] leaves it out.
package plots

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"html"
	"image/png"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/allot-rl/allot/internal/atomicfile"
	"github.com/allot-rl/allot/internal/datafile"
)

// A Figure is a picture and the numbers behind it. It keeps its own copy of the
// data, and may be written many times and from several goroutines.
type Figure struct {
	about string // what the figure shows, for screen readers and PDF viewers
	layout
	narrow layout // what Narrow gives, where stacking the panels is not enough
	legend []entry
	rows   [][]string // the CSV, header first

	options  Options
	looks    styles
	policies []string // the names that a label could be given for
	err      error    // about the first option that could not be followed
}

// newFigure has rows of that height, each with so many panels across.
func newFigure(about string, o Options, width, height vg.Length, across int) *Figure {
	return &Figure{about: about, layout: layout{width: width, height: height, across: []int{across}}, options: o, looks: o.styles()}
}

// Widths in points: one column and the text of a two-column page, and a figure of
// one panel.
const (
	columnWidth = 3.5 * vg.Inch
	pageWidth   = 7.5 * vg.Inch
	plainWidth  = 6 * vg.Inch
)

const pngDPI = 150

var writers = map[string]func(*Figure, io.Writer) error{
	"png": (*Figure).writePNG,
	"svg": (*Figure).writeSVG,
	"pdf": (*Figure).writePDF,
	"csv": (*Figure).writeCSV,
}

// Narrow returns the figure with its panels one above the other, 3.5 inches wide
// and with text of the same size: for one column of a paper, or a phone.
func (f *Figure) Narrow() *Figure {
	narrow := *f
	narrow.layout = f.narrow
	if f.narrow.panels == nil {
		narrow.layout = f.stacked(f.height)
	}
	return &narrow
}

// CheckPath refuses a file whose ending, in any letter case, names no format.
func CheckPath(path string) error {
	if writers[formatOf(path)] == nil {
		return errors.New("the name must end in .png, .svg, .pdf or .csv")
	}
	return nil
}

func formatOf(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}

// Save replaces the file at path, atomically. The ending chooses the format.
func (f *Figure) Save(path string) error {
	if err := CheckPath(path); err != nil {
		return fmt.Errorf("cannot save a figure as %q: %w", path, err)
	}
	return atomicfile.Write(path, func(w io.Writer) error { return f.Write(w, formatOf(path)) })
}

// Write writes the figure as "png", "svg", "pdf" or "csv", in any letter case.
//
// The SVG is one <svg> element with a viewBox and without ids, scripts, style
// sheets or links, so any number of them can be pasted into an HTML page.
func (f *Figure) Write(w io.Writer, format string) error {
	write := writers[strings.ToLower(format)]
	if write == nil {
		return fmt.Errorf("unknown figure format %q: use png, svg, pdf or csv", format)
	}
	if f == nil || len(f.panels) == 0 {
		return errors.New("the figure is empty: make it with one of the functions of package plots")
	}
	return write(f, w)
}

func (f *Figure) writePNG(w io.Writer) error {
	var t typesetter
	c := vgimg.NewWith(vgimg.UseWH(f.size(t)), vgimg.UseDPI(pngDPI))
	f.draw(c, t)
	// Training redraws its curves at every save, so time counts for more than size.
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	return encoder.Encode(w, c.Image())
}

func (f *Figure) writeSVG(w io.Writer) error {
	t := typesetter{anyLetter: true}
	width, height := f.size(t)
	c := vgsvg.New(width, height)
	c.SetColor(white)
	c.Fill(vg.Rectangle{Max: vg.Point{X: width, Y: height}}.Path())
	f.draw(c, t)
	var doc bytes.Buffer
	if _, err := c.WriteTo(&doc); err != nil {
		return err
	}
	// vgsvg starts with an XML prolog, which HTML does not allow, and names a
	// font that many readers lack. Arial and Helvetica have the same widths.
	_, body, _ := strings.Cut(doc.String(), "<g ")
	body = strings.ReplaceAll(body, `style="font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal;`, `style="`)
	_, err := fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" width="%.5[1]gpt" height="%.5[2]gpt" viewBox="0 0 %.5[1]g %.5[2]g"`+
		` font-family="Liberation Sans, Arial, Helvetica, sans-serif" stroke-linejoin="round" role="img" aria-label="%[3]s">`+"\n<g %[4]s",
		width, height, html.EscapeString(t.spell(f.about)), body)
	return err
}

func (f *Figure) writeCSV(w io.Writer) error {
	return csv.NewWriter(w).WriteAll(f.rows)
}

// record adds a row to the CSV, and fills it up to the header's length. Numbers keep their
// full precision, and NaN is left empty.
func (f *Figure) record(cells ...any) {
	row := csvCells(cells)
	for len(f.rows) > 0 && len(row) < len(f.rows[0]) {
		row = append(row, "")
	}
	f.rows = append(f.rows, row)
}

func csvCells(cell any) []string {
	switch v := cell.(type) {
	case []any:
		return slices.Concat(each(v, csvCells)...)
	case string:
		return []string{datafile.Cell(v)}
	case float64:
		if math.IsNaN(v) {
			return []string{""}
		} else if v == math.Trunc(v) && math.Abs(v) < 1e15 {
			return []string{strconv.FormatFloat(v, 'f', -1, 64)}
		}
	}
	return []string{fmt.Sprint(cell)}
}

// dropIfEmpty takes neighbouring columns out of the CSV if the first has no value in any row.
func (f *Figure) dropIfEmpty(columns ...any) {
	first := len(f.rows[0]) - 1 // from the end, as a swept setting may have any name
	for f.rows[0][first] != columns[0] {
		first--
	}
	if !slices.ContainsFunc(f.rows[1:], func(row []string) bool { return row[first] != "" }) {
		f.rows = each(f.rows, func(row []string) []string { return slices.Delete(row, first, first+len(columns)) })
	}
}

// NoUnit is the TimeUnit of a quantity whose unit is not known.
const NoUnit = "-"

// timed is the label of an axis of time.
func timed(label, unit string) string {
	if unit == NoUnit {
		return label
	}
	return label + " (" + cmp.Or(unit, "time units") + ")"
}
