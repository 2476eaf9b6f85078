package config

import (
	"fmt"
	"io"
)

const redacted = "[secret]"

// Secret is a password that fmt, slog and JSON never show.
type Secret string

// Reveal returns the password itself.
func (s Secret) Reveal() string { return string(s) }

// Format hides the password from every fmt verb.
func (Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, redacted) }

// MarshalText hides the password from encoders and structured logs.
func (Secret) MarshalText() ([]byte, error) { return []byte(redacted), nil }

// Secrets returns every password and key that is set, so that they can be removed from other text.
func (c *Config) Secrets() []Secret {
	var secrets []Secret
	values := c.values()
	for _, k := range keys {
		switch value := values[k.name].(type) {
		case Secret:
			if value != "" {
				secrets = append(secrets, value)
			}
		case []Secret:
			secrets = append(secrets, value...)
		}
	}
	return secrets
}
