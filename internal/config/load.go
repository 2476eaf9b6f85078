package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	envPrefix = "PRICETIDE_"
	// typoDistance is the most edits by which an unknown variable may differ from a valid one to count as a typo.
	// Other unknown variables are ignored, since other programs share the prefix.
	typoDistance = 2
)

// Default returns the settings that apply when nothing is configured.
func Default() Config {
	defaults := map[string]any{}
	for _, k := range keys {
		if text, ok := k.field.Tag.Lookup("default"); ok {
			defaults[k.name] = text
		}
	}
	var c Config
	if err := c.decode(defaults); err != nil {
		panic("config: bad default: " + err.Error())
	}
	return c
}

// Load returns the defaults, overridden by the file at path unless path is empty, and then by the environment.
func Load(path string) (Config, error) {
	c := Default()
	if path != "" {
		if err := c.applyFile(path); err != nil {
			return Config{}, fmt.Errorf("config file %s: %w", path, err)
		}
	}
	if err := c.applyEnvironment(); err != nil {
		return Config{}, err
	}
	return c, c.checkConflicts()
}

func (c *Config) applyEnvironment() error {
	var problems []error
	for _, entry := range os.Environ() {
		name, text, _ := strings.Cut(entry, "=")
		if !strings.HasPrefix(name, envPrefix) || text == "" {
			continue
		}
		k := nearest(keys, name, key.variable)
		if k.variable() == name {
			if err := c.set(k, text, "."); err != nil {
				problems = append(problems, fmt.Errorf("%s (%s): %w", name, k.name, err))
			}
		} else if levenshtein.ComputeDistance(name, k.variable()) <= typoDistance {
			problems = append(problems, fmt.Errorf("unknown variable %s: did you mean %s?", name, k.variable()))
		}
	}
	return errors.Join(problems...)
}

// set changes one setting, unless text is not valid for it. A relative path starts at dir.
// Settings are applied one at a time so that an error can name the line or variable at fault.
func (c *Config) set(k key, text, dir string) error {
	normalized, err := k.normalize(text, dir)
	if err != nil {
		return err
	}
	changed := *c
	if err := changed.decode(map[string]any{k.name: normalized}); err != nil {
		return err
	}
	if err := changed.checkLimits(text); err != nil {
		return err
	}
	*c = changed
	return nil
}

// normalize puts a choice in lower case. It makes a path absolute, so that the path means the same
// to a command that runs in another folder.
func (k key) normalize(text, dir string) (string, error) {
	isChoice := strings.Contains(k.field.Tag.Get("validate"), "oneof=")
	isPath := k.field.Tag.Get("path") == "true"
	switch {
	case isChoice:
		return strings.ToLower(text), nil
	case isPath && text != "" && !filepath.IsAbs(text):
		return filepath.Abs(filepath.Join(dir, text))
	default:
		return text, nil
	}
}
