package reading

import (
	"cmp"

	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/shop/extract"
	"github.com/pricetide/pricetide/schemas"
)

const causeStray304 = "the store answered 304 for a page that was not read before"

// After takes in what was read from an item's page, and the validators that came with it.
// It gives the memo for the next check, the result to report, and what polling learns.
func (m Memo) After(page extract.Result, validators Validators) (next Memo, told extract.Result, finding polling.Finding) {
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

// AfterFeed is After for an item's priced entry in a feed.
func (m Memo) AfterFeed(entry extract.Result) (next Memo, told extract.Result, finding polling.Finding) {
	if !m.isOwnEntry(&entry) {
		return m.failed(replaced(cmp.Or(m.Feed, m.Page), entry))
	}
	finding = Compare(m.Offer, entry.Offer)
	m.Offer, m.Feed = entry.Offer, m.Feed.updated(&entry)
	m.Validators = Validators{} // Those of the page do not vouch for this offer.
	return m, entry, finding
}

// Compare gives what polling learns from an offer. Last is nil if there was none before.
func Compare(last, next *schemas.Offer) polling.Finding {
	switch {
	case last == nil:
		return polling.First
	case last == next, last.Hash() == next.Hash():
		return polling.Same
	}
	return polling.Changed
}

// IsSoldOut reports whether a result has no price because the product is sold out.
// After tells such a result only for an item that has never had a price.
func IsSoldOut(result extract.Result) bool {
	return result.Status == schemas.Status_STATUS_NO_PRICE && result.Stock == schemas.Stock_STOCK_OUT
}

func (m Memo) unchanged(page extract.Result) (Memo, extract.Result, polling.Finding) {
	if m.Offer == nil || !isSameAddress(m.Landing(), page.About.Landing) {
		return m.failed(extract.Result{Status: schemas.Status_STATUS_ERROR, Cause: causeStray304})
	}
	page.Offer, page.Cause = m.Offer, ""
	return m, page, polling.Same
}

// failed drops the validators, so that a 304 always stands for a price.
func (m Memo) failed(told extract.Result) (Memo, extract.Result, polling.Finding) {
	m.Validators = Validators{}
	return m, told, polling.Failed
}

// describesProduct is false for what may be a page of maintenance or consent, whose title must not be remembered.
func describesProduct(page *extract.Result) bool {
	return page.Offer != nil || page.Stock == schemas.Stock_STOCK_OUT || page.About.Kind == extract.ProductPage
}

// soldOutAt prices a sold-out page at the last offer. Many shops hide the price meanwhile, which is no fault of reading.
func soldOutAt(last *schemas.Offer, page extract.Result) extract.Result {
	if last.Buyable() {
		last = proto.CloneOf(last)
		last.Stock = schemas.Stock_STOCK_OUT
	}
	page.Status, page.Offer, page.Cause = schemas.Status_STATUS_PRICED, last, ""
	return page
}

func withoutProduct(page extract.Result) extract.Result {
	return extract.Result{Status: page.Status, Cause: page.Cause}
}
