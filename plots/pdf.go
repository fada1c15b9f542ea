package plots

import (
	"bytes"
	"image"
	"image/color"
	"io"
	"math"
	"time"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

func (f *Figure) writePDF(w io.Writer) error {
	var t typesetter
	width, height := f.size(t)
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: width.Points(), Ht: height.Points()}})
	// Fixed dates and a sorted catalogue make the bytes repeatable.
	doc.SetCreationDate(time.Unix(0, 0).UTC())
	doc.SetModificationDate(time.Unix(0, 0).UTC())
	doc.SetCatalogSort(true)
	doc.SetTitle(t.spell(f.about), true)
	// fpdf writes into the font's bytes when it takes a subset.
	doc.AddUTF8FontFromBytes("sans", "", bytes.Clone(liberationsansregular.TTF))
	doc.SetFont("sans", "", labelSize)
	doc.AddPage()
	doc.SetLineJoinStyle("round")
	f.draw(&pdfCanvas{doc: doc, height: height.Points()}, t)
	return doc.Output(w)
}

// pdfCanvas stands in for gonum's vgpdf, which garbles text outside ASCII and
// stamps the file with the time. It draws what this package draws: straight
// paths and text. fpdf's y runs down from the top, and vg's up from the bottom.
type pdfCanvas struct {
	doc    *fpdf.Fpdf
	height float64
}

func (c *pdfCanvas) Push()                    { c.doc.TransformBegin() }
func (c *pdfCanvas) Pop()                     { c.doc.TransformEnd() }
func (c *pdfCanvas) Rotate(rad float64)       { c.doc.TransformRotate(rad*180/math.Pi, 0, c.height) }
func (c *pdfCanvas) Translate(p vg.Point)     { c.doc.TransformTranslate(p.X.Points(), -p.Y.Points()) }
func (c *pdfCanvas) Scale(x, y float64)       { c.doc.TransformScale(100*x, 100*y, 0, c.height) }
func (c *pdfCanvas) SetLineWidth(w vg.Length) { c.doc.SetLineWidth(w.Points()) }
func (c *pdfCanvas) Stroke(p vg.Path)         { c.path(p, "D") }
func (c *pdfCanvas) Fill(p vg.Path)           { c.path(p, "F") }

func (c *pdfCanvas) DrawImage(vg.Rectangle, image.Image) {
	c.doc.SetErrorf("a figure in PDF cannot hold an image")
}

func (c *pdfCanvas) SetLineDash(pattern []vg.Length, offset vg.Length) {
	dashes := make([]float64, len(pattern))
	for i, d := range pattern {
		dashes[i] = d.Points()
	}
	c.doc.SetDashPattern(dashes, offset.Points())
}

func (c *pdfCanvas) SetColor(colour color.Color) {
	n := color.NRGBAModel.Convert(colour).(color.NRGBA)
	r, g, b := int(n.R), int(n.G), int(n.B)
	c.doc.SetDrawColor(r, g, b)
	c.doc.SetFillColor(r, g, b)
	c.doc.SetTextColor(r, g, b)
	c.doc.SetAlpha(float64(n.A)/255, "Normal")
}

func (c *pdfCanvas) FillString(face font.Face, p vg.Point, s string) {
	c.doc.SetFontSize(face.Font.Size.Points())
	c.doc.Text(p.X.Points(), c.height-p.Y.Points(), s)
}

func (c *pdfCanvas) path(p vg.Path, operator string) {
	if len(p) == 0 {
		return
	}
	for _, part := range p {
		x, y := part.Pos.X.Points(), c.height-part.Pos.Y.Points()
		switch part.Type {
		case vg.MoveComp:
			c.doc.MoveTo(x, y)
		case vg.LineComp:
			c.doc.LineTo(x, y)
		case vg.CloseComp:
			c.doc.ClosePath()
		default:
			c.doc.SetErrorf("a figure in PDF cannot hold a curved path")
		}
	}
	c.doc.DrawPath(operator)
}
