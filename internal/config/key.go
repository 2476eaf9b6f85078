package config

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xhit/go-str2duration/v2"
)

// key is one setting of one Config. Defaults, the file and the environment all
// reach it as text, so they accept the same things.
type key struct {
	name  string // such as "kafka.tls.ca_file"
	tag   reflect.StructTag
	field reflect.Value
}

func (c *Config) keys() []key { return keysOf(reflect.ValueOf(c).Elem(), "") }

func keysOf(section reflect.Value, prefix string) []key {
	var keys []key
	for declared, field := range section.Fields() {
		name := prefix + declared.Tag.Get("key")
		if field.Kind() == reflect.Struct {
			keys = append(keys, keysOf(field, name+".")...)
		} else {
			keys = append(keys, key{name: name, tag: declared.Tag, field: field})
		}
	}
	return keys
}

func (k key) variable() string {
	return envPrefix + strings.ToUpper(strings.ReplaceAll(k.name, ".", "_"))
}

// text gives the form that set reads.
func (k key) text() string {
	switch value := k.field.Interface().(type) {
	case Secret:
		return value.Reveal()
	case []Secret:
		texts := make([]string, len(value))
		for i, secret := range value {
			texts[i] = secret.Reveal()
		}
		return strings.Join(texts, ",")
	case []string:
		return strings.Join(value, ",")
	default:
		return fmt.Sprint(value)
	}
}

func (k key) set(text string) (err error) {
	switch field := k.field.Addr().Interface().(type) {
	case *Secret:
		*field = Secret(text)
	case *[]Secret:
		*field = nil
		for _, item := range splitList(text) {
			*field = append(*field, Secret(item))
		}
	case *string:
		*field, err = k.parseString(text)
	case *[]string:
		*field, err = k.parseList(text)
	case *Amounts:
		*field, err = parseAmounts(text)
	case *bool:
		if *field, err = strconv.ParseBool(text); err != nil {
			err = fmt.Errorf("%.40q is not allowed: write true or false", text)
		}
	case *time.Duration:
		*field, err = parseWithin(k.tag, text, parseDuration)
	case *float64:
		*field, err = parseWithin(k.tag, text, parseFloat)
	default:
		var whole int64
		whole, err = parseWithin(k.tag, text, k.parseInt)
		k.field.SetInt(whole)
	}
	return err
}

func (k key) parseString(text string) (string, error) {
	if choices := strings.Fields(k.tag.Get("oneof")); len(choices) > 0 {
		if choice := strings.ToLower(text); slices.Contains(choices, choice) {
			return choice, nil
		}
		return "", fmt.Errorf("%.40q is not allowed: write one of %s", text, strings.Join(choices, ", "))
	}
	if text == "" && k.tag.Get("default") == "" {
		return "", nil
	}
	return text, checkFormat(k.tag.Get("format"), text)
}

func (k key) parseList(text string) ([]string, error) {
	items := splitList(text)
	for i, item := range items {
		parsed, err := k.parseString(item)
		if err != nil {
			return nil, err
		}
		items[i] = parsed
	}
	return items, nil
}

func (k key) parseInt(text string) (int64, error) {
	value, err := strconv.ParseInt(text, 10, k.field.Type().Bits())
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a whole number in range: write one such as 3", text)
	}
	return value, nil
}

func parseFloat(text string) (float64, error) {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(value) {
		return 0, fmt.Errorf("%.40q is not a number: write one such as 5 or 0.5", text)
	}
	return value, nil
}

func parseDuration(text string) (time.Duration, error) {
	value, err := str2duration.ParseDuration(text)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a duration: write a number and a unit, such as 500ms, 30s, 15m, 4h or 30d", text)
	}
	return value, nil
}

// parseWithin parses text and holds it to the min and max tags.
func parseWithin[T ~int64 | ~float64](tag reflect.StructTag, text string, parse func(string) (T, error)) (T, error) {
	value, err := parse(text)
	if err != nil {
		return 0, err
	}
	if least, err := parse(tag.Get("min")); err == nil && value < least {
		return 0, fmt.Errorf("%.40s is too small: write at least %s", text, tag.Get("min"))
	}
	if most, err := parse(tag.Get("max")); err == nil && value > most {
		return 0, fmt.Errorf("%.40s is too large: write at most %s", text, tag.Get("max"))
	}
	return value, nil
}

func splitList(text string) []string {
	var items []string
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
