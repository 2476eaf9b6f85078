package storerule

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/cespare/xxhash/v2"
	"go.yaml.in/yaml/v3"
)

const maxFileSize = 1 << 20

//go:embed shipped
var shipped embed.FS

// Load returns the shipped rules, overridden by those in a file or folder. The path may be empty.
func Load(path string) (*Set, error) {
	byStore, err := readAll(shipped, "shipped", "")
	if err == nil && path != "" {
		var own map[string]*Rule
		own, err = readPath(path)
		maps.Copy(byStore, own)
	}
	if err != nil {
		return nil, fmt.Errorf("store rules: %w", err)
	}
	return &Set{byStore: byStore}, nil
}

func readPath(path string) (map[string]*Rule, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("%w: name a YAML file, or a folder of them", err)
	}
	if info.IsDir() {
		return readAll(os.DirFS(path), ".", path)
	}
	return readAll(os.DirFS(filepath.Dir(path)), filepath.Base(path), filepath.Dir(path))
}

// readAll reads the file at root, or the YAML files under it. Errors give a file's path with dir in front.
func readAll(files fs.FS, root, dir string) (map[string]*Rule, error) {
	byStore := map[string]*Rule{}
	return byStore, fs.WalkDir(files, root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		// Passing over hidden names lets the folder be a Git checkout or a mounted ConfigMap.
		isHidden := name != root && strings.HasPrefix(entry.Name(), ".")
		extension := strings.ToLower(filepath.Ext(name))
		switch {
		case isHidden && entry.IsDir():
			return fs.SkipDir
		case isHidden, entry.IsDir(), name != root && extension != ".yaml" && extension != ".yml":
			return nil
		}
		if err := readFile(files, name, byStore); err != nil {
			return fmt.Errorf("%s: %w", filepath.Join(dir, name), err)
		}
		return nil
	})
}

func readFile(files fs.FS, name string, byStore map[string]*Rule) error {
	if info, err := fs.Stat(files, name); err == nil && info.Size() > maxFileSize {
		return fmt.Errorf("it is larger than %d MiB: split it into a folder of files", maxFileSize>>20)
	}
	text, err := fs.ReadFile(files, name)
	if err != nil {
		return err
	}
	// Only a decoder refuses unknown keys, and only a node knows its line, so each document is read as both.
	nodes, rules := yaml.NewDecoder(bytes.NewReader(text)), yaml.NewDecoder(bytes.NewReader(text))
	rules.KnownFields(true)
	for {
		var (
			document yaml.Node
			rule     *Rule
		)
		if err := nodes.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := rules.Decode(&rule); err != nil {
			return reword(err)
		}
		if rule == nil {
			continue // An empty document.
		}
		if err := add(byStore, rule, document.Content[0]); err != nil {
			return err
		}
	}
}

// add checks a rule against its YAML node, sets its fingerprint, and files it under each of its stores.
func add(byStore map[string]*Rule, rule *Rule, node *yaml.Node) error {
	for i := 0; i < len(node.Content); i += 2 {
		key := node.Content[i]
		if err := rule.check(key.Value, node.Content[i+1]); err != nil {
			return fmt.Errorf("line %d: %s: %w", key.Line, key.Value, err)
		}
	}
	if len(rule.Stores) == 0 {
		return fmt.Errorf("line %d: the rule names no store: add stores: [shop.example]", node.Line)
	}
	for _, store := range rule.Stores {
		if other := byStore[store]; other != nil && other != rule {
			return fmt.Errorf("line %d: %s has a rule already: keep one of the two", node.Line, store)
		}
		byStore[store] = rule
	}
	text, err := yaml.Marshal(node)
	rule.fingerprint = xxhash.Sum64(text)
	return err
}

var (
	unknownKey = regexp.MustCompile(`field (\S+) not found in type \S+`)
	wrongShape = regexp.MustCompile(`cannot unmarshal (.+) into (\S+)`)
)

// shapeNames describes Go types in the words of someone who writes YAML.
var shapeNames = map[string]string{"[]string": "a list, like [a, b]", "bool": "true or false", "string": "text"}

// reword replaces Go's type names in the decoder's first error.
func reword(err error) error {
	typeErr, ok := errors.AsType[*yaml.TypeError](err)
	if !ok {
		return err
	}
	text := unknownKey.ReplaceAllString(typeErr.Errors[0], "unknown key $1")
	if found := wrongShape.FindStringSubmatch(text); found != nil {
		wanted := cmp.Or(shapeNames[found[2]], "keys with values")
		text = strings.Replace(text, found[0], "expected "+wanted, 1)
	}
	return fmt.Errorf("%s: see docs/guides/store-rules.md", text)
}
