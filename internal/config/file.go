package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const maxFileKiB = 256

func (c *Config) applyFile(path string) error {
	const maxSize = maxFileKiB << 10
	file, err := os.Open(path)
	if err != nil {
		return errors.Unwrap(err) // The caller names the path.
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxSize+1))
	if err != nil {
		return errors.Unwrap(err)
	}
	if len(text) > maxSize {
		return fmt.Errorf("larger than %d KiB: check that it is the right file", maxFileKiB)
	}
	return c.applyYAML(text, filepath.Dir(path))
}

// applyYAML reads YAML nodes and not Go values. Nodes keep their line numbers for errors,
// and their exact text, so that a password such as 0123 does not become a number.
func (c *Config) applyYAML(text []byte, dir string) error {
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
	reader := fileReader{config: c, dir: dir, lines: map[string]int{}}
	return reader.section("", document.Content[0])
}

// fileReader applies the entries of one file to a Config.
type fileReader struct {
	config *Config
	dir    string         // the file's folder
	lines  map[string]int // the line of each key or section read so far
}

func (r fileReader) section(prefix string, node *yaml.Node) error {
	if isNull(node) {
		return nil
	}
	if node.Kind != yaml.MappingNode {
		example, _ := firstKeyUnder(prefix)
		return fmt.Errorf("line %d: expected keys with values, such as %s", node.Line, example)
	}
	for pair := range slices.Chunk(node.Content, 2) {
		name, value := pair[0], pair[1]
		if value.Kind == yaml.AliasNode {
			value = value.Alias
		}
		if err := r.entry(prefix+name.Value, name.Line, value); err != nil {
			return err
		}
	}
	return nil
}

func (r fileReader) entry(name string, line int, value *yaml.Node) error {
	if first, repeated := r.lines[name]; repeated {
		return fmt.Errorf("line %d: %s is already set on line %d: keep one of them", line, name, first)
	}
	r.lines[name] = line
	if _, isSection := firstKeyUnder(name + separator); isSection {
		return r.section(name+separator, value)
	}
	at := slices.IndexFunc(keys, func(k key) bool { return k.name == name })
	if at < 0 {
		return fmt.Errorf("line %d: unknown key %.80q: the nearest valid key is %s", line, name, suggest(name))
	}
	if isNull(value) {
		return nil
	}
	text, err := nodeText(value, keys[at].field.Type.Kind())
	if err == nil {
		err = r.config.set(keys[at], text, r.dir)
	}
	if err != nil {
		return fmt.Errorf("line %d: %s: %w", line, name, err)
	}
	return nil
}

// nodeText returns a value as it would be written in an environment variable.
func nodeText(node *yaml.Node, want reflect.Kind) (string, error) {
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

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }
