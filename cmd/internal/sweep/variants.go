package sweep

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/settings"
)

// VariantKey stands before the grid's keys in a spec that has variants. Its values are their names.
const VariantKey = "variant"

// readVariants reads a mapping from names to settings, as the choices of one more axis.
func (p *specParser) readVariants(node *yaml.Node) (variants []choice, _ error) {
	node = resolve(node)
	if node.Kind != yaml.MappingNode || len(node.Content) == 0 {
		return nil, p.errorf(node.Line, "variants must give each name its settings, as in {DQN: {agent.double: false}, Double DQN: {}}")
	}
	for pair := range slices.Chunk(node.Content, 2) {
		name, line := strings.TrimSpace(resolve(pair[0]).Value), pair[0].Line
		switch {
		case name == "":
			return nil, p.errorf(line, "a variant needs a name")
		case policies.Reserved(name):
			return nil, p.errorf(line, "a variant cannot be called %q, which names a baseline or a bound", name)
		case slices.ContainsFunc(variants, func(v choice) bool { return v.text == name }):
			return nil, p.errorf(line, "the variant %q is listed twice", name)
		}
		sets, err := settings.Flatten(pair[1], p.name)
		if err != nil {
			return nil, err
		}
		v := choice{key: VariantKey, text: name}
		v.command, err = p.readCommand(find(sets, commandKey))
		if err != nil {
			return nil, err
		}
		v.sets = slices.DeleteFunc(sets, func(a settings.Assignment) bool { return a.Key == commandKey })
		variants = append(variants, v)
	}
	return variants, nil
}

const commandKey = "command"

// readCommand takes nil for a variant without one.
func (p *specParser) readCommand(a *settings.Assignment) (*command, error) {
	if a == nil {
		return nil, nil
	}
	var words []string
	for _, item := range items(a.Value) {
		if item.Kind != yaml.ScalarNode {
			words = nil
			break
		}
		words = append(words, item.Value)
	}
	switch {
	case len(words) == 0 || strings.TrimSpace(words[0]) == "" || a.Value.ShortTag() == "!!null":
		return nil, p.errorf(a.Line, "command takes a line for the shell, or a list of a program and its arguments, as in [python, agent.py]")
	case a.Value.Kind == yaml.ScalarNode:
		return &command{line: strings.TrimSpace(words[0])}, nil
	}
	return &command{words: words}, nil
}

// exclusive pairs the settings of which the one set last wins.
var exclusive = map[string]string{"arrivals.load": "arrivals.rate", "generate.data": "generate.data_ratio", "platform.compute_power": "platform.kappa"}

// checkVariants refuses a variant's setting that the seeds or the grid would overrule.
func (p *specParser) checkVariants() error {
	sameAs := map[string]string{}
	for a, b := range exclusive {
		sameAs[a], sameAs[b] = b, a
	}
	for _, v := range p.variants {
		for _, a := range v.sets {
			switch {
			case a.Key == seedKey:
				return p.errorf(a.Line, "the variant %q sets %s, but all variants take the spec's seeds", v.text, seedKey)
			case find(p.grid, a.Key) != nil || find(p.grid, sameAs[a.Key]) != nil:
				return p.errorf(a.Line, "the variant %q sets %s, which the grid would overrule; keep one of them", v.text, a.Key)
			}
		}
	}
	return nil
}

// readBaselines reads a list of names. An empty one is not nil.
func (p *specParser) readBaselines(node *yaml.Node) ([]string, error) {
	names := []string{}
	for _, item := range items(node) {
		// YAML ends an item of [fixed:2,3] at the comma.
		last := len(names) - 1
		if last >= 0 && strings.HasPrefix(names[last], "fixed:") && strings.IndexAny(item.Value, "0123456789") == 0 {
			return nil, p.errorf(item.Line, `%s lacks its units; in a list, put the name in quotes, as in "fixed:2,3"`, names[last])
		}
		if err := policies.CheckName(item.Value); err != nil {
			return nil, p.errorf(item.Line, "baselines: %w", err)
		}
		if slices.Contains(names, item.Value) {
			return nil, p.errorf(item.Line, "baselines lists %s twice", item.Value)
		}
		names = append(names, item.Value)
	}
	return names, nil
}

// byVariant words, for each setting that variants give, its value in each of them.
func (s *Spec) byVariant() map[string]string {
	texts := map[string]string{}
	for _, v := range s.variants {
		for _, a := range v.sets {
			texts[a.Key] = ""
		}
	}
	for key := range texts {
		var parts []string
		for cells := range slices.Chunk(s.cells, len(s.cells)/len(s.variants)) {
			value, _ := cells[0].settings.Value(key)
			parts = append(parts, cells[0].values[0]+": "+value)
		}
		texts[key] = strings.Join(parts, "; ")
	}
	return texts
}
