package reading

import (
	"cmp"

	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/shop/extract"
	"github.com/pricetide/pricetide/schemas"
)

const causeUnexpected304 = "the store answered 304 for a page that was not read before"

// AfterPage takes what was read from an item's page, and the validators that came with it. It returns the memo for the
// next check, the result to report, and the finding that sets the polling interval.
func (m Memo) AfterPage(
	page extract.Result, validators Validators,
) (next Memo, report extract.Result, finding polling.Finding) {
	switch page.Status {
	case schemas.Status_STATUS_UNCHANGED:
		return m.unchanged(page)
	case schemas.Status_STATUS_PRICED, schemas.Status_STATUS_NO_PRICE, schemas.Status_STATUS_AMBIGUOUS:
	default:
		return m.failed(withoutProduct(page)) // The title is that of an error page or a bot check.
	}

	page = keepVariant(m.Page, page)
	if !m.isOwnPage(&page) {
		return m.failed(replaced(cmp.Or(m.Page, m.Feed), page))
	}
	if describesProduct(&page) {
		m.Page = m.Page.updated(&page)
	}
	if IsSoldOut(page) && m.Offer != nil {
		page = soldOutAt(m.Offer, page)
	}
	if page.Status != schemas.Status_STATUS_PRICED {
		return m.failed(page)
	}
	finding = Compare(m.Offer, page.Offer)
	m.Offer, m.Validators = page.Offer, validators
	return m, page, finding
}

// AfterFeed does for an item's priced entry in a feed what After does for its page.
func (m Memo) AfterFeed(entry extract.Result) (next Memo, report extract.Result, finding polling.Finding) {
	if !m.isOwnEntry(&entry) {
		return m.failed(replaced(cmp.Or(m.Feed, m.Page), entry))
	}
	finding = Compare(m.Offer, entry.Offer)
	m.Offer = entry.Offer
	m.Feed = m.Feed.updated(&entry)
	m.Validators = Validators{} // A 304 for the page would say nothing of the feed's offer.
	return m, entry, finding
}

// Compare says whether an offer is the first, the same as the last, or changed. Last is nil if there was none before.
func Compare(last, next *schemas.Offer) polling.Finding {
	switch {
	case last == nil:
		return polling.First
	case last == next, last.Hash() == next.Hash():
		return polling.Same
	}
	return polling.Changed
}

// IsSoldOut reports whether a result has no price because the product is sold out. A memo reports such a result only
// for an item that has never had a price.
func IsSoldOut(result extract.Result) bool {
	return result.Status == schemas.Status_STATUS_NO_PRICE && result.Stock == schemas.Stock_STOCK_OUT
}

// unchanged handles a 304, which repeats the last offer if it came from the same address.
func (m Memo) unchanged(page extract.Result) (Memo, extract.Result, polling.Finding) {
	if m.Offer == nil || !isSameAddress(m.Landing(), page.About.Landing) {
		return m.failed(extract.Result{Status: schemas.Status_STATUS_ERROR, Cause: causeUnexpected304})
	}
	page.Offer = m.Offer
	page.Cause = ""
	return m, page, polling.Same
}

// failed ends a check that found no price. It drops the validators, so that a 304 always means a known price.
func (m Memo) failed(report extract.Result) (Memo, extract.Result, polling.Finding) {
	m.Validators = Validators{}
	return m, report, polling.Failed
}

// describesProduct reports whether a page is surely about a product. Any other may be a maintenance or consent page,
// whose title must not be remembered.
func describesProduct(page *extract.Result) bool {
	return page.Offer != nil || page.Stock == schemas.Stock_STOCK_OUT || page.About.Kind == extract.ProductPage
}

// soldOutAt gives a sold-out page the last offer's price. Many shops hide the price of a sold-out product, which is
// not a failure to read it.
func soldOutAt(last *schemas.Offer, page extract.Result) extract.Result {
	if last.Buyable() {
		last = proto.CloneOf(last)
		last.Stock = schemas.Stock_STOCK_OUT
	}
	page.Status, page.Cause = schemas.Status_STATUS_PRICED, ""
	page.Offer = last
	return page
}

// withoutProduct keeps only a result's status and cause.
func withoutProduct(page extract.Result) extract.Result {
	return extract.Result{Status: page.Status, Cause: page.Cause}
}
