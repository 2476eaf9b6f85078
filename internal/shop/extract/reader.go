package extract

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"

	"golang.org/x/net/html"

	"github.com/pricetide/pricetide/internal/shop/storerule"
	"github.com/pricetide/pricetide/schemas"
)

// Reader reads one page for any number of selectors, and parses it once. It is not safe for concurrent use.
type Reader struct {
	page Page
	// text is what will be parsed. It is nil once that is done, or if there is nothing to parse.
	text       []byte
	isAbridged bool
	memory     int64

	// general is the result without a rule or a selector. It is final if doc is nil.
	general Result
	doc     *document
	// search is made when a rule or a selector is first applied.
	search *ruleSearch
}

// NewReader decodes a page and estimates its memory, and leaves parsing to the first Read. It ignores the page's
// Selector.
func NewReader(page Page) *Reader {
	r := &Reader{page: page, memory: int64(len(page.Body))}
	status, decided := statusOf(page.Status)
	switch {
	case decided:
		r.general = Result{Status: status, Cause: fmt.Sprintf("the store answered %d", page.Status)}
	case page.redirectsToFrontPage():
		r.general = Result{Status: schemas.Status_STATUS_GONE, Cause: fmt.Sprintf(causeFrontPage, page.URL)}
	case page.Rule.ReadsJSON() && json.Valid(page.Body):
		r.general = Result{Status: schemas.Status_STATUS_NO_PRICE, Cause: causeRuleMissed}
		r.doc = emptyDocument(page)
	case isJSON(page.Body):
		r.doc = emptyDocument(page)
		r.general = readJSON(r.doc, page.Body, r.placeUnder(cmp.Or(page.Rule, &storerule.Rule{})))
	default:
		r.prepare()
	}
	return r
}

// prepare decodes the page, cuts it down if it is too dense, and adds to the estimate of its memory.
func (r *Reader) prepare() {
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
	r.text = kept
	r.isAbridged = len(kept) < len(text)
	r.memory += int64(len(kept))*bytesPerByte + treeBytes
}

// Memory estimates the most bytes that the page and the work of reading it take.
func (r *Reader) Memory() int64 { return r.memory }

// Read finds the price at a selector or, if that is nil, wherever it is on the page.
func (r *Reader) Read(selector *storerule.Selector) Result {
	if r.text != nil {
		r.doc, r.general = readText(r.page, r.text)
		r.text = nil
	}
	result := r.general
	if r.doc != nil && (r.page.Rule != nil || selector != nil) {
		result = r.applyRule(selector)
	}
	if r.isAbridged && result.Offer == nil {
		result.Cause += causeAbridged
	}
	result.About.Landing = r.page.landing()
	return result
}

const (
	causeFrontPage = "the link redirects to the store's front page, %s: the product may be gone, or have a new link"
	causeAbridged  = " (the page has too many elements, so only its start and its product data were read)"
)

// A source finds the products that one kind of markup describes.
type source func(*document) ([]*product, error)

// sources are in order of trust. The order decides whose labels and stock are used, but never which price wins.
var sources = []source{fromJSONLD, fromMicrodata, fromRDFa, fromOpenGraph, fromPlatform, fromAppState, fromAnalytics}

// readText parses a page and chooses its price. The document is nil if the page cannot be read.
func readText(page Page, text []byte) (*document, Result) {
	doc, err := parse(page.URL, text)
	if err != nil {
		return nil, failure(err)
	}
	found := make([][]*product, len(sources))
	for i, source := range sources {
		found[i], err = source(doc)
		if err != nil {
			return nil, failure(err)
		}
	}
	result := choose(doc, found, page.Explain)
	if errorResult, isError := doc.errorPage(result); isError {
		result = errorResult
	}
	result.Title = cmp.Or(result.Title, doc.heading, doc.title)
	result.ImageURL = doc.absolute(result.ImageURL)
	return doc, result
}

func failure(err error) Result {
	return Result{Status: schemas.Status_STATUS_ERROR, Cause: err.Error()}
}

// emptyDocument is the document of a JSON response, in which no selector matches.
func emptyDocument(page Page) *document {
	link, _ := url.Parse(page.URL)
	return &document{root: &html.Node{}, link: cmp.Or(link, &url.URL{})}
}
