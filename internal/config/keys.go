package config

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	nameTag   = "key"
	separator = "."
)

// key describes one setting.
type key struct {
	name  string // such as "kafka.tls.ca_file"
	field reflect.StructField
}

// keys lists every setting, in the order of declaration.
var keys = keysOf(reflect.TypeFor[Config](), "")

func keysOf(section reflect.Type, prefix string) []key {
	var found []key
	for field := range section.Fields() {
		name := prefix + field.Tag.Get(nameTag)
		if field.Type.Kind() == reflect.Struct {
			found = append(found, keysOf(field.Type, name+separator)...)
		} else {
			found = append(found, key{name: name, field: field})
		}
	}
	return found
}

// variable returns the name of the setting's environment variable.
func (k key) variable() string {
	return envPrefix + strings.ToUpper(strings.ReplaceAll(k.name, separator, "_"))
}

// firstKeyUnder returns the name of the first key that starts with prefix, if there is any.
func firstKeyUnder(prefix string) (name string, found bool) {
	for _, k := range keys {
		if strings.HasPrefix(k.name, prefix) {
			return k.name, true
		}
	}
	return "", false
}

// suggest returns what a mistyped key probably meant: a key of the same name in another section,
// or else the key or section that is spelled most like it.
func suggest(mistyped string) string {
	leaf := mistyped[strings.LastIndex(mistyped, separator)+1:]
	var candidates, sameLeaf []string
	for _, k := range keys {
		candidates = append(candidates, k.name)
		if dot := strings.LastIndex(k.name, separator); dot >= 0 {
			candidates = append(candidates, k.name[:dot])
		}
		if strings.HasSuffix(separator+k.name, separator+leaf) {
			sameLeaf = append(sameLeaf, k.name)
		}
	}
	if len(sameLeaf) > 0 {
		candidates = sameLeaf
	}
	shortened := fmt.Sprintf("%.80s", mistyped) // Comparing a huge name would be slow.
	return nearest(candidates, shortened, func(name string) string { return name })
}

// nearest returns the candidate whose name is the fewest edits away from name.
func nearest[T any](candidates []T, name string, nameOf func(T) string) T {
	distance := func(candidate T) int { return levenshtein.ComputeDistance(name, nameOf(candidate)) }
	return slices.MinFunc(candidates, func(a, b T) int { return cmp.Compare(distance(a), distance(b)) })
}
