// Package sweep runs a study of seeds and settings into one folder: on this
// machine, in shards, or as Slurm job arrays. Workers meet only in that folder,
// where a file lock gives each run one writer.
package sweep

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/internal/check"
	"github.com/allot-rl/allot/internal/datafile"
	"github.com/allot-rl/allot/internal/nearest"
)

// maxRuns catches a slip in the spec before it fills a disk.
const maxRuns = 100_000

const (
	seedKey  = "train.seed"
	stepsKey = "train.steps"
)

// Spec is a sweep's YAML file, with its grid multiplied out.
type Spec struct {
	name   string // the file as errors call it
	path   string // absolute, as the spec's own paths are relative to it
	text   []byte
	format int // of the sweep, whose defaults it has

	keys      []string // VariantKey if there are variants, and those of the grid
	variants  []choice
	baselines []string // nil for each scenario's usual ones
	cells     []cell
	seeds     []uint64
	episodes  int   // of each run's evaluation
	doubt     error // refuses a new sweep, but not one that is stored
}

// ReadSpec reads a spec. It reads none of the files that the spec names.
func ReadSpec(path string) (*Spec, error) {
	text, err := datafile.Read(path)
	if err != nil {
		return nil, err
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	s, err := parseSpec(text, path, absolute, manifestFormat)
	if err != nil {
		return nil, err
	}
	return s, cmp.Or(s.doubt, s.checkEvaluation())
}

// specParser holds a spec's parts until all are known, as their order is free.
type specParser struct {
	*Spec
	base, grid        []settings.Assignment
	givenSeeds, steps *settings.Assignment
	derive            string // fromBase, inEachCell, or "" if the spec does not say
}

func parseSpec(text []byte, name, absolute string, format int) (*Spec, error) {
	root, err := settings.Parse(text, name)
	if err != nil {
		return nil, err
	}
	p := &specParser{Spec: &Spec{name: name, path: absolute, text: text, format: format, episodes: results.DefaultOptions().Episodes}}
	if err := p.readParts(root); err != nil {
		return nil, err
	}
	if p.derive == fromBase && format <= lastWithoutBase {
		return nil, fmt.Errorf("the spec says derive: %s, but in a sweep of format %d each cell derives its own; choose another --out", fromBase, format)
	}
	p.seeds, err = p.readSeeds()
	if err := cmp.Or(err, p.checkVariants()); err != nil {
		return nil, err
	}
	if p.variants != nil {
		p.keys = []string{VariantKey}
	}
	for _, axis := range p.grid {
		p.keys, p.doubt = append(p.keys, axis.Key), cmp.Or(p.doubt, p.checkCommas(axis))
	}
	if err := p.multiply(); err != nil {
		return nil, cmp.Or(p.doubt, err) // [0,5, 0,7] lists 0 twice, but that is not the cause
	}
	return p.Spec, nil
}

func (p *specParser) errorf(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", p.name, line, fmt.Errorf(format, args...))
}

func (p *specParser) readParts(root *yaml.Node) (err error) {
	parts := []string{"base", "variants", "grid", "baselines", "seeds", "steps", "episodes", "derive"}
	if root.Kind != yaml.MappingNode || len(root.Content) == 0 {
		return fmt.Errorf("%s is not a sweep's spec, which has some of the keys %s", p.name, strings.Join(parts, ", "))
	}
	lines := map[string]int{}
	for i := 0; i+1 < len(root.Content) && err == nil; i += 2 {
		key, value, line := settings.Canonical(root.Content[i].Value), root.Content[i+1], root.Content[i].Line
		if first, ok := lines[key]; ok {
			return p.errorf(line, "%s is set twice, first on line %d", key, first)
		}
		lines[key] = line
		if settings.IsTemplate(value) && !slices.Contains(parts, key) {
			continue
		}
		switch key {
		case "base":
			p.base, err = settings.Flatten(value, p.name)
		case "grid":
			p.grid, err = settings.Flatten(value, p.name)
		case "variants":
			p.variants, err = p.readVariants(value)
		case "baselines":
			p.baselines, err = p.readBaselines(value)
		case "seeds":
			p.givenSeeds = &settings.Assignment{Key: key, Value: value, Line: line}
		case "steps":
			p.steps = &settings.Assignment{Key: stepsKey, Value: value, Line: line}
		case "episodes":
			p.episodes, err = p.count(key, value)
		case "derive":
			p.derive = strings.ToLower(resolve(value).Value)
			if fault := check.OneOf(key, p.derive, fromBase, inEachCell); fault != nil {
				err = p.errorf(line, "%w", fault)
			}
		default:
			err = p.errorf(line, "a spec has no key %q%s; it has %s, and settings go under base or grid",
				key, nearest.Hint(key, parts), strings.Join(parts, ", "))
		}
	}
	if axis := find(p.grid, stepsKey); err == nil && axis != nil && p.steps != nil {
		return p.errorf(p.steps.Line, "steps and the grid's %s exclude each other; keep one", stepsKey)
	}
	return err
}

func (p *specParser) count(key string, value *yaml.Node) (int, error) {
	n, err := strconv.Atoi(resolve(value).Value)
	if err != nil || n < 1 || n > maxRuns {
		return 0, p.errorf(value.Line, "%s must be a whole number from 1 to %d, not %q", key, maxRuns, value.Value)
	}
	return n, nil
}

// readSeeds takes a count or a list. A train.seed among the settings is such a
// list too, and is no axis of the grid: a cell is summed up over its seeds.
func (p *specParser) readSeeds() (seeds []uint64, _ error) {
	setting := cmp.Or(find(p.grid, seedKey), find(p.base, seedKey))
	p.grid = slices.DeleteFunc(p.grid, func(a settings.Assignment) bool { return a.Key == seedKey })
	given := cmp.Or(p.givenSeeds, setting)
	switch {
	case given == nil:
		return []uint64{1}, nil
	case p.givenSeeds != nil && setting != nil:
		return nil, p.errorf(setting.Line, "seeds and %s exclude each other; keep one", seedKey)
	case p.givenSeeds != nil && resolve(given.Value).Kind != yaml.SequenceNode:
		n, err := p.count("seeds", given.Value)
		for seed := range uint64(n) {
			seeds = append(seeds, seed+1)
		}
		return seeds, err
	}
	for _, item := range items(given.Value) {
		seed, err := strconv.ParseUint(item.Value, 10, 64)
		if err != nil {
			return nil, p.errorf(item.Line, "a seed must be a whole number that is not negative, not %q", item.Value)
		}
		if slices.Contains(seeds, seed) {
			return nil, p.errorf(item.Line, "the seed %d is listed twice", seed)
		}
		seeds = append(seeds, seed)
	}
	if len(seeds) == 0 {
		return nil, p.errorf(given.Line, "%s lists no seed", given.Key)
	}
	return seeds, nil
}

func find(assignments []settings.Assignment, key string) *settings.Assignment {
	for _, a := range assignments {
		if a.Key == key {
			return &a
		}
	}
	return nil
}

func textNode(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// items are the values of a list. Anything else is a list of one.
func items(node *yaml.Node) (list []*yaml.Node) {
	node = resolve(node)
	if node.Kind != yaml.SequenceNode {
		return []*yaml.Node{node}
	}
	for _, item := range node.Content {
		list = append(list, resolve(item))
	}
	return list
}
