package amount

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bojanz/currency"
)

// maxMarkBytes is the length of the longest mark.
const maxMarkBytes = len("рублей")

// markBeside finds the mark that ends before a number or, failing that, starts after it.
func markBeside(before, after string) string {
	before = strings.TrimRight(before, " :.")
	after = strings.TrimLeft(strings.TrimLeft(after, ".,-–—"), " ") // As in "50,- Kč".
	leading, trailing := markEnding(before), markOpening(after)
	before, after = strings.TrimSuffix(before, leading), strings.TrimPrefix(after, trailing)
	mark := cmp.Or(leading, trailing)
	// In "size R 24 €" the letter is no mark.
	if isLetters(leading) && strings.ContainsFunc(trailing, isSymbol) && leadingDigits(strings.TrimSpace(after)) == 0 {
		mark = trailing
	}
	if meanings := marks[mark]; len(meanings) > 1 {
		return cmp.Or(codeBeside(meanings, before, trailing, after), mark)
	}
	return mark
}

// codeBeside finds the code that spells out a shared symbol, as in "NZD $5", "$5 CAD" and "5 $ CA".
func codeBeside(meanings []string, before, trailing, after string) string {
	previous := markEnding(strings.TrimRight(before, " "))
	next, _, _ := strings.Cut(strings.TrimLeft(after, " "), " ")
	at := slices.IndexFunc(meanings, func(code string) bool {
		return code == previous || code == trailing || trailing != "" && (code == next || code[:2] == next)
	})
	if at < 0 {
		return ""
	}
	return meanings[at]
}

func markEnding(text string) string {
	for size := min(len(text), maxMarkBytes); size > 0; size-- {
		rest, mark := text[:len(text)-size], text[len(text)-size:]
		outer, _ := utf8.DecodeLastRuneInString(rest)
		edge, _ := utf8.DecodeRuneInString(mark)
		if !sameWord(outer, edge) && isMark(mark) {
			return mark
		}
	}
	return ""
}

func markOpening(text string) string {
	for size := min(len(text), maxMarkBytes); size > 0; size-- {
		mark, rest := text[:size], text[size:]
		outer, _ := utf8.DecodeRuneInString(rest)
		edge, _ := utf8.DecodeLastRuneInString(mark)
		if !sameWord(outer, edge) && isMark(mark) {
			return mark
		}
	}
	return ""
}

func isSymbol(r rune) bool { return unicode.Is(unicode.Sc, r) }

func isLetters(text string) bool { return strings.TrimFunc(text, unicode.IsLetter) == "" }

// isMark takes codes in capitals only, since "all", "top" and "try" are also words.
func isMark(text string) bool {
	_, known := marks[strings.ToLower(text)]
	return known || len(text) == 3 && currency.IsValid(text)
}

func sameWord(a, b rune) bool {
	spaced := []*unicode.RangeTable{unicode.Latin, unicode.Cyrillic, unicode.Arabic}
	return unicode.In(a, spaced...) && unicode.In(b, spaced...)
}
