package env

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/allot-rl/allot/graphs"
)

// Generator says which graphs are made where the settings name no files.
type Generator struct {
	Kind      string   `yaml:"kind" reader:"" oneof:"random layered fork-join chain fft gauss" optional:"" doc:"the graphs that are made unless graphs names files"`
	Count     int      `yaml:"count" reader:"" doc:"how many graphs are made"`
	Size      Range    `yaml:"size" reader:"" zero:"auto" doc:"inner tasks, or the stages, points or rows that the kind counts; [low, high] draws one for each graph"`
	Width     int      `yaml:"width" reader:"" doc:"most tasks in a layer of layered, and branches in a stage of fork-join"`
	Density   float64  `yaml:"density" reader:"" doc:"layered: chance of each further edge from the layer before"`
	Work      Range    `yaml:"work" reader:"" unit:"work" zero:"auto" doc:"a task's work, or [low, high] to draw it evenly; auto is from 0 to 1.2"`
	Data      Range    `yaml:"data" reader:"" unit:"data" zero:"auto" doc:"an edge's data, or [low, high] to draw it evenly; auto follows data_ratio"`
	DataRatio *float64 `yaml:"data_ratio" reader:"" zero:"auto" doc:"a graph's data over its work; auto is 1, and about that in the default graphs"`
}

// defaultGenerator makes the default library.
func defaultGenerator() Generator {
	shape := graphs.DefaultShape("random")
	return Generator{Kind: shape.Kind, Count: 50, Width: shape.Width, Density: shape.Density}
}

func (g Generator) validate() error {
	switch {
	case g == Generator{}:
		return nil
	case g.Size.Low != math.Trunc(g.Size.Low) || g.Size.High != math.Trunc(g.Size.High):
		return fmt.Errorf("generate.size must be a whole number, or [low, high] of two, not %v", g.Size.Mean())
	case max(math.Abs(g.Size.Low), math.Abs(g.Size.High)) > huge || g.Size.Low > 0 && g.Size.High == 0:
		return fmt.Errorf("generate.size cannot go from %v to %v", g.Size.Low, g.Size.High)
	case g.Data != Range{} && g.DataRatio != nil:
		return errors.New("generate.data and generate.data_ratio both give the data; set only one")
	}
	// The errors of a shape begin with the name of its setting.
	if err := g.shape().Check(g.Count); err != nil {
		return fmt.Errorf("generate.%w", err)
	}
	return nil
}

func (g Generator) shape() graphs.Shape {
	s := graphs.DefaultShape(cmp.Or(g.Kind, "random"))
	s.Size, s.MaxSize, s.Width, s.Density = int(g.Size.Low), int(g.Size.High), g.Width, g.Density
	s.Work, s.Data = graphs.Range(g.Work), graphs.Range(g.Data)
	if g.DataRatio != nil {
		s.DataRatio = *g.DataRatio
	} else if g.Work != (Range{}) { // the data as drawn has nothing to do with such work
		s.DataRatio = 1
	}
	return s
}

// Graphs makes the library. The zero Generator makes the default one.
func (g Generator) Graphs(seed uint64) ([]*graphs.Graph, error) {
	g = cmp.Or(g, defaultGenerator())
	if err := g.validate(); err != nil {
		return nil, err
	}
	return g.shape().Generate(g.Count, seed)
}

// IsDefault reports whether g is as the default settings have it.
func (g Generator) IsDefault() bool { return g == Generator{} || g == defaultGenerator() }

// Unused names a setting that is changed, though the kind does not read it, or is "".
func (g Generator) Unused() string {
	switch usual := defaultGenerator(); {
	case g.IsDefault():
	case g.Width != usual.Width && g.Kind != "layered" && g.Kind != "fork-join":
		return "width"
	case g.Density != usual.Density && g.Kind != "layered":
		return "density"
	}
	return ""
}
