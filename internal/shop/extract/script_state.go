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
	// maxStateProducts bounds the mentions of the product that are kept, and maxSearchedBytes the objects that are searched for them.
	maxStateProducts = 32
	maxSearchedBytes = 16 << 20
	// maxOwnerLevels is how far above its name a product's price may be, as in item.description.title.
	maxOwnerLevels = 2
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

// stateSearch finds the page's own product in state.
type stateSearch struct {
	doc *document
	// names are as words gives them.
	names []string
	slug  string

	found            []*product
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
			if form = words(form); form != " " && !slices.Contains(s.names, form) {
				s.names = append(s.names, form)
			}
		}
	}
	return s
}

var (
	nameKeys = []string{"name", "title", "productName", "productTitle", "product_name", "product_title", "displayName", "display_name", "Name", "Title"}
	slugKeys = []string{"handle", "slug", "url_key", "urlKey", "urlSlug", "urlPart", "linkText"}
)

// scan goes through a text once. It need not be JSON as a whole, so long as the product's object is.
func (s *stateSearch) scan(text string) {
	var open []int // Where the objects and arrays around the position start.
	key := ""
	for i := 0; i < len(text) && !s.isDone(); i++ {
		switch text[i] {
		case '{', '[':
			if len(open) == 2*maxJSONDepth {
				open = append(open[:0], open[maxJSONDepth:]...)
			}
			open, key = append(open, i), ""
		case '}', ']':
			open, key = open[:max(len(open)-1, 0)], ""
		case ',':
			key = ""
		case '"':
			start := i
			if i = endOfQuoted(text, start); i == start {
				continue
			}
			if key == "" {
				key = text[start+1 : i]
			} else if s.identifies(key, text[start:i+1]) {
				s.found = append(s.found, s.productAt(text, open)...)
			}
		}
	}
}

// endOfQuoted gives the position of a JSON string's closing quote. For a stray quote in a script's code it gives start.
func endOfQuoted(text string, start int) int {
	before := strings.TrimRight(text[max(start-maxValueBytes, 0):start], blanks)
	if !startsWithOneOf(lastBytes(before, 1), "{[,:") {
		return start
	}
	return max(endOfString(text, start)-1, start)
}

func (s *stateSearch) identifies(key, quoted string) bool {
	switch {
	case len(quoted) > maxFigureRun*2:
		return false
	case slices.Contains(slugKeys, key):
		return len(s.slug) > 2 && strings.EqualFold(gjson.Parse(quoted).Str, s.slug)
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
			break // The owner of a list is not the owner of a name in it.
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

// linkOf tells the page's product from another of the same name, such as another colour.
func (s *stateSearch) linkOf(object gjson.Result) string {
	if strings.EqualFold(scalar(object, slugKeys...), s.slug) {
		return s.doc.link.EscapedPath()
	}
	return ""
}
