package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	envPrefix   = "PRICETIDE_"
	maxFileSize = 256 << 10
	// typoDistance is how close to a key's variable another must be to count as
	// a misspelling. The rest are left alone: other programs share the prefix.
	typoDistance = 2
)

// Load gives the defaults, overridden by the file at path unless path is
// empty, and then by the environment.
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
	return c, c.validate()
}

func (c *Config) applyFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if err != nil {
		return errors.Unwrap(err)
	}
	if len(text) > maxFileSize {
		return fmt.Errorf("larger than %d KiB: check that it is the right file", maxFileSize>>10)
	}
	if err := c.applyYAML(text); err != nil {
		return err
	}
	return c.anchorPaths(filepath.Dir(path))
}

func (c *Config) applyEnvironment() error {
	keys := c.keys()
	var problems []error
	for _, entry := range os.Environ() {
		name, text, _ := strings.Cut(entry, "=")
		if !strings.HasPrefix(name, envPrefix) || text == "" {
			continue
		}
		k := nearest(keys, name, key.variable)
		if k.variable() == name {
			if err := k.set(text); err != nil {
				problems = append(problems, fmt.Errorf("%s (%s): %w", name, k.name, err))
			}
		} else if levenshtein.ComputeDistance(name, k.variable()) <= typoDistance {
			problems = append(problems, fmt.Errorf("unknown variable %s: did you mean %s?", name, k.variable()))
		}
	}
	return errors.Join(append(problems, c.anchorPaths("."))...)
}

// anchorPaths makes relative paths absolute, so that they mean the same to a
// command run from another folder.
func (c *Config) anchorPaths(base string) error {
	for _, k := range c.keys() {
		if path := k.text(); k.tag.Get("format") == "path" && path != "" && !filepath.IsAbs(path) {
			absolute, err := filepath.Abs(filepath.Join(base, path))
			if err != nil {
				return fmt.Errorf("%s: %w", k.name, err)
			}
			k.field.SetString(absolute)
		}
	}
	return nil
}

func nearest[T any](candidates []T, name string, nameOf func(T) string) T {
	return slices.MinFunc(candidates, func(a, b T) int {
		return cmp.Compare(levenshtein.ComputeDistance(name, nameOf(a)), levenshtein.ComputeDistance(name, nameOf(b)))
	})
}
