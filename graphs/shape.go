package graphs

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/allot-rl/allot/internal/datafile"
	"github.com/allot-rl/allot/internal/nearest"
)

// Shape describes a family of generated graphs. All of them start at an entry
// task and end at an exit task, both pinned to the device. Start from [DefaultShape].
type Shape struct {
	// Kind is one of [Kinds]. The default shape of "random" gives [Generate]'s graphs.
	Kind string
	// Size is the number of inner tasks for "random", "layered" and "chain", of stages for
	// "fork-join", of points (a power of 2) for "fft", of matrix rows for "gauss".
	// 0 takes the kind's default.
	Size int
	// MaxSize, unless it is 0, makes each graph draw its size evenly from Size up to it.
	MaxSize int
	// Width is the most tasks in a layer of "layered", and the branches in a
	// stage of "fork-join".
	Width int
	// Density is the chance, for "layered", that a task needs each task of the
	// layer before it, beyond the one that it always needs.
	Density float64
	// Work and Data are those of a task and of an edge. Left out, they are drawn as [Generate] does.
	Work, Data Range
	// DataRatio is what each graph's total edge data over its total work is scaled to, unless
	// Data is given. NaN leaves the data as it is drawn.
	DataRatio float64
}

// Range is an amount that is drawn evenly from Low to High.
type Range struct{ Low, High float64 }

func (r Range) check(what string) error {
	if r.Low > r.High {
		return fmt.Errorf("%s goes from %v down to %v; give the low end first", what, r.Low, r.High)
	}
	return cmp.Or(checkAmount(what, r.Low), checkAmount(what, r.High))
}

// Kinds lists the values of [Shape.Kind].
func Kinds() []string { return []string{"random", "layered", "fork-join", "chain", "fft", "gauss"} }

// DefaultShape describes graphs of the given kind with about 20 tasks, and as much data as work.
func DefaultShape(kind string) Shape {
	s := Shape{Kind: kind, Width: 5, Density: 0.3, DataRatio: 1}
	if kind == "random" {
		s.DataRatio = math.NaN()
	}
	return s
}

var defaultSizes = map[string][2]int{"random": {5, 20}, "layered": {20, 20}, "fork-join": {3, 3}, "chain": {20, 20}, "fft": {4, 4}, "gauss": {6, 6}}

// sizes are the least and the greatest.
func (s Shape) sizes() (low, high int) {
	if s.Size == 0 && s.MaxSize == 0 {
		return defaultSizes[s.Kind][0], defaultSizes[s.Kind][1]
	}
	return s.Size, cmp.Or(s.MaxSize, s.Size)
}

// Generate makes n graphs. Graph i depends on s, seed and i alone, and is the
// same on every machine.
func (s Shape) Generate(n int, seed uint64) ([]*Graph, error) {
	if err := s.Check(n); err != nil {
		return nil, err
	}
	library := make([]*Graph, n)
	for i := range library {
		d := newDraft(s.Kind, i, seed)
		d.work, d.data = s.Work, s.Data
		d.fill(s)
		if s.Data == (Range{}) && !math.IsNaN(s.DataRatio) {
			scale := s.DataRatio * d.TotalWork() / d.TotalEdgeData()
			for e := range d.Edges {
				d.Edges[e].Data *= scale
			}
		}
		if err := d.Validate(); err != nil {
			return nil, err
		}
		library[i] = &d.Graph
	}
	return library, nil
}

// fill adds all tasks and edges.
func (d *draft) fill(s Shape) {
	low, high := s.sizes()
	if s.Kind == "fft" { // it draws the exponent
		low, high = bits.TrailingZeros(uint(low)), bits.TrailingZeros(uint(high))
	}
	switch size := d.size(low, high); s.Kind {
	case "random":
		d.random(size)
	case "layered":
		d.layered(d.entry(), size, s.Width, s.Density)
	case "fork-join":
		d.forkJoin(d.entry(), size, s.Width)
	case "chain":
		d.layered(d.entry(), size, 1, 0)
	case "fft":
		d.fft(d.entry(), 1<<size)
	case "gauss":
		d.gauss(d.entry(), size)
	}
	d.exit()
}

// Check tells why n graphs of the shape cannot be made.
func (s Shape) Check(n int) error {
	low, high := s.sizes()
	switch {
	case !slices.Contains(Kinds(), s.Kind):
		return fmt.Errorf("kind %q is unknown%s; the kinds are %s", s.Kind, nearest.Hint(s.Kind, Kinds()), strings.Join(Kinds(), ", "))
	case n < 1 || n > datafile.MaxGraphs:
		return fmt.Errorf("count is %d, but must be from 1 to %d", n, datafile.MaxGraphs)
	case low < 1:
		return fmt.Errorf("size is %d, but must be at least 1", low)
	case low > high:
		return fmt.Errorf("size goes from %d down to %d; give the low end first", low, high)
	case s.Width < 0 || s.Width == 0 && (s.Kind == "layered" || s.Kind == "fork-join"):
		return fmt.Errorf("width is %d, but must be at least 1", s.Width)
	case !(s.Density >= 0 && s.Density <= 1):
		return fmt.Errorf("density is %v, but must be from 0 to 1", s.Density)
	case s.Kind == "gauss" && low < 2:
		return fmt.Errorf("size is %d, but gauss needs at least 2", low)
	}
	for _, size := range []int{low, high} {
		if s.Kind == "fft" && (size < 2 || bits.OnesCount(uint(size)) != 1) {
			return fmt.Errorf("size is %d, but fft needs a power of 2, from 2 up", size)
		}
	}
	if err := s.checkLimits(n, high); err != nil {
		return fmt.Errorf("size is %d in %d graphs: %w", high, n, err)
	}
	err := cmp.Or(s.Work.check("work"), s.Data.check("data"))
	if err != nil || math.IsNaN(s.DataRatio) {
		return err
	}
	return checkAmount("data_ratio", s.DataRatio)
}

func (s Shape) checkLimits(n, maxSize int) error {
	// Floats, because these products may not fit an int.
	size, width := float64(maxSize), float64(s.Width)
	tasks, edgesEach := size, 2.0
	switch s.Kind {
	case "chain":
		edgesEach = 1
	case "layered":
		edgesEach = 1 + s.Density*(min(width, size)-1)/2
	case "fork-join":
		tasks = size * (width + 1)
	case "fft":
		tasks = size * float64(1+bits.Len(uint(maxSize)))
	case "gauss":
		tasks = size * (size + 1) / 2
	}
	switch {
	case tasks > datafile.MaxTasks:
		return datafile.Exceeded(datafile.MaxTasks, "tasks in a graph")
	case tasks*edgesEach > datafile.MaxEdges:
		return datafile.Exceeded(datafile.MaxEdges, "edges in a graph")
	case float64(n)*tasks*(1+edgesEach) > datafile.MaxLibraryParts:
		return datafile.Exceeded(datafile.MaxLibraryParts, "tasks and edges in a library")
	case s.Kind == "layered" && float64(n)*size*min(width, size) > 1e9:
		return datafile.Exceeded(1e9, "pairs of tasks to draw edges for (graphs × size × width)")
	}
	return nil
}

func (d *draft) layered(entry, tasks, width int, density float64) {
	above := []int{entry}
	for made := 0; made < tasks; {
		layer := make([]int, min(1+d.rng.IntN(width), tasks-made))
		for i := range layer {
			var parents []int
			sure := d.rng.IntN(len(above))
			for j, parent := range above {
				if j == sure || d.rng.Float64() < density {
					parents = append(parents, parent)
				}
			}
			layer[i] = d.task(fmt.Sprintf("t%d", made), parents...)
			made++
		}
		above = layer
	}
}

func (d *draft) forkJoin(fork, stages, width int) {
	for stage := range stages {
		branches := make([]int, width)
		for i := range branches {
			branches[i] = d.task(fmt.Sprintf("branch%d_%d", stage, i), fork)
		}
		fork = d.task(fmt.Sprintf("join%d", stage), branches...)
	}
}

// fft is the recursive transform of m points: a tree of 2m−1 calls, then
// log2(m) levels of m butterflies (Topcuoglu, Hariri and Wu, 2002).
func (d *draft) fft(entry, m int) {
	level := []int{d.task("call1", entry)}
	for len(level) < m {
		next := make([]int, 2*len(level))
		for i := range next {
			next[i] = d.task(fmt.Sprintf("call%d", len(next)+i), level[i/2])
		}
		level = next
	}
	for span := 1; span < m; span *= 2 {
		next := make([]int, m)
		for i := range next {
			next[i] = d.task(fmt.Sprintf("butterfly%d_%d", span, i), level[i], level[i^span])
		}
		level = next
	}
}

// gauss is the elimination of an m × m matrix: step k finds a pivot and updates
// the columns to its right, (m² + m − 2)/2 tasks in all (ibid.).
func (d *draft) gauss(entry, m int) {
	latest := make([]int, m+1) // by column, from 1: the task that last changed it
	latest[1] = entry
	for k := 1; k < m; k++ {
		pivot := d.task(fmt.Sprintf("pivot%d", k), latest[k])
		for j := k + 1; j <= m; j++ {
			parents := []int{pivot}
			if k > 1 {
				parents = append(parents, latest[j])
			}
			latest[j] = d.task(fmt.Sprintf("update%d_%d", k, j), parents...)
		}
	}
}
