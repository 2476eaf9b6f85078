// Package extract reads the price of a product from its page.
//
// A page is parsed once, into a document. Each source turns the document's markup into products,
// whose offers hold candidate prices. Its text is laid out as a view, whose amounts are judged by
// their labels and their place. The chooser alone weighs the two against each other.
package extract

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/pricetide/pricetide/internal/shop/storerule"
	"github.com/pricetide/pricetide/schemas"
)

// MaxBody is the size in bytes of the largest page that is read.
const MaxBody = 64 << 20

// Page is a store's answer to one request, or a saved file.
type Page struct {
	// URL picks the variant and helps to name the currency. It may be empty.
	URL string
	// Requested is the address that was asked for, if URL is where its redirects ended.
	Requested string
	// Status is the HTTP status. Zero stands for 200.
	Status      int
	ContentType string
	Body        []byte
	// Rule is the store's, if it has one. A price that it finds wins.
	Rule *storerule.Rule
	// Selector, if set, is the only place where the price may be read.
	Selector *storerule.Selector
	// Explain asks for the candidates.
	Explain bool
}

// Result is what a page says about its product.
type Result struct {
	Status schemas.Status
	// Offer is set only when the status is priced.
	Offer *schemas.Offer
	// Stock may be known even without a price.
	Stock schemas.Stock

	Title, SKU, GTIN, ImageURL string
	About                      About

	// Origin and Evidence say where the price came from.
	Origin   Origin
	Evidence string
	// Cause says, in words for people, why there is no price.
	Cause string
	// Candidates are the amounts that were weighed, the best first, if the page asked for them.
	Candidates []Candidate
}

// A source finds the products that one kind of markup describes.
type source func(*document) ([]*product, error)

// sources are in order of trust, which settles labels and stock but never a price.
var sources = []source{fromJSONLD, fromMicrodata, fromRDFa, fromOpenGraph, fromPlatform, fromAppState, fromAnalytics}

// Read finds the price on a page. Whatever the page holds, the answer is a status.
func Read(page Page) Result {
	return NewReader(page).Read(page.Selector)
}

// Reader reads one page for any number of selectors, and parses it once. It is not safe for concurrent use.
type Reader struct {
	page Page
	// text is what will be parsed. It is nil once that is done, or if there is nothing to parse.
	text       []byte
	isAbridged bool
	memory     int64

	// general is the result without a rule or a selector. It is final if there is no document.
	general Result
	doc     *document
	search  *ruleSearch
}

// NewReader measures a page, and leaves parsing to the first Read. It ignores the page's Selector.
func NewReader(page Page) *Reader {
	r := &Reader{page: page, memory: int64(len(page.Body))}
	status, decided := statusOf(page.Status)
	switch {
	case decided:
		r.general = Result{Status: status, Cause: fmt.Sprintf("the store answered %d", page.Status)}
	case page.wasSentHome():
		r.general = Result{Status: schemas.Status_STATUS_GONE, Cause: fmt.Sprintf(causeSentHome, page.URL)}
	case page.Rule.ReadsJSON() && json.Valid(page.Body):
		r.general = Result{Status: schemas.Status_STATUS_NO_PRICE, Cause: causeRuleMissed}
		r.doc = emptyDocument(page)
	case isJSON(page.Body):
		r.doc = emptyDocument(page)
		r.general = readJSON(r.doc, page.Body, r.placeUnder(cmp.Or(page.Rule, &storerule.Rule{})))
	default:
		r.measure()
	}
	return r
}

const (
	causeSentHome = "the link redirects to the store's front page, %s: the product may be gone, or have a new link"
	causeAbridged = " (the page has too many elements, so only its start and its product data were read)"
)

func (r *Reader) measure() {
	if err := checkIsPage(r.page.Body); err != nil {
		r.general = failure(err)
		return
	}
	text, err := decode(r.page)
	if err != nil {
		r.general = failure(err)
		return
	}
	kept, treeBytes := abridge(text)
	r.text, r.isAbridged = kept, len(kept) < len(text)
	r.memory += int64(len(kept))*bytesPerByte + treeBytes
}

// Memory estimates the most bytes that the page and its reading take.
func (r *Reader) Memory() int64 { return r.memory }

// Read finds the price at a selector or, if that is nil, wherever it is on the page.
func (r *Reader) Read(selector *storerule.Selector) Result {
	if r.text != nil {
		r.doc, r.general = readText(r.page, r.text)
		r.text = nil
	}
	result := r.general
	if r.doc != nil && (r.page.Rule != nil || selector != nil) {
		result = r.directed(selector)
	}
	if r.isAbridged && result.Offer == nil {
		result.Cause += causeAbridged
	}
	result.About.Landing = r.page.landing()
	return result
}

// readText gives no document if the page cannot be read.
func readText(page Page, text []byte) (*document, Result) {
	doc, err := parse(page.URL, text)
	if err != nil {
		return nil, failure(err)
	}
	found := make([][]*product, len(sources))
	for i, source := range sources {
		if found[i], err = source(doc); err != nil {
			return nil, failure(err)
		}
	}
	result := choose(doc, found, page.Explain)
	if wall, found := doc.wall(result); found {
		result = wall
	}
	result.Title = cmp.Or(result.Title, doc.heading, doc.title)
	result.ImageURL = doc.absolute(result.ImageURL)
	return doc, result
}

func failure(err error) Result {
	return Result{Status: schemas.Status_STATUS_ERROR, Cause: err.Error()}
}

// The HTTP status codes that have a meaning here. They are spelled out because pure rule packages import this one,
// and must not depend on net/http.
const (
	httpOK               = 200
	httpNonAuthoritative = 203
	httpNotModified      = 304
	httpUnauthorized     = 401
	httpForbidden        = 403
	httpNotFound         = 404
	httpGone             = 410
	httpTooManyRequests  = 429
)

// statusOf maps an HTTP status code to a result's status. Decided is false if the body must be read to know it.
func statusOf(code int) (status schemas.Status, decided bool) {
	switch code {
	case 0, httpOK, httpNonAuthoritative:
		return 0, false
	case httpNotModified:
		return schemas.Status_STATUS_UNCHANGED, true
	case httpNotFound, httpGone:
		return schemas.Status_STATUS_GONE, true
	case httpUnauthorized, httpForbidden, httpTooManyRequests:
		return schemas.Status_STATUS_BLOCKED, true
	}
	return schemas.Status_STATUS_ERROR, true
}
