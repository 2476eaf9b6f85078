package reading

import (
	"regexp"
	"slices"

	"github.com/pricetide/pricetide/internal/shop/extract"
)

// likeness is how near two names are. A greater one is nearer.
type likeness int

const (
	// otherModel is a name that differs in a number, or in a word like "Pro" or "case".
	otherModel likeness = iota
	unrelated
	// related names share half of the shorter one's words.
	related
	// extended is a name with words added or left out. A missing name counts as this too.
	extended
	// sameName allows for order, case, sales words and an added part like "| Acme Store".
	sameName
)

// likenessTo compares a known name with a page's. If the product's title has nothing to do with it,
// the page's other names count, since a banner may have taken the place of the heading.
func likenessTo(known string, page *extract.Result) likeness {
	like := likenessOf(known, page.Title)
	if like > unrelated || page.About.Kind == extract.ProductPage {
		return like
	}
	if slices.ContainsFunc(page.About.Names, func(other string) bool { return likenessOf(known, other) == sameName }) {
		return extended
	}
	return like
}

func likenessOf(before, now string) likeness {
	a, b := nameOf(before), nameOf(now)
	switch {
	case len(a.words) == 0 || len(b.words) == 0:
		return extended
	case a.isOtherModel(b):
		return otherModel
	case slices.Equal(a.words, b.words), a.isPartOf(now), b.isPartOf(before):
		return sameName
	}
	shorter := min(len(a.words), len(b.words))
	shared := len(a.words) - len(missing(a.words, b.words))
	switch {
	case shared == len(b.words) && 2*shared < len(a.words):
		return related // So little is left that it may be the brand's or the category's name.
	case shared == shorter:
		return extended
	case 2*shared >= shorter:
		return related
	}
	return unrelated
}

// isOtherModel reports whether each name has a number that the other lacks, or only one has a model word.
func (n name) isOtherModel(other name) bool {
	lost, gained := missing(n.numbers, other.numbers), missing(other.numbers, n.numbers)
	return len(lost) > 0 && len(gained) > 0 ||
		len(missing(n.models, other.words)) > 0 || len(missing(other.models, n.words)) > 0
}

var partSeparator = regexp.MustCompile(`\s[-–—·•»]\s|[|｜]|:\s`)

// isPartOf reports whether a title is the name with something set off before or after it.
func (n name) isPartOf(title string) bool {
	for _, gap := range partSeparator.FindAllStringIndex(title, maxParts) {
		if slices.Equal(n.words, nameOf(title[:gap[0]]).words) || slices.Equal(n.words, nameOf(title[gap[1]:]).words) {
			return true
		}
	}
	return false
}

// maxParts bounds the work on a title that is made of separators.
const maxParts = 8

// missing returns the words that others lack.
func missing(words, others []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(others, word) })
}
