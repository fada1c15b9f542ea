package plots

import (
	"encoding/csv"
	"encoding/xml"
	"errors"
	"fmt"
	"image/png"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot"
)

func render(t *testing.T, f *Figure, format string) string {
	t.Helper()
	var b strings.Builder
	if err := f.Write(&b, format); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

var notANumber = regexp.MustCompile(`NaN|Inf`)

// svgTexts parses an SVG, which may hold nothing but paths and text.
func svgTexts(svg string) ([]string, error) {
	var texts []string
	for decoder := xml.NewDecoder(strings.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts, nil
		} else if err != nil {
			return nil, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			if !slices.Contains([]string{"svg", "g", "path", "text"}, token.Name.Local) {
				return nil, fmt.Errorf("element %s", token.Name.Local)
			}
			for _, a := range token.Attr {
				if a.Name.Local != "aria-label" && notANumber.MatchString(a.Value) {
					return nil, fmt.Errorf("attribute %s=%q", a.Name.Local, a.Value)
				}
			}
		case xml.CharData:
			texts = append(texts, strings.TrimSpace(string(token)))
		}
	}
}

func wellFormed(data, format string) (err error) {
	if start := map[string]string{"png": "\x89PNG", "svg": "<svg ", "pdf": "%PDF-"}[format]; !strings.HasPrefix(data, start) {
		return fmt.Errorf("does not start with %q", start)
	}
	switch format {
	case "png":
		_, err = png.DecodeConfig(strings.NewReader(data))
	case "svg":
		_, err = svgTexts(data)
	case "csv":
		_, err = csv.NewReader(strings.NewReader(data)).ReadAll()
	}
	return err
}

func wantTexts(t *testing.T, f *Figure, wanted ...string) {
	t.Helper()
	texts, err := svgTexts(render(t, f, "svg"))
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range wanted {
		if !slices.ContainsFunc(texts, func(s string) bool { return strings.Contains(s, want) }) {
			t.Errorf("%s: no text has %q", f.about, want)
		}
	}
}

func TestSaveGoesByTheEnding(t *testing.T) {
	f, dir := must(Compare(Comparison{})), t.TempDir()
	for name, format := range map[string]string{"a.PNG": "png", "b.Svg": "svg", "c.png.pdf": "pdf", "d.csv": "csv"} {
		if err := f.Save(filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
		if data, _ := os.ReadFile(filepath.Join(dir, name)); string(data) != render(t, f, format) {
			t.Errorf("%s is not the figure as %s", name, format)
		}
	}
	for _, name := range []string{"e.jpg", "png"} {
		if err := f.Save(filepath.Join(dir, name)); err == nil || !strings.Contains(err.Error(), ".png, .svg, .pdf or .csv") {
			t.Errorf("%s: %v", name, err)
		}
	}
	if files, _ := os.ReadDir(dir); len(files) != 4 {
		t.Errorf("the folder holds %v", files)
	}
	if new(Figure).Write(io.Discard, "png") == nil {
		t.Error("the zero Figure was written")
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestWriteErrorsAreReported(t *testing.T) {
	for format := range writers {
		if err := must(Compare(Comparison{})).Write(fullDisk{}, format); err == nil || !strings.Contains(err.Error(), "no space left") {
			t.Errorf("%s: %v", format, err)
		}
	}
}

func TestOverloadIsMarkedAndFlattensNothing(t *testing.T) {
	figures := gallery()
	for name, marks := range map[string][]string{"curves": {"83.3", "random 85.6"}, "curves-start": {"85"}, "load": {"27.2"}} {
		if y := figures[name].panels[0].y; y.max > 7 || y.min > 2.53 || y.max < 3.25 {
			t.Errorf("%s: the scale runs from %v to %v", name, y.min, y.max)
		}
		wantTexts(t, figures[name], marks...)
	}
	if x := figures["compare"].panels[0].x; x.max > 4 || x.min > 2.53 || x.max < 3.25 {
		t.Errorf("compare: the scale runs from %v to %v", x.min, x.max)
	}
	wantTexts(t, figures["compare"], "85.60", "off the scale")
}

func TestArrowheadsStackInTheOrderOfTheirValues(t *testing.T) {
	var points []Point
	for i, y := range []float64{1, 50, 90, 70} {
		points = append(points, Point{Policy: fmt.Sprint(i), X: 1, Estimate: Estimate{Value: y}})
	}
	f := must(Lines(Sweep{Points: points}))
	p := f.panels[0]
	var fromTop []string
	draw := p.draw
	p.draw = func(a *area) {
		draw(a)
		fromTop = nil
		for _, l := range slices.SortedFunc(slices.Values(a.labels), func(p, q label) int { return int(q.at.Y - p.at.Y) }) {
			fromTop = append(fromTop, l.text)
		}
	}
	f.panels = []panel{p}
	render(t, f, "svg")
	if !slices.Equal(fromTop, []string{"90", "70", "50"}) {
		t.Errorf("from the top they are %q", fromTop)
	}
}

func responses(steps, values []float64) (r Run) {
	for i, step := range steps {
		r.Log = append(r.Log, Validation{Step: step, Response: values[i]})
	}
	return r
}

func TestARunThatNeverLearnsStaysOnTheScale(t *testing.T) {
	run := responses([]float64{0, 1, 2, 3}, []float64{31, 30, 29, 30})
	if y := must(Curves(Training{Runs: []Run{run}, Response: rivals})).panels[0].y; y.max < 31 {
		t.Errorf("the scale ends at %v", y.max)
	}
}

func TestMeanOfRunsWithDifferentSteps(t *testing.T) {
	c := meanCurve([]Run{
		responses([]float64{0, 10, 20}, []float64{4, 2, 1}),
		responses([]float64{0, 5, 7, 10}, []float64{6, 5, nan, 4}),
	}, responseColumn)
	got := fmt.Sprint(c.steps, c.mean, c.low, c.high)
	if want := "[0 5 10 20] [5 4 3 1] [4 3 2 1] [6 5 4 1]"; got != want {
		t.Errorf("steps, mean, low, high = %s, want %s", got, want)
	}
}

func TestPercentilesAreNearestRank(t *testing.T) {
	times := []float64{nan}
	for i := 1000; i > 0; i-- {
		times = append(times, float64(i))
	}
	q := newQuantiles(times)
	for percent, want := range map[float64]float64{0: 1, 50: 500, 95: 950, 99: 990, 99.9: 999, 99.99: 1000, 100: 1000} {
		if got := q.at(percent); got != want {
			t.Errorf("p%v of 1 to 1000 is %v, want %v", percent, got, want)
		}
	}
	if times[1] != 1000 {
		t.Error("the caller's sample was sorted")
	}
}

func TestOverlappingTransfersGetRowsOfTheirOwn(t *testing.T) {
	bars, rows := stack([]bar{{start: 0, end: 2, high: 1}, {start: 1, end: 3, high: 1}, {start: 2, end: 4, high: 1}, {start: 2.5, end: 3, high: 1}}, math.Inf(1))
	rowOf := each(bars, func(b bar) int { return int(b.low) })
	if !slices.Equal(rowOf, []int{0, 1, 0, 2}) || rows != 3 {
		t.Errorf("rows %v of %v", rowOf, rows)
	}
}

func TestAPlanWithoutAGrantHasOnlyItsLanes(t *testing.T) {
	rows := each(must(Gantt(twoSites())).panels[0].y.ticks, func(tick plot.Tick) string { return tick.Label })
	if want := []string{"near core 0", "near core 1", "link to far", "far core 0", "far core 1", "far core 2"}; !slices.Equal(rows, want) {
		t.Errorf("the rows are %q", rows)
	}
}

func TestTicksAreRoundDistinctAndInRange(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	for range 5000 {
		lo := rng.NormFloat64() * math.Pow10(rng.IntN(30)-15)
		a := linearAxis("", 0.05, lo, lo+math.Abs(lo)*math.Pow10(rng.IntN(16)-12))
		seen := map[string]bool{}
		for _, tick := range a.ticks {
			if share := a.share(tick.Value); seen[tick.Label] || share < -1e-5 || share > 1+1e-5 {
				t.Fatalf("from %v to %v: %v", a.min, a.max, a.ticks)
			}
			seen[tick.Label] = true
		}
		if len(seen) < 2 || len(seen) > 8 {
			t.Fatalf("from %v to %v: %v", a.min, a.max, a.ticks)
		}
	}
	if got, want := fmt.Sprint(roundTicks(-1, 410_000, 1)), "[{0 0} {100000 100k} {200000 200k} {300000 300k} {400000 400k}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestNoTwoNamesOfAFigureLookAlike(t *testing.T) {
	for agents := range 20 {
		var o Options
		for i := range agents {
			o.Agents = append(o.Agents, string(rune('A'+i)))
		}
		names := slices.Concat(o.Agents, slices.Sorted(maps.Keys(policyStyles)))
		names = slices.DeleteFunc(names, func(name string) bool { return name == "dqn" || name == hindsightName })
		ownColours := len(names) + 8 - max(agents-1, 0)
		for i := range 30 {
			names = append(names, fmt.Sprintf("fixed:%d,%d", i/6, i%6))
		}
		taken, colours, lines, marks := o.styles(), map[style]bool{}, map[style]bool{}, map[style]bool{}
		for i, name := range names {
			s := taken.of(name)
			colour, line, mark := style{colour: s.colour}, style{colour: s.colour, dash: s.dash}, style{colour: s.colour, marker: s.marker}
			if lines[line] || marks[mark] || s != taken.of(name) || agents <= 9 && i < ownColours && colours[colour] {
				t.Errorf("beside %d agents, %q looks like another, or not always the same", agents, name)
			}
			colours[colour], lines[line], marks[mark] = true, true, true
		}
	}
}

func TestAFarSeriesCanBeKeptOnTheScale(t *testing.T) {
	s := Sweep{Points: []Point{
		{Policy: "dqn", X: 1, Estimate: about(1)}, {Policy: "dqn", X: 2, Estimate: about(1.1)},
		{Policy: "random", X: 1, Estimate: about(3)}, {Policy: "random", X: 2, Estimate: about(3.3)},
		{Policy: "threshold", X: 1, Estimate: unstableIf(true, about(50))},
	}}
	for _, s.AllOnScale = range []bool{false, true} {
		if y := must(Lines(s)).panels[0].y; y.has(3.3) != s.AllOnScale || y.has(50) {
			t.Errorf("with AllOnScale %v the scale ends at %v", s.AllOnScale, y.max)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	f := gallery()["compare-odd"]
	wantTexts(t, f, "<script>alert(1)</script>", `$x$ & \alpha (a)`, "Ünïcödé λ Жук", "调度", `tab\tline\nbell\a\xff`, "…")
	rows, err := csv.NewReader(strings.NewReader(render(t, f, "csv"))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	if rows[1][0] != oddNames[0] || rows[7][0][0] == '=' {
		t.Errorf("the CSV has the names %q and %q", rows[1][0], rows[7][0])
	}

	if _, err := exec.LookPath("pdftotext"); err != nil {
		t.Skip("reading the PDF back needs pdftotext")
	}
	read := exec.CommandContext(t.Context(), "pdftotext", "-enc", "UTF-8", "-", "-")
	read.Stdin = strings.NewReader(render(t, f, "pdf"))
	text, err := read.Output()
	for _, want := range []string{"Ünïcödé λ Жук", `$x$ & \alpha (a)`, `\u8c03\u5ea6`} {
		if !strings.Contains(string(text), want) {
			t.Errorf("the PDF lacks %q: %v", want, err)
		}
	}
}

func TestWrongShapesAreErrors(t *testing.T) {
	fails := func(_ *Figure, err error) error { return err }
	for want, err := range map[string]error{
		"hold must":       fails(HeatMaps("", Side{Values: []float64{1}}, Side{Values: []float64{1, 2}}, Grid{Column: "hold", Cells: [][]float64{{1}}})),
		`the lane "moon"`: fails(Gantt(Plan{Operations: []Operation{{Lane: "moon"}}})),
		"from 2 to 1":     fails(Gantt(Plan{Lanes: []Lane{{}}, Operations: []Operation{{Start: 2, End: 1}}})),
		"must not fall":   fails(Episode(Timeline{Moments: []Moment{{Time: 1}, {Time: 0}}})),
		"from 3 to 3":     fails(Calendar(Bookings{Sites: []SiteBookings{{}}, From: 3, Until: 3})),
		"bin from 1 to 0": fails(Prices([]PriceBin{{From: 1}}, "")),
		"no index":        fails(Lines(Sweep{Categories: []string{"a"}, Points: []Point{{X: 1}}})),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

// oddFigures is every kind of figure with n of everything and numbers from v.
func oddFigures(n int, v func() float64) []*Figure {
	list := func() []float64 { return matrix(1, n, func(_, _ float64) float64 { return v() })[0] }
	grid := func() [][]float64 { return matrix(n, n, func(_, _ float64) float64 { return v() }) }
	estimate := func(i int) Estimate { return Estimate{v(), v(), v(), i%2 == 0, i, v(), v()} }
	var (
		t         Training
		r         Responses
		s, e      Sweep
		tl        Timeline
		bins      []PriceBin
		calendars []SiteBookings
	)
	c, z, p := Comparison{Bound: v()}, Search{Target: v()}, Plan{HoldTime: v(), Lanes: []Lane{{Name: "", Cores: 2}, {Name: "link", Cores: 0}}}
	for i := range n {
		name := oddNames[i]
		t.Runs = append(t.Runs, Run{name, oddNames[i/2], each(list(), func(step float64) Validation { return Validation{step, v(), v(), v(), v(), v()} })})
		t.Response, t.Wait = append(t.Response, Level{name, v()}), append(t.Wait, Level{name, v()})
		c.Scores, r.Samples = append(c.Scores, Score{name, estimate(i)}), append(r.Samples, Sample{name, list()})
		s.Points = append(s.Points, Point{Policy: name, X: v(), Estimate: estimate(1)}, Point{Policy: name, X: v(), Estimate: estimate(i), Load: v()})
		e.Points = append(e.Points, Point{Policy: oddNames[i/2], Weight: v(), X: v(), Estimate: estimate(i)})
		z.Pools = append(z.Pools, Pool{Point{Policy: oddNames[i/2], X: v(), Estimate: estimate(i)}, i, i, i == 0})
		if at := math.Abs(v()); finite(at) {
			p.Operations = append(p.Operations, Operation{name, p.Lanes[i%2].Name, i%2 == 1, -i, 0, at, i == 0, i})
			tl.Moments = []Moment{{Time: -at}, {Time: at, Queue: i}}
			calendars = append(calendars, SiteBookings{name, i, 2, []Booking{{i, v(), 0, at, 2, 1}, {0, v(), at, at, 0, i}}})
		}
		bins = append(bins, PriceBin{name, name, 0, 1, v(), v()}, PriceBin{name, name, 1, math.Inf(1), v(), v()})
	}
	return []*Figure{
		must(Curves(t)), must(Compare(c)), must(Distribution(r)), must(Lines(s)), must(Energy(e)), must(Sizing(z)), must(Gantt(p)), must(Episode(tl)),
		must(HeatMaps("", Side{Values: list()}, Side{Values: list()}, Grid{Cells: grid()}, Grid{Cells: grid()}, Grid{Cells: grid()})),
		must(Calendar(Bookings{Sites: calendars, Until: 3})), must(Prices(bins, "")),
	}
}

func TestOddNumbersGiveSoundPictures(t *testing.T) {
	odd := []float64{nan, math.Inf(1), math.Inf(-1), 0, 2.76, -3, 1e-320, 1e-200, 1e300, -1e300, math.MaxFloat64, 1, 1 + 1e-15}
	rng := rand.New(rand.NewPCG(5, 5))
	check := func(figures []*Figure, format string) {
		for _, f := range figures {
			if err := wellFormed(render(t, f, format), format); err != nil {
				t.Errorf("%s: %v\n%v", f.about, err, f.rows)
			}
		}
	}
	mixed := func() float64 { return odd[rng.IntN(len(odd))] }
	check(oddFigures(0, mixed), "svg")
	for _, v := range odd {
		check(oddFigures(2, func() float64 { return v }), "svg")
	}
	for i := range 40 {
		check(oddFigures(1+i%4, mixed), "svg")
	}
	check(oddFigures(4, mixed), "png")
	check(oddFigures(4, mixed), "pdf")
}

func TestNarrowFiguresFitAColumnAndKeepTheirNumbers(t *testing.T) {
	for name, f := range gallery() {
		svg := render(t, f.Narrow(), "svg")
		if err := wellFormed(svg, "svg"); err != nil || !strings.Contains(svg, `width="252pt"`) {
			t.Errorf("%s is not a sound picture of 3.5 inches: %v", name, err)
		}
		if render(t, f.Narrow(), "csv") != render(t, f, "csv") {
			t.Errorf("%s has other numbers when narrow", name)
		}
	}
}

func TestPanelsShareScalesAndLegend(t *testing.T) {
	line := func(panel string, x, y float64) []Point {
		return []Point{{Policy: "dqn", Panel: panel, X: x, Estimate: about(y)}, {Policy: "dqn", Panel: panel, X: x + 1, Estimate: about(y + 1)}}
	}
	f := must(Lines(Sweep{Points: append(line("calm", 1, 2), line("bursty", 4, 9)...)}))
	wantTexts(t, f, "calm", "bursty")
	if len(f.panels) != 2 || len(f.legend) != 1 {
		t.Fatalf("%d panels and %d legend entries", len(f.panels), len(f.legend))
	}
	for _, p := range f.panels {
		if p.x.min > 1 || p.x.max < 5 || p.y.min > 2 || p.y.max < 10 {
			t.Errorf("%s shows %v to %v against %v to %v", p.title, p.y.min, p.y.max, p.x.min, p.x.max)
		}
	}
}
