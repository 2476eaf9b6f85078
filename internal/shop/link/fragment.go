package link

import (
	"regexp"
	"strings"
)

var (
	anchorShape = regexp.MustCompile(`^[A-Za-z0-9_-]*$`)
	anchorWords = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+|[0-9]+`)

	// Parts of a page. A number beside one counts those parts, as in #review-12.
	//nolint:misspell // Not all are English.
	sectionWords = wordSet(`
		review reviews rating ratings comment comments question questions answers faq faqs qa tab tabs section
		description specs specification specifications features overview gallery shipping delivery returns
		warranty related recommendations header footer anchor
		bewertungen beschreibung avis opiniones recensioni`)
	// Words that name a place alone, but with a number may name a variant, as in #product-12.
	placeWords = wordSet(`
		top bottom main content contents page product customer user detail details info information additional
		more about tech technical summary price buy images photos video videos all the to and of`)
)

// variantFragment gives the part of an escaped fragment that may pick a
// variant. #blue and #reviews look alike, so only known anchors are dropped.
func variantFragment(fragment string) string {
	fragment, _, _ = strings.Cut(fragment, ":~:") // Text to highlight.
	if strings.Contains(fragment, "=") {
		fragment = withoutTracking(splitQuery(fragment)).String()
	}
	if fragment == "/" || fragment == "!" || fragment == "_=_" || isAnchor(fragment) {
		return ""
	}
	return fragment
}

func isAnchor(fragment string) bool {
	if !anchorShape.MatchString(fragment) {
		return false
	}
	var numbered, section bool
	for _, word := range anchorWords.FindAllString(fragment, -1) {
		switch word = strings.ToLower(word); {
		case '0' <= word[0] && word[0] <= '9':
			numbered = true
		case sectionWords[word]:
			section = true
		case !placeWords[word]:
			return false
		}
	}
	return section || !numbered
}
