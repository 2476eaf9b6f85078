// Package enum names the values of the events' enums as the API and SQL do: STATUS_NO_PRICE is "no_price".
package enum

import (
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// Value is a generated enum whose zero is named PREFIX_UNSPECIFIED.
type Value interface {
	~int32
	protoreflect.Enum
}

// Name returns a value's name, or "" for the zero value and for an unknown one.
func Name[E Value](value E) string {
	values := value.Descriptor().Values()
	described := values.ByNumber(value.Number())
	if value == 0 || described == nil {
		return ""
	}
	prefix := strings.TrimSuffix(string(values.Get(0).Name()), "UNSPECIFIED")
	return strings.ToLower(strings.TrimPrefix(string(described.Name()), prefix))
}

// Names lists every value but the zero.
func Names[E Value]() []string {
	values := E(0).Descriptor().Values()
	names := make([]string, 0, values.Len()-1)
	for i := 1; i < values.Len(); i++ {
		names = append(names, Name(E(values.Get(i).Number())))
	}
	return names
}

// Parse reads what Name wrote, in any letter case.
func Parse[E Value](name string) (E, bool) {
	values := E(0).Descriptor().Values()
	for i := 1; i < values.Len(); i++ {
		if value := E(values.Get(i).Number()); strings.EqualFold(Name(value), name) {
			return value, true
		}
	}
	return 0, false
}
