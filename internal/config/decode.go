package config

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/go-viper/mapstructure/v2"
	"github.com/knadh/koanf/maps"
	"github.com/xhit/go-str2duration/v2"
)

// decode overwrites the settings that texts names, by their dotted keys.
func (c *Config) decode(texts map[string]any) error {
	err := convert(maps.Unflatten(texts, separator), c)
	if failure, ok := errors.AsType[*mapstructure.DecodeError](err); ok {
		return failure.Unwrap() // The caller names the key, and where it was set.
	}
	return err
}

// values returns the value of every setting, by its dotted key.
func (c *Config) values() map[string]any {
	var sections map[string]any
	if err := convert(c, &sections); err != nil {
		panic("config: " + err.Error()) // Any struct converts to a map.
	}
	values, _ := maps.Flatten(sections, nil, separator)
	return values
}

// convert copies between a Config and nested maps, in either direction.
func convert(from, to any) error {
	decoder, err := mapstructure.NewDecoder(&mapstructure.DecoderConfig{
		Result:     to,
		TagName:    nameTag,
		DecodeHook: parseText,
		ZeroFields: true, // A map replaces the earlier one, and is not merged with it.
	})
	if err != nil {
		return err
	}
	return decoder.Decode(from)
}

// parseText is the mapstructure hook that reads a setting's text as the type of its field.
func parseText(from, to reflect.Value) (any, error) {
	text, isText := reflect.TypeAssert[string](from)
	if !isText {
		return from.Interface(), nil
	}
	switch to.Interface().(type) {
	case []string, []Secret:
		to.SetZero() // mapstructure would keep the earlier list if the new one is empty.
		return splitList(text), nil
	case Amounts:
		return parseAmounts(text)
	case bool:
		value, err := strconv.ParseBool(text)
		return value, unless(err == nil, "%.40q is not allowed: write true or false", text)
	case int, int16, int32:
		value, err := strconv.ParseInt(text, 10, to.Type().Bits())
		return value, unless(err == nil, "%.40q is not a whole number in range: write one such as 3", text)
	case float64:
		value, err := strconv.ParseFloat(text, 64)
		isNumber := err == nil && !math.IsNaN(value)
		return value, unless(isNumber, "%.40q is not a number: write one such as 5 or 0.5", text)
	case time.Duration:
		const problem = "%.40q is not a duration: write a number and a unit, such as 500ms, 30s, 15m, 4h or 30d"
		value, err := str2duration.ParseDuration(text)
		return value, unless(err == nil, problem, text)
	default:
		return text, nil
	}
}

// unless returns nil if ok, and otherwise the formatted error.
func unless(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}

// splitList splits text at commas, and drops the space around items and any empty item.
func splitList(text string) []string {
	var items []string
	for item := range strings.SplitSeq(text, ",") {
		item = strings.TrimSpace(item)
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}
