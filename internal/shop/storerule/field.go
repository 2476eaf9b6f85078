package storerule

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Field lists the spots where a value may be. The first that yields one holds.
type Field []Spot

// Spot is one place to look. Its parts apply in order, each to what the one before gave.
type Spot struct {
	// CSS is nil if the answer is JSON and no page.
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

// UnmarshalYAML takes a list of spots, or one alone. This form of the method keeps unknown keys errors.
func (f *Field) UnmarshalYAML(decode func(any) error) error {
	node, err := nodeOf(decode)
	if err != nil {
		return err
	}
	if node.Kind == yaml.SequenceNode {
		return decode((*[]Spot)(f))
	}
	*f = make(Field, 1)
	return decode(&(*f)[0])
}

// UnmarshalYAML takes a mapping, or a CSS selector alone.
func (s *Spot) UnmarshalYAML(decode func(any) error) error {
	node, err := nodeOf(decode)
	if err != nil {
		return err
	}
	type keys Spot // Without this method.
	if node.Kind == yaml.ScalarNode {
		err = decode(&s.CSS)
	} else {
		err = decode((*keys)(s))
	}
	if _, hasLine := errors.AsType[*yaml.TypeError](err); hasLine {
		return err
	}
	if err == nil && s.CSS == nil && (s.JSON == "" || s.Attribute != "") {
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

func nodeOf(decode func(any) error) (*yaml.Node, error) {
	var captured capture
	err := decode(&captured)
	return captured.node, err
}

// String names the spot, as evidence.
func (s Spot) String() string {
	if s.CSS == nil {
		return s.JSON
	}
	return strings.Join(strings.Fields(s.CSS.String()+" "+s.Attribute+" "+s.JSON), " ")
}
