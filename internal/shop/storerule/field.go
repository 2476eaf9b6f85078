package storerule

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Field lists the places where a value may be. The first locator that finds one wins.
type Field []Locator

// Locator is one place to look. Its parts apply in order, each to what the one before found.
type Locator struct {
	// CSS is nil if the store answers with JSON instead of a page.
	CSS *Selector `yaml:"css"`
	// Attribute is read instead of the element's text.
	Attribute string `yaml:"attribute"`
	// JSON is a GJSON path.
	JSON string `yaml:"json"`
	// Pattern must match. Its first group, if it has one, becomes the value.
	Pattern *regexp.Regexp `yaml:"pattern"`
	// MinorUnits marks an amount in cents or their like.
	MinorUnits bool `yaml:"minor_units"`
}

// UnmarshalYAML takes a list of locators, or one alone. It has the form with a decode function, since only that form
// reports unknown keys.
func (f *Field) UnmarshalYAML(decode func(any) error) error {
	node, err := nodeOf(decode)
	if err != nil {
		return err
	}
	if node.Kind == yaml.SequenceNode {
		return decode((*[]Locator)(f))
	}
	*f = make(Field, 1)
	return decode(&(*f)[0])
}

// UnmarshalYAML takes a mapping, or a CSS selector alone.
func (l *Locator) UnmarshalYAML(decode func(any) error) error {
	node, err := nodeOf(decode)
	if err != nil {
		return err
	}
	type keys Locator // It lacks this method, so decoding does not recurse.
	if node.Kind == yaml.ScalarNode {
		err = decode(&l.CSS)
	} else {
		err = decode((*keys)(l))
	}
	if _, hasLine := errors.AsType[*yaml.TypeError](err); hasLine {
		return err
	}
	if err == nil && l.CSS == nil && (l.JSON == "" || l.Attribute != "") {
		err = errors.New("say where to look: give css, or json alone if the store answers with JSON")
	}
	if err != nil {
		return fmt.Errorf("line %d: %w", node.Line, err)
	}
	return nil
}

// capture keeps the node that it is decoded from.
type capture struct{ node *yaml.Node }

func (c *capture) UnmarshalYAML(node *yaml.Node) error {
	c.node = node
	return nil
}

// nodeOf returns the YAML node behind a decode function.
func nodeOf(decode func(any) error) (*yaml.Node, error) {
	var captured capture
	err := decode(&captured)
	return captured.node, err
}

// String describes the locator, for a result's evidence.
func (l Locator) String() string {
	if l.CSS == nil {
		return l.JSON
	}
	return strings.Join(strings.Fields(l.CSS.String()+" "+l.Attribute+" "+l.JSON), " ")
}
