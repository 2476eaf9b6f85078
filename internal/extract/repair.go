package extract

import (
	"html"
	"strings"
)

// repairJSON mends what templates commonly break: wrappers, escaped markup, comments, trailing
// commas, and raw line breaks, stray backslashes and bare quotes in strings. Valid JSON keeps its meaning.
func repairJSON(script string) string {
	if quote := strings.IndexAny(script, `"&`); quote >= 0 && script[quote] == '&' {
		script = html.UnescapeString(script)
	}
	if before, after, wrapped := strings.Cut(script, "<![CDATA["); wrapped && !strings.Contains(before, `"`) {
		script = after
	}
	script = script[max(strings.IndexAny(script, "{["), 0):]

	var mended strings.Builder
	mended.Grow(len(script))
	for depth := 0; script != ""; {
		c, rest := script[0], skipBlanks(script[1:])
		switch {
		case c == '"':
			rest = skipBlanks(copyString(&mended, script[1:]))
		case c == ';', c == ',' && (depth == 0 || startsWithOneOf(rest, ",}]")):
		case c == '{', c == '[':
			depth++
			mended.WriteByte(c)
		case c == '}', c == ']':
			depth--
			mended.WriteByte(c)
		default:
			mended.WriteByte(c)
			if len(rest) < len(script)-1 {
				mended.WriteByte(' ') // Or "1 200" would become one number.
			}
		}
		script = rest
	}
	return mended.String()
}

// copyString writes the string whose opening quote was just read, and gives what follows it.
func copyString(mended *strings.Builder, text string) (rest string) {
	mended.WriteByte('"')
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"' && endsString(text[i+1:]):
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

// endsString judges a quote by what follows it.
func endsString(after string) bool {
	after = strings.TrimLeft(after, blanks)
	return startsWithOneOf(after, ",:}]") || strings.HasPrefix(after, "// ") || strings.HasPrefix(after, "/*")
}

const blanks = " \t\r\n"

// skipBlanks passes over comments too.
func skipBlanks(text string) string {
	for {
		switch text = strings.TrimLeft(text, blanks); {
		case strings.HasPrefix(text, "//"):
			_, text, _ = strings.Cut(text, "\n")
		case strings.HasPrefix(text, "/*"):
			_, text, _ = strings.Cut(text, "*/")
		default:
			return text
		}
	}
}

func startsWithOneOf(text, characters string) bool {
	return text != "" && strings.IndexByte(characters, text[0]) >= 0
}
