package link

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// NormalizeEscapes spells a path, query or fragment in one way, as RFC 3986
// section 6.2.2 does: what is not allowed in a URL is escaped, unreserved
// characters are not, and hex digits are upper-case.
func NormalizeEscapes(text string) string {
	var normal strings.Builder
	normal.Grow(len(text))
	for i := 0; i < len(text); i++ {
		char := text[i]
		literal := isUnreserved(char) || isReserved(char)
		if decoded, ok := leadingEscape(text[i:]); ok {
			char, literal = decoded, isUnreserved(decoded)
			i += 2
		}
		if literal {
			normal.WriteByte(char)
		} else {
			fmt.Fprintf(&normal, "%%%02X", char)
		}
	}
	return normal.String()
}

// throughHost matches an address up to the end of its host.
var throughHost = regexp.MustCompile(`^[^/]*//[^/?#]*`)

// escapeUnsafe escapes what an address bar shows but a request cannot carry:
// spaces, letters beyond ASCII and lone percent signs. The shop's own escapes
// stay as they are, and control characters stay for the parser to refuse.
func escapeUnsafe(text string) string {
	var escaped strings.Builder
	escaped.WriteString(throughHost.FindString(text))
	for i := escaped.Len(); i < len(text); i++ {
		char := text[i]
		if _, ok := leadingEscape(text[i:]); ok || char < ' ' || isUnreserved(char) || isReserved(char) {
			escaped.WriteByte(char)
		} else {
			fmt.Fprintf(&escaped, "%%%02X", char)
		}
	}
	return escaped.String()
}

// leadingEscape decodes the percent escape that a text starts with, if any.
func leadingEscape(text string) (char byte, ok bool) {
	if len(text) < 3 || text[0] != '%' {
		return 0, false
	}
	value, err := strconv.ParseUint(text[1:3], 16, 8)
	return byte(value), err == nil
}

func isUnreserved(char byte) bool {
	return 'a' <= char && char <= 'z' || 'A' <= char && char <= 'Z' || '0' <= char && char <= '9' ||
		strings.IndexByte("-._~", char) >= 0
}

func isReserved(char byte) bool { return strings.IndexByte(":/?#[]@!$&'()*+,;=", char) >= 0 }
