package settings

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/nearest"
)

// readSites returns errors that read on from the key.
func readSites(into *[]env.Site, node *yaml.Node) error {
	const example = "[{name: north, cores: 15}, {name: cloud, cores: 200, link_factor: 0.3}]"
	if node.Kind != yaml.SequenceNode || slices.ContainsFunc(node.Content, func(n *yaml.Node) bool { return resolve(n).Kind != yaml.MappingNode }) {
		return errors.New("takes a list such as " + example)
	}
	if len(node.Content) == 0 {
		return errors.New("is an empty list; give at least one site, or auto")
	}
	sites := make([]env.Site, len(node.Content))
	for i, item := range node.Content {
		if err := readSite(&sites[i], resolve(item)); err != nil {
			return fmt.Errorf("has a fault in site %d: %w", i+1, err)
		}
	}
	*into = sites
	return nil
}

func readSite(site *env.Site, mapping *yaml.Node) error {
	fields := fieldsOf(reflect.ValueOf(site).Elem())
	var known, seen []string
	for _, f := range fields {
		known = append(known, f.Key)
	}
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		key := Canonical(mapping.Content[i].Value)
		at := slices.Index(known, key)
		switch {
		case at < 0 && strings.Trim(key, "0123456789") == "":
			return fmt.Errorf("a site has no setting %q; between braces a comma ends a value, so write decimals with a point", key)
		case at < 0:
			return fmt.Errorf("a site has no setting %q%s; it has %s", key, nearest.Hint(key, known), strings.Join(known, ", "))
		case slices.Contains(seen, key):
			return fmt.Errorf("%s is set twice", key)
		}
		seen = append(seen, key)
		if err := fields[at].set(resolve(mapping.Content[i+1]), ""); err != nil {
			return fmt.Errorf("%s %w", key, err)
		}
		if key != "name" && fields[at].Value.IsZero() { // which would mean that it is left out
			return fmt.Errorf("%s must be above 0", key)
		}
	}
	return nil
}
