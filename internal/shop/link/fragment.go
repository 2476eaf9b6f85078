package link

import (
	"regexp"
	"strings"
)

var (
	anchorShape = regexp.MustCompile(`^[A-Za-z0-9_-]*$`)
	anchorWords = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+|[0-9]+`)

	// sectionWords name parts of a page. A number beside one counts those parts, as in #review-12.
	//nolint:misspell // Not all are English.
	sectionWords = wordSet(`
		review reviews rating ratings comment comments question questions answers faq faqs qa tab tabs section
		description specs specification specifications features overview gallery shipping delivery returns
		warranty related recommendations header footer anchor
		bewertungen beschreibung avis opiniones recensioni`)
	// placeWords name a place on a page when alone. With a number they may name a variant, as in #product-12.
	placeWords = wordSet(`
		top bottom main content contents page product customer user detail details info information additional
		more about tech technical summary price buy images photos video videos all the to and of`)
)

// variantFragment returns the part of an escaped fragment that may pick a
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

// isAnchor reports whether a fragment only names a place on the page.
func isAnchor(fragment string) bool {
	if !anchorShape.MatchString(fragment) {
		return false
	}
	var numbered, section bool
	for _, word := range anchorWords.FindAllString(fragment, -1) {
		word = strings.ToLower(word)
		switch {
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
