package extract

import (
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	// maxStateBytes bounds the escaped state that is decoded for one page.
	maxStateBytes = 8 << 20
	// minStateBytes is the length under which a string cannot hold a product and its price.
	minStateBytes = 24
)

// stateTexts gives the texts in which a page may keep its application's state, as JSON or with JSON in them.
func (d *document) stateTexts() []string {
	texts := stateDecoder{budget: maxStateBytes}
	for _, script := range d.clues.scripts {
		texts.addScript(script.FirstChild.Data)
	}
	for _, props := range d.clues.props {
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

// mentionsPrice leaves out the first letter, which may be a capital.
func mentionsPrice(text string) bool { return strings.Contains(text, "rice") }

func (s *stateDecoder) addScript(script string) {
	if strings.Contains(script[:min(len(script), maxAnchorGap)], "__next_f.push(") {
		if quote := strings.IndexByte(script, '"'); quote >= 0 {
			s.stream.WriteString(s.unquote(script[quote:endOfString(script, quote)]))
		}
		return
	}
	s.add(script)
}

// add takes a text, and then the JSON that is escaped in its strings.
func (s *stateDecoder) add(text string) {
	if !mentionsPrice(text) {
		return
	}
	if unpacked, isPacked := unpackState(text, &s.budget); isPacked {
		text = unpacked
	}
	s.found = append(s.found, text)
	for {
		start := nextEscapedJSON(text)
		if start == nowhere || s.budget <= 0 {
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
func nextEscapedJSON(text string) int {
	for i := 0; i+1 < len(text); i++ {
		quote := text[i]
		if quote != '"' && quote != '\'' || !startsWithOneOf(text[i+1:], `{[\%`) {
			continue
		}
		if startsWithAny(text[i+1:], escapedOpenings) || quote == '\'' && strings.HasPrefix(text[i+1:], `{"`) {
			return i
		}
	}
	return nowhere
}

func startsWithAny(text string, openings []string) bool {
	return slices.ContainsFunc(openings, func(opening string) bool { return strings.HasPrefix(text, opening) })
}

// endOfString gives the position after the string whose opening quote is at start.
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

// unquote reads a JavaScript string, and gives nothing once the budget is spent.
func (s *stateDecoder) unquote(literal string) string {
	if s.budget -= len(literal); s.budget < 0 || len(literal) < 2 {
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
