package settings

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/datafile"
)

const maxFileSize = 4 << 20

// Parse reads one YAML document, with its merge keys expanded. An empty one is an
// empty mapping.
func Parse(text []byte, path string) (*yaml.Node, error) {
	if len(text) > maxFileSize {
		return nil, fmt.Errorf("%s has %d bytes, too many for settings; the limit is %d", path, len(text), maxFileSize)
	}
	root := &yaml.Node{Kind: yaml.MappingNode}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for found := false; ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			if err := checkNames(root, path); err != nil {
				return nil, err
			}
			return root, expandMerges(root, path)
		case err != nil:
			return nil, fmt.Errorf("%s is not valid YAML: %w%s", path, err, hiddenCause(text))
		case len(document.Content) == 0 || isNull(document.Content[0]):
		case found:
			return nil, fmt.Errorf("%s:%d: a second YAML document begins; keep one", path, document.Line)
		default:
			root, found = document.Content[0], true
		}
	}
}

// checkNames refuses a stray byte in a key or a value.
func checkNames(node *yaml.Node, path string) error {
	if err := datafile.CheckName(node.Value); err != nil {
		return fmt.Errorf("%s:%d: %w", path, node.Line, err)
	}
	for _, inner := range node.Content {
		if err := checkNames(inner, path); err != nil {
			return err
		}
	}
	return nil
}

// hiddenCause names what pasting and editors leave in a file, which the parser's
// messages do not.
func hiddenCause(text []byte) string {
	for i, line := range strings.Split(string(text), "\n") {
		switch start := strings.TrimLeft(line, " "); {
		case strings.HasPrefix(start, "\t"):
			return fmt.Sprintf("; line %d is indented with a tab, where YAML needs spaces", i+1)
		case strings.HasPrefix(start, "```"):
			return fmt.Sprintf("; line %d is a Markdown fence", i+1)
		case strings.Contains(line, "\u00a0"):
			return fmt.Sprintf("; line %d has a no-break space, where YAML needs a plain one", i+1)
		}
	}
	return ""
}

// Apply lays a mapping from the file at path over s, key by key in its order.
// Keys may be nested or dotted. The key preset applies first, and derived last.
func (s *Settings) Apply(root *yaml.Node, path string) error {
	assignments, err := Flatten(root, path)
	if err != nil {
		return err
	}
	turn := map[string]int{"preset": -1, "format": -1, derivedKey: 1}
	slices.SortStableFunc(assignments, func(a, b Assignment) int { return turn[a.Key] - turn[b.Key] })
	for _, a := range assignments {
		if err := s.Set(a.Key, a.Value, filepath.Dir(path)); err != nil {
			return fmt.Errorf("%s:%d: %w", path, a.Line, err)
		}
	}
	isMissing := func(key string) bool {
		return !slices.ContainsFunc(assignments, func(a Assignment) bool { return a.Key == key })
	}
	if !slices.ContainsFunc(learningKeys, isMissing) {
		s.forgetDefaults()
	}
	return nil
}

// Assignment is one dotted key of a file, with its value.
type Assignment struct {
	Key   string
	Value *yaml.Node
	Line  int
}

// Flatten lists what a mapping from the file at path assigns.
func Flatten(root *yaml.Node, path string) ([]Assignment, error) {
	var all []Assignment
	lines := map[string]int{}
	var walk func(node *yaml.Node, prefix string) error
	walk = func(node *yaml.Node, prefix string) error {
		node = resolve(node)
		if isNull(node) {
			return nil
		} else if node.Kind != yaml.MappingNode {
			return fmt.Errorf("%s:%d: expected lines of the form %skey: value", path, node.Line, prefix)
		}
		for i := 0; i+1 < len(node.Content); i += 2 {
			key, value, line := prefix+Canonical(node.Content[i].Value), resolve(node.Content[i+1]), node.Content[i].Line
			if isSection(key) {
				if err := walk(value, key+"."); err != nil {
					return err
				}
				continue
			}
			if prefix == "" && IsTemplate(node.Content[i+1]) && !slices.Contains(Keys(), key) {
				continue
			}
			if strings.Trim(node.Content[i].Value, "0123456789") == "" && node.Style&yaml.FlowStyle != 0 {
				return fmt.Errorf("%s:%d: there is no setting %q; between braces a comma ends a value, so write decimals with a point", path, line, key)
			}
			if before, ok := lines[key]; ok {
				return fmt.Errorf("%s:%d: %s is set twice, first on line %d", path, line, key, before)
			}
			lines[key] = line
			all = append(all, Assignment{key, value, line})
		}
		return nil
	}
	err := walk(root, "")
	return all, err
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

// Assign applies key=value. The value is taken as it stands, unless it is a
// list in square brackets.
func (s *Settings) Assign(assignment string) error {
	key, text, ok := strings.Cut(assignment, "=")
	if !ok {
		return errors.New("expected key=value")
	}
	value := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.TrimSpace(text)}
	if strings.HasPrefix(value.Value, "[") && strings.HasSuffix(value.Value, "]") {
		var err error
		value, err = Parse([]byte(text), "the list")
		if err != nil {
			return err
		}
	}
	return s.Set(Canonical(key), value, "")
}

// Set gives one key a value. Paths are taken relative to dir.
func (s *Settings) Set(key string, value *yaml.Node, dir string) error {
	switch {
	case key == "preset":
		return s.Preset(strings.ToLower(value.Value))
	case key == "format":
		return checkFormat(value.Value)
	case key == derivedKey:
		return s.setDerived(resolve(value))
	case isSection(key):
		return fmt.Errorf("%s is a section; name one of its settings, which allot config lists", key)
	}
	f, err := s.field(key)
	if err != nil {
		return err
	}
	before, graphs, defaults := f.String(), s.Env.Graphs, s.learningDefaults()
	if err := f.set(resolve(value), dir); err != nil {
		return fmt.Errorf("%s %w", key, err)
	}
	changed := f.String() != before
	s.noteWorkUnit(f, resolve(value))
	if strings.HasPrefix(key, generateSection) {
		s.generated(changed)
	}
	s.given(key, changed)
	s.replacedGraphs(graphs)
	s.followModel(key, defaults)
	// Of settings that exclude each other, the one set last wins.
	switch a := &s.Env.Arrivals; {
	case key == "arrivals.load" && a.Load == env.Range{}:
		return errors.New("arrivals.load must be above 0") // 0 would stand for a trace's own times
	case key == "arrivals.load":
		a.Rate = env.Range{}
	case key == "arrivals.rate":
		a.Load = env.Range{}
	case key == "arrivals.trace" && a.Trace != "":
		a.Process = "trace"
	case key == "users.link_factor" && s.Env.Users.LinkFactor != nil:
		s.Env.Users.SNR = nil
	case key == "users.snr_db" && s.Env.Users.SNR != nil:
		s.Env.Users.LinkFactor = nil
	case key == "platform.compute_power":
		s.Env.Platform.Kappa = 0
	case key == "generate.data" && s.Env.Generate.Data != env.Range{}:
		s.Env.Generate.DataRatio = nil
	case key == "generate.data_ratio" && s.Env.Generate.DataRatio != nil:
		s.Env.Generate.Data = env.Range{}
	}
	return nil
}

func checkFormat(text string) error {
	switch format, err := wholeNumber(text); {
	case err != nil || format < 1:
		return fmt.Errorf("format must be from 1 to %d, not %q", Format, text)
	case format > Format:
		return fmt.Errorf("these settings have format %d, but this allot reads up to %d; install a newer one", format, Format)
	}
	return nil
}

// set returns errors that read on from the key.
func (f field) set(node *yaml.Node, dir string) error {
	if word := f.Tag.Get("zero"); word != "" && strings.EqualFold(strings.TrimSpace(node.Value), word) {
		f.Value.SetZero()
		return nil
	}
	if sites, ok := f.Value.Addr().Interface().(*[]env.Site); ok {
		return readSites(sites, node)
	}
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	texts := make([]string, len(items))
	for i, item := range items {
		item = resolve(item)
		if item.Kind != yaml.ScalarNode {
			return errors.New("takes plain values, not nested ones")
		} else if !isNull(item) {
			texts[i] = strings.TrimSpace(item.Value)
		}
	}
	if f.Value.Kind() == reflect.Struct && len(texts) == 1 {
		texts = rangeMark.Split(texts[0], -1)
	}
	if err := CheckSharedUnit(texts); err != nil && f.Has("unit") {
		return err
	}
	switch {
	case f.Value.Kind() == reflect.Slice:
		if node.Kind != yaml.SequenceNode && texts[0] == "" {
			texts = nil
		}
		numbers := f.Value.Type().Elem().Kind() != reflect.String
		if len(texts) == 1 && numbers && strings.Contains(texts[0], ",") {
			return fmt.Errorf("takes a list in square brackets, as in [%s]", texts[0])
		}
		if len(texts) == 0 && f.Tag.Get("zero") != "" {
			return fmt.Errorf("is an empty list; give at least one number, or %s", f.Tag.Get("zero"))
		}
		list := reflect.MakeSlice(f.Value.Type(), len(texts), len(texts))
		for i, text := range texts {
			if err := f.parse(list.Index(i), text, dir); err != nil {
				return err
			}
		}
		f.Value.Set(list)
		return nil
	case f.Value.Kind() == reflect.Struct:
		return f.setRange(texts)
	case node.Kind == yaml.SequenceNode:
		return errors.New("takes one value, not a list")
	}
	return f.parse(f.Value, texts[0], dir)
}

var rangeMark = regexp.MustCompile(`\s*\.\.+\s*`)

func (f field) setRange(texts []string) error {
	if len(texts) < 1 || len(texts) > 2 {
		return errors.New("takes one number, or [low, high]")
	}
	if low, high, found := strings.Cut(texts[0], ","); found && strings.HasPrefix(f.Key, generateSection) {
		return fmt.Errorf("is %s, which could be one number or a range; write %[2]s.%[3]s or %[2]s..%[3]s", texts[0], low, strings.TrimSpace(high))
	}
	err := cmp.Or(f.parse(f.Value.Field(0), texts[0], ""), f.parse(f.Value.Field(1), texts[len(texts)-1], ""))
	if err != nil && strings.LastIndexAny(texts[0], "-–:") > 0 {
		return fmt.Errorf("%w; a range is low..high", err)
	}
	if word := f.Tag.Get("zero"); err == nil && word != "" && f.Value.IsZero() && !strings.EqualFold(texts[0], word) {
		return fmt.Errorf("must be above 0, or %s", word)
	}
	return err
}
