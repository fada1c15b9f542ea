package plots

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Grid is the cells of one heat map, by row from the bottom and then by column.
type Grid struct {
	Title  string
	Column string // in the CSV
	Cells  [][]float64
}

// A Side has a value for each row of the grids, or for each column.
type Side struct {
	Label  string
	Column string // in the CSV
	Values []float64
}

// HeatMaps draws grids that have the same sides, each with a scale of its own.
func HeatMaps(title string, rows, columns Side, grids ...Grid) (*Figure, error) {
	about := strings.Join(each(grids, func(g Grid) string { return g.Title }), ", ")
	f := newFigure(about, Options{Title: title}, pageWidth, 225, 2)
	if len(grids) > 2 {
		f.height = 200
	}
	for _, g := range grids {
		if len(g.Cells) != len(rows.Values) || slices.ContainsFunc(g.Cells, func(row []float64) bool { return len(row) != len(columns.Values) }) {
			return nil, fmt.Errorf("%s must have %d rows of %d values each", g.Column, len(rows.Values), len(columns.Values))
		}
		cells := slices.Concat(g.Cells...)
		f.panels = append(f.panels, panel{
			title: g.Title, x: columns.axis(), y: rows.axis(), right: 38, empty: len(cells) == 0,
			draw: func(a *area) { drawCells(a, cells, len(columns.Values)) },
		})
	}
	f.record(rows.Column, columns.Column, each(grids, func(g Grid) any { return g.Column }))
	for i, y := range rows.Values {
		for j, x := range columns.Values {
			f.record(y, x, each(grids, func(g Grid) any { return g.Cells[i][j] }))
		}
	}
	return f.finish()
}

// axis gives every value a cell of the same size, and labels up to 12.
func (s Side) axis() axis {
	a := nameAxis(s.Label, each(s.Values, number))
	a.ticks = everyNth(a.ticks, (len(s.Values)+11)/12)
	return a
}

func drawCells(a *area, cells []float64, columns int) {
	scale := wideAxis("", 0, 30, cells...)
	size := a.at(1, 1).Sub(a.at(0, 0))
	texts := cellTexts(cells, size)
	for i, v := range cells {
		if math.IsNaN(v) {
			continue
		}
		centre, share := a.at(float64(i%columns), float64(i/columns)), scale.share(v)
		// Cells overlap those drawn next, or viewers show seams between them.
		far := a.within(centre.Add(size.Scale(0.5)).Add(vg.Point{X: 0.4, Y: 0.4}))
		a.box(heat(share), centre.X-size.X/2, centre.Y-size.Y/2, far.X, far.Y)
		if texts != nil {
			a.write(texts[i], cellSize, textOn(heat(share)), centre, draw.XCenter)
		}
	}
	const shades = 64
	left, height := a.Max.X+6, a.Size().Y
	for i := range shades {
		bottom := a.Min.Y + height*vg.Length(i)/shades
		a.box(heat((float64(i)+0.5)/shades), left, bottom, left+7, min(a.Max.Y, bottom+2*height/shades))
	}
	for _, tick := range scale.ticks {
		y := a.Y(scale.share(tick.Value))
		a.StrokeLine2(stroke(ink, 0.5), left+7, y, left+9, y)
		a.write(tick.Label, noteSize, ink, vg.Point{X: left + 11, Y: y}, draw.XLeft)
	}
}

const cellSize = 6.5 // of the text in a cell

// cellTexts writes all cells to the same decimal place: that of the largest
// one's third significant digit, or its second. It is nil if neither fits.
func cellTexts(cells []float64, size vg.Point) []string {
	lo, hi := extent(cells)
	magnitude := int(math.Floor(math.Log10(max(-lo, hi, 1e-9))))
	for n := 3; n >= 2 && size.Y > cellSize+1; n-- {
		decimals := max(0, n-1-magnitude)
		if allWhole(cells) {
			decimals = 0
		}
		texts := each(cells, func(v float64) string { return withMinus(strconv.FormatFloat(v, 'f', decimals, 64)) })
		if !slices.ContainsFunc(texts, func(s string) bool { return width(s, cellSize) > size.X-2 }) {
			return texts
		}
	}
	return nil
}

// ramp is ColorBrewer's YlGnBu, which darkens steadily for every kind of colour vision.
var ramp = []color.NRGBA{
	rgb(0xffffd9), rgb(0xedf8b1), rgb(0xc7e9b4), rgb(0x7fcdbb), rgb(0x41b6c4),
	rgb(0x1d91c0), rgb(0x225ea8), rgb(0x253494), rgb(0x081d58),
}

// heat is the colour at a share of the ramp. Shares outside 0 to 1 take its ends.
func heat(share float64) color.NRGBA {
	at := max(0, min(1, share)) * float64(len(ramp)-1)
	i := min(int(at), len(ramp)-2)
	mix := func(from, to uint8) uint8 {
		return uint8(math.Round(float64(from) + (at-float64(i))*(float64(to)-float64(from))))
	}
	return color.NRGBA{mix(ramp[i].R, ramp[i+1].R), mix(ramp[i].G, ramp[i+1].G), mix(ramp[i].B, ramp[i+1].B), 255}
}
