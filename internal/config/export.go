package config

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Export returns a file that Load reads back as c. It holds the secrets in full.
func (c *Config) Export() ([]byte, error) {
	texts := map[string]string{}
	for name, value := range c.values() {
		texts[name] = formatText(value)
	}
	return yaml.Marshal(texts)
}

// formatText is the inverse of parseText.
func formatText(value any) string {
	switch value := value.(type) {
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
