package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Export gives a file that Load reads back as c. It holds the secrets in full.
func (c *Config) Export() ([]byte, error) {
	values := map[string]string{}
	for _, k := range c.keys() {
		values[k.name] = k.text()
	}
	return yaml.Marshal(values)
}

func (c *Config) applyYAML(text []byte) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var document yaml.Node
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return err
	}
	if err := decoder.Decode(new(yaml.Node)); !errors.Is(err, io.EOF) {
		return errors.New("there is more than one YAML document: remove the --- between them")
	}
	reader := yamlReader{keys: c.keys(), lines: map[string]int{}}
	return reader.section("", document.Content[0])
}

type yamlReader struct {
	keys  []key
	lines map[string]int // where each name was first seen
}

func (r yamlReader) section(prefix string, node *yaml.Node) error {
	if isNull(node) {
		return nil
	}
	if node.Kind != yaml.MappingNode {
		return fmt.Errorf("line %d: expected keys with values, such as %s", node.Line, r.firstUnder(prefix))
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if err := r.entry(prefix+pair[0].Value, pair[0].Line, resolve(pair[1])); err != nil {
			return err
		}
	}
	return nil
}

func (r yamlReader) entry(name string, line int, value *yaml.Node) error {
	if first, repeated := r.lines[name]; repeated {
		return fmt.Errorf("line %d: %s is already set on line %d: keep one of them", line, name, first)
	}
	r.lines[name] = line
	if r.firstUnder(name+".") != "" {
		return r.section(name+".", value)
	}
	at := slices.IndexFunc(r.keys, func(k key) bool { return k.name == name })
	if at < 0 {
		return fmt.Errorf("line %d: unknown key %.80q: the nearest valid key is %s", line, name, r.suggest(name))
	}
	if isNull(value) {
		return nil
	}
	text, err := flatten(value, r.keys[at].field.Kind())
	if err == nil {
		err = r.keys[at].set(text)
	}
	if err != nil {
		return fmt.Errorf("line %d: %s: %w", line, name, err)
	}
	return nil
}

func (r yamlReader) firstUnder(prefix string) string {
	for _, k := range r.keys {
		if strings.HasPrefix(k.name, prefix) {
			return k.name
		}
	}
	return ""
}

// suggest gives the key that has the same name in another section, or else the
// key or section that is spelled most like it.
func (r yamlReader) suggest(name string) string {
	leaf := name[strings.LastIndex(name, ".")+1:]
	var all, misplaced []string
	for _, k := range r.keys {
		all = append(all, k.name)
		if dot := strings.LastIndex(k.name, "."); dot >= 0 {
			all = append(all, k.name[:dot])
		}
		if strings.HasSuffix("."+k.name, "."+leaf) {
			misplaced = append(misplaced, k.name)
		}
	}
	if len(misplaced) > 0 {
		all = misplaced
	}
	return nearest(all, fmt.Sprintf("%.80s", name), func(candidate string) string { return candidate })
}

// flatten gives a value in the form that it has in the environment.
func flatten(node *yaml.Node, want reflect.Kind) (string, error) {
	var items []string
	switch {
	case node.Kind == yaml.ScalarNode:
		return node.Value, nil
	case slices.ContainsFunc(node.Content, func(n *yaml.Node) bool { return n.Kind != yaml.ScalarNode }):
		return "", errors.New("nested too deeply: write plain values")
	case node.Kind == yaml.SequenceNode && want == reflect.Slice:
		for _, item := range node.Content {
			items = append(items, item.Value)
		}
	case node.Kind == yaml.MappingNode && want == reflect.Map:
		for pair := range slices.Chunk(node.Content, 2) {
			items = append(items, pair[0].Value+"="+pair[1].Value)
		}
	default:
		return "", errors.New("write a single value, in quotes if it starts with [ or {")
	}
	return strings.Join(items, ","), nil
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }
