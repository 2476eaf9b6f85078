package extract

import (
	"encoding/json"
	"html"
	"strings"
)

// repairJSON mends what templates commonly break: wrappers, escaped markup, comments, extra and missing
// commas, missing values and quotes, and raw line breaks, stray backslashes and bare quotes in strings.
// Valid JSON keeps its meaning.
func repairJSON(script string) string {
	if quote := strings.IndexAny(script, `"&`); quote >= 0 && script[quote] == '&' {
		script = html.UnescapeString(script)
	}
	if before, after, wrapped := strings.Cut(script, "<![CDATA["); wrapped && !strings.Contains(before, `"`) {
		script = after
	}
	script = script[max(strings.IndexAny(script, "{["), 0):]

	var (
		mended strings.Builder
		last   byte // The first byte of the last token.
	)
	mended.Grow(len(script))
	for depth := 0; script != ""; {
		c, rest := script[0], script[1:] // c becomes the token's first byte as it is written.
		if depth > 0 && startsWithOneOf(script, `"'{[`) && strings.IndexByte(",:{[", last) < 0 {
			mended.WriteByte(',')
		}
		switch {
		case c == '"', c == '\'':
			rest = copyString(&mended, rest, c)
		case c == '{', c == '[':
			depth++
			mended.WriteByte(c)
		case last == ':':
			c = '"'
			rest = copyBare(&mended, script)
		case c == ';', c == ',' && (depth == 0 || startsWithOneOf(skipBlanks(rest), ",}]")):
		case c == '}', c == ']':
			depth--
			mended.WriteByte(c)
		case c == ',', c == ':':
			mended.WriteByte(c)
		default:
			rest = copyBare(&mended, script)
		}
		last = c
		script = skipBlanks(rest)
	}
	return mended.String()
}

// copyBare writes a value that has no quotes, and returns what follows it. What is not JSON becomes a string.
func copyBare(mended *strings.Builder, text string) (rest string) {
	end := 0
	for end < len(text) && !startsWithOneOf(text[end:], ",}]\"\n") && !hasAnyPrefix(text[end:], "/*", " //") {
		end++
	}
	value := []byte(text[:end])
	if !json.Valid(value) {
		value, _ = json.Marshal(text[:end]) // A string always encodes.
	}
	mended.Write(value)
	return text[end:]
}

// copyString writes the string whose opening quote was just read, and returns what follows it.
func copyString(mended *strings.Builder, text string, quote byte) (rest string) {
	mended.WriteByte('"')
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == quote && endsString(text[i+1:]):
			mended.WriteByte('"')
			return text[i+1:]
		case c == '\\' && i+1 < len(text) && strings.IndexByte(`"\/bfnrtu`, text[i+1]) >= 0:
			mended.WriteString(text[i : i+2])
			i++
		case c == '"':
			mended.WriteString(`\"`)
		case c < ' ':
			mended.WriteByte(' ')
		case c != '\\':
			mended.WriteByte(c)
		}
	}
	return ""
}

// endsString reports whether a quote closes its string, going by the text after it.
func endsString(after string) bool {
	next := strings.TrimLeft(after, blanks)
	if value, listed := strings.CutPrefix(next, ","); listed {
		value = strings.TrimLeft(value, blanks)
		return startsWithOneOf(value, `"'{}[],/-0123456789`) || hasAnyPrefix(value, "true", "false", "null")
	}
	isOnNewLine := strings.Contains(after[:len(after)-len(next)], "\n")
	startsString := startsWithOneOf(next, `"`) && !startsWithOneOf(next[1:], ",}"+blanks)
	return isOnNewLine && startsString || startsWithOneOf(next, ":}]") || hasAnyPrefix(next, "// ", "/*")
}

// skipBlanks drops leading blanks and comments.
func skipBlanks(text string) string {
	for {
		text = strings.TrimLeft(text, blanks)
		switch {
		case strings.HasPrefix(text, "//"):
			_, text, _ = strings.Cut(text, "\n")
		case strings.HasPrefix(text, "/*"):
			_, text, _ = strings.Cut(text, "*/")
		default:
			return text
		}
	}
}
