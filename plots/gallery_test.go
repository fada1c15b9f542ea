package plots

import (
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
)

var galleryDir = flag.String("gallery", "", "save every figure of the gallery in this folder, to look at")

var nan = math.NaN()

func must(f *Figure, err error) *Figure {
	if err != nil {
		panic(err)
	}
	return f
}

var rivals = []Level{
	{"adaptive-price", 2.78}, {"static-price", 2.92}, {"best-fixed", 3.08}, {"threshold", 3.25},
	{"threshold-classic", 27.2}, {"random", 85.6},
}

var oddNames = []string{
	"dqn:runs/a very long folder name/with many parts/that goes on and on/seed-12/best.safetensors",
	"<script>alert(1)</script>", "$x$ & \\alpha (a)", "Ünïcödé λ Жук", "调度", "tab\tline\nbell\a\xff", "=1+1",
}

func about(v float64) Estimate { return Estimate{Value: v, Low: v * 0.985, High: v * 1.015} }

func unstableIf(unstable bool, e Estimate) Estimate {
	e.Unstable = unstable
	return e
}

// training is made-up runs that start overloaded and settle near 2.76.
func training(groups, seeds int) Training {
	rng := rand.New(rand.NewPCG(1, 1))
	t := Training{Response: append([]Level{{"bound", 2.53}}, rivals...)}
	for i, wait := range []float64{0.08, 0.21, 0.3, 0.45, 25, 83} {
		t.Wait = append(t.Wait, Level{rivals[i].Name, wait})
	}
	for i := range groups * seeds {
		r := Run{Name: fmt.Sprint("runs/", i)}
		if seeds > 1 {
			r.Group = []string{"price head", "plain head"}[i/seeds]
		}
		for step := 0.0; step <= 400_000; step += 10_000 + 2500*float64(i%seeds) {
			excess := 80*math.Exp(-step/2000) + 0.6*math.Exp(-step/60_000)*(0.5+rng.Float64()) + 0.13*float64(i/seeds) + 0.02*rng.Float64()
			r.Log = append(r.Log, Validation{
				Step: step, Response: 2.75 + excess, Wait: 0.07 + excess/2, Return: -1000 * (2.7 + excess + 0.15*rng.Float64()),
				Loss: 0.05*rng.Float64() + 4*math.Exp(-step/50_000) + 0.1, Exploration: max(0.03, 0.3-step/150_000),
			})
		}
		r.Log[0].Loss = nan
		t.Runs = append(t.Runs, r)
	}
	return t
}

// chains is a made-up plan in which each task is sent up, run and sent down.
func chains(tasks, deviceCores int, parallel bool) Plan {
	rng := rand.New(rand.NewPCG(2, 2))
	p := Plan{Title: fmt.Sprintf("%d tasks, 4 cores, 3 units", tasks), Lanes: []Lane{{Name: "device", Cores: 0}, {Name: "edge", Cores: 4}, {Name: "uplink", Cores: 0}, {Name: "downlink", Cores: 0}}}
	free := map[string]float64{}
	add := func(name, lane string, core int, ready, length float64) float64 {
		transfer, row := strings.HasSuffix(lane, "link"), fmt.Sprint(lane, core)
		if !transfer || !parallel {
			ready = max(ready, free[row])
		}
		free[row] = ready + length
		p.Operations = append(p.Operations, Operation{name, lane, transfer, core, ready, ready + length, lane == "edge" && core == 0, 0})
		return ready + length
	}
	for i := range tasks {
		name := fmt.Sprint("mProject_", i)
		if i%4 == 0 {
			add(name, "device", i/4%deviceCores, 0, 0.2+rng.Float64())
			continue
		}
		end := add(name, "edge", i%3, add("in→"+name, "uplink", 0, float64(i)/20, rng.Float64()/4), 0.1+rng.Float64()/2)
		p.HoldTime = max(p.HoldTime, add(name+"→out", "downlink", 0, end, rng.Float64()/5))
	}
	return p
}

// twoSites is a plan without a grant, in which a site has a link of its own.
func twoSites() Plan {
	return Plan{
		HoldTime: nan, Lanes: []Lane{{Name: "near", Cores: 2}, {Name: "link to far", Cores: 0}, {Name: "far", Cores: 3}},
		Operations: []Operation{
			{Name: "a", Lane: "near", End: 2},
			{Name: "a→b", Lane: "link to far", Transfer: true, Start: 2, End: 3},
			{Name: "a→c", Lane: "link to far", Transfer: true, Start: 2, End: 4},
			{Name: "b", Lane: "far", Start: 3, End: 6},
			{Name: "c", Lane: "far", Core: 1, Start: 4, End: 5},
		},
	}
}

func matrix(rows, columns int, cell func(i, j float64) float64) [][]float64 {
	m := make([][]float64, rows)
	for i := range m {
		for j := range columns {
			m[i] = append(m[i], cell(float64(i), float64(j)))
		}
	}
	return m
}

// gallery is every kind of figure, from made-up data of a realistic size.
func gallery() map[string]*Figure {
	rng := rand.New(rand.NewPCG(3, 3))
	comparison, odd, responses := Comparison{Bound: 2.53}, Comparison{Bound: 2.53, TimeUnit: "µs"}, Responses{}
	load := Sweep{XLabel: "load (share of capacity)"}
	kinds := Sweep{XLabel: "arrivals.process", Categories: []string{"poisson", "bursty", "trace"}}
	tradeoff := Sweep{XLabel: "device energy per user (energy units)"}
	search := Search{Target: 6, Quantity: "p95 response", CostUnit: "$ per hour"}
	for i, l := range append([]Level{{"dqn", 2.76}}, rivals...) {
		comparison.Scores = append(comparison.Scores, Score{Policy: l.Name, Estimate: about(l.Value)})
		odd.Scores = append(odd.Scores, Score{Policy: oddNames[i], Estimate: about(l.Value)})
		sample := Sample{Policy: l.Name}
		for range 10_000 {
			sample.Times = append(sample.Times, l.Value*math.Exp((0.3+0.03*float64(i))*rng.NormFloat64()))
		}
		for _, x := range []float64{0.2, 0.3, 0.45, 0.6, 0.75, 0.85, 0.95} {
			v := 2.15 + (l.Value-2.15)*math.Pow(x/0.6, 2+float64(i))
			load.Points = append(load.Points, Point{Policy: l.Name, X: x, Estimate: unstableIf(v > 4.5, about(v))})
		}
		for x := range 3 {
			kinds.Points = append(kinds.Points, Point{Policy: oddNames[i], X: float64(x), Estimate: about(l.Value * (1 + 0.1*float64(x)))})
		}
		responses.Samples = append(responses.Samples, sample)
		if i == 2 || i > 3 {
			continue
		}
		for _, w := range []float64{0, 0.1, 0.3, 1, 3} {
			tradeoff.Points = append(tradeoff.Points, Point{Policy: l.Name, Weight: w, X: 1 + l.Value/(1+w), Estimate: about(l.Value + 0.5*w)})
		}
		for cores := 12; cores <= 44; cores += 4 {
			for _, units := range []int{cores, cores * 3 / 2} {
				v := 4.5 + math.Pow(l.Value*20/float64(cores+units), 5)
				p := Point{Policy: l.Name, X: 0.04*float64(cores) + 0.015*float64(units), Estimate: unstableIf(v > 30, about(v))}
				search.Pools = append(search.Pools, Pool{p, cores, units, i == 0 && cores == 24 && units == 36})
			}
		}
	}
	for _, at := range [][2]float64{{0.2, 2}, {0.6, 2.53}, {0.95, 3.2}} {
		load.Points = append(load.Points, Point{Policy: "bound", X: at[0], Estimate: Estimate{Value: at[1]}})
	}
	timeline := Timeline{Cores: 40, Bandwidth: 60}
	for m := (Moment{}); m.Time < 160; m.Time += rng.ExpFloat64() / 12 {
		m.Cores, m.Bandwidth = max(0, min(40, m.Cores+rng.IntN(6)-2-m.Cores/30)), max(0, min(60, m.Bandwidth+rng.IntN(8)-3-m.Bandwidth/45))
		m.Queue = max(0, m.Queue+rng.IntN(5)/2-1)
		timeline.Moments = append(timeline.Moments, m)
	}
	upToTen := []float64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}
	start := training(1, 1)
	start.Runs = []Run{{Log: []Validation{{0, 85, 82, nan, nan, 0.3}}}}
	return map[string]*Figure{
		"curves": must(Curves(training(1, 1))), "curves-seeds": must(Curves(training(2, 3))), "curves-start": must(Curves(start)),
		"compare": must(Compare(comparison)), "compare-odd": must(Compare(odd)),
		"distribution": must(Distribution(responses)),
		"load":         must(Lines(load)), "categories": must(Lines(kinds)),
		"energy": must(Energy(tradeoff)), "sizing": must(Sizing(search)),
		"gantt-12": must(Gantt(chains(12, 2, false))), "gantt-1000": must(Gantt(chains(1000, 60, true))),
		"table": must(HeatMaps("montage-25", Side{"cores granted", "cores", upToTen}, Side{"bandwidth granted (units)", "bandwidth", upToTen},
			Grid{"Run time", "run_time", matrix(10, 10, func(c, b float64) float64 { return 1.2 + 1.5/min(c+1, 4) + 2/(b+1) })},
			Grid{"Hold time", "hold_time", matrix(10, 10, func(c, b float64) float64 { return 0.3 + 1.5/min(c+1, 4) + 1/(b+1) })})),
		"learned": must(HeatMaps("", Side{"free share", "free", []float64{0, 0.1, 0.25, 0.5, 0.75, 1}}, Side{"queue length", "queue", []float64{0, 1, 2, 3, 5, 10, 20, 50}},
			Grid{"Cores", "cores", matrix(6, 8, func(f, q float64) float64 { return math.Round(1 + f/(1+q/2)) })},
			Grid{"Bandwidth", "bandwidth", matrix(6, 8, func(f, q float64) float64 { return 1 + 1.7*f/(1+q/3) })},
			Grid{"Price of a core", "core_price", matrix(6, 8, func(f, q float64) float64 { return 0.116 * math.Exp(-0.8*f) * (1 + q) })},
			Grid{"Price of a unit", "bandwidth_price", matrix(6, 8, func(f, q float64) float64 { return 0.25 - 0.06*f + 0.05*q })})),
		"gantt-sites": must(Gantt(twoSites())),
		"seeds":       must(Compare(pooled())),
		"episode":     must(Episode(timeline)),
	}
}

// To look at the figures: go test ./plots -run Gallery -gallery DIR.
func TestGalleryIsWellFormedAndRepeatable(t *testing.T) {
	again := gallery()
	for name, f := range gallery() {
		for format := range writers {
			data := render(t, f, format)
			if err := wellFormed(data, format); err != nil {
				t.Errorf("%s.%s: %v", name, format, err)
			}
			if data != render(t, again[name], format) {
				t.Errorf("%s.%s: the same data gave other bytes", name, format)
			}
			if *galleryDir != "" {
				if err := f.Save(filepath.Join(*galleryDir, name+"."+format)); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
}

func BenchmarkCurvesPNG(b *testing.B) {
	t := training(1, 1)
	for b.Loop() {
		if err := must(Curves(t)).Write(io.Discard, "png"); err != nil {
			b.Fatal(err)
		}
	}
}
