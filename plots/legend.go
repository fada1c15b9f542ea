package plots

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// An entry is one item of the legend.
type entry struct {
	name                 string
	style                style
	line, marker, hollow bool
	fill                 color.NRGBA // of a box behind the line, unless transparent
	bar                  barStyle    // if it has a width
}

// sampleSize is the length of an entry's line or box with the gap after it, in points.
const sampleSize = 24

// Thumbnail makes an entry a [plot.Thumbnailer].
func (e entry) Thumbnail(c *draw.Canvas) {
	a, middle := &area{Canvas: *c}, c.Center()
	left, right := vg.Point{X: c.Min.X, Y: middle.Y}, vg.Point{X: c.Max.X - 2, Y: middle.Y}
	if e.fill.A > 0 {
		a.box(e.fill, left.X, middle.Y-4, right.X, middle.Y+4)
	}
	if e.bar.width > 0 {
		a.errorBar(e.bar, grey, left, right)
	}
	if e.line {
		a.StrokeLines(e.style.line(1.3), []vg.Point{left, right})
	} else {
		middle.X = right.X - markerRadius // beside its name
	}
	if e.marker {
		a.mark(e.style, middle, e.hollow)
	}
}

// addEntry adds to the legend what no other panel has added.
func (f *Figure) addEntry(e entry) {
	if !slices.ContainsFunc(f.legend, func(other entry) bool { return other.name == e.name }) {
		f.legend = append(f.legend, e)
	}
}

// legendColumns finds the fewest rows in which the legend fits the width. In gonum's one
// column, ten entries would be half as tall as a panel.
func (f *Figure) legendColumns(t typesetter) (columns [][]entry, rows int) {
	entries := slices.Clone(f.legend)
	for i, e := range entries {
		entries[i].name = t.fit(e.name, tickSize, f.width-2*margin-sampleSize-4)
	}
	for rows < len(entries) && (rows == 0 || widthOf(columns...)-gutter > f.width-2*margin) {
		rows++
		columns = slices.Collect(slices.Chunk(entries, rows))
	}
	return columns, rows
}

// widthOf counts a gutter after each column.
func widthOf(columns ...[]entry) (total vg.Length) {
	for _, column := range columns {
		total += sampleSize + gutter + slices.Max(each(column, func(e entry) vg.Length { return width(" "+e.name, tickSize) }))
	}
	return total
}

func (f *Figure) drawLegend(page *area) {
	columns, rows := f.legendColumns(page.typesetter)
	c := page.Canvas
	c.Min.X, c.Max.Y = (f.width-widthOf(columns...)+gutter)/2, margin+vg.Length(rows)*lineHeight-2
	for _, column := range columns {
		l := plot.NewLegend()
		l.Top, l.Left, l.ThumbnailWidth = true, true, sampleSize
		l.TextStyle.Font, l.TextStyle.Color = faceOf(tickSize).Font, ink
		l.Padding = lineHeight - l.TextStyle.Rectangle("x").Max.Y
		for _, e := range column {
			l.Add(e.name, e)
		}
		l.Draw(c)
		c.Min.X += widthOf(column)
	}
}
