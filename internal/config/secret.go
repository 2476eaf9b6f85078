package config

import (
	"fmt"
	"io"
)

const redacted = "[secret]"

// Secret is a password that fmt, slog and JSON never show.
type Secret string

// Reveal gives the password itself.
func (s Secret) Reveal() string { return string(s) }

// Format hides the password from every fmt verb.
func (Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, redacted) }

// MarshalText hides the password from encoders and structured logs.
func (Secret) MarshalText() ([]byte, error) { return []byte(redacted), nil }
