package sweep

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/allot-rl/allot/cmd/internal/settings"
)

// cell is one choice of a variant, and of a value for each key of the grid.
type cell struct {
	label, folder string
	values, shown []string
	settings      settings.Settings
	base          *settings.Settings // see [baseFor]
	command       *command           // what trains and scores its agent in allot's place, if anything
}

// choice is one value of one key, or one variant.
type choice struct {
	key, text string
	shown     string // the text as it was written, if that has a unit or is low..high
	sets      []settings.Assignment
	command   *command
}

// multiply makes the cells. The last key changes fastest.
func (p *specParser) multiply() error {
	seeds := len(p.seeds)
	for _, axis := range p.grid {
		if other := find(p.grid, exclusive[axis.Key]); other != nil {
			return p.errorf(other.Line, "%s and %s overrule each other; sweep one of them", axis.Key, other.Key)
		}
	}
	rows := [][]choice{nil}
	if len(p.variants)*seeds > maxRuns {
		return fmt.Errorf("%s: the sweep has more than %d runs", p.name, maxRuns)
	} else if p.variants != nil {
		rows = slices.Collect(slices.Chunk(p.variants, 1))
	}
	for _, axis := range p.grid {
		choices, err := p.choices(axis)
		if err != nil {
			return err
		}
		if len(rows)*len(choices)*seeds > maxRuns {
			return p.errorf(axis.Line, "the sweep has more than %d runs", maxRuns)
		}
		var longer [][]choice
		for _, row := range rows {
			for _, c := range choices {
				longer = append(longer, append(slices.Clone(row), c))
			}
		}
		rows = longer
	}
	for _, row := range rows {
		c, err := p.cell(row)
		if err != nil {
			return err
		}
		p.cells = append(p.cells, c)
	}
	return nil
}

func (p *specParser) choices(axis settings.Assignment) (choices []choice, _ error) {
	var written []string
	for _, item := range items(axis.Value) {
		var s settings.Settings
		if err := s.Set(axis.Key, item, ""); err != nil {
			return nil, p.errorf(item.Line, "%w", err)
		}
		// As the settings spell it, so that 1e-3 and 0.001 are one cell.
		text, err := s.Value(axis.Key)
		if err != nil || strings.Contains(text, `"`) {
			text = asWritten(item)
		}
		if slices.ContainsFunc(choices, func(c choice) bool { return c.text == text }) {
			return nil, p.errorf(item.Line, "%s lists %s twice", axis.Key, text)
		}
		c := choice{key: axis.Key, text: text, sets: []settings.Assignment{{Key: axis.Key, Value: item, Line: item.Line}}}
		hasUnit := slices.ContainsFunc(items(item), func(n *yaml.Node) bool { return settings.HasUnit(n.Value) })
		isRange := strings.Contains(item.Value, "..") && !strings.Contains(text, "..")
		if isRange || hasUnit && settings.TakesUnits(axis.Key) {
			c.shown = asWritten(item)
		}
		choices, written = append(choices, c), append(written, item.Value)
	}
	if err := settings.CheckSharedUnit(written); err != nil && settings.TakesUnits(axis.Key) {
		return nil, p.errorf(axis.Line, "%s %w", axis.Key, err)
	}
	if len(choices) == 0 {
		return nil, p.errorf(axis.Line, "%s lists no value", axis.Key)
	}
	return choices, nil
}

// asWritten spells a list of one as its item, and a site as {name: lab, cores: 10}.
func asWritten(node *yaml.Node) string {
	var texts []string
	for _, item := range items(node) {
		texts = append(texts, itemAsWritten(item))
	}
	if len(texts) == 1 {
		return texts[0]
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

func itemAsWritten(node *yaml.Node) string {
	switch node.Kind {
	case yaml.AliasNode:
		return itemAsWritten(node.Alias)
	case yaml.MappingNode:
		var fields []string
		for pair := range slices.Chunk(node.Content, 2) {
			fields = append(fields, pair[0].Value+": "+itemAsWritten(pair[1]))
		}
		return "{" + strings.Join(fields, ", ") + "}"
	}
	return node.Value
}

// cell lays the base, the steps and the row's values over the preset.
func (p *specParser) cell(row []choice) (c cell, err error) {
	c.label, c.folder = "base", "base"
	all, preset := slices.Clone(p.base), find(p.base, "preset")
	if p.steps != nil {
		all = append(all, *p.steps)
	}
	var labels, names []string
	for _, choice := range row {
		preset = cmp.Or(find(choice.sets, "preset"), preset)
		all, c.values = append(all, choice.sets...), append(c.values, choice.text)
		c.shown = append(c.shown, choice.shown)
		labels, names = append(labels, choice.key+"="+cmp.Or(choice.shown, choice.text)), append(names, choice.key+"="+fileName(choice.text, 40))
	}
	c.settings, err = p.settings(preset, all)
	if err != nil {
		return c, err
	}
	if p.derive != inEachCell && p.format > lastWithoutBase {
		// A preset is a scenario of its own, so each has its own base.
		base, err := p.settings(preset, p.base)
		if err != nil {
			return c, err
		}
		c.base = baseFor(c.settings, base)
	}
	if p.variants != nil {
		labels[0], c.command = row[0].text, row[0].command
	}
	if len(row) > 0 {
		slices.Sort(names) // the order of the grid's keys moves no run
		c.label, c.folder = strings.Join(labels, " "), shorten(strings.Join(names, ","), 120)
	}
	return c, nil
}

// settings lays assignments over a preset, which may be nil, and stands for any among them.
func (p *specParser) settings(preset *settings.Assignment, sets []settings.Assignment) (settings.Settings, error) {
	sets = slices.DeleteFunc(slices.Concat(oldDefaults(p.format), sets), func(a settings.Assignment) bool { return a.Key == "preset" || a.Key == seedKey })
	if preset != nil {
		sets = slices.Insert(sets, 0, *preset)
	}
	s := settings.Default()
	if p.format <= lastWithOneLearner {
		s = settings.Cautious()
	}
	for _, a := range sets {
		if err := s.Set(a.Key, a.Value, filepath.Dir(p.path)); err != nil {
			return s, p.errorf(a.Line, "%w", err)
		}
	}
	return s, nil
}

var notPlain = regexp.MustCompile(`[^a-z0-9.-]+|\.$`)

// fileName is safe on any file system and in any shell. Where that loses
// something of the text, a hash keeps it apart from others.
func fileName(text string, longest int) string {
	if notPlain.MatchString(text) {
		plain := strings.Trim(notPlain.ReplaceAllString(strings.ToLower(text), "_"), "_")
		return shorten(plain+"_"+shortHash(text), longest)
	}
	return shorten(text, longest)
}

func shorten(name string, longest int) string {
	if len(name) <= longest {
		return name
	}
	return name[:longest-9] + "_" + shortHash(name)
}

func shortHash(text string) string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(text))) }
