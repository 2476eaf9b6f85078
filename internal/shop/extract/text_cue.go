package extract

import (
	_ "embed"
	"strings"
	"unicode"
	"unicode/utf8"
)

// cue is a set of meanings that a phrase or an element's name can have.
type cue uint64

const (
	cuePrice cue = 1 << iota
	cueCurrent
	cueList
	cueStruck
	cueSaving
	cueSavingAfter
	cueFee
	cueFeeAfter
	// cueThreshold counts only right before an amount, since "under" and "over" are in many names.
	cueThreshold
	cueInstalment
	cuePeriod
	cueMeasure
	cuePer
	cueEach
	cueWith
	// cueIdle marks a phrase that says nothing of an amount, though a part of it would.
	cueIdle
	cueCents
	cueUnit
	// cueSpecial marks a price for another quantity, buyer or time. Like cueUnit, it counts only beside an ordinary one.
	cueSpecial
	cueMember
	// cueSubscription and cueOnce mark ways to buy. A count follows cueBuying, and comes before cueAtLeast.
	cueSubscription
	cueOnce
	cueBuying
	cueAtLeast
	// cuePerk marks an advertisement for other terms, such as "buy 2, get 1 free".
	cuePerk
	cueFree
	// cueExtra marks the name of a bundle or an add-on.
	cueExtra
	cueUsed
	cueNet
	cueGross
	cueFrom
	cueBuy
	cueInStock
	cueSoldOut
	// cueAwaited means sold out when it is all of a text, and cueNotify offers word when the product is back.
	cueAwaited
	cueNotify
	// cueStillSold marks a phrase that has words of stock in it and is about something else.
	cueStillSold
	cueSeller
	// cueOthers marks a region of other products, and cueShelf one that often is.
	cueOthers
	cueShelf
	// cueOtherModel marks a column of a comparison, and cueBuyBar a bar that offers this page's product.
	cueOtherModel
	cueBuyBar
	// cueChrome marks what surrounds every page of a shop, and cueOwn the part about this page's product.
	cueChrome
	cueOwn
	cueTitle
	// cueChoice marks what speaks of one size, colour or branch.
	cueChoice
	cueHidden
	cueLarge
	cueSmall
)

func (c cue) has(wanted cue) bool { return c&wanted != 0 }

var cuesByName = map[string]cue{
	"price": cuePrice, "current": cueCurrent, "list": cueList, "struck": cueStruck, "saving": cueSaving,
	"savingAfter": cueSavingAfter, "fee": cueFee, "feeAfter": cueFeeAfter, "instalment": cueInstalment,
	"period": cuePeriod, "measure": cueMeasure, "per": cuePer, "unit": cueUnit, "member": cueMember, "used": cueUsed,
	"net": cueNet, "gross": cueGross, "from": cueFrom, "buy": cueBuy, "inStock": cueInStock, "soldOut": cueSoldOut,
	"seller": cueSeller, "others": cueOthers, "shelf": cueShelf, "chrome": cueChrome, "own": cueOwn,
	"with": cueWith, "threshold": cueThreshold, "idle": cueIdle, "cents": cueCents, "title": cueTitle, "choice": cueChoice,
	"special": cueSpecial, "each": cueEach, "subscription": cueSubscription, "once": cueOnce, "buying": cueBuying,
	"atLeast": cueAtLeast, "perk": cuePerk, "free": cueFree, "extra": cueExtra, "awaited": cueAwaited, "notify": cueNotify, "stillSold": cueStillSold,
}

var (
	//go:embed cues/text.txt
	textPhrases string
	//go:embed cues/names.txt
	namePhrases string

	textCues, nameCues = lexiconOf(textPhrases), lexiconOf(namePhrases)
)

// lexicon files phrases under a hash of their first three bytes, so that one pass over a text finds them all.
type lexicon [1 << 12][]phrase

type phrase struct {
	text string
	cue  cue
}

func lexiconOf(list string) *lexicon {
	var (
		l       lexicon
		meaning cue
	)
	for line := range strings.Lines(list) {
		switch line = strings.TrimSpace(line); {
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

func bucket(text string) int {
	return (int(text[0])*961 + int(text[1])*31 + int(text[2])) % len(lexicon{})
}

// in gives the meanings of the phrases in a text that words or nameWords has prepared.
func (l *lexicon) in(text string) (found cue) {
	for len(text) >= 3 {
		meaning, _ := l.opening(text)
		found |= meaning
		text = text[1:]
	}
	return found
}

// opening gives the meanings of the longest phrase that starts a prepared text, and what follows it.
func (l *lexicon) opening(text string) (meaning cue, rest string) {
	if len(text) < 3 {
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

// words reduces a text to its words in lower case, with a blank on each side of each.
func words(text string) string { return splitWords(text, false) }

// nameWords is words for identifiers, in which a capital starts a word too.
func nameWords(text string) string { return splitWords(text, true) }

func splitWords(text string, atCapitals bool) string {
	out := make([]byte, 1, len(text)+8)
	out[0] = ' '
	previous := ' '
	for _, r := range text {
		inWord := unicode.IsLetter(r) || unicode.IsNumber(r) || r >= utf8.RuneSelf && unicode.IsMark(r)
		if (!inWord || atCapitals && unicode.IsUpper(r) && unicode.IsLower(previous)) && out[len(out)-1] != ' ' {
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
