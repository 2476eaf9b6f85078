package extract

import (
	_ "embed"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	//go:embed cues/text.txt
	textPhrases string
	//go:embed cues/names.txt
	namePhrases string

	// textCues knows the phrases that people read, and nameCues the words in classes and ids.
	textCues = lexiconOf(textPhrases)
	nameCues = lexiconOf(namePhrases)
)

// lexicon files phrases under a hash of their first three bytes, so that one pass over a text finds them all.
type lexicon [1 << 12][]phrase

type phrase struct {
	text string
	cue  cue
}

// lexiconOf parses a file of the cues folder. The head of cues/text.txt describes the format.
func lexiconOf(list string) *lexicon {
	var (
		l       lexicon
		meaning cue
	)
	for line := range strings.Lines(list) {
		line = strings.TrimSpace(line)
		switch {
		case line == "" || line[0] == '#':
		case line[0] == '[':
			meaning = cuesByName[strings.Trim(line, "[]")]
		default:
			for entry := range strings.SplitSeq(line, ", ") {
				text := strings.TrimSuffix(strings.TrimPrefix(" "+entry+" ", " *"), "* ")
				l[bucket(text)] = append(l[bucket(text)], phrase{text, meaning})
			}
		}
	}
	return &l
}

// hashedBytes is how much of a phrase decides its bucket.
const hashedBytes = 3

func bucket(text string) int {
	const base = 31
	return ((int(text[0])*base+int(text[1]))*base + int(text[2])) % len(lexicon{})
}

// in returns the meanings of the phrases in a text that words or nameWords has prepared.
func (l *lexicon) in(text string) (found cue) {
	for len(text) >= hashedBytes {
		meaning, _ := l.opening(text)
		found |= meaning
		text = text[1:]
	}
	return found
}

// opening returns the meanings of the longest phrase that starts a prepared text, and what follows it.
func (l *lexicon) opening(text string) (meaning cue, rest string) {
	if len(text) < hashedBytes {
		return 0, ""
	}
	longest := 1
	for _, p := range l[bucket(text)] {
		if len(p.text) >= longest && strings.HasPrefix(text, p.text) {
			if len(p.text) > longest {
				meaning, longest = 0, len(p.text)
			}
			meaning |= p.cue
		}
	}
	return meaning, text[longest-1:]
}

// whole returns the meanings of a prepared text that is exactly one phrase.
func (l *lexicon) whole(text string) cue {
	meaning, rest := l.opening(text)
	if strings.TrimSpace(rest) != "" {
		return 0
	}
	return meaning
}

// words prepares a text for matching: it keeps the words, in lower case, with a blank on each side of each.
func words(text string) string { return splitWords(text, false) }

// hasWord reports whether a prepared text has a word or a phrase.
func hasWord(text, word string) bool { return strings.Contains(text, " "+word+" ") }

// nameWords is words for identifiers, in which a capital starts a word too.
func nameWords(text string) string { return splitWords(text, true) }

func splitWords(text string, atCapitals bool) string {
	out := make([]byte, 1, len(text)+8)
	out[0] = ' '
	previous := ' '
	for _, r := range text {
		inWord := unicode.IsLetter(r) || unicode.IsNumber(r) || r >= utf8.RuneSelf && unicode.IsMark(r)
		endsWord := !inWord || atCapitals && unicode.IsUpper(r) && unicode.IsLower(previous)
		if endsWord && out[len(out)-1] != ' ' {
			out = append(out, ' ')
		}
		if inWord {
			out = utf8.AppendRune(out, unicode.ToLower(r))
		}
		previous = r
	}
	if out[len(out)-1] != ' ' {
		out = append(out, ' ')
	}
	return string(out)
}
