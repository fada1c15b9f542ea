package plots

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A panel is one pair of axes.
type panel struct {
	title string
	notes []string // small print under the title, wrapped between items
	x, y  axis
	right vg.Length // room kept free to the right of the axes
	empty bool      // says "no data" and has no ticks
	draw  func(*area)
}

// A layout is panels in rows.
type layout struct {
	width  vg.Length
	height vg.Length // of one row
	across []int     // panels in each row; the last number repeats
	panels []panel
}

// stacked has the panels one above the other, in the width of a column.
func (l layout) stacked(height vg.Length) layout {
	return layout{columnWidth, height, []int{1}, slices.Clone(l.panels)}
}

// Lengths in points.
const (
	margin     = 6
	gutter     = 14
	lineHeight = 13
	noteHeight = 9
	nameRoom   = 190 // the most that a name takes on an axis or beside a point
)

// size is the whole figure's. The legend lies under the panels and adds to the
// height, so it never covers data or squeezes it.
func (f *Figure) size(t typesetter) (w, h vg.Length) {
	_, legendRows := f.legendColumns(t)
	h = 2*margin + vg.Length(len(f.panelRows()))*f.height + vg.Length(legendRows)*lineHeight
	if f.options.Title != "" {
		h += lineHeight + margin
	}
	return f.width, h
}

func (f *Figure) acrossAt(row int) int { return f.across[min(row, len(f.across)-1)] }

func (f *Figure) panelRows() [][]panel {
	var rows [][]panel
	for rest := f.panels; len(rest) > 0; {
		n := min(len(rest), f.acrossAt(len(rows)))
		rows, rest = append(rows, rest[:n]), rest[n:]
	}
	return rows
}

func (f *Figure) draw(c vg.Canvas, t typesetter) {
	w, h := f.size(t)
	page := &area{Canvas: draw.NewCanvas(c, w, h), typesetter: t}
	top := h - margin
	if f.options.Title != "" {
		page.write(t.fit(f.options.Title, titleSize, w-2*margin), titleSize, ink, vg.Point{X: w / 2, Y: top - lineHeight/2}, draw.XCenter)
		top -= lineHeight + margin
	}
	type placed struct {
		panel
		plot   *plot.Plot
		canvas draw.Canvas
		top    vg.Length
		room   vg.Length // for the title and notes
	}
	var all []placed
	dataLeft := map[vg.Length]vg.Length{} // by left edge, so that a column's y axes line up
	for r, row := range f.panelRows() {
		cell := (w - 2*margin + gutter) / vg.Length(f.acrossAt(r))
		var head vg.Length
		for _, p := range row {
			head = max(head, p.headHeight(t, cell-noteIndent))
		}
		for column, p := range row {
			left := margin + vg.Length(column)*cell
			canvas := draw.Canvas{Canvas: c, Rectangle: vg.Rectangle{
				Min: vg.Point{X: left, Y: top - f.height + margin},
				Max: vg.Point{X: left + cell - gutter - p.right, Y: top - head},
			}}
			axes := p.axes(t, canvas.Size())
			dataLeft[left] = max(dataLeft[left], axes.DataCanvas(canvas).Min.X)
			all = append(all, placed{p, axes, canvas, top, cell - noteIndent})
		}
		top -= f.height
	}
	for _, p := range all {
		p.canvas.Min.X += dataLeft[p.canvas.Min.X] - p.plot.DataCanvas(p.canvas).Min.X
		a := &area{Canvas: p.plot.DataCanvas(p.canvas), typesetter: t, x: p.x, y: p.y}
		p.drawData(a, p.plot)
		p.plot.Draw(p.canvas)
		a.placeLabels()
		p.drawHead(a, p.top, p.room)
	}
	f.drawLegend(page)
}

// noteIndent is about what a panel's y axis and gutter take of its width.
const noteIndent = 55

func (p panel) noteLines(t typesetter, room vg.Length) []string {
	const most = 3
	var lines []string
	for _, note := range p.notes {
		note = t.fit(note, noteSize, room)
		if n := len(lines); n > 0 && (n == most || width(lines[n-1]+" "+note, noteSize) <= room) {
			lines[n-1] = t.fit(lines[n-1]+" "+note, noteSize, room)
		} else {
			lines = append(lines, note)
		}
	}
	return lines
}

func (p panel) headHeight(t typesetter, room vg.Length) vg.Length {
	h := 3 + vg.Length(len(p.noteLines(t, room)))*noteHeight
	if p.title != "" {
		h += lineHeight
	}
	return h
}

func (p panel) drawHead(a *area, y, room vg.Length) {
	if p.title != "" {
		a.write(a.fit(p.title, titleSize, room), titleSize, ink, vg.Point{X: a.Min.X, Y: y - lineHeight/2}, draw.XLeft)
		y -= lineHeight
	}
	for _, line := range p.noteLines(a.typesetter, room) {
		a.write(line, noteSize, grey, vg.Point{X: a.Min.X, Y: y - noteHeight/2}, draw.XLeft)
		y -= noteHeight
	}
}

// axes makes the gonum plot that draws the axes. Both run from 0 to 1, so that
// it meets no value that it would refuse.
func (p panel) axes(t typesetter, size vg.Point) *plot.Plot {
	made := plot.New()
	made.BackgroundColor = nil
	set := func(to *plot.Axis, from axis, length, tickRoom vg.Length) {
		to.Min, to.Max, to.Padding = 0, 1, 0
		to.LineStyle, to.Tick.LineStyle = stroke(ink, 0.6), stroke(ink, 0.6)
		to.Label.Text, to.Label.Padding = t.fit(from.label, labelSize, length), 3
		to.Label.TextStyle.Font, to.Label.TextStyle.Color = faceOf(labelSize).Font, ink
		to.Tick.Label.Font, to.Tick.Label.Color = faceOf(tickSize).Font, ink
		to.Tick.Length = 3
		var ticks plot.ConstantTicks
		for _, tick := range from.ticks {
			if tick.Label != "" && !p.empty {
				ticks = append(ticks, plot.Tick{Value: max(0, min(1, from.share(tick.Value))), Label: t.fit(tick.Label, tickSize, tickRoom)})
			}
		}
		to.Tick.Marker = ticks
	}
	x, room := p.x, size.X-40
	if !x.names {
		x.ticks = thinTicks(x.ticks, room)
	}
	set(&made.X, x, room, room/vg.Length(max(1, len(x.ticks))))
	set(&made.Y, p.y, size.Y-15, min(nameRoom*0.8, size.X*0.4))
	return made
}

// thinTicks drops every other tick until the labels fit side by side.
func thinTicks(ticks []plot.Tick, room vg.Length) []plot.Tick {
	var widest vg.Length
	for _, tick := range ticks {
		widest = max(widest, width(tick.Label, tickSize))
	}
	return everyNth(ticks, int(math.Ceil(float64((widest+4)*vg.Length(len(ticks))/room))))
}

func everyNth(ticks []plot.Tick, n int) (kept []plot.Tick) {
	for i := 0; i < len(ticks); i += n {
		kept = append(kept, ticks[i])
	}
	return kept
}

func (p panel) drawData(a *area, axes *plot.Plot) {
	if p.empty {
		a.write("no data", labelSize, grey, a.Center(), draw.XCenter)
		return
	}
	var grid plotter.Grid
	if !p.x.names {
		grid.Vertical = stroke(faint, 0.5)
	}
	if !p.y.names {
		grid.Horizontal = stroke(faint, 0.5)
	}
	grid.Plot(a.Canvas, axes)
	p.draw(a)
}
