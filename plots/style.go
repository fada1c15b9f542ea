package plots

import (
	"image/color"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

// pale is c as a translucent band.
func pale(c color.NRGBA) color.NRGBA {
	c.A = 48
	return c
}

// textOn is the colour of text that can be read on the fill.
func textOn(fill color.NRGBA) color.NRGBA {
	if color.GrayModel.Convert(fill).(color.Gray).Y < 135 {
		return white
	}
	return ink
}

var (
	white = rgb(0xffffff)
	ink   = rgb(0x1a1a1a)
	grey  = rgb(0x666666)
	faint = rgb(0xe6e6e6)

	// Okabe and Ito's colour-blind-safe palette.
	blue      = rgb(0x0072b2)
	sky       = rgb(0x56b4e9)
	green     = rgb(0x009e73)
	orange    = rgb(0xe69f00)
	vermilion = rgb(0xd55e00)
	pink      = rgb(0xcc79a7)

	// Those of Paul Tol's colours that lie far from every baseline's, for names without
	// one of their own.
	spare = []color.NRGBA{
		rgb(0xaa4499), rgb(0x225522), rgb(0xee3377), rgb(0x90c987),
		rgb(0x222255), rgb(0xee8866), rgb(0x225555), rgb(0xbbcc33),
	}
)

// A dash is an index into dashes.
type dash int

const (
	solid dash = iota
	dashed
	dashDotted
	shortDashed
	longDashed
	dashDotDotted
	sparseDashed
	dotted // the bound's alone
)

var dashes = [][]vg.Length{nil, {5, 2}, {6, 2, 1.5, 2}, {2.5, 1.5}, {9, 2.5}, {6, 1.5, 1.2, 1.5, 1.2, 1.5}, {3, 4}, {1.2, 1.8}}

// A marker is a polygon around the origin, of about the area of the unit circle.
type marker int

const (
	circle marker = iota
	square
	diamond
	triangle
	wedge // a triangle that points down
	star
	cross
	plus
	markers // how many there are
)

func (m marker) outline(at vg.Point, radius vg.Length) []vg.Point {
	// Corners lie at equal angles from the first, and cycle through the radii.
	shape := [markers]struct {
		corners int
		first   float64 // degrees
		radii   []float64
	}{
		circle:   {20, 0, []float64{1}},
		square:   {4, 45, []float64{1.25}},
		diamond:  {4, 0, []float64{1.3}},
		triangle: {3, 90, []float64{1.4}},
		wedge:    {3, 270, []float64{1.4}},
		star:     {10, 90, []float64{1.5, 0.7}},
		cross:    {12, 30, []float64{1.35, 1.35, 0.55}},
		plus:     {12, -15, []float64{1.35, 1.35, 0.55}},
	}[m]
	points := make([]vg.Point, shape.corners)
	for i := range points {
		sin, cos := math.Sincos((shape.first/360 + float64(i)/float64(shape.corners)) * 2 * math.Pi)
		r := radius * vg.Length(shape.radii[i%len(shape.radii)])
		points[i] = at.Add(vg.Point{X: r * vg.Length(cos), Y: r * vg.Length(sin)})
	}
	return points
}

// A style is how one policy or run looks.
type style struct {
	colour color.NRGBA
	dash   dash
	marker marker
}

func (s style) line(width vg.Length) draw.LineStyle {
	return draw.LineStyle{Color: s.colour, Width: width, Dashes: dashes[s.dash]}
}

func stroke(c color.NRGBA, width vg.Length) draw.LineStyle {
	return style{colour: c}.line(width)
}

const boundName, hindsightName = "bound", "hindsight bound"

func isBound(name string) bool { return name == boundName || name == hindsightName }

var policyStyles = map[string]style{
	"dqn":               {blue, solid, circle},
	"adaptive-price":    {vermilion, dashed, square},
	"static-price":      {orange, dashDotted, diamond},
	"best-fixed":        {green, longDashed, triangle},
	"threshold":         {pink, shortDashed, wedge},
	"threshold-classic": {rgb(0x882255), dashDotDotted, plus},
	"random":            {rgb(0x888888), sparseDashed, cross},
	"local":             {sky, dashDotDotted, star},
	"greedy":            {rgb(0x332288), shortDashed, star},
	"round-robin":       {rgb(0x999933), sparseDashed, diamond},
	"fcfs-price":        {rgb(0x661100), dashDotDotted, square},
	"lookahead-price":   {rgb(0x44aa99), dashDotted, cross},
	"planned-price":     {rgb(0x997700), dashed, diamond},
	"peft":              {rgb(0x117733), longDashed, triangle},
	"edge":              {rgb(0xcc6677), sparseDashed, square},
	hindsightName:       {rgb(0x000000), longDashed, cross},
	boundName:           {rgb(0x000000), dotted, plus},
}

// styles hands out the styles of one figure, and remembers them by name.
type styles map[string]style

// of gives each name of a figure a colour of its own while there are any, and then
// dashes and markers of its own.
func (taken styles) of(name string) style {
	if s, ok := policyStyles[name]; ok {
		return s
	}
	if s, ok := taken[name]; ok {
		return s
	}
	// With an odd multiplier, names that differ in one small digit differ in colour.
	var hash uint32
	for _, b := range []byte(name) {
		hash = hash*31 + uint32(b)
	}
	n := int(hash % uint32(len(spare)))
	colour := slices.MinFunc(slices.Concat(spare[n:], spare[:n]), func(a, b color.NRGBA) int { return len(taken.in(a)) - len(taken.in(b)) })
	peers := taken.in(colour)
	s := style{colour, dashed + dash(n)%(dotted-dashed), square + marker(n)%(markers-square)}
	for range peers {
		if slices.ContainsFunc(peers, func(other style) bool { return other.dash == s.dash }) {
			s.dash = (s.dash + 1) % dotted
		}
		if slices.ContainsFunc(peers, func(other style) bool { return other.marker == s.marker }) {
			s.marker = (s.marker + 1) % markers
		}
	}
	taken[name] = s
	return s
}

// in lists the styles of one colour.
func (taken styles) in(colour color.NRGBA) []style {
	return slices.DeleteFunc(slices.Collect(maps.Values(taken)), func(s style) bool { return s.colour != colour })
}

// nthStyle is for agents and runs, whose names are the user's own.
func nthStyle(i int) style {
	if i == 0 {
		return policyStyles["dqn"]
	}
	// There is one shape fewer than colours, so a colour that comes again has another.
	shapes := []marker{wedge, star, triangle, plus, square, diamond, circle}
	return style{spare[(i-1)%len(spare)], dash((i-1)/len(spare)) % dotted, shapes[(i-1)%len(shapes)]}
}
