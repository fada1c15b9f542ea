package settings

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/mergekey"

	"github.com/allot-rl/allot/internal/datafile"
)

// maxMerged bounds the keys that merges copy, as a small file could ask for very many.
const maxMerged = 100_000

// merger replaces YAML's merge key << by the keys that it stands for. The library merges,
// but finds the merge keys only when it decodes into Go maps, which have neither lines nor order.
type merger struct {
	path    string
	done    map[*yaml.Node]bool // the anchored nodes that hold no merge key any more
	aliased map[*yaml.Node]bool
	merged  int
}

func expandMerges(root *yaml.Node, path string) error {
	m := merger{path: path, done: map[*yaml.Node]bool{}, aliased: map[*yaml.Node]bool{}}
	err := m.expand(root)
	for node := range m.done {
		if !m.aliased[node] {
			node.Anchor = "" // so that it does not pass for a template
		}
	}
	return err
}

// IsTemplate reports whether a value from Parse is a mapping that an alias refers
// to. At the top of a file, such a mapping may stand under a key of its own.
func IsTemplate(value *yaml.Node) bool { return value.Kind == yaml.MappingNode && value.Anchor != "" }

// expand goes in the file's order, so an anchor is done before any alias of it.
func (m *merger) expand(node *yaml.Node) (err error) {
	for _, child := range node.Content {
		if err := m.expand(child); err != nil {
			return err
		}
	}
	switch node.Kind {
	case yaml.AliasNode:
		m.aliased[node.Alias] = true
	case yaml.MappingNode:
		err = m.merge(node)
	default:
	}
	if node.Anchor != "" {
		m.done[node] = true
	}
	return err
}

// merge puts the merged keys first, since of arrivals.load and arrivals.rate the later one wins.
// As YAML has it, a mapping's own keys win, and then those of the earlier of several merged mappings.
func (m *merger) merge(mapping *yaml.Node) error {
	var own yaml.Node
	var sources []*yaml.Node
	for pair := range slices.Chunk(mapping.Content, 2) {
		switch key, value := pair[0], resolve(pair[1]); {
		case key.ShortTag() != "!!merge":
			own.Content = append(own.Content, pair...)
		case sources != nil:
			return fmt.Errorf("%s:%d: << is given twice; list the mappings, as in <<: [*a, *b]", m.path, key.Line)
		case value.Kind == yaml.SequenceNode:
			sources = value.Content
		default:
			sources = pair[1:]
		}
	}
	var layers []*yaml.Node
	for _, given := range slices.Backward(sources) {
		source := resolve(given)
		m.merged += 1 + len(source.Content)/2
		switch {
		case source.Kind != yaml.MappingNode:
			return fmt.Errorf("%s:%d: << takes a mapping or a list of mappings, as in <<: *name", m.path, given.Line)
		case source != given && !m.done[source]:
			return fmt.Errorf("%s:%d: a mapping cannot merge one that it is part of", m.path, given.Line)
		case m.merged > maxMerged:
			return fmt.Errorf("%s:%d: %w", m.path, given.Line, datafile.Exceeded(maxMerged, "merged keys"))
		}
		layers = append(layers, source)
	}
	merged, err := mergekey.New(mergekey.WithConflicts("last")).MergeMappings(yaml.MergeKeyInput{
		Target:  new(yaml.Node),
		Sources: append(layers, &own),
		Key:     func(key *yaml.Node) (any, error) { return Canonical(key.Value), nil },
	})
	if err != nil {
		return err
	}
	mapping.Content = merged.Content
	return nil
}
