package extract

import (
	"cmp"
	"slices"
)

// thing is a schema.org node, whichever syntax it was written in. A nil thing has no properties.
type thing struct {
	// types and the names of properties are terms.
	types      []string
	properties map[string][]value
	// children are the things among the values, in the page's order.
	children []child
}

type child struct {
	property string
	thing    *thing
}

// value is text or a thing.
type value struct {
	text     string
	notation notation
	struck   bool
	thing    *thing
}

func (t *thing) add(property string, v value) {
	if v.text == "" && v.thing == nil {
		return
	}
	if t.properties == nil {
		t.properties = map[string][]value{}
	}
	t.properties[property] = append(t.properties[property], v)
	if v.thing != nil {
		t.children = append(t.children, child{property, v.thing})
	}
}

func (t *thing) is(types ...string) bool {
	return slices.ContainsFunc(t.types, func(own string) bool { return slices.Contains(types, own) })
}

func (t *thing) has(property string) bool { return len(t.values(property)) > 0 }

func (t *thing) values(property string) []value {
	if t == nil {
		return nil
	}
	return t.properties[property]
}

// first returns the first value of the first of the properties that has one.
func (t *thing) first(properties ...string) value {
	for _, property := range properties {
		if values := t.values(property); len(values) > 0 {
			return values[0]
		}
	}
	return value{}
}

func (t *thing) text(properties ...string) string { return t.first(properties...).text }

// enumValue reads a member of an enumeration, which may be written as text or as a thing.
func (t *thing) enumValue(property string) string {
	v := t.first(property)
	return cmp.Or(v.text, v.thing.text("@id", "name"))
}

func (t *thing) isProduct() bool {
	return t.is("product", "productgroup", "productmodel", "individualproduct", "someproducts") ||
		t.has("offers") && !t.isOffer() && !t.is("organization", "store", "localbusiness", "website")
}

func (t *thing) isOffer() bool { return t.is("offer", "aggregateoffer") }
