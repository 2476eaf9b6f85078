package extract

import (
	"cmp"
	"html"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	// maxStateProducts bounds the mentions of the product that are kept.
	maxStateProducts = 32
	// maxSearchedBytes bounds the total size of the objects that are searched for prices.
	maxSearchedBytes = 16 << 20
	// maxOwnerLevels is how far above its name a product's price may be, as in item.description.title.
	maxOwnerLevels = 2
	// minSlugBytes is the length under which the end of a link, such as "p", names no product.
	minSlugBytes = 3
)

// fromAppState looks in the page's scripts for objects that bear its product's name, or the end of its link.
// State can be most of a page, so it is passed over where markup leaves nothing for it to settle.
func fromAppState(doc *document) ([]*product, error) {
	if doc.isPricedOnce {
		return nil, nil
	}
	search := stateSearchOf(doc)
	for _, text := range doc.stateTexts() {
		search.scan(text)
	}
	return search.found, nil
}

// stateSearch finds the page's own product in the state that a JavaScript application starts from.
type stateSearch struct {
	doc *document
	// names are what the page calls its product, prepared by words.
	names []string
	// slug is the last part of the page's path.
	slug string

	found []*product
	// offers and searched count against maxVariants and maxSearchedBytes.
	offers, searched int
}

func (s *stateSearch) isDone() bool {
	return len(s.found) >= maxStateProducts || s.offers >= maxVariants || s.searched >= maxSearchedBytes
}

// siteSuffix matches the last part of a title, which is often the shop's name.
var siteSuffix = regexp.MustCompile(`\s[-|:–—·•]\s[^-|:–—·•]*$`)

func stateSearchOf(doc *document) *stateSearch {
	s := &stateSearch{doc: doc, slug: strings.TrimSuffix(path.Base(pathOf(doc.link)), ".html")}
	for _, name := range [...]string{doc.heading, doc.metaValue("og:title"), doc.title} {
		beforeBar, _, _ := strings.Cut(name, " | ")
		for _, form := range [...]string{name, beforeBar, siteSuffix.ReplaceAllString(name, "")} {
			form = words(form)
			if form != " " && !slices.Contains(s.names, form) {
				s.names = append(s.names, form)
			}
		}
	}
	return s
}

var (
	nameKeys = []string{
		"name", "title", "productName", "productTitle", "product_name", "product_title", "displayName", "display_name",
		"Name", "Title",
	}
	slugKeys = []string{"handle", "slug", "url_key", "urlKey", "urlSlug", "urlPart", "linkText"}
)

// scan searches one text in one pass. The text need not be JSON as a whole, so long as the product's object is.
func (s *stateSearch) scan(text string) {
	var open []int // Where the objects and arrays around the position start.
	key := ""
	for i := 0; i < len(text) && !s.isDone(); i++ {
		switch text[i] {
		case '{', '[':
			if len(open) == 2*maxJSONDepth {
				open = append(open[:0], open[maxJSONDepth:]...)
			}
			open = append(open, i)
			key = ""
		case '}', ']':
			open = open[:max(len(open)-1, 0)]
			key = ""
		case ',':
			key = ""
		case '"':
			start := i
			end, isJSON := closingQuote(text, start)
			if !isJSON {
				continue
			}
			i = end
			if key == "" {
				key = text[start+1 : i]
			} else if s.identifies(key, text[start:i+1]) {
				s.found = append(s.found, s.productAt(text, open)...)
			}
		}
	}
}

// closingQuote finds the end of the JSON string that opens at start. Found is false for a stray quote in a script's
// code.
func closingQuote(text string, start int) (end int, found bool) {
	before := strings.TrimRight(lastBytes(text[:start], maxValueBytes), blanks)
	if !startsWithOneOf(lastBytes(before, 1), "{[,:") {
		return 0, false
	}
	end = endOfString(text, start) - 1
	return end, end > start
}

// identifies reports whether a key and its quoted value are the name or the slug of the page's product.
func (s *stateSearch) identifies(key, quoted string) bool {
	switch {
	case len(quoted) > maxStateNameBytes:
		return false
	case slices.Contains(slugKeys, key):
		return len(s.slug) >= minSlugBytes && strings.EqualFold(gjson.Parse(quoted).Str, s.slug)
	case slices.Contains(nameKeys, key):
		return s.isOwnName(gjson.Parse(quoted).Str)
	}
	return false
}

func (s *stateSearch) isOwnName(name string) bool {
	return slices.Contains(s.names, words(html.UnescapeString(name)))
}

// productAt reads the innermost open object or, if that has no price, one that it is a part of.
func (s *stateSearch) productAt(text string, open []int) []*product {
	for level := 0; level <= maxOwnerLevels && level < len(open); level++ {
		start := open[len(open)-1-level]
		if text[start] != '{' {
			break // A name in a list does not name the object that holds the list.
		}
		object := leadingObject(text[start:])
		s.searched += cmp.Or(len(object.Raw), len(text)-start)
		if name := scalar(object, nameKeys...); level > 0 && name != "" && !s.isOwnName(name) {
			break // The name was that of a brand, a category or a parent.
		}
		if offers := stateOffers(object); len(offers) > 0 {
			offers[0].isDefault = true
			s.offers += len(offers)
			return []*product{{isPage: true, link: s.linkOf(object), offers: offers}}
		}
	}
	return nil
}

// linkOf returns the page's path if an object has the page's slug. That sets it above another product of the same
// name, such as another colour.
func (s *stateSearch) linkOf(object gjson.Result) string {
	if strings.EqualFold(scalar(object, slugKeys...), s.slug) {
		return s.doc.link.EscapedPath()
	}
	return ""
}
