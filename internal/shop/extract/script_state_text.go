package extract

import (
	"net/url"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	// maxStateBytes bounds the escaped state that is decoded for one page.
	maxStateBytes = 8 << 20
	// minStateBytes is the length under which a string cannot hold a product and its price.
	minStateBytes = 24
)

// stateTexts returns the texts in which a page may keep its application's state, as JSON or with JSON in them.
func (d *document) stateTexts() []string {
	texts := stateDecoder{budget: maxStateBytes}
	for _, script := range d.rawParts.scripts {
		texts.addScript(script.FirstChild.Data)
	}
	for _, props := range d.rawParts.props {
		texts.add(props)
	}
	texts.add(texts.stream.String())
	return texts.found
}

// stateDecoder gathers the texts that mention a price.
type stateDecoder struct {
	found []string
	// stream is what Next.js sends in pieces, which may end anywhere.
	stream strings.Builder
	budget int
}

// mentionsPrice reports whether a text has the word "price" or "Price".
func mentionsPrice(text string) bool { return strings.Contains(text, "rice") }

func (s *stateDecoder) addScript(script string) {
	if strings.Contains(firstBytes(script, maxAnchorGap), "__next_f.push(") {
		if quote := strings.IndexByte(script, '"'); quote >= 0 {
			s.stream.WriteString(s.unquote(script[quote:endOfString(script, quote)]))
		}
		return
	}
	s.add(script)
}

// add keeps a text that mentions a price, and then any JSON that is escaped in its strings.
func (s *stateDecoder) add(text string) {
	if !mentionsPrice(text) {
		return
	}
	if unpacked, isPacked := unpackState(text, &s.budget); isPacked {
		text = unpacked
	}
	s.found = append(s.found, text)
	for {
		start, found := nextEscapedJSON(text)
		if !found || s.budget <= 0 {
			return
		}
		end := endOfString(text, start)
		if literal := text[start:end]; len(literal) >= minStateBytes && mentionsPrice(literal) {
			s.add(s.unquote(literal))
		}
		text = text[end:]
	}
}

// escapedOpenings are how a string starts that holds a JSON object or array.
var escapedOpenings = []string{`{\"`, `[{\"`, `{ \"`, `{\n`, `{\u0022`, `{\x22`, `\x7B`, `\x7b`, `%7B%22`}

// nextEscapedJSON finds the opening quote of the first string that holds JSON.
func nextEscapedJSON(text string) (start int, found bool) {
	for i := 0; i+1 < len(text); i++ {
		quote, content := text[i], text[i+1:]
		if quote != '"' && quote != '\'' || !startsWithOneOf(content, `{[\%`) {
			continue
		}
		if hasAnyPrefix(content, escapedOpenings...) || quote == '\'' && strings.HasPrefix(content, `{"`) {
			return i, true
		}
	}
	return 0, false
}

// endOfString returns the position after the string whose opening quote is at start.
func endOfString(text string, start int) int {
	for i := start + 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[start]:
			return i + 1
		}
	}
	return len(text)
}

// toJSONEscapes rewrites the escapes that JavaScript has and JSON lacks.
var toJSONEscapes = strings.NewReplacer(`\\`, `\\`, `\"`, `\"`, `"`, `\"`, `\'`, `'`, `\x`, `\u00`)

// unquote reads a JavaScript string, and returns nothing once the budget is spent.
func (s *stateDecoder) unquote(literal string) string {
	s.budget -= len(literal)
	if s.budget < 0 || len(literal) < len(`""`) {
		return ""
	}
	inner := literal[1 : len(literal)-1]
	if strings.HasPrefix(inner, "%") {
		decoded, _ := url.PathUnescape(inner) // What is malformed gives no text.
		return decoded
	}
	if literal[0] == '\'' || strings.Contains(inner, `\x`) || strings.Contains(inner, `\'`) {
		literal = `"` + toJSONEscapes.Replace(inner) + `"`
	}
	return gjson.Parse(literal).Str
}
